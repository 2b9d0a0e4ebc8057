// polyad ica: separates a recording, and writes the model, the sources, a summary and a report.
#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/formats/table/locations.h"
#include "cli/recording/fingerprint.h"
#include "cli/recording/marks.h"
#include "cli/recording/positions.h"
#include "cli/report/ica_page.h"
#include "cli/report/ica_summary.h"
#include "cli/report/labels.h"
#include "cli/run/progress.h"
#include "cli/workers/workers.h"

#include <sys/param.h>

static const char USAGE[] =
    "Usage: polyad ica INPUT ... --out DIR [OPTION ...]\n"
    "\n"
    "Separates a recording into independent components. INPUT is a text table, or a .npy, EDF,\n"
    "BDF, BrainVision, MAT, EEGLAB or audio file. Several audio files are its channels, and any\n"
    "others its runs. DIR gets the model, the sources, summary.json and report.html, which shows\n"
    "each component. --highpass serves the fit only, and the fit leaves out what BAD_ annotations\n"
    "mark.\n"
    "\n"
    "Example: polyad ica recording.edf --highpass 1 --exclude ECG --out eeg\n";

enum {
    MOST_SOUND_FILES = 64
};

typedef struct {
    request shared;
    const char *start_folder, *noise_file, *sources_format, *locations_file;
    double rounding_step;
    polyad_ica_options fitting;
} ica_request;

typedef struct {
    const ica_request *job;
    const polyad_ica *model;
    recording sources;
    ica_page page;
} results;

static const char *usage(void) {
    const char *text =
        keep_text("%s\nMethods, with their default tolerance and limit on iterations:\n", USAGE);
    const polyad_ica_method_info *info = NULL;
    for (polyad_ica_method method = 0; (info = polyad_ica_method_describe(method)); method++)
        text = keep_text("%s  %-14s%s%s\n", text, info->name, info->summary,
                         info->max_iterations ? keep_text(" (%.0e, %" PRId64 ")", info->tolerance,
                                                          info->max_iterations)
                                              : "");
    return text;
}

// An option's help, after the methods that take it.
static const char *for_methods(polyad_ica_feature feature, const char *help) {
    name_list names = {0};
    const polyad_ica_method_info *info = NULL;
    for (polyad_ica_method method = POLYAD_ICA_AUTO + 1;
         (info = polyad_ica_method_describe(method)); method++)
        if (info->accepts & feature)
            list_name(&names, info->name);
    return keep_text("%s: %s", listed_names(&names), help);
}

