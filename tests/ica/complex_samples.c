// MD, STOTD and FastICA on complex samples, circular or not.
#include "tests/support/signals.h"

SUITE(complex_samples);

static const polyad_ica_options METHODS[] = {
    {.method = POLYAD_ICA_MD},
    {.method = POLYAD_ICA_STOTD},
    {.method = POLYAD_ICA_FASTICA},
    {.method = POLYAD_ICA_FASTICA, .score = POLYAD_SCORE_EXP},
    {.method = POLYAD_ICA_FASTICA, .score = POLYAD_SCORE_CUBE}};

enum {
    METHOD_COUNT = sizeof METHODS / sizeof *METHODS
};

static double amari_of(const polyad_ica *model, const polyad_tensor *mixing) {
    double index = 0;
    OK(polyad_amari_index(&model->unmixing, mixing, &index));
    return index;
}

// Two BPSK sources in quadrature have a constant modulus, which could pass for a source.
Test(complex_samples, modulated_sources_separate_as_by_jade) {
    static const int SYMBOLS[][4] = {{2, 2, 2, 2}, {4, 4, 16, 16}, {2, 4, 16, 2}};
    for (int kind = 0; kind < 3; kind++) {
        double sums[METHOD_COUNT] = {0};
        double of_jade = 0;
        for (int run = 0; run < 20; run++) {
            const polyad_tensor *mixing = gaussian(POLYAD_C128, SHAPE(4, 4));
            const polyad_tensor *x =
                copy_as(run % 2 ? POLYAD_C64 : POLYAD_C128,
                        mixed(modulated_sources(2000, 4, SYMBOLS[kind]), mixing));
            of_jade +=
                amari_of(converged_fit(x, (polyad_ica_options){.method = POLYAD_ICA_JADE}), mixing);
            for (int m = 0; m < METHOD_COUNT; m++)
                sums[m] += amari_of(converged_fit(x, METHODS[m]), mixing);
            release_all();
        }
        for (int m = 0; m < METHOD_COUNT; m++)
            CHECK(sums[m] < 1.1 * of_jade && sums[m] / 20 < 0.02);
    }
}

// Cum(y_i, y_i*, y_i, y_l*) of centred samples.
static double complex plain_slice(const polyad_tensor *y, int64_t i, int64_t l) {
    double complex means[5] = {0};
    for (int64_t t = 0; t < y->extent[0]; t++) {
        const double complex a = cell(y, t, i);
        const double complex b = cell(y, t, l);
        const double complex terms[] = {a * conj(a) * a * conj(b), a * conj(a), a * conj(b), a * a,
                                        conj(a * b)};
        for (int n = 0; n < 5; n++)
            means[n] += terms[n] / (double)y->extent[0];
    }
    return means[0] - 2 * means[1] * means[2] - means[3] * means[4];
}

static double plain_criterion(const polyad_tensor *y, bool takes_slices) {
    double sum = 0;
    for (int64_t i = 0; i < y->extent[1]; i++)
        for (int64_t l = 0; l < y->extent[1]; l++)
            sum += takes_slices || l == i ? pow(cabs(plain_slice(y, i, l)), 2) : 0;
    return sum;
}

// Few samples and much noise set the criteria's optima well apart.
Test(complex_samples, md_and_stotd_maximize_their_criteria_also_in_noise) {
    const polyad_tensor *x = noisy(
        mixed(modulated_sources(300, 3, (int[]){2, 16, 2}), gaussian(POLYAD_C128, SHAPE(5, 3))),
        0.3);
    for (int run = 0; run < 4; run++) {
        polyad_ica_options options = METHODS[run % 2];
        options.components = 3;
        options.white_noise = run >= 2;
        const polyad_ica *model = converged_fit(x, options);
        const polyad_tensor *y = mixed(centred(x), &model->unmixing);
        const double value = plain_criterion(y, run % 2);
        NEAR(model->report.criterion, value, 1e-10);
        for (int j = 0; j < 3; j++)
            NEAR(item(&model->report.cumulants, j), plain_slice(y, j, j), 1e-10);
        for (int trial = 0; trial < 12; trial++) {
            const polyad_tensor *turn = copy_as(POLYAD_C128, identity(3));
            const double complex sine = 1e-5 * cexp(imaginary(M_PI / 2 * (trial % 4)));
            const int p = trial % 3;
            const int q = (p + 1) % 3;
            set(turn, p, p, sqrt(1 - 1e-10));
            set(turn, q, q, sqrt(1 - 1e-10));
            set(turn, p, q, sine);
            set(turn, q, p, -conj(sine));
            CHECK(plain_criterion(mixed(y, turn), run % 2) < value);
        }
    }
}

static double complex score_at(polyad_score score, double complex y) {
    const double r = cabs(y);
    return y * (score == POLYAD_SCORE_EXP    ? exp(-r * r / 2)
                : score == POLYAD_SCORE_CUBE ? r * r
                                             : tanh(r) / r);
}

