#include "cli/commands/decompositions.h"

#include <math.h>
#include <sys/param.h>

// Moves a tensor out of a result that is about to be freed.
static const polyad_tensor *taken(polyad_tensor *x) {
    polyad_tensor *kept = keep_tensor();
    *kept = *x;
    x->storage = NULL;
    return kept;
}

static polyad_status one_rank(const decompose_options *options, int64_t *rank) {
    if (options->ranks.count > 1)
        return FAIL(POLYAD_ERROR_ARGUMENT, "this method takes one number for --rank");
    *rank = options->ranks.count ? *options->ranks.indices : 0;
    return POLYAD_OK;
}

static polyad_status symmetric_of(const polyad_tensor *x, const decompose_options *options,
                                  polyad_symmetric *a) {
    if (options->packed_order == 0 && options->symmetrize)
        return polyad_symmetrize(x, a);
    if (options->packed_order == 0) {
        const polyad_status status = polyad_symmetric_pack(x, a);
        return status == POLYAD_ERROR_DATA
                   ? FAIL(status, "%s (see --symmetrize)", polyad_last_error())
                   : status;
    }
    *a = (polyad_symmetric){.order = (int)MIN(options->packed_order, POLYAD_MAX_ORDER + 1),
                            .dimension = 1};
    const int64_t size = polyad_tensor_size(x);
    for (int64_t held = 0; (held = polyad_symmetric_size(a->order, a->dimension)) != size;
         a->dimension++)
        if (held < 0 || held > size)
            return FAIL(POLYAD_ERROR_DATA,
                        "no packed tensor of order %" PRId64 " has %" PRId64 " entries",
                        options->packed_order, size);
    return polyad_reshape(x, 1, &size, &a->entries);
}

static polyad_status dense_tucker(const polyad_tensor *x, const decompose_options *options,
                                  bool iterates, decomposition *result) {
    const index_list *listed = &options->ranks;
    int64_t ranks[POLYAD_MAX_ORDER] = {0};
    if (listed->count > 1 && listed->count != x->order)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--rank takes one number, or one for each of the %d modes", x->order);
    for (int n = 0; listed->count > 0 && n < x->order; n++)
        ranks[n] = listed->indices[listed->count > 1 ? n : 0];
    const polyad_tucker_options settings = {.ranks = ranks,
                                            .relative_error = options->relative_error,
                                            .sequential = options->sequential,
                                            .control = options->control};
    AUTO(polyad_tucker_model) model = {0};
    TRY((iterates ? polyad_tucker : polyad_hosvd)(x, &settings, &model));
    add_fit(result, model.relative_error, iterates ? &model.convergence : NULL);
    json_object_set_new(result->summary, "ranks", json_shape(&model.core));
    add_array(result, "core", NULL, taken(&model.core));
    for (int n = 0; n < x->order; n++) {
        add_array(result, keep_text("singular_values%d", n + 1),
                  keep_text("Singular values of mode %d", n + 1), taken(&model.singular_values[n]));
        add_array(result, keep_text("factor%d", n + 1), keep_text("Loadings of mode %d", n + 1),
                  taken(&model.factors[n]));
    }
    return POLYAD_OK;
}

static polyad_status symmetric_tucker(const polyad_tensor *x, const decompose_options *options,
                                      bool iterates, decomposition *result) {
    polyad_symmetric_tucker_options settings = {
        .rank = 0, .relative_error = options->relative_error, .control = options->control};
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_symmetric_tucker_model) model = {0};
    TRY(one_rank(options, &settings.rank));
    TRY(symmetric_of(x, options, &a));
    TRY((iterates ? polyad_symmetric_tucker : polyad_hoevd)(&a, &settings, &model));
    polyad_tensor *core = keep_tensor();
    TRY(options->packed_order ? polyad_copy(&model.core.entries, core)
                              : polyad_symmetric_unpack(&model.core, core));
    add_fit(result, model.relative_error, iterates ? &model.convergence : NULL);
    json_object_set_new(result->summary, "rank", json_integer(model.core.dimension));
    add_array(result, "core", NULL, core);
    add_array(result, "singular_values", "Singular values", taken(&model.singular_values));
    add_array(result, "factor", "Loadings", taken(&model.factor));
    return POLYAD_OK;
}

polyad_status decompose_hosvd(const polyad_tensor *x, const decompose_options *options,
                              decomposition *result) {
    return dense_tucker(x, options, false, result);
}

polyad_status decompose_hoevd(const polyad_tensor *x, const decompose_options *options,
                              decomposition *result) {
    return symmetric_tucker(x, options, false, result);
}

polyad_status decompose_tucker(const polyad_tensor *x, const decompose_options *options,
                               decomposition *result) {
    if (options->ranks.count == 0 && options->relative_error == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "tucker needs --rank or --error");
    return (options->symmetric || options->symmetrize || options->packed_order
                ? symmetric_tucker
                : dense_tucker)(x, options, true, result);
}

static void add_terms(polyad_cp_model *model, decomposition *result) {
    add_fit(result, model->relative_error, &model->convergence);
    json_object_set_new(result->summary, "rank", json_integer(model->weights.extent[0]));
    json_object_set_new(result->summary, "degenerate", json_boolean(model->is_degenerate));
    if (model->is_degenerate)
        add_warning(result, "Some terms are large and nearly cancel, so a best fit may not exist; "
                            "try a lower --rank.");
    add_array(result, "weights", "Weights", taken(&model->weights));
}