static polyad_status parse(int count, char **words, ica_request *job) {
    const char *method = NULL;
    index_list lags = {0};
    int order = 0;
    int score = 0;
    int beamformer = 0;
    int64_t seed = 0;
    polyad_ica_options *fitting = &job->fitting;
    const option_spec options[] = {
        {.name = "format",
         .value = "EXTENSION",
         .help = "of the sources, such as csv or edf (default: npy)",
         .text = &job->sources_format},
        {.name = "locations",
         .value = "FILE",
         .help = "the electrodes' positions, in a .locs file or an electrodes.tsv",
         .text = &job->locations_file},
        {.name = "method",
         .value = "NAME",
         .help = "one of the methods above (default: auto)",
         .text = &method},
        {.name = "order",
         .value = "3|4",
         .help =
             for_methods(POLYAD_ACCEPTS_ORDER_3, "the cumulant's order; 3 suits skewed sources"),
         .choice = &order},
        {.name = "eigenmatrices",
         .value = NULL,
         .help = for_methods(POLYAD_ACCEPTS_EIGENMATRICES,
                             "the dominant eigenmatrices, not all slices"),
         .flag = &fitting->eigenmatrices},
        {.name = "from-samples",
         .value = NULL,
         .help = for_methods(POLYAD_ACCEPTS_FROM_SAMPLES,
                             "store no cumulant (default: if that is cheaper)"),
         .flag = &fitting->from_samples},
        {.name = "score",
         .value = "logcosh|exp|cube",
         .help = for_methods(POLYAD_ACCEPTS_SCORE, "the contrast (default: logcosh)"),
         .choice = &score},
        {.name = "lags",
         .value = "LIST",
         .help = for_methods(POLYAD_ACCEPTS_LAGS, "in samples, such as 1-5,10,20 (default: 1-12)"),
         .list = &lags},
        {.name = "components",
         .value = "N",
         .help = "how many to find (default: the rank, or fewer if short)",
         .count = &fitting->components},
        {.name = "variance",
         .value = "SHARE",
         .help = "as many as hold this share of the variance, such as 0.99",
         .number = &fitting->variance_share},
        {.name = "mdl",
         .value = NULL,
         .help = "as many as the MDL test finds above white noise",
         .flag = &fitting->count_by_mdl},
        {.name = "white-noise",
         .value = NULL,
         .help = "correct for white noise, estimated from what is left out",
         .flag = &fitting->white_noise},
        {.name = "noise-covariance",
         .value = "FILE",
         .help = "correct for noise of this covariance, a matrix in a file",
         .text = &job->noise_file},
        {.name = "beamformer",
         .value = "lcmv|mvdr",
         .help = "how the sources are filtered out (default: lcmv)",
         .choice = &beamformer},
        {.name = "start",
         .value = "MODEL",
         .help = "start from the model in this folder or .set",
         .text = &job->start_folder},
        {.name = "starts",
         .value = "N",
         .help = "try this many starts and keep the best (default: 1)",
         .count = &fitting->starts},
        {.name = "seed",
         .value = "N",
         .help = "for the random starts",
         .count = &seed,
         .allows_zero = true},
        {.name = "standardize",
         .value = NULL,
         .help = "weigh channels alike when taking fewer components",
         .flag = &fitting->standardize},
        {.name = "tolerance",
         .value = "X",
         .help = "stop below this angle, in radians (default: the method's)",
         .number = &fitting->control.tolerance},
        {.name = "max-iterations",
         .value = "N",
         .help = "stop after this many (default: the method's)",
         .count = &fitting->control.max_iterations},
        {.name = "rounding-step",
         .value = "X",
         .help = "to which all values were rounded (default: as the file shows)",
         .number = &job->rounding_step},
        {0},
    };
    TRY(request_parse(usage(), options, WRITES_FOLDER | TAKES_TIMES | TAKES_CHANNELS, count, words,
                      &job->shared));
    fitting->cumulant_order = order == 1 ? 3 : 4;
    fitting->beamformer = beamformer == 2 ? POLYAD_MVDR : POLYAD_LCMV;
    fitting->seed = (uint64_t)seed;
    fitting->score = (polyad_score)MAX(score - 1, 0);
    fitting->lags = lags.indices;
    fitting->lag_count = lags.count;
    fitting->control.progress = progress_iteration;
    return method ? polyad_ica_method_parse(method, &fitting->method) : POLYAD_OK;
}

static const char *sources_file(const ica_request *job) {
    return keep_text("sources.%s", job->sources_format + (*job->sources_format == '.'));
}

static polyad_status write_results(void *context, const char *folder) {
    const results *found = context;
    const recording *sources = &found->sources;
    TRY(polyad_ica_save(found->model, folder));
    TRY(recording_write(sources, path_in(folder, sources_file(found->job))));
    for (int64_t j = 0;
         sources->format == &AUDIO_FORMAT && j < MIN(sources->width, MOST_SOUND_FILES); j++) {
        const recording one = recording_columns(sources, (index_list){.count = 1, .indices = &j});
        TRY(recording_write(&one, path_in(folder, keep_text("component%" PRId64 ".wav", j + 1))));
    }
    return stream_write(path_in(folder, "report.html"), ica_page_write, &found->page);
}

static polyad_status fit(const ica_request *job, const recording *data, int64_t first_sample,
                         const polyad_source *source, polyad_ica *model) {
    polyad_ica_options options = job->fitting;
    double *steps = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++)
        steps[c] = job->rounding_step > 0 ? job->rounding_step : data->channels[c].step;
    options.rounding_steps = steps;
    options.numbering = (polyad_numbering){.first_index = 1, .first_sample = first_sample + 1};
    options.channel_names = data->names_for_model;
    options.units = recording_units(data);
    options.rate = data->rate;
    options.highpass = job->shared.highpass;
    AUTO(polyad_ica) start = {0};
    polyad_tensor noise;
    if (job->start_folder) {
        TRY(request_model(&job->shared, job->start_folder, &start));
        options.start = &start.unmixing;
    }
    if (job->noise_file) {
        TRY(array_read(job->noise_file, &(read_options){.time_column = CHOSEN_NO}, &noise));
        options.noise_covariance = &noise;
    }
    progress_stage("fitting");
    return about_samples(data, polyad_ica_fit_source(source, &options, model));
}

