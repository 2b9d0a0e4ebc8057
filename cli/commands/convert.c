#include "cli/commands/commands.h"
#include "cli/commands/pairing.h"
#include "cli/recording/channels.h"

static const char USAGE[] =
    "Usage: polyad convert INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes a recording, or some of its channels and samples, in another format. With\n"
    "--model, an EEGLAB .set gets that ICA too.\n"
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

static polyad_status add_model(const request *job, double scale, recording *data) {
    pairing pair;
    TRY(pairing_of(job, data, scale, &pair));
    if (pair.model->unmixing.extent[0] > pair.matched.count)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "%s has more components than channels, which a .set cannot hold", job->model);
    *data = recording_with_model(data, pair.matched, pair.model, (index_list){0});
    return POLYAD_OK;
}

polyad_status command_convert(int count, char **words) {
    request job = {0};
    double scale = 0;
    const option_spec options[] = {
        {.name = "model",
         .value = "MODEL",
         .help = "put the ICA of this folder or .set into the written .set",
         .text = &job.model},
        scale_option(&scale),
        {0},
    };
    TRY(request_parse(USAGE, options, WRITES_FILE | TAKES_TIMES | TAKES_CHANNELS, count, words,
                      &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    if (job.model && format_of(job.output.path) != &EEGLAB_FORMAT)
        return FAIL(POLYAD_ERROR_ARGUMENT, "only a .set can hold the --model");
    if (!job.model && scale > 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--scale is for a --model");
    recording data;
    TRY(request_read(&job, &data));
    TRY(about_file(data.path, transform(&job, &data)));
    if (job.model)
        TRY(add_model(&job, scale, &data));
    return request_write(&job, &data, "channels");
}
