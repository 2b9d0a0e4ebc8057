#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/recording/channels.h"

static const char USAGE[] =
    "Usage: polyad convert INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes a recording, or some of its channels and samples, in another format.\n"
    "\n"
    "Example: polyad convert recording.edf --channels Fp1,Fp2 --to 10 --out start.csv\n";

// In the order of the file.
static index_list both_of(const recording *data, index_list first, index_list second) {
    index_list all = {.count = 0, .indices = KEPT(int64_t, data->width)};
    for (int64_t i = 0, j = 0; i < first.count || j < second.count;)
        all.indices[all.count++] =
            j == second.count || (i < first.count && first.indices[i] < second.indices[j])
                ? first.indices[i++]
                : second.indices[j++];
    return all;
}

static polyad_status transform(const request *job, recording *data) {
    index_list signals;
    index_list others;
    TRY(choose_channels(data, job->wanted, job->unwanted, &signals, &others));
    if (job->highpass > 0 && signals.count > 0) {
        const recording plain = recording_columns(data, signals);
        recording filtered;
        TRY(recording_highpass(&plain, job->highpass, &filtered));
        *data = recording_replaced(data, signals, &filtered);
    }
    if (job->wanted || job->unwanted)
        *data = recording_columns(data, both_of(data, signals, others));
    return POLYAD_OK;
}

polyad_status command_convert(int count, char **words) {
    request job = {0};
    TRY(request_parse(USAGE, (option_spec[]){{0}}, WRITES_FILE | TAKES_TIMES | TAKES_CHANNELS,
                      count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    recording data;
    TRY(request_read(&job, &data));
    TRY(about_file(data.path, transform(&job, &data)));
    return request_write(&job, &data, "channels");
}
