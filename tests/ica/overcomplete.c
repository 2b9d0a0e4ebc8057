// More sources than channels.
#include "tests/support/signals.h"

SUITE(overcomplete);

// Of one of independent_sources' laws: uniform, Laplace, binary or exponential; 4 for all in turn.
static polyad_tensor *sources_of(int law, int64_t samples, int64_t count) {
    if (law == 4)
        return independent_sources(samples, count);
    const polyad_tensor *all = independent_sources(samples * count, law + 1);
    polyad_tensor *sources = zeros(POLYAD_F64, SHAPE(samples, count));
    EACH_INDEX (i, sources)
        put(sources, i, at(all, i[0] * count + i[1], law));
    return sources;
}

// Vectors that are spread evenly, in channels of condition 10.
static polyad_tensor *spread_vectors(int64_t channels, int64_t count) {
    for (;;) {
        const polyad_tensor *frame = orthonormal(POLYAD_F64, count, channels);
        const polyad_tensor *gram = product(frame, adjoint(frame));
        bool is_spread = true;
        EACH_INDEX (i, gram)
            is_spread &= i[0] == i[1] ? at(gram, i[0], i[0]) > 0.5 : cabs(get(gram, i)) < 0.4;
        if (is_spread)
            return product(mixing_of_condition(channels, channels, 10), adjoint(frame));
    }
}

static polyad_ica *overcomplete_fit(const polyad_tensor *x, polyad_ica_options options) {
    method_under_test = POLYAD_ICA_OVERCOMPLETE;
    return fit_under_test(x, options);
}

// The largest relative distance from a true vector to its estimate, whose number goes in `found`.
// It is taken after whitening, where the method's errors are alike in all directions.
static double worst_error(const polyad_ica *model, const polyad_tensor *mixing, int64_t *found) {
    polyad_tucker_model *svd = EMPTY(polyad_tucker_model);
    OK(polyad_hosvd(mixing, NULL, svd));
    const polyad_tensor *whitener = adjoint(&svd->factors[0]);
    const polyad_tensor *scaled = product(whitener, mixing);
    const polyad_tensor *variances = product(scaled, adjoint(scaled));
    EACH_INDEX (i, whitener) {
        const double variance = at(variances, i[0], i[0]);
        put(whitener, i, variance > 1e-12 ? get(whitener, i) / sqrt(variance) : 0);
    }
    const polyad_tensor *estimates = product(whitener, &model->mixing);
    mixing = product(whitener, mixing);
    double worst = 0;
    for (int64_t q = 0; q < mixing->extent[1]; q++) {
        double nearest = INFINITY;
        for (int64_t p = 0; p < model->mixing.extent[1]; p++) {
            double own = 0;
            double estimate = 0;
            double both = 0;
            for (int64_t c = 0; c < mixing->extent[0]; c++) {
                own += pow(at(mixing, c, q), 2);
                estimate += pow(at(estimates, c, p), 2);
                both += at(mixing, c, q) * at(estimates, c, p);
            }
            const double distance = sqrt((own + estimate - 2 * fabs(both)) / own);
            if (found && distance < nearest)
                found[q] = p;
            nearest = fmin(nearest, distance);
        }
        worst = fmax(worst, nearest);
    }
    return worst;
}

static bool needs_action(const polyad_ica *model) {
    bool needs = false;
    for (int64_t i = 0; i < model->report.notes.count; i++)
        needs |= model->report.notes.items[i].needs_action;
    return needs;
}

Test(overcomplete, seven_uniform_sources_on_five_channels) {
    const polyad_tensor *mixing = spread_vectors(5, 7);
    const polyad_tensor *x = mixed(sources_of(0, 200000, 7), mixing);
    for (int64_t count = 0; count <= 7; count += 7) {
        const polyad_ica *model = overcomplete_fit(x, (polyad_ica_options){.components = count});
        CHECK(model->mixing.extent[1] == 7 && model->report.rank == 5 && !needs_action(model));
        NEAR(worst_error(model, mixing, NULL), 0, 0.1);
        for (int j = 0; j < 7; j++)
            NEAR(item(&model->report.cumulants, j), -1.2, 0.25);
        CHECK(!polyad_notes_find(&model->report.notes, POLYAD_NOTE_ESTIMATED_RANK) == (count > 0));
    }
}

