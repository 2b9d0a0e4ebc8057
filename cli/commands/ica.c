// polyad ica: separates a recording, and writes the model, the sources and a summary.
#include "cli/commands/arguments.h"
#include "cli/commands/commands.h"
#include "cli/report/ica_summary.h"
#include "cli/workers/workers.h"

#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

static const char USAGE[] =
    "Usage: polyad ica INPUT --out DIR [OPTION ...]\n"
    "\n"
    "Separates a recording into independent components. INPUT is a .npy file or a text table.\n"
    "DIR gets the model (unmixing.npy, mixing.npy, mean.npy, model.txt), sources.npy and\n"
    "summary.json.\n"
    "\n"
    "Example: polyad ica foetal_ecg.dat --out ecg\n";

static const char *const OUTPUT_FILES[] = {"unmixing.npy", "mixing.npy",  "mean.npy",
                                           "model.txt",    "sources.npy", "summary.json"};

typedef struct {
    const char *input, *folder;
    const char *start_folder, *noise_file;
    bool force;
    number_list lags;
    recording_options reading;
    polyad_ica_options fitting;
} request;

typedef struct {
    const polyad_ica *model;
    const recording *data;
    const json_t *summary;
} output;

static polyad_status parse(int count, char **words, request *job) {
    const char *method = NULL;
    const char *lags = NULL;
    int order = 0;
    int score = 0;
    int beamformer = 0;
    int64_t seed = 0;
    polyad_ica_options *fitting = &job->fitting;
    const option_spec options[] = {
        {"out", "DIR", "the folder for the results", .text = &job->folder},
        {"force", NULL, "replace earlier results in DIR", .flag = &job->force},
        {"method", "NAME",
         "auto (default), jade, hoevd, md, stotd, picard, picard-o, fastica or sobi",
         .text = &method},
        {"order", "3|4", "the cumulant's order; 3 suits skewed sources, with hoevd or md",
         .choice = &order},
        {"eigenmatrices", NULL, "jade on the dominant eigenmatrices, not on all slices",
         .flag = &fitting->eigenmatrices},
        {"from-samples", NULL, "md or stotd without storing the cumulant (default: if cheaper)",
         .flag = &fitting->from_samples},
        {"score", "logcosh|exp|cube", "fastica's contrast (default: logcosh)", .choice = &score},
        {"lags", "LIST", "sobi's lags in samples, such as 1-5,10,20 (default: 1-12)",
         .text = &lags},
        {"components", "N", "how many to find (default: the rank of the data)",
         .count = &fitting->components},
        {"variance", "SHARE", "as many as hold this share of the variance, such as 0.99",
         .number = &fitting->variance_share},
        {"mdl", NULL, "as many as the MDL test finds above white noise",
         .flag = &fitting->count_by_mdl},
        {"white-noise", NULL, "correct for white noise, estimated from what is left out",
         .flag = &fitting->white_noise},
        {"noise-covariance", "FILE", "correct for noise of this covariance, a .npy file",
         .text = &job->noise_file},
        {"beamformer", "lcmv|mvdr", "how the sources are filtered out (default: lcmv)",
         .choice = &beamformer},
        {"start", "DIR", "start from the model in this folder", .text = &job->start_folder},
        {"starts", "N", "try this many starts and keep the best (default: 1)",
         .count = &fitting->starts},
        {"seed", "N", "for the random starts", .count = &seed, .allows_zero = true},
        {"standardize", NULL, "weigh channels alike when taking fewer components",
         .flag = &fitting->standardize},
        {"tolerance", "X", "stop below this angle, in radians (default: 1e-7; fastica 1e-4)",
         .number = &fitting->control.tolerance},
        {"max-iterations", "N", "stop after this many (default: 5000; fastica 1000)",
         .count = &fitting->control.max_iterations},
        {"memory", "MB", "read a larger .npy file from disk at each pass (default: 128)",
         .number = &job->reading.megabytes},
        {"samples", "rows|columns", "where the samples lie (default: the longer axis)",
         .choice = &job->reading.samples_axis},
        {"time-column", "yes|no", "whether the first column is time (default: if it rises evenly)",
         .choice = &job->reading.time_column},
        {"decimal", "point|comma", "a table's decimal mark (default: whichever fits)",
         .choice = &job->reading.table.decimal_mark},
        {"header", "yes|no",
         "whether a table's first full row holds names (default: if it looks so)",
         .choice = &job->reading.table.header},
        {0},
    };
    TRY(parse_arguments(&(command_spec){USAGE, options}, count, words, &job->input));
    if (job->input && (!job->folder || !*job->folder))
        return FAIL(POLYAD_ERROR_ARGUMENT, "name a folder for the results with --out DIR");
    fitting->cumulant_order = order == 1 ? 3 : 4;
    fitting->beamformer = beamformer == 2 ? POLYAD_MVDR : POLYAD_LCMV;
    fitting->seed = (uint64_t)seed;
    fitting->score = (polyad_score)MAX(score - 1, 0);
    if (lags)
        TRY(parse_number_list("lags", lags, &job->lags));
    fitting->lags = job->lags.numbers;
    fitting->lag_count = job->lags.count;
    return method ? polyad_ica_method_parse(method, &fitting->method) : POLYAD_OK;
}

