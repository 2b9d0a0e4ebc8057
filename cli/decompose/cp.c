#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/saved_cp.h"
#include "cli/formats/formats.h"
#include "cli/report/cp_checks.h"

#include <math.h>
#include <sys/param.h>

typedef struct {
    int64_t rank, mode; // from 1
    index_list ranks;
    bool splits;
    const char *weights, *start, *project;
    polyad_cp_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    polyad_cp_options *options = &own->options;
    options->numbering = FROM_ONE;
    declare_rank(&own->rank, "the number of terms (default: scan the ranks, and choose)", spec);
    const option_spec list[] = {
        {.name = "ranks",
         .value = "RANGE",
         .help = "scan these, such as 2-6 (default: from 1 until the choice is settled)",
         .list = &own->ranks},
        {.name = "nonnegative",
         .value = "MODES",
         .help = "keep these factors non-negative: all, or such as 1,3",
         .modes = &options->nonnegative},
        {.name = "unimodal",
         .value = "MODES",
         .help = "give these non-negative columns with one peak",
         .modes = &options->unimodal},
        {.name = "ridge",
         .value = "X",
         .help = "add this times the terms' squared weights to the squared error",
         .number = &options->ridge,
         .allows_zero = true},
        {.name = "weights",
         .value = "FILE",
         .help = "how many times each entry's squared error counts",
         .text = &own->weights},
        {.name = "start",
         .value = "DIR",
         .help = "start from the factors in this folder",
         .text = &own->start},
        {.name = "fixed",
         .value = "MODES",
         .help = "keep the start's vectors in these modes",
         .modes = &options->fixed},
        {.name = "project",
         .value = "DIR",
         .help = "fit the input as new slices of the model in this folder",
         .text = &own->project},
        {.name = "split-half",
         .help = "compare fits of two halves, as a scan always does",
         .flag = &own->splits},
        {.name = "mode",
         .value = "N",
         .help = "of the new slices (default: 1), or to halve (default: the longest)",
         .count = &own->mode},
        {0},
    };
    add_options(spec, list);
    declare_restarts(&options->starts, &options->seed, spec);
    declare_control(&options->control, spec);
}

static polyad_status check_request(const settings *own) {
    if (own->project && (own->rank || own->ranks.count || own->splits))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--project keeps the model's terms, so it takes no --rank, --ranks or "
                    "--split-half");
    if (own->ranks.count && (own->rank || own->start))
        return FAIL(POLYAD_ERROR_ARGUMENT, "--ranks scans, so it takes no --rank or --start");
    if (own->options.fixed && !own->start)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--fixed needs a --start");
    if (own->mode && (own->rank || own->start) && !own->splits && !own->project)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--mode serves --project, --split-half or a scan");
    if (own->mode > POLYAD_MAX_ORDER)
        return FAIL(POLYAD_ERROR_ARGUMENT, "a tensor has no mode %" PRId64, own->mode);
    for (int64_t i = 1; i < own->ranks.count; i++)
        if (own->ranks.indices[i] != own->ranks.indices[i - 1] + 1)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--ranks takes one range, such as 2-6");
    return POLYAD_OK;
}

// They repeat along the leading modes that they lack, and those of extent 1.
static polyad_status read_weights(const char *path, const polyad_tensor *x, polyad_tensor *view) {
    polyad_tensor given;
    TRY(numbers_read(path, &given));
    *view = given;
    view->order = x->order;
    for (int n = 0, m = given.order - x->order; n < x->order; n++, m++) {
        const bool repeats = m < 0 || given.extent[m] == 1;
        if (given.order > x->order || (!repeats && given.extent[m] != x->extent[n]))
            return FAIL(POLYAD_ERROR_ARGUMENT, "it is %s, but the weights in %s are %s",
                        shape_text(x->order, x->extent), path,
                        shape_text(given.order, given.extent));
        view->extent[n] = x->extent[n];
        view->stride[n] = repeats ? 0 : given.stride[m];
    }
    return POLYAD_OK;
}