Test(overcomplete, other_laws_and_sizes_are_found_and_counted) {
    static const struct {
        int law, order, channels, sources;
    } CASES[] = {{1, 4, 4, 5}, {2, 4, 6, 9}, {3, 3, 6, 8}, {4, 4, 5, 7}, {0, 4, 4, 4}};
    int failures = 0;
    for (int run = 0; run < 15; run++) {
        const int kind = run % 5;
        const polyad_tensor *mixing = spread_vectors(CASES[kind].channels, CASES[kind].sources);
        const polyad_ica *model =
            overcomplete_fit(mixed(sources_of(CASES[kind].law, 50000, CASES[kind].sources), mixing),
                             (polyad_ica_options){.cumulant_order = CASES[kind].order});
        failures += model->mixing.extent[1] != CASES[kind].sources ||
                    worst_error(model, mixing, NULL) > 0.25;
        release_all();
    }
    CHECK(failures == 0);
}

Test(overcomplete, a_fit_that_is_far_off_says_so) {
    int wrong = 0;
    for (int run = 0; run < 20; run++) {
        const polyad_tensor *mixing = gaussian(POLYAD_F64, SHAPE(4, 6));
        const polyad_ica *model = overcomplete_fit(mixed(sources_of(run % 5, 4000, 6), mixing),
                                                   (polyad_ica_options){.components = 6});
        const bool is_wrong = worst_error(model, mixing, NULL) > 0.4;
        wrong += is_wrong;
        CHECK(!is_wrong || needs_action(model));
    }
    CHECK(wrong > 5);
}

static double squared_distance(const polyad_tensor *a, const polyad_tensor *b) {
    return pow(relative_distance(a, b) * norm_of(b), 2) / (double)b->extent[0];
}

static void check_applications(const polyad_ica *model, const polyad_tensor *x,
                               const polyad_tensor *sources, const polyad_tensor *mixing) {
    polyad_tensor *estimates = empty();
    polyad_tensor *back = empty();
    polyad_tensor *cleaned = empty();
    int64_t found[7] = {0};
    NEAR(worst_error(model, mixing, found), 0, 0.2);
    OK(polyad_ica_transform(model, x, estimates));
    OK(polyad_ica_inverse_transform(model, estimates, back));
    SAME(back, x, 1e-10);
    OK(polyad_ica_remove(model, x, 7, found, cleaned));
    NEAR(norm_of(centred(cleaned)) / norm_of(x), 0, 1e-10);

    // The least-squares estimate of source 0 leaves a share 1 - g of it, where 1 / g is the
    // variance of its MVDR estimate.
    polyad_tensor *rest = copy_as(POLYAD_F64, mixing);
    double variance = 0;
    for (int64_t c = 0; c < rest->extent[0]; c++)
        set(rest, c, 0, 0);
    for (int64_t t = 0; t < x->extent[0]; t++)
        variance += pow(at(estimates, t, found[0]), 2) / (double)x->extent[0];
    const polyad_tensor *ideal = mixed(sources, rest);
    OK(polyad_ica_remove(model, x, 1, found, cleaned));
    NEAR(squared_distance(cleaned, ideal) / squared_distance(x, ideal), 1 - 1 / variance, 0.04);
}

// The second model has no more components than channels, but more than their rank.
Test(overcomplete, a_model_is_applied_alike_before_and_after_it_is_saved) {
    const polyad_tensor *sources = sources_of(2, 50000, 7);
    for (int channels = 5; channels <= 8; channels += 3) {
        const polyad_tensor *mixing =
            product(orthonormal(POLYAD_F64, channels, 5), spread_vectors(5, 7));
        const polyad_tensor *x = mixed(sources, mixing);
        const polyad_ica *model = overcomplete_fit(x, (polyad_ica_options){.components = 7});
        polyad_ica *loaded = empty_model();
        OK(polyad_ica_save(model, scratch("model")));
        OK(polyad_ica_load(scratch("model"), loaded));
        check_applications(model, x, sources, mixing);
        check_applications(loaded, x, sources, mixing);

        // MVDR: each filter passes its own source, and the covariance takes it to its vector.
        const polyad_tensor *gains = product(&model->unmixing, &model->mixing);
        const polyad_tensor *images = product(cumulant_of(x, 2), adjoint(&model->unmixing));
        const polyad_tensor *variances = product(&model->unmixing, images);
        EACH_INDEX (i, images) {
            NEAR(at(gains, i[1], i[1]), 1, 1e-10);
            NEAR(get(images, i), get(&model->mixing, i) * at(variances, i[1], i[1]), 1e-10);
        }
    }
}

