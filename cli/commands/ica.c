// polyad ica: separates a recording, and writes the model, the sources and a summary.
#include "cli/commands/arguments.h"
#include "cli/commands/commands.h"
#include "cli/report/ica_summary.h"

#include <limits.h>
#include <stdio.h>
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
    bool force;
    recording_options reading;
    polyad_ica_options fitting;
} request;

typedef struct {
    const polyad_ica *model;
    const polyad_tensor *sources;
    const json_t *summary;
} output;

static polyad_status parse(int count, char **words, request *job) {
    const char *method = NULL;
    polyad_ica_options *fitting = &job->fitting;
    const option_spec options[] = {
        {"out", "DIR", "the folder for the results", .text = &job->folder},
        {"force", NULL, "replace earlier results in DIR", .flag = &job->force},
        {"components", "N", "how many to find (default: the rank of the data)",
         .count = &fitting->components},
        {"method", "jade", "the method (default: jade)", .text = &method},
        {"standardize", NULL, "weigh channels alike when reducing to N",
         .flag = &fitting->standardize},
        {"tolerance", "X", "stop below this angle, in radians (default: 1e-7)",
         .number = &fitting->control.tolerance},
        {"max-iterations", "N", "stop after this many (default: 5000)",
         .count = &fitting->control.max_iterations},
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

static polyad_status write_output(void *context, const char *folder) {
    const output *results = context;
    char path[PATH_MAX];
    TRY(polyad_ica_save(results->model, folder));
    TRY(join(folder, "sources.npy", path));
    TRY(polyad_npy_save(results->sources, path));
    TRY(join(folder, "summary.json", path));
    if (json_dump_file(results->summary, path, JSON_INDENT(2)) != 0)
        return FAIL(POLYAD_ERROR_IO, "cannot write %s", path);
    return POLYAD_OK;
}

polyad_status command_ica(int count, char **words) {
    request job = {0};
    TRY(parse(count, words, &job));
    if (!job.input)
        return POLYAD_OK;
    TRY(check_room(&job));
    AUTO(recording) data = {0};
    TRY(recording_read(job.input, &job.reading, &data));
    job.fitting.channel_names = (const char *const *)data.names;
    job.fitting.rounding_steps = data.rounding_steps;

    AUTO(polyad_ica) model = {0};
    AUTO(polyad_tensor) sources = {0};
    json_auto_t *summary = NULL;
    TRY(about_file(job.input, polyad_ica_fit(&data.samples, &job.fitting, &model)));
    TRY(about_file(job.input, polyad_ica_transform(&model, &data.samples, &sources)));
    TRY(ica_summary_make(&data, &model, &summary));
    TRY(polyad_folder_write(job.folder, write_output, &(output){&model, &sources, summary}));
    ica_summary_print(job.input, summary);
    printf("\nWrote the model, sources.npy and summary.json to %s\n", job.folder);
    return POLYAD_OK;
}