// Leverages among new slices alone would say nothing of the model's.
static polyad_status add_model(const settings *own, const polyad_tensor *x, polyad_cp_model *model,
                               decomposition *result) {
    AUTO(polyad_cp_influence) influence = {0};
    TRY(polyad_cp_slice_influence(model, x, own->options.weights, &influence));
    add_cp_terms(model, result);
    json_t *nonnegative = json_array();
    for (int n = 0; n < model->order; n++) {
        add_loadings(result, n, &model->factors[n]);
        if (model->nonnegative & POLYAD_MODE(n))
            json_array_append_new(nonnegative, json_integer(n + 1));
    }
    json_object_set_new(result->summary, "nonnegative", nonnegative);
    if (!own->project)
        add_consistency(model, result);
    add_influence(&influence, !own->project, result);
    return POLYAD_OK;
}

static int halved_mode(const settings *own) {
    return own->mode ? (int)own->mode - 1 : POLYAD_LONGEST_MODE;
}

static polyad_status fit(const settings *own, const polyad_tensor *x, decomposition *result) {
    AUTO(polyad_cp_model) model = {0};
    AUTO(polyad_cp_halves) halves = {0};
    if (own->splits)
        TRY(polyad_cp_split_half(x, own->rank, halved_mode(own), &own->options, &halves));
    TRY(polyad_cp(x, own->rank, &own->options, &model));
    TRY(add_model(own, x, &model, result));
    if (own->splits)
        add_halves(&halves, result);
    return POLYAD_OK;
}

static polyad_status scan(const settings *own, const polyad_tensor *x, decomposition *result) {
    const index_list ranks = own->ranks;
    const polyad_cp_scan_options options = {.cp = own->options,
                                            .first_rank = ranks.count ? ranks.indices[0] : 0,
                                            .last_rank =
                                                ranks.count ? ranks.indices[ranks.count - 1] : 0,
                                            .mode = &(int){halved_mode(own)}};
    AUTO(polyad_cp_ranks) found = {0};
    TRY(polyad_cp_scan(x, &options, &found));
    add_scan(&found, result);
    return add_model(own, x, &found.candidates[found.suggested].model, result);
}

// One slice gets the mode that it lacks.
static void insert_mode(int mode, polyad_tensor *x) {
    for (int n = x->order++; n > mode; n--) {
        x->extent[n] = x->extent[n - 1];
        x->stride[n] = x->stride[n - 1];
    }
    x->extent[mode] = 1;
}

static polyad_status project(const settings *own, const polyad_tensor *x, polyad_tensor *weights,
                             decomposition *result) {
    const int mode = (int)MAX(own->mode, 1) - 1;
    polyad_cp_model saved = {0};
    AUTO(polyad_cp_model) model = {0};
    TRY(read_cp_model(own->project, &saved));
    TRY(polyad_cp_project(&saved, x, mode, &own->options, &model));
    polyad_tensor slices = *x;
    if (x->order < model.order) {
        insert_mode(mode, &slices);
        if (weights->data)
            insert_mode(mode, weights);
        for (int n = x->order; n >= mode; n--)
            result->axes[n] = n > mode ? result->axes[n - 1] : (array_axis){0};
    }
    json_object_set_new(result->summary, "model", json_text(own->project));
    json_object_set_new(result->summary, "mode", json_integer(mode + 1));
    TRY(add_model(own, &slices, &model, result));
    add_scores(&model.factors[mode], mode, result);
    return POLYAD_OK;
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    settings own = *(const settings *)context;
    polyad_tensor weights = {0};
    polyad_cp_model start = {0};
    TRY(check_request(&own));
    if (own.weights) {
        TRY(read_weights(own.weights, x, &weights));
        own.options.weights = &weights;
    }
    if (own.start) {
        int64_t rank = 0;
        TRY(read_cp_start(own.start, x->order, &start, &rank));
        own.options.start = &start;
        own.rank = own.rank ? own.rank : rank;
    }
    double norm = 0;
    TRY(polyad_norm(x, &norm));
    result->has_gaps = isnan(norm);
    if (own.project)
        return project(&own, x, &weights, result);
    return (own.rank ? fit : scan)(&own, x, result);
}

const decompose_method CP = {
    .name = "cp",
    .help = "a sum of outer products; NaN marks a missing entry",
    .example = "claus.mat --rank 3",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