// Each rank holds and fits its own stretch of the samples. A copy in single precision serves the
// fit alone.
static polyad_status fit_and_assess(const ica_request *job, recording *data, bool in_single,
                                    polyad_ica *model, polyad_ica_trust *trust) {
    const int64_t first_sample = data->first_sample;
    polyad_workers workers = workers_get();
    workers.first = data->length * workers.rank / workers.count;
    recording part = recording_samples(
        data, workers.first, data->length * (workers.rank + 1) / workers.count - workers.first);
    AUTO(polyad_tensor) singles = {0};
    TRY(in_single
            ? recording_hold_single(&part, memory_allowed(&job->shared.reading, false), &singles)
            : request_hold(&job->shared, &part));
    if (workers.count == 1 && !in_single)
        *data = part;
    if (!(polyad_ica_method_describe(job->fitting.method)->accepts & POLYAD_ACCEPTS_LAGS))
        part.break_count = 0;
    polyad_source source = recording_source(&part);
    source.workers = workers;
    source.left_out = bad_spans(data, &source.left_out_count);
    TRY(fit(job, &part, first_sample, &source, model));
    progress_stage("assessing");
    return about_file(data->path, polyad_ica_assess(model, &source, trust));
}

// A model from filtered samples must centre the unfiltered ones, or cleaning would move offsets.
static polyad_status centre_on(const recording *data, polyad_ica *model) {
    AUTO(polyad_tensor) mean = {0};
    const polyad_source source = recording_source(data);
    TRY(polyad_mean(&source, &mean));
    return polyad_convert(&mean, model->mean.type, &model->mean);
}

polyad_status command_ica(int count, char **words) {
    ica_request job = {.sources_format = "npy"};
    const request *shared = &job.shared;
    TRY(parse(count, words, &job));
    if (shared->inputs.count < 0)
        return POLYAD_OK;
    recording data;
    recording plain;
    recording fitted;
    TRY(request_read(shared, &data));
    TRY(check_same_for_all(&data, workers_get()));
    TRY(check_output_format(sources_file(&job), &data));
    if (job.locations_file)
        TRY(locations_read(job.locations_file, &data));
    TRY(about_file(data.path, bridge_holes(&data)));
    TRY(request_signals(shared, &data, &plain, &fitted));
    if (shared->highpass == 0)
        TRY(recording_levelled(&plain, &fitted));
    const bool is_filtered = fitted.state != plain.state;

    AUTO(polyad_ica) model = {0};
    AUTO(polyad_ica_trust) trust = {0};
    TRY(fit_and_assess(&job, &fitted, suits_single(&plain), &model, &trust));
    if (workers_get().rank > 0)
        return POLYAD_OK;
    model.takes_any_size = true; // it meets only its own recording, if unfiltered
    if (has_positions(&fitted)) {
        polyad_tensor positions;
        TRY(recording_positions(&fitted, &positions));
        TRY(polyad_copy(&positions, &model.positions));
    }
    json_auto_t *summary = NULL;
    results found = {.job = &job, .model = &model};
    TRY(ica_summary_make(&fitted, shared->highpass, &model, &trust, &summary));
    progress_stage("drawing");
    polyad_component_label *labels = NULL;
    TRY(labels_find(&fitted, &data, &model, &labels));
    for (int64_t j = 0; j < model.unmixing.extent[0]; j++)
        add_label(&labels[j], json_array_get(json_object_get(summary, "components"), (size_t)j));
    TRY(ica_page_make(&fitted, &model, summary, &found.page));
    if (shared->highpass > 0)
        TRY(centre_on(&plain, &model));
    found.sources = recording_sources(is_filtered ? &plain : &fitted, &model);
    TRY(output_folder(&shared->output, write_results, &found, summary));
    if (output_summary(summary, shared->as_json)) {
        ica_summary_print(&fitted, &model, summary);
        printf("\nWrote the model, the sources and report.html to %s\n", shared->output.path);
    }
    return POLYAD_OK;
}