// E[(f(y_i) - a y_i - b y_i*) y_j*], with f's mean slopes a and b taken from differences.
static polyad_tensor *plain_excess(const polyad_tensor *y, polyad_score score) {
    const double samples = (double)y->extent[0];
    polyad_tensor *excess = zeros(POLYAD_C128, SHAPE(y->extent[1], y->extent[1]));
    EACH_INDEX (i, excess) {
        double complex slopes[2] = {0};
        double complex sum = 0;
        for (int64_t t = 0; t < y->extent[0]; t++) {
            for (int part = 0; part < 2; part++) {
                const double complex step = part ? imaginary(1e-5) : 1e-5;
                slopes[part] += (score_at(score, cell(y, t, i[0]) + step) -
                                 score_at(score, cell(y, t, i[0]) - step)) /
                                (2 * step * samples);
            }
        }
        for (int64_t t = 0; t < y->extent[0]; t++) {
            const double complex own = cell(y, t, i[0]);
            sum += (score_at(score, own) - (slopes[0] + slopes[1]) / 2 * own -
                    (slopes[0] - slopes[1]) / 2 * conj(own)) *
                   conj(cell(y, t, i[1]));
        }
        put(excess, i, sum / samples);
    }
    return excess;
}

static void check_fixed_points(void) {
    const polyad_tensor *x = noisy(
        mixed(modulated_sources(500, 3, (int[]){2, 4, 16}), gaussian(POLYAD_C128, SHAPE(3, 3))),
        0.05);
    for (int m = 2; m < METHOD_COUNT; m++) {
        polyad_ica_options options = METHODS[m];
        options.control.tolerance = 1e-10;
        const polyad_ica *model = converged_fit(x, options);
        const polyad_tensor *k = plain_excess(mixed(centred(x), &model->unmixing), options.score);
        polyad_tensor *turned = copy_as(POLYAD_C128, k);
        double value = 0;
        EACH_INDEX (i, k) {
            const double complex own = cell(k, i[0], i[0]);
            put(turned, i, get(k, i) * conj(own) / cabs(own));
            value += i[0] == i[1] ? cabs(own) : 0;
        }
        SAME(turned, adjoint(turned), 1e-7);
        NEAR(model->report.criterion, value, 1e-7);
    }
}

Test(complex_samples, fastica_ends_at_a_fixed_point) {
    under_each_kernel_set(check_fixed_points);
}

Test(complex_samples, take_starts_readers_and_hard_mixtures) {
    const polyad_tensor *sources = modulated_sources(3000, 3, (int[]){2, 4, 16});
    const polyad_tensor *mixing = product(copy_as(POLYAD_C128, mixing_of_condition(3, 3, 1e9)),
                                          orthonormal(POLYAD_C128, 3, 3));
    const polyad_tensor *x = mixed(sources, mixing);
    for (int m = 0; m < METHOD_COUNT; m++) {
        polyad_ica_options options = METHODS[m];
        options.components = 3;
        options.starts = 3;
        const polyad_ica *easy = converged_fit(sources, options);
        CHECK(easy->report.starts_at_best == 3);
        NEAR(amari_of(converged_fit(x, options), mixing), amari_of(easy, identity(3)), 1e-4);

        piecewise pieces = {.samples = sources};
        const polyad_source source = piecewise_source(&pieces);
        polyad_ica *warm = empty_model();
        options.starts = 0;
        options.start = &easy->unmixing;
        OK(polyad_ica_fit_source(&source, &options, warm));
        CHECK(warm->report.convergence.iterations <= 1);
        NEAR(crosstalk(product(&warm->unmixing, &easy->mixing)), 0, 1e-4);
    }
}

Test(complex_samples, no_pair_of_gaussian_sources_is_trusted) {
    for (int run = 0; run < 4 * METHOD_COUNT; run++) {
        const polyad_tensor *noise =
            run % 2 ? gaussian(POLYAD_C128, SHAPE(2000, 3))
                    : copy_as(POLYAD_C128, gaussian(POLYAD_F64, SHAPE(2000, 3)));
        const polyad_tensor *x = mixed(noise, gaussian(POLYAD_C128, SHAPE(3, 3)));
        const polyad_source source = polyad_source_of(x);
        polyad_ica_options options = METHODS[run % METHOD_COUNT];
        polyad_ica *model = empty_model();
        polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
        options.control.max_iterations = 100;
        OK(polyad_ica_fit(x, &options, model));
        OK(polyad_ica_assess(model, &source, trust));
        EACH_INDEX (i, &trust->interference)
            CHECK(i[0] == i[1] || trust->verdicts[3 * i[0] + i[1]] != POLYAD_PAIR_TRUSTED);
    }
}
