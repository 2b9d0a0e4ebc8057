#include "tests/support/signals.h"

static double draw(int64_t kind) {
    const double u = uniform();
    const double sign = uniform() < 0.5 ? -1 : 1;
    const double values[] = {sign * u * sqrt(3), sign * log(u) / sqrt(2), sign, -log(u) - 1};
    return values[kind % 4];
}

polyad_tensor *independent_sources(int64_t samples, int64_t count) {
    polyad_tensor *sources = zeros(POLYAD_F64, SHAPE(samples, count));
    EACH_INDEX (index, sources)
        put(sources, index, draw(index[1]));
    return sources;
}

polyad_tensor *modulated_sources(int64_t samples, int64_t count, const int *symbols) {
    polyad_tensor *sources = zeros(POLYAD_C128, SHAPE(samples, count));
    EACH_INDEX (index, sources) {
        const int kind = symbols[index[1]];
        double parts[2];
        for (int part = 0; part < 2; part++)
            parts[part] = kind == 0    ? normal()
                          : kind == 16 ? (2 * (double)below(4) - 3) / sqrt(5)
                                       : draw(2);
        put(sources, index, kind == 2 ? parts[0] : (parts[0] + imaginary(parts[1])) / sqrt(2));
    }
    return sources;
}

polyad_ica_method method_under_test;

void under_each_method(void (*check)(void)) {
    for (method_under_test = POLYAD_ICA_HOEVD; method_under_test <= POLYAD_ICA_STOTD;
         method_under_test++) {
        check();
        release_all();
    }
}

void under_each_score_method(void (*check)(void)) {
    for (method_under_test = POLYAD_ICA_PICARD; method_under_test <= POLYAD_ICA_FASTICA;
         method_under_test++) {
        check();
        release_all();
    }
}

polyad_ica *fitted(const polyad_tensor *x, polyad_ica_options options) {
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(x, &options, model));
    return model;
}

polyad_ica *converged_fit(const polyad_tensor *x, polyad_ica_options options) {
    polyad_ica *model = fitted(x, options);
    CHECK(model->report.convergence.stop == POLYAD_CONVERGED);
    return model;
}

polyad_ica *fit_under_test(const polyad_tensor *x, polyad_ica_options options) {
    polyad_ica *model = empty_model();
    options.method = method_under_test;
    OK(polyad_ica_fit(x, &options, model));
    return model;
}

polyad_tensor *mixed(const polyad_tensor *rows, const polyad_tensor *matrix) {
    return times_mode(rows, matrix, 1);
}

polyad_tensor *mixing_of_condition(int64_t channels, int64_t sources, double condition) {
    polyad_tensor *left = orthonormal(POLYAD_F64, channels, sources);
    EACH_INDEX (index, left)
        put(left, index,
            get(left, index) * pow(condition, -(double)index[1] / (double)(sources - 1)));
    return product(left, orthonormal(POLYAD_F64, sources, sources));
}

polyad_tensor *centred(const polyad_tensor *x) {
    polyad_tensor *z = copy_as(is_complex(x->type) ? POLYAD_C128 : POLYAD_F64, x);
    for (int64_t c = 0; c < x->extent[1]; c++) {
        long double complex sum = 0;
        for (int64_t t = 0; t < x->extent[0]; t++)
            sum += cell(x, t, c);
        for (int64_t t = 0; t < x->extent[0]; t++)
            set(z, t, c, (double complex)(cell(x, t, c) - sum / x->extent[0]));
    }
    return z;
}

double plain_moment(const polyad_tensor *x, int order, const int64_t *channels) {
    double sum = 0;
    for (int64_t t = 0; t < x->extent[0]; t++) {
        double term = 1;
        for (int n = 0; n < order; n++)
            term *= at(x, t, channels[n]);
        sum += term;
    }
    return sum / (double)x->extent[0];
}

// Places channel number `placed` into each part so far, or into a new one.
static double sum_partitions(const double *moments, int order, int placed, unsigned *parts,
                             int count) {
    if (placed == order) {
        double term = (count % 2 ? 1 : -1) * tgamma(count);
        for (int k = 0; k < count; k++)
            term *= moments[parts[k]];
        return term;
    }
    double sum = 0;
    for (int k = 0; k <= count; k++) {
        parts[k] ^= 1U << placed;
        sum += sum_partitions(moments, order, placed + 1, parts, count + (k == count));
        parts[k] ^= 1U << placed;
    }
    return sum;
}

double plain_cumulant(const polyad_tensor *x, int order, const int64_t *channels) {
    double moments[1 << 8] = {0};
    for (unsigned subset = 1; subset < 1U << order; subset++) {
        int64_t chosen[8];
        int count = 0;
        for (int n = 0; n < order; n++)
            if (subset >> n & 1)
                chosen[count++] = channels[n];
        moments[subset] = plain_moment(x, count, chosen);
    }
    return sum_partitions(moments, order, 0, (unsigned[9]){0}, 0);
}

polyad_tensor *moment_of(const polyad_tensor *x, int order) {
    const polyad_source source = polyad_source_of(x);
    polyad_symmetric *moment = empty_symmetric();
    OK(polyad_moment(&source, order, moment));
    return unpacked(moment);
}

polyad_tensor *cumulant_of(const polyad_tensor *x, int order) {
    const polyad_source source = polyad_source_of(x);
    polyad_symmetric *cumulant = empty_symmetric();
    OK(polyad_cumulant(&source, order, cumulant));
    return unpacked(cumulant);
}

polyad_tensor *worked_example_sources(void) {
    enum {
        SAMPLES = 800
    };
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(SAMPLES, 2));
    for (int t = 0; t < SAMPLES; t++) {
        const double time = (t + 0.5) * 4 * M_PI / SAMPLES;
        set(x, t, 0, sqrt(2) * sin(time));
        set(x, t, 1, fmod(time, M_PI) < M_PI / 2 ? 1 : -1);
    }
    return x;
}

polyad_tensor *worked_example_mixing(void) {
    double entries[] = {-0.25, -0.75 * sqrt(3), 0.75 * sqrt(3), -1.25};
    const polyad_tensor view = polyad_matrix_view(POLYAD_F64, entries, 2, 2);
    return copy_as(POLYAD_F64, &view);
}

static polyad_status read_piece(void *context, int64_t first, const polyad_tensor *block,
                                int64_t *count, bool *ends_epoch) {
    const piecewise *pieces = context;
    const int64_t wanted = 1 + below(block->extent[0] < 700 ? block->extent[0] : 700);
    for (*count = 0;
         *count < wanted && first + *count < pieces->samples->extent[0] && !*ends_epoch;) {
        for (int64_t c = 0; c < block->extent[1]; c++)
            set(block, *count, c, cell(pieces->samples, first + *count, c));
        ++*count;
        *ends_epoch = pieces->epoch_length && (first + *count) % pieces->epoch_length == 0;
    }
    return POLYAD_OK;
}

polyad_source piecewise_source(piecewise *pieces) {
    return polyad_source_of_reader(pieces->samples->type, pieces->samples->extent[1], read_piece,
                                   pieces);
}