static polyad_status join(const char *folder, const char *name, char path[PATH_MAX]) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return FAIL(POLYAD_ERROR_ARGUMENT, "the path %.60s... is too long", folder);
    return POLYAD_OK;
}

static polyad_status check_room(const request *job) {
    struct stat input = {0};
    struct stat existing;
    stat(job->input, &input); // the reader reports a missing input
    if (stat(job->folder, &existing) == 0 && !S_ISDIR(existing.st_mode))
        return FAIL(POLYAD_ERROR_IO, "%s exists and is not a folder", job->folder);
    for (size_t i = 0; i < sizeof OUTPUT_FILES / sizeof *OUTPUT_FILES; i++) {
        char path[PATH_MAX];
        TRY(join(job->folder, OUTPUT_FILES[i], path));
        if (stat(path, &existing) != 0)
            continue;
        if (existing.st_dev == input.st_dev && existing.st_ino == input.st_ino)
            return FAIL(POLYAD_ERROR_IO, "writing %s would replace the input; choose another --out",
                        path);
        if (!job->force)
            return FAIL(POLYAD_ERROR_IO, "%s exists; pass --force to replace the earlier results",
                        path);
    }
    return POLYAD_OK;
}

static polyad_status read_sources(void *context, int64_t first, const polyad_tensor *block,
                                  int64_t *count, bool *ends_epoch) {
    const output *results = context;
    const recording *data = results->data;
    // Few components make long blocks, which could be many times as large in channels.
    const int64_t most = MAX(block->extent[0] * block->extent[1] / data->channels, 1);
    polyad_tensor sources = *block;
    *count = sources.extent[0] = MIN(most, data->length - first);
    *ends_epoch = false;
    if (*count == 0)
        return POLYAD_OK;
    AUTO(polyad_tensor) samples = {0};
    TRY(polyad_tensor_new(block->type, 2, (int64_t[]){*count, data->channels}, &samples));
    TRY(recording_fill(data, first, &samples));
    return polyad_ica_transform(results->model, &samples, &sources);
}

static polyad_status write_output(void *context, const char *folder) {
    const output *results = context;
    char path[PATH_MAX];
    TRY(polyad_ica_save(results->model, folder));
    TRY(join(folder, "sources.npy", path));
    const polyad_source sources = polyad_source_of_reader(
        results->data->samples.type, results->model->unmixing.extent[0], read_sources, context);
    TRY(polyad_npy_save_source(&sources, results->data->length, path));
    TRY(join(folder, "summary.json", path));
    if (json_dump_file(results->summary, path, JSON_INDENT(2)) != 0)
        return FAIL(POLYAD_ERROR_IO, "cannot write %s", path);
    return POLYAD_OK;
}

static polyad_status fit(const request *job, const recording *data, const polyad_source *source,
                         polyad_ica *model) {
    polyad_ica_options options = job->fitting;
    options.channel_names = (const char *const *)data->names;
    options.rounding_steps = data->rounding_steps;
    AUTO(polyad_ica) start = {0};
    AUTO(polyad_tensor) noise = {0};
    if (job->start_folder) {
        TRY(polyad_ica_load(job->start_folder, &start));
        options.start = &start.unmixing;
    }
    if (job->noise_file) {
        TRY(polyad_npy_load(job->noise_file, &noise));
        options.noise_covariance = &noise;
    }
    return about_file(job->input, polyad_ica_fit_source(source, &options, model));
}

polyad_status command_ica(int count, char **words) {
    request job = {.reading.megabytes = 128};
    TRY(parse(count, words, &job));
    if (!job.input)
        return POLYAD_OK;
    TRY(check_room(&job));
    AUTO(recording) data = {0};
    TRY(recording_read(job.input, &job.reading, &data));

    AUTO(polyad_ica) model = {0};
    json_auto_t *summary = NULL;
    AUTO(polyad_ica_trust) trust = {0};
    polyad_workers workers = workers_get();
    workers.first = data.length * workers.rank / workers.count;
    recording_part part = {&data, workers.first,
                           data.length * (workers.rank + 1) / workers.count - workers.first};
    polyad_source source = recording_source(&part);
    source.workers = workers;
    TRY(fit(&job, &data, &source, &model));
    TRY(about_file(job.input, polyad_ica_assess(&model, &source, &trust)));
    if (workers.rank > 0)
        return POLYAD_OK;
    TRY(ica_summary_make(&data, &model, &trust, &summary));
    TRY(polyad_folder_write(job.folder, write_output, &(output){&model, &data, summary}));
    ica_summary_print(job.input, summary);
    printf("\nWrote the model, sources.npy and summary.json to %s\n", job.folder);
    return POLYAD_OK;
}
