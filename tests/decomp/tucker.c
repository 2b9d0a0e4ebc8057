#include "tests/support/support.h"

#include <sys/resource.h>

SUITE(tucker);

typedef polyad_status tucker_method(const polyad_tensor *, const polyad_tucker_options *,
                                    polyad_tucker_model *);

// Also checks what every model promises.
static polyad_tucker_model *fitted(tucker_method *method, const polyad_tensor *x,
                                   polyad_tucker_options options) {
    polyad_tucker_model *model = EMPTY(polyad_tucker_model);
    polyad_tensor *rebuilt = empty();
    OK(method(x, &options, model));
    OK(polyad_tucker_reconstruct(model, rebuilt));
    NEAR(model->relative_error, relative_distance(rebuilt, x),
         100 * tolerance_of(x->type) * (model->relative_error + 0.01));
    for (int n = 0; n < x->order; n++)
        SAME(product(adjoint(&model->factors[n]), &model->factors[n]),
             identity(model->core.extent[n]), 10 * tolerance_of(x->type));
    return model;
}

// Its mode singular values are exactly 1, decay, decay^2 and so on.
static polyad_tensor *graded(polyad_type type, int64_t rank, double decay, const int64_t *extent) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(rank, rank, rank));
    for (int64_t r = 0; r < rank; r++)
        put(x, (int64_t[]){r, r, r}, pow(decay, (double)r));
    for (int n = 0; n < 3; n++)
        x = times_mode(x, orthonormal(is_complex(type) ? POLYAD_C128 : POLYAD_F64, extent[n], rank),
                       n);
    return copy_as(type, x);
}

Test(tucker, the_full_hosvd_is_exact_and_all_orthogonal) {
    for (int trial = 0; trial < 60; trial++) {
        const polyad_tensor *x = any_tensor(1, 600);
        if (polyad_tensor_size(x) == 0)
            continue;
        const polyad_tucker_model *model =
            fitted(polyad_hosvd, x, (polyad_tucker_options){.sequential = trial % 2});
        NEAR(model->relative_error, 0, 10 * tolerance_of(x->type));
        for (int n = 0; n < x->order; n++) {
            polyad_tensor *unfolded = empty();
            OK(polyad_unfold(&model->core, 1, &n, POLYAD_ROW_MAJOR, unfolded));
            const polyad_tensor *gram = product(unfolded, adjoint(unfolded));
            EACH_INDEX (i, gram)
                NEAR(get(gram, i),
                     i[0] == i[1] ? pow(item(&model->singular_values[n], i[0]), 2) : 0,
                     10 * tolerance_of(x->type) * at(gram, 0, 0));
        }
    }
}

Test(tucker, small_singular_values_are_as_accurate_as_an_svds) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_type type = POLYAD_F32 + trial % 4;
        const bool is_single = tolerance_of(type) > 1e-8;
        const polyad_tensor *x =
            graded(type, 7, is_single ? 0.1 : 0.01, (int64_t[]){trial < 4 ? 9 : 90, 7, 8});
        const polyad_tucker_model *model =
            fitted(polyad_hosvd, x, (polyad_tucker_options){.ranks = (int64_t[]){7, 7, 7}});
        for (int64_t i = 0; i < 21; i++)
            NEAR(item(&model->singular_values[i / 7], i % 7),
                 pow(is_single ? 0.1 : 0.01, (double)(i % 7)), is_single ? 2e-7 : 2e-15);
    }
}

Test(tucker, a_relative_error_is_guaranteed_with_few_ranks_to_spare) {
    const polyad_tensor *x = graded(POLYAD_F64, 14, 0.1, (int64_t[]){15, 16, 17});
    for (int digits = 1; digits <= 12; digits++) {
        const double error = 3 * pow(10, -digits);
        const polyad_tucker_model *model =
            fitted(polyad_hosvd, x,
                   (polyad_tucker_options){.relative_error = error, .sequential = digits % 2});
        CHECK(model->relative_error <= error && model->core.extent[0] == digits &&
              model->core.extent[2] == digits);
    }
    for (int trial = 0; trial < 16; trial++) {
        const double error = uniform();
        const polyad_tensor *noise = gaussian(any_type(), SHAPE(7, 30, 4));
        CHECK(fitted(trial % 3 ? polyad_hosvd : polyad_tucker, noise,
                     (polyad_tucker_options){.relative_error = error, .sequential = trial % 2})
                  ->relative_error <= error);
    }
}

Test(tucker, extreme_scales_and_zeros_are_safe) {
    for (int trial = 0; trial < 4; trial++) {
        const double scale = (double[]){1e20, 1e-25, 1e200, 1e-200}[trial];
        const polyad_tensor *x =
            graded(trial < 2 ? POLYAD_F32 : POLYAD_F64, 3, 0.5, (int64_t[]){5, 6, 7});
        EACH_INDEX (i, x)
            put(x, i, get(x, i) * scale);
        polyad_tucker_model *model = EMPTY(polyad_tucker_model);
        OK(polyad_tucker(x, &(polyad_tucker_options){.ranks = (int64_t[]){2, 2, 2}}, model));
        NEAR(item(&model->singular_values[1], 1) / scale, 0.5, 1e-5);
        NEAR(model->relative_error, 1 / sqrt(21), 1e-5);
    }
    polyad_tucker_model *model = EMPTY(polyad_tucker_model);
    OK(polyad_tucker(zeros(POLYAD_F64, SHAPE(3, 40, 5)), NULL, model));
    CHECK(model->relative_error == 0 && norm_of(&model->core) == 0);
    NEAR(norm_of(&model->factors[1]), sqrt(15), 1e-12);
    const polyad_tensor *bad = zeros(POLYAD_F64, SHAPE(3, 4));
    set(bad, 2, 1, INFINITY);
    REFUSED(polyad_hosvd(bad, NULL, model), DATA, "x[2, 1] is infinite");
}

