#include "tests/faults/allocation.h"

SUITE(decomp_faults);

// Later iterations allocate as the first ones do.
static const polyad_control BRIEF = {.max_iterations = 3};

Test(decomp_faults, dense_models) {
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C64; type++) {
        const polyad_tensor *x = gaussian(type, SHAPE(9, 8, 7));
        const polyad_tensor *flat = gaussian(type, SHAPE(30, 2, 2));
        const polyad_tensor *gappy = copy_as(type, x);
        const polyad_tucker_options truncated = {.ranks = (int64_t[]){2, 3, 2}, .control = BRIEF};
        polyad_tucker_model *tucker = EMPTY(polyad_tucker_model);
        polyad_cp_model *cp = EMPTY(polyad_cp_model);
        put(gappy, (int64_t[]){1, 2, 3}, NAN);
        OK(polyad_hosvd(x, &truncated, tucker));
        OK(polyad_cp(x, 2, NULL, cp));
        SURVIVES(polyad_tucker_model, polyad_hosvd(flat, NULL, &result))
        SURVIVES(polyad_tucker_model,
                 polyad_hosvd(x,
                              &(polyad_tucker_options){
                                  .ranks = NULL, .relative_error = 1e-9, .sequential = true},
                              &result))
        SURVIVES(polyad_tucker_model, polyad_tucker(x, &truncated, &result))
        SURVIVES(polyad_tensor, polyad_tucker_reconstruct(tucker, &result))
        SURVIVES(polyad_cp_model,
                 polyad_cp(x, 2, &(polyad_cp_options){.starts = 2, .control = BRIEF}, &result))
        SURVIVES(polyad_cp_model,
                 polyad_cp(gappy, 2, &(polyad_cp_options){.control = BRIEF}, &result))
        SURVIVES(polyad_tensor, polyad_cp_reconstruct(cp, &result))
        SURVIVES(number, polyad_cp_match(cp, cp, NULL, &result))
    }
}

static polyad_tensor *of_rank_two(polyad_type type, int order, const int64_t *extent) {
    polyad_cp_model model = {.order = order, .weights = *gaussian(type, SHAPE(2))};
    for (int n = 0; n < order; n++)
        model.factors[n] = *gaussian(type, SHAPE(extent[n], 2));
    polyad_tensor *x = empty();
    OK(polyad_cp_reconstruct(&model, x));
    return x;
}

Test(decomp_faults, long_modes) {
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C64; type++) {
        const polyad_tensor *x = of_rank_two(type, SHAPE(type == POLYAD_F64 ? 400 : 300, 18, 18));
        const polyad_tucker_options few = {.ranks = (int64_t[]){3, 2, 2}, .sequential = true};
        const polyad_tucker_options close = {.relative_error = type == POLYAD_F64 ? 1e-10 : 1e-4,
                                             .sequential = true};
        SURVIVES(polyad_tucker_model, polyad_hosvd(x, &few, &result))
        SURVIVES(polyad_tucker_model, polyad_hosvd(x, &close, &result))
        SURVIVES(polyad_cp_model, polyad_cp(x, 2, &(polyad_cp_options){.control = BRIEF}, &result))
    }
}

Test(decomp_faults, constrained_cp) {
    const polyad_tensor *x = of_rank_two(POLYAD_F64, SHAPE(5, 4, 3));
    const polyad_tensor *weights = zeros(POLYAD_F32, SHAPE(5, 4, 3));
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    polyad_cp_options options = {
        .starts = 1, .control = BRIEF, .nonnegative = POLYAD_ALL_MODES, .unimodal = POLYAD_MODE(1)};
    OK(polyad_cp(x, 2, &options, model));
    SURVIVES(polyad_cp_model, polyad_cp(x, 2, &options, &result))
    EACH_INDEX (i, weights)
        put(weights, i, 1 + uniform());
    options.weights = weights;
    options.start = model;
    options.fixed = POLYAD_MODE(1);
    SURVIVES(polyad_cp_model, polyad_cp(x, 2, &options, &result))
    set(&model->factors[2], 0, 0, NAN);
    SURVIVES(polyad_cp_model, polyad_cp_project(model, x, 0, NULL, &result))
}

