// Threads stand in for the processes that share a source.
#include "tests/support/barrier.h"
#include "tests/support/signals.h"

#include <pthread.h>

SUITE(workers);

enum {
    WORKERS = 3,
    SAMPLES = 6000
};

static barrier meeting = BARRIER(WORKERS);
static const double *offered[WORKERS];

typedef struct {
    polyad_source source;
    const polyad_ica_options *options;
    polyad_ica *model;
    polyad_ica_trust *trust;
    polyad_status status;
} worker;

static polyad_status sum_over_threads(void *context, double *values, int64_t count) {
    double *totals = calloc((size_t)count, sizeof *totals);
    offered[((const polyad_workers *)context)->rank] = values;
    wait_for_all(&meeting);
    for (int64_t i = 0; i < WORKERS * count; i++)
        totals[i % count] += offered[i / count][i % count];
    wait_for_all(&meeting);
    memcpy(values, totals, (size_t)count * sizeof *totals);
    free(totals);
    return POLYAD_OK;
}

static void *work(void *context) {
    worker *own = context;
    own->status = polyad_ica_fit_source(&own->source, own->options, own->model);
    if (own->status == POLYAD_OK)
        own->status = polyad_ica_assess(own->model, &own->source, own->trust);
    return NULL;
}

static worker worker_for(polyad_source source, const polyad_ica_options *options) {
    return (worker){.source = source,
                    .options = options,
                    .model = empty_model(),
                    .trust = EMPTY(polyad_ica_trust)};
}

static void expect_masked_as_alone(const polyad_tensor *x, const bool *mask,
                                   polyad_ica_options options) {
    static const int64_t STARTS[] = {0, 1000, 4567, SAMPLES};
    worker alone = worker_for(polyad_source_of(x), &options);
    alone.source.sample_mask = mask;
    alone.source.mask_length = SAMPLES;
    work(&alone);
    OK(alone.status);
    worker team[WORKERS];
    pthread_t threads[WORKERS];
    polyad_tensor parts[WORKERS];
    piecewise pieces = {.samples = &parts[1]};
    for (int rank = 0; rank < WORKERS; rank++) {
        OK(polyad_slice(x, 0, STARTS[rank], STARTS[rank + 1] - STARTS[rank], 1, &parts[rank]));
        team[rank] = worker_for(
            rank == 1 ? piecewise_source(&pieces) : polyad_source_of(&parts[rank]), &options);
        team[rank].source.sample_mask = mask ? mask + STARTS[rank] : NULL;
        team[rank].source.mask_length = parts[rank].extent[0];
        polyad_workers *workers = &team[rank].source.workers;
        *workers = (polyad_workers){.sum = sum_over_threads,
                                    .context = workers,
                                    .rank = rank,
                                    .count = WORKERS,
                                    .first = STARTS[rank]};
    }
    for (int rank = 0; rank < WORKERS; rank++)
        CHECK(pthread_create(&threads[rank], NULL, work, &team[rank]) == 0);
    for (int rank = 0; rank < WORKERS; rank++)
        CHECK(pthread_join(threads[rank], NULL) == 0);
    for (const worker *own = team; own < team + WORKERS; own++) {
        OK(own->status);
        SAME(&own->model->unmixing, &team->model->unmixing, 0);
        // Rounding moves a few samples to the next bin of a histogram.
        const bool has_bins = alone.model->report.method == POLYAD_ICA_ADAPTIVE;
        SAME(&own->model->unmixing, &alone.model->unmixing, has_bins ? 1e-5 : 1e-7);
        SAME(&own->model->report.spectrum, &alone.model->report.spectrum, 1e-9);
        CHECK(own->model->report.samples == (mask ? alone.model->report.samples : SAMPLES));
        CHECK(own->model->report.left_out_count == alone.model->report.left_out_count);
        CHECK(own->model->report.spike_sample == alone.model->report.spike_sample);
        SAME(&own->trust->stability, &alone.trust->stability, 1e-4);
        CHECK(own->trust->verdicts[1] == alone.trust->verdicts[1]);
        if (alone.trust->verdicts[1] == POLYAD_PAIR_TRUSTED)
            NEAR(at(&own->trust->interference, 0, 1) / at(&alone.trust->interference, 0, 1), 1,
                 1e-4);
    }
}