Test(tucker, long_modes_and_high_ranks_take_memory_near_the_inputs) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(512, 3, 3, 512));
    OK(polyad_random_normal(1, x));
    polyad_tucker_model *model = EMPTY(polyad_tucker_model);
    OK(polyad_hosvd(x, &(polyad_tucker_options){.ranks = (int64_t[]){8, 8, 8, 8}}, model));
    OK(polyad_cp(x, 5, &(polyad_cp_options){.control.max_iterations = 3}, EMPTY(polyad_cp_model)));
    CHECK(model->core.extent[0] == 8 && model->core.extent[1] == 3);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss < 1000000); // kilobytes; a long singular matrix would take 5 terabytes
}

Test(tucker, hooi_improves_on_the_hosvd_until_each_factor_is_best) {
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C128; type += 2) {
        const polyad_tensor *x = noisy(graded(type, 5, 0.8, (int64_t[]){9, 10, 11}), 0.7);
        const polyad_tucker_options options = {.ranks = (int64_t[]){3, 4, 3},
                                               .control.tolerance = 1e-14};
        const polyad_tucker_model *model = fitted(polyad_tucker, x, options);
        CHECK(model->convergence.stop == POLYAD_CONVERGED &&
              model->relative_error < fitted(polyad_hosvd, x, options)->relative_error - 1e-4);
        const polyad_tensor *others = times_mode(times_mode(x, adjoint(&model->factors[1]), 1),
                                                 adjoint(&model->factors[2]), 2);
        SAME(&fitted(polyad_hosvd, others, (polyad_tucker_options){.ranks = (int64_t[]){3, 0, 0}})
                  ->factors[0],
             &model->factors[0], 1e-5);
    }
}

Test(tucker, meets_the_published_examples) {
    static const double EXAMPLE[3][3] = {
        {9.31873, 4.66646, 0.00008}, {9.30586, 4.65921, 0.55432}, {9.28227, 4.62503, 1.03109}};
    static const double AMINO[] = {39272.27726, 39292.52937, 45049.88780};
    const polyad_tensor *amino = amino_acids();
    const polyad_tucker_model *example = fitted(
        polyad_hosvd, load(shared_file("tensors/hosvd_example.npy")), (polyad_tucker_options){0});
    const polyad_tucker_options three = {.ranks = (int64_t[]){3, 3, 3}};
    for (int n = 0; n < 3; n++) {
        for (int i = 0; i < 3; i++)
            NEAR(item(&example->singular_values[n], i), EXAMPLE[n][i], 5e-6);
        NEAR(item(&fitted(polyad_hosvd, amino, three)->singular_values[n], 0), AMINO[n], 1e-5);
    }
    NEAR(pow(fitted(polyad_tucker, amino, three)->relative_error * norm_of(amino), 2), 1378327.47,
         0.01);
}

Test(tucker, the_hoevd_is_the_hosvd_of_the_full_tensor) {
    for (int trial = 0; trial < 20; trial++) {
        const int order = 2 + trial % 5;
        const polyad_tensor *x = symmetric_gaussian(any_type(), order, 9 - order);
        const int64_t rank = below(9 - order);
        polyad_symmetric_tucker_model *model = EMPTY(polyad_symmetric_tucker_model);
        polyad_symmetric *rebuilt = empty_symmetric();
        OK(polyad_hoevd(pack(x), &(polyad_symmetric_tucker_options){.rank = rank}, model));
        OK(polyad_symmetric_tucker_reconstruct(model, rebuilt));
        const polyad_tucker_model *dense = fitted(
            polyad_hosvd, x,
            (polyad_tucker_options){.ranks = (int64_t[]){rank, rank, rank, rank, rank, rank}});
        SAME(&model->singular_values, &dense->singular_values[0], 10 * tolerance_of(x->type));
        SAME(unpacked(&model->core), &dense->core, 1000 * tolerance_of(x->type));
        NEAR(model->relative_error, relative_distance(unpacked(rebuilt), x),
             100 * tolerance_of(x->type));
    }
}

Test(tucker, symmetric_iteration_ends_at_a_stationary_subspace) {
    for (int trial = 0; trial < 12; trial++) {
        const int order = 3 + trial % 2;
        const polyad_tensor *x = symmetric_gaussian(trial % 3 ? POLYAD_F64 : POLYAD_C128, order, 6);
        const polyad_symmetric_tucker_options options = {.rank = 1 + trial / 4};
        polyad_symmetric_tucker_model *start = EMPTY(polyad_symmetric_tucker_model);
        polyad_symmetric_tucker_model *model = EMPTY(polyad_symmetric_tucker_model);
        OK(polyad_hoevd(pack(x), &options, start));
        OK(polyad_symmetric_tucker(pack(x), &options, model));
        CHECK(model->convergence.stop == POLYAD_CONVERGED &&
              model->relative_error < start->relative_error);
        for (int n = 1; n < order; n++)
            x = times_mode(x, adjoint(&model->factor), n);
        polyad_tensor *y = empty();
        OK(polyad_unfold(x, 1, (int[]){0}, POLYAD_ROW_MAJOR, y));
        const polyad_tensor *image = product(y, product(adjoint(y), &model->factor));
        SAME(product(&model->factor, product(adjoint(&model->factor), image)), image, 1e-3);
    }
}