Test(decomp_faults, dense_cp_routes) {
    const polyad_cp_options brief = {.control = BRIEF};
    const polyad_cp_options twice = {.starts = 2, .control = BRIEF};
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C64; type++) {
        const polyad_tensor *exact = of_rank_two(type, SHAPE(5, 4, 3, 2));
        const polyad_tensor *narrow = gaussian(type, SHAPE(2, 2, 5)); // it has no pencil
        const polyad_tensor *gappy = of_rank_two(type, SHAPE(6, 5, 4));
        EACH_INDEX (i, gappy) // an empty slice, and one with a single entry
            if (i[0] == 1 || (i[0] == 2 && i[1] + i[2] > 0))
                put(gappy, i, NAN);
        SURVIVES(polyad_cp_model, polyad_cp(exact, 2, &brief, &result))
        SURVIVES(polyad_cp_model, polyad_cp(narrow, 3, &twice, &result))
        SURVIVES(polyad_cp_model, polyad_cp(gappy, 2, &twice, &result))
    }
}

Test(decomp_faults, gaps_slab_by_slab) {
    const polyad_tensor *x = of_rank_two(POLYAD_F32, SHAPE(81, 81, 80));
    const polyad_cp_options once = {.starts = 1, .control.max_iterations = 1};
    put(x, (int64_t[]){1, 2, 3}, NAN);
    SURVIVES(polyad_cp_model, polyad_cp(x, 1, &once, &result))
}

Test(decomp_faults, symmetric_models) {
    polyad_symmetric *a = empty_symmetric();
    polyad_cp_model *cp = EMPTY(polyad_cp_model);
    polyad_symmetric_tucker_model *tucker = EMPTY(polyad_symmetric_tucker_model);
    const polyad_eigenpairs_options few = {.starts = 3, .control.max_iterations = 20};
    OK(polyad_symmetric_from_powers(NULL, gaussian(POLYAD_F64, SHAPE(4, 3)), 4, a));
    OK(polyad_symmetric_cp(a, 3, NULL, cp));
    OK(polyad_hoevd(a, NULL, tucker));
    SURVIVES(polyad_symmetric_tucker_model, polyad_hoevd(a, NULL, &result))
    SURVIVES(
        polyad_symmetric_tucker_model,
        polyad_symmetric_tucker(
            a, &(polyad_symmetric_tucker_options){.rank = 2, .relative_error = 0, .control = BRIEF},
            &result))
    SURVIVES(polyad_symmetric, polyad_symmetric_tucker_reconstruct(tucker, &result))
    for (int rank = 0; rank < 9; rank += 2)
        SURVIVES(polyad_cp_model,
                 polyad_symmetric_cp(
                     a, rank,
                     &(polyad_symmetric_cp_options){
                         .orthogonal = rank == 2, .starts = 2, .seed = 0, .control = BRIEF},
                     &result))
    SURVIVES(polyad_symmetric, polyad_symmetric_cp_reconstruct(cp, &result))
    SURVIVES(polyad_eigenpair_list, polyad_eigenpairs(a, &few, &result))
    SURVIVES(polyad_cp_model, polyad_best_rank_one(a, &few, &result))
}

Test(decomp_faults, diagonalization) {
    const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 4, 9));
    const polyad_tensor *matrices = symmetric_gaussian(POLYAD_F64, 3, 12);
    const polyad_tensor *complex_matrices = gaussian(POLYAD_C128, SHAPE(3, 4, 4));
    const polyad_diagonalize_options warm = {.weights = (double[]){1, 2, 3},
                                             .start = identity(4),
                                             .starts = 2,
                                             .seed = 0,
                                             .control = BRIEF};
    polyad_diagonalization *found = EMPTY(polyad_diagonalization);
    for (polyad_route route = POLYAD_ROUTE_AUTO; route <= POLYAD_ROUTE_QUASI_NEWTON; route++) {
        const polyad_diagonalize_options options = {.route = route, .control.max_iterations = 12};
        SURVIVES(polyad_diagonalization, polyad_diagonalize(a, &options, &result))
        SURVIVES(polyad_diagonalization, polyad_joint_diagonalize(matrices, &options, &result))
    }
    SURVIVES(polyad_diagonalization, polyad_joint_diagonalize(complex_matrices, &warm, &result))
    OK(polyad_joint_diagonalize(complex_matrices, &warm, found));
    SURVIVES(polyad_tensor, polyad_diagonalization_reconstruct(found, &result))
}

