// The options that commands share, and the recording that they describe.
#pragma once

#include "cli/formats/formats.h"
#include "cli/options/arguments.h"
#include "cli/run/output.h"

typedef enum {
    WRITES_FILE = 1,
    WRITES_FOLDER = 2,
    TAKES_MODEL = 4, // before its input
    TAKES_TIMES = 8,
    TAKES_CHANNELS = 16,
    TAKES_ARRAY = 32,   // and so one file only
    TAKES_SEVERAL = 64, // arrays, each from a file
    WRITES_EACH = 128,  // of several runs, into a folder
} command_traits;

typedef struct {
    const char *model;
    operand_list inputs; // their count is -1 if the help was printed
    read_options reading;
    const char *wanted, *unwanted;
    double from, to, highpass;
    output_options output;
    output_options *each_output; // one for each input if --out is their folder, or NULL
    bool as_json, writes_folder;
} request;

// Parses the command's own options with the shared ones, and checks that its output has room.
polyad_status request_parse(const char *usage, const option_spec *own, unsigned traits, int count,
                            char **words, request *job);

// Loads a model, which the output then may not replace.
polyad_status request_model(const request *job, const char *path, polyad_ica *model);

// The input within its time range.
polyad_status request_read(const request *job, recording *data);

// Its chosen signals, as they are and after any filter.
polyad_status request_signals(const request *job, const recording *data, recording *plain,
                              recording *filtered);

// Brings the samples into memory if they are few enough.
polyad_status request_hold(const request *job, recording *data);

// Writes the output file, and says so.
polyad_status request_write(const request *job, const recording *data, const char *what);

// Writes a recording for each input into the folder, and says so.
polyad_status request_write_each(const request *job, recording *runs, const char *what);

// Writes an array as the output file.
polyad_status request_write_array(const request *job, const polyad_tensor *x);
