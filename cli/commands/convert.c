#include "cli/commands/commands.h"
#include "cli/commands/request.h"

static const char USAGE[] =
    "Usage: polyad convert INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes a recording, or some of its channels and samples, in another format.\n"
    "\n"
    "Example: polyad convert recording.edf --channels Fp1,Fp2 --to 10 --out start.csv\n";

polyad_status command_convert(int count, char **words) {
    request job = {0};
    TRY(request_parse(USAGE, (option_spec[]){{0}}, WRITES_FILE | TAKES_TIMES | TAKES_CHANNELS,
                      count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    recording data;
    TRY(request_read(&job, &data));
    recording written = data;
    recording plain;
    index_list others = {0};
    if (job.wanted || job.unwanted || job.highpass > 0)
        TRY(request_signals(&job, &data, &plain, &written, &others));
    if (others.count > 0)
        written = recording_joined(2, (recording[]){written, recording_columns(&data, others)});
    return request_write(&job, &written, "channels");
}