Test(decomp_faults, congruence) {
    const polyad_diagonalize_options cold = {.control = BRIEF, .non_orthogonal = true};
    const polyad_diagonalize_options warm = {
        .weights = (double[]){1, 2, 3}, .start = identity(3), .non_orthogonal = true};
    const polyad_symmetric *matrix = pack(symmetric_gaussian(POLYAD_F64, 2, 3));
    const polyad_tensor *indefinite = symmetric_gaussian(POLYAD_F32, 3, 3);
    const polyad_tensor *definite = zeros(POLYAD_C128, SHAPE(3, 3, 3));
    const polyad_tensor *deficient = zeros(POLYAD_F64, SHAPE(3, 3, 3));
    EACH_INDEX (i, definite) {
        put(definite, i, i[1] == i[2] ? 1 + uniform() : 0.1);
        put(deficient, i, i[1] == i[2] && i[1] > 0);
    }
    SURVIVES(polyad_diagonalization, polyad_diagonalize(matrix, &cold, &result))
    SURVIVES(polyad_diagonalization, polyad_joint_diagonalize(indefinite, &cold, &result))
    SURVIVES(polyad_diagonalization, polyad_joint_diagonalize(deficient, &cold, &result))
    SURVIVES(polyad_diagonalization, polyad_joint_diagonalize(definite, &warm, &result))
}

Test(decomp_faults, symmetric_cp_routes) {
    const polyad_control brief = {.max_iterations = 1};
    const polyad_symmetric_cp_options once = {.starts = 1, .control = brief};
    const polyad_symmetric *cubic = pack(symmetric_gaussian(POLYAD_C128, 3, 6));
    const polyad_symmetric *matrix = pack(symmetric_gaussian(POLYAD_C128, 2, 3));
    const polyad_symmetric *binary = pack(symmetric_gaussian(POLYAD_F64, 4, 2));
    const polyad_source wide = polyad_source_of(independent_sources(40, 24));
    SURVIVES(polyad_cp_model, polyad_symmetric_cp(cubic, 7, &once, &result))
    SURVIVES(polyad_cp_model,
             polyad_symmetric_cp(
                 binary, 2, &(polyad_symmetric_cp_options){.starts = 4, .control = brief}, &result))
    SURVIVES(polyad_cp_model, polyad_symmetric_cp(cubic, 2, &once, &result))
    const double uneven[] = {1, 0.01, -0.02, 0.001};
    const polyad_symmetric *graded = pack(symmetric_gaussian(POLYAD_F64, 3, 2));
    for (int64_t e = 0; e < 4; e++) // so uneven that it is balanced, and of rank 3
        set(&graded->entries, e, 0, uneven[e]);
    SURVIVES(polyad_cp_model,
             polyad_symmetric_cp(
                 graded, 2, &(polyad_symmetric_cp_options){.starts = 3, .control = brief}, &result))
    SURVIVES(polyad_cp_model, polyad_symmetric_cp(matrix, 0, NULL, &result))
    SURVIVES(polyad_cp_model,
             polyad_symmetric_cp(
                 binary, 0, &(polyad_symmetric_cp_options){.relative_error = 0.5, .control = brief},
                 &result))
    SURVIVES(polyad_cp_model,
             polyad_symmetric_cp_of_samples(&wide, POLYAD_CUMULANT, 4, 1, &once, &result))
    const polyad_tensor *unlike = independent_sources(2000, 3);
    for (int64_t t = 0; t < 2000; t++) // so weak that only whitening finds it
        set(unlike, t, 2, 0.01 * at(unlike, t, 2));
    const polyad_source hidden = polyad_source_of(unlike);
    SURVIVES(polyad_cp_model,
             polyad_symmetric_cp_of_samples(&hidden, POLYAD_CUMULANT, 4, 3, &once, &result))
    const polyad_symmetric *stored = pack(cumulant_of(unlike, 4));
    SURVIVES(polyad_cp_model, polyad_symmetric_cp(stored, 0, &once, &result))
}
