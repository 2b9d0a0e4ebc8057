// Results reach their place whole, never over an input, and over other files only if forced.
#pragma once

#include "cli/run/files.h"
#include "cli/run/text.h"

typedef struct {
    const char *path;
    bool force;
} output_options;

// These refuse before the work starts what would be refused after it.
polyad_status output_check_file(const output_options *output);
polyad_status output_check_folder(const output_options *output);

// `write` gets a temporary path with the same file name.
polyad_status output_file(const output_options *output, polyad_folder_writer *write, void *context);
// Several in one folder, each with its context. None is written unless all are.
polyad_status output_files(int count, const output_options *outputs, polyad_folder_writer *write,
                           void *const *contexts);

// `write` fills a temporary folder. The summary gets the list of its files, and joins them as
// summary.json. The results of an earlier run there are removed.
polyad_status output_folder(const output_options *output, polyad_folder_writer *write,
                            void *context, json_t *summary);

// A new list of the texts of the summary's `notes` that need action, or of those that need none.
json_t *library_sentences(const json_t *summary, bool need_action);

// Prints the summary as JSON, or its notes and warnings; says whether the command should add words.
bool output_summary(json_t *summary, bool as_json);