Test(overcomplete, takes_known_noise_a_start_and_a_reader) {
    const polyad_tensor *mixing = spread_vectors(4, 5);
    const polyad_tensor *x = mixed(sources_of(2, 100000, 5), mixing);
    const polyad_tensor *noise = zeros(POLYAD_F64, SHAPE(4, 4));
    EACH_INDEX (i, x)
        put(x, i, get(x, i) + 0.07 * normal());
    for (int c = 0; c < 4; c++)
        set(noise, c, c, 0.07 * 0.07);
    polyad_ica_options options = {
        .method = POLYAD_ICA_OVERCOMPLETE, .components = 5, .noise_covariance = noise};
    const polyad_ica *model = overcomplete_fit(x, options);
    NEAR(worst_error(model, mixing, NULL), 0, 0.06);

    piecewise pieces = {.samples = x};
    const polyad_source source = piecewise_source(&pieces);
    polyad_ica *again = empty_model();
    options.components = 0;
    options.start = &model->unmixing;
    OK(polyad_ica_fit_source(&source, &options, again));
    SAME(&again->mixing, &model->mixing, 1e-5);
}

Test(overcomplete, doubts_reach_the_notes) {
    const polyad_tensor *x = mixed(sources_of(2, 20000, 7), spread_vectors(5, 7));
    const polyad_tensor *pair = mixed(sources_of(2, 5000, 3), gaussian(POLYAD_F64, SHAPE(2, 3)));
    NOTED(&overcomplete_fit(x, (polyad_ica_options){.components = 5})->report.notes, DOUBTFUL_RANK,
          "miss the covariance");
    NOTED(&overcomplete_fit(x, (polyad_ica_options){.components = 9})->report.notes, LOOSE,
          "of 9 mixing");
    NOTED(&overcomplete_fit(pair, (polyad_ica_options){.components = 3})->report.notes, NOT_UNIQUE,
          "With 3 components");
    NOTED(&overcomplete_fit(gaussian(POLYAD_F64, SHAPE(5000, 5)), (polyad_ica_options){0})
               ->report.notes,
          DOUBTFUL_RANK, "a guess");

    // The third cumulant of these is x^2 y, which two terms approach only by cancelling.
    const polyad_tensor *dependent = zeros(POLYAD_F64, SHAPE(400, 2));
    for (int t = 0; t < 400; t++) {
        set(dependent, t, 0, t % 4 < 2 ? 0 : t % 4 == 2 ? 1 : -1);
        set(dependent, t, 1, t % 4 < 2 ? -1 : 1);
    }
    NOTED(&overcomplete_fit(dependent, (polyad_ica_options){.components = 2, .cumulant_order = 3})
               ->report.notes,
          DEGENERATE, "nearly cancel");

    const polyad_source source = polyad_source_of(x);
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_assess(overcomplete_fit(x, (polyad_ica_options){0}), &source, trust));
    NOTED(&trust->notes, UNASSESSED, "each component also holds the others");
    CHECK(trust->verdicts[1] == POLYAD_PAIR_UNASSESSED);
}

Test(overcomplete, refuses_what_is_past_its_limits) {
    polyad_ica_options options = {.method = POLYAD_ICA_OVERCOMPLETE};
    REFUSED(polyad_ica_fit(gaussian(POLYAD_F64, SHAPE(100, 33)), &options, empty_model()), MEMORY,
            "at most 32 independent channels");
    const polyad_tensor *x = independent_sources(100, 3);
    options.components = 4;
    options.start = identity(3);
    REFUSED(polyad_ica_fit(x, &options, empty_model()), ARGUMENT, "the start");
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.components = 4}, empty_model()), ARGUMENT,
            "that is for overcomplete");
}