static void expect_as_alone(const polyad_tensor *x, polyad_ica_options options) {
    expect_masked_as_alone(x, NULL, options);
}

Test(workers, reach_the_fit_of_one_alone_with_every_method) {
    const polyad_tensor *x = mixed(independent_sources(SAMPLES, 4), mixing_of_condition(4, 4, 9));
    const polyad_control tight = {.tolerance = 1e-10};
    for (polyad_ica_method method = POLYAD_ICA_HOEVD; method <= POLYAD_ICA_SOBI; method++)
        expect_as_alone(x, (polyad_ica_options){.method = method,
                                                .from_samples = method == POLYAD_ICA_STOTD,
                                                .control = tight});
    // The workers take the same path, and do not merely end at the same place.
    const polyad_tensor *wide =
        mixed(independent_sources(SAMPLES, 24), mixing_of_condition(24, 24, 1e6));
    expect_as_alone(wide, (polyad_ica_options){.method = POLYAD_ICA_PICARD,
                                               .components = 24,
                                               .control.max_iterations = 1});
    const polyad_tensor *symbols =
        mixed(modulated_sources(SAMPLES, 3, (int[]){2, 4, 16}), gaussian(POLYAD_C128, SHAPE(3, 3)));
    expect_as_alone(symbols, (polyad_ica_options){.method = POLYAD_ICA_JADE, .control = tight});
    expect_as_alone(symbols, (polyad_ica_options){.method = POLYAD_ICA_SOBI, .control = tight});
    expect_as_alone(symbols, (polyad_ica_options){.method = POLYAD_ICA_STOTD, .control = tight});
    expect_as_alone(symbols, (polyad_ica_options){.method = POLYAD_ICA_FASTICA, .control = tight});
    expect_as_alone(x, (polyad_ica_options){
                           .method = POLYAD_ICA_OVERCOMPLETE, .components = 4, .control = tight});
    expect_as_alone(x, (polyad_ica_options){.method = POLYAD_ICA_ADAPTIVE, .control = tight});
    set(x, 5000, 2, 1e4);
    expect_as_alone(x, (polyad_ica_options){.method = POLYAD_ICA_JADE, .control = tight});
}

Test(workers, leave_out_the_same_samples_as_one_alone) {
    const polyad_tensor *x = mixed(independent_sources(SAMPLES, 4), mixing_of_condition(4, 4, 9));
    const polyad_control tight = {.tolerance = 1e-10};
    bool *mask = kept_memory(SAMPLES);
    for (int64_t t = 0; t < SAMPLES; t++)
        mask[t] = t % 50 != 20 && t != 1000;
    expect_masked_as_alone(x, mask,
                           (polyad_ica_options){.method = POLYAD_ICA_SOBI, .control = tight});
    // The padding fills the last part and more; neither part holds enough of the burst to find it.
    EACH_INDEX (i, x)
        put(x, i, i[0] >= 4500 ? 7 : i[0] >= 993 && i[0] < 1008 ? 1000 * normal() : get(x, i));
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(x, NULL, model));
    CHECK(model->report.left_out_count == 2);
    expect_masked_as_alone(x, mask, (polyad_ica_options){.control = tight});
    // Nor of this dropout; and a glitch lies in another part.
    x = mixed(independent_sources(SAMPLES, 4), mixing_of_condition(4, 4, 9));
    EACH_INDEX (i, x)
        put(x, i, i[0] >= 995 && i[0] < 1006 ? 7 : i[0] == 4000 ? 40 * normal() : get(x, i));
    model = empty_model();
    OK(polyad_ica_fit(x, NULL, model));
    CHECK(model->report.left_out_count == 2);
    expect_masked_as_alone(x, mask, (polyad_ica_options){.control = tight});
}