polyad_status decompose_cp(const polyad_tensor *x, const decompose_options *options,
                           decomposition *result) {
    int64_t rank = 0;
    TRY(one_rank(options, &rank));
    if (rank == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "cp needs --rank");
    AUTO(polyad_cp_model) model = {0};
    TRY(polyad_cp(x, rank,
                  &(polyad_cp_options){.starts = options->starts,
                                       .seed = (uint64_t)options->seed,
                                       .control = options->control},
                  &model));
    add_terms(&model, result);
    for (int n = 0; n < x->order; n++)
        add_array(result, keep_text("factor%d", n + 1), keep_text("Loadings of mode %d", n + 1),
                  taken(&model.factors[n]));
    return POLYAD_OK;
}

polyad_status decompose_symcp(const polyad_tensor *x, const decompose_options *options,
                              decomposition *result) {
    const polyad_symmetric_cp_options settings = {.orthogonal = options->orthogonal,
                                                  .starts = options->starts,
                                                  .seed = (uint64_t)options->seed,
                                                  .control = options->control};
    int64_t rank = 0;
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_cp_model) model = {0};
    TRY(one_rank(options, &rank));
    TRY(symmetric_of(x, options, &a));
    TRY(polyad_symmetric_cp(&a, rank, &settings, &model));
    add_terms(&model, result);
    add_array(result, "factor", "Loadings", taken(&model.factors[0]));
    return POLYAD_OK;
}

// Equal extents may be one tensor or a stack of them, and only the first is symmetric throughout.
static polyad_status stack_of(const polyad_tensor *x, const decompose_options *options,
                              polyad_tensor *dense, polyad_symmetric *packed) {
    *dense = *x;
    if (options->packed_order || options->symmetrize || (x->order < 3 && !is_complex_type(x->type)))
        return symmetric_of(x, options, packed);
    if (x->order == 2)
        return polyad_reshape(x, 3, (int64_t[]){1, x->extent[0], x->extent[1]}, dense);
    if (!options->is_stack && !is_complex_type(x->type) &&
        polyad_symmetric_pack(x, packed) == POLYAD_OK) {
        NOTE("The array is symmetric, so it is one tensor (--stack overrides).");
        return POLYAD_OK;
    }
    const int last = x->order - 1;
    const bool counts_last =
        x->order >= 3 && x->extent[0] == x->extent[1] && x->extent[last] != x->extent[0];
    int modes[POLYAD_MAX_ORDER];
    for (int n = 0; n <= last; n++)
        modes[n] = counts_last ? (n + last) % x->order : n;
    NOTE("The array is a stack, counted by its %s mode.", counts_last ? "last" : "first");
    TRY(polyad_permute(x, modes, dense));
    return is_complex_type(x->type) ? POLYAD_OK : polyad_symmetric_pack_stack(dense, packed);
}

polyad_status decompose_diagonalize(const polyad_tensor *x, const decompose_options *options,
                                    decomposition *result) {
    const polyad_diagonalize_options settings = {.route = (polyad_route)options->route,
                                                 .starts = options->starts,
                                                 .seed = (uint64_t)options->seed,
                                                 .control = options->control};
    polyad_tensor dense;
    AUTO(polyad_symmetric) packed = {0};
    AUTO(polyad_diagonalization) found = {0};
    TRY(stack_of(x, options, &dense, &packed));
    TRY(packed.order ? polyad_diagonalize(&packed, &settings, &found)
                     : polyad_joint_diagonalize(&dense, &settings, &found));
    add_fit(result, found.relative_error, &found.convergence);
    json_object_set_new(result->summary, "criterion", json_figure(found.criterion));
    json_object_set_new(result->summary, "starts_at_best", json_integer(found.starts_at_best));
    add_array(result, "diagonals", "Each direction's diagonal entries, along the stack",
              taken(&found.diagonals));
    add_array(result, "rotation", "Rows of the rotation", taken(&found.rotation));
    result->arrays[result->count - 1].is_in_rows = true;
    return POLYAD_OK;
}

polyad_status decompose_eigenpairs(const polyad_tensor *x, const decompose_options *options,
                                   decomposition *result) {
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_eigenpair_list) pairs = {0};
    TRY(symmetric_of(x, options, &a));
    TRY(polyad_eigenpairs(&a,
                          &(polyad_eigenpairs_options){.starts = options->starts,
                                                       .seed = (uint64_t)options->seed,
                                                       .control = options->control},
                          &pairs));
    json_t *kinds = json_array();
    json_t *hits = json_array();
    for (int64_t i = 0; i < pairs.count; i++) {
        json_array_append_new(kinds, json_string(polyad_eigenpair_kind_name(pairs.kinds[i])));
        json_array_append_new(hits, json_integer(pairs.hits[i]));
    }
    add_fit(result, NAN, &pairs.convergence);
    json_object_set_new(result->summary, "kinds", kinds);
    json_object_set_new(result->summary, "hits", hits);
    add_array(result, "values", "Eigenvalues", taken(&pairs.values));
    add_array(result, "vectors", "Eigenvectors", taken(&pairs.vectors));
    return POLYAD_OK;
}
