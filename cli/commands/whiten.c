// polyad whiten: a recording's principal components or white channels, and the matrices.
#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/recording/marks.h"
#include "cli/report/outcome.h"
#include "cli/run/progress.h"

#include <sys/param.h>

static const char USAGE[] =
    "Usage: polyad whiten INPUT ... --out DIR [OPTION ...]\n"
    "\n"
    "Makes a recording's channels uncorrelated and of unit variance. DIR gets the white samples,\n"
    "the mean, the whitening and colouring matrices, the principal components' variances and\n"
    "summary.json. All are of the samples after --highpass. The matrices leave out what BAD_\n"
    "annotations mark.\n"
    "\n"
    "Example: polyad whiten foetal_ecg.dat --variance 0.99 --out white\n";

enum {
    MOST_LISTED = 12
};

typedef struct {
    const polyad_whitening *whitening;
    recording white;
    const char *file;
} results;

static polyad_status write_results(void *context, const char *folder) {
    const results *found = context;
    TRY(polyad_npy_save(&found->whitening->mean, path_in(folder, "mean.npy")));
    TRY(polyad_npy_save(&found->whitening->whitening, path_in(folder, "whitening.npy")));
    TRY(polyad_npy_save(&found->whitening->colouring, path_in(folder, "colouring.npy")));
    TRY(polyad_npy_save(&found->whitening->variances, path_in(folder, "variances.npy")));
    return recording_write(&found->white, path_in(folder, found->file));
}

static polyad_status whiten(const recording *data, double rounding_step,
                            polyad_whitening_options options, polyad_whitening *whitening) {
    double *steps = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++)
        steps[c] = rounding_step > 0 ? rounding_step : data->channels[c].step;
    options.rounding_steps = steps;
    options.numbering =
        (polyad_numbering){.first_index = 1, .first_sample = data->first_sample + 1};
    options.channel_names = data->names_for_model;
    options.units = recording_units(data);
    recording whole = *data;
    whole.break_count = 0;
    polyad_source source = recording_source(&whole);
    source.left_out = bad_spans(data, &source.left_out_count);
    progress_stage("whitening");
    return about_samples(data, polyad_whiten(&source, &options, whitening));
}

// The white samples are the sources of a model that stops after its first stage.
static recording white_samples(const recording *data, const polyad_whitening *whitening,
                               polyad_whitening_kind kind) {
    polyad_ica *model = KEPT(polyad_ica, 1);
    *model = (polyad_ica){.mean = whitening->mean,
                          .unmixing = whitening->whitening,
                          .mixing = whitening->colouring,
                          .takes_any_size = true};
    const recording white = recording_sources(data, model);
    for (int64_t j = 0; j < white.width; j++)
        white.channels[j].name =
            kind == POLYAD_WHITEN_ZCA ? data->channels[j].name : keep_text("PC%" PRId64, j + 1);
    return white;
}

static json_t *summary_of(const recording *data, const polyad_whitening *whitening,
                          polyad_whitening_kind kind) {
    json_t *variances = json_array();
    for (int64_t j = 0; j < whitening->variances.extent[0]; j++)
        json_array_append_new(variances,
                              json_figure(((const double *)whitening->variances.data)[j]));
    json_t *summary =
        json_pack("{ss so sI so sI so s[] s[]}", "method",
                  kind == POLYAD_WHITEN_ZCA ? "zca" : "pca", "input", json_text(data->path),
                  "samples", (json_int_t)whitening->samples, "channels", json_channels(data),
                  "rank", (json_int_t)whitening->rank, "variances", variances, "notes", "warnings");
    add_library_notes(summary, &whitening->notes);
    return summary;
}

static void print_summary(const polyad_whitening *whitening, const char *folder) {
    const int64_t count = whitening->variances.extent[0];
    printf("Kept %" PRId64 " of the %" PRId64 " directions in %" PRId64 " samples of %" PRId64
           " channels. Their variances:\n",
           count, MAX(whitening->rank, count), whitening->samples, whitening->mean.extent[0]);
    for (int64_t j = 0; j < MIN(count, MOST_LISTED); j++)
        printf("  %.4g", ((const double *)whitening->variances.data)[j]);
    printf("%s\nWrote the white samples and the matrices to %s\n",
           count > MOST_LISTED ? "  ..." : "", folder);
}

polyad_status command_whiten(int count, char **words) {
    request job = {0};
    polyad_whitening_options wanted = {0};
    const char *format = "npy";
    double rounding_step = 0;
    int kind = 0;
    const option_spec options[] = {
        {.name = "kind",
         .value = "pca|zca",
         .help = "principal components, or the nearest white channels (default: pca)",
         .choice = &kind},
        {.name = "components",
         .value = "N",
         .help = "how many to keep (default: the rank of the data)",
         .count = &wanted.components},
        {.name = "variance",
         .value = "SHARE",
         .help = "as many as hold this share of the variance, such as 0.99",
         .number = &wanted.variance_share},
        {.name = "mdl",
         .value = NULL,
         .help = "as many as the MDL test finds above white noise",
         .flag = &wanted.count_by_mdl},
        {.name = "standardize",
         .value = NULL,
         .help = "weigh channels alike when keeping fewer components",
         .flag = &wanted.standardize},
        {.name = "rounding-step",
         .value = "X",
         .help = "to which all values were rounded (default: as the file shows)",
         .number = &rounding_step},
        {.name = "format",
         .value = "EXTENSION",
         .help = "of the white samples, such as csv or edf (default: npy)",
         .text = &format},
        {0},
    };
    TRY(request_parse(USAGE, options, WRITES_FOLDER | TAKES_TIMES | TAKES_CHANNELS, count, words,
                      &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    wanted.kind = kind == 2 ? POLYAD_WHITEN_ZCA : POLYAD_WHITEN_PCA;
    AUTO(polyad_whitening) whitening = {0};
    results found = {.whitening = &whitening,
                     .file = keep_text("white.%s", format + (*format == '.'))};
    recording data;
    recording plain;
    recording signals;
    TRY(request_read(&job, &data));
    TRY(check_output_format(found.file, &data));
    TRY(about_file(data.path, bridge_holes(&data)));
    TRY(request_signals(&job, &data, &plain, &signals));
    TRY(request_hold(&job, &signals));
    TRY(whiten(&signals, rounding_step, wanted, &whitening));
    found.white = white_samples(&signals, &whitening, wanted.kind);
    json_auto_t *summary = summary_of(&signals, &whitening, wanted.kind);
    TRY(output_folder(&job.output, write_results, &found, summary));
    if (output_summary(summary, job.as_json))
        print_summary(&whitening, job.output.path);
    return POLYAD_OK;
}
