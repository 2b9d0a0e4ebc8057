// The canonical form of CP models, and what can be done with one.
#include "decomp/cp/model.h"

#include "decomp/assignment.h"
#include "decomp/canonical.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double DEGENERATE_COSINE = -0.85;
static const double DEGENERATE_GROWTH = 25; // of the terms' squared norms over that of their sum

polyad_status pd_check_cp_model(const char *name, const polyad_cp_model *model) {
    PD_REQUIRE(model, "%s is NULL", name);
    PD_REQUIRE(model->order >= 1 && model->order <= POLYAD_MAX_ORDER, "%s has order %d", name,
               model->order);
    PD_TRY(pd_check_order("the weights", &model->weights, 1));
    for (int n = 0; n < model->order; n++) {
        PD_TRY(pd_check_like("each factor", &model->factors[n], model->weights.type, 2,
                             (int64_t[]){model->factors[n].extent[0], model->weights.extent[0]}));
        if (isinf(pd_norm(&model->factors[n]))) // NaN stands for a row that is not known
            PD_TRY(pd_check_finite("a factor", &model->factors[n]));
    }
    return pd_check_finite("weights", &model->weights);
}

// The cosines between the terms of two models, and each term's norm.
static polyad_status compare_terms(const polyad_cp_model *const models[2],
                                   const polyad_tensor *cosines, double *const norms[2]) {
    pd_fill(1, cosines);
    for (int n = -1; n < models[0]->order; n++) { // the weights count as a mode of extent 1
        PD_AUTO(pd_scope) scope = {0};
        polyad_tensor units[2];
        for (int m = 0; m < 2; m++) {
            const polyad_tensor factor =
                n < 0 ? pd_repeated(&models[m]->weights, 0, 1) : models[m]->factors[n];
            double *lengths = pd_scope_array(&scope, factor.extent[1], sizeof *lengths);
            units[m] = pd_scope_copy(&scope, cosines->type, &factor);
            PD_TRY(scope.status);
            pd_map_tensors(PD_KNOWN, 0, &units[m], 0, NULL, &units[m]);
            pd_normalize_columns(&units[m], lengths);
            for (int64_t r = 0; r < factor.extent[1]; r++)
                norms[m][r] = n < 0 ? lengths[r] : norms[m][r] * lengths[r];
        }
        const polyad_tensor in_mode =
            pd_scope_matrix(&scope, cosines->type, cosines->extent[0], cosines->extent[1]);
        PD_TRY(scope.status);
        PD_TRY(pd_adjoint_matmul(&units[0], &units[1], &in_mode));
        pd_map_tensors(PD_MULTIPLY, 0, cosines, 0, &in_mode, cosines);
    }
    return POLYAD_OK;
}

static polyad_status find_degeneracy(const polyad_cp_model *model, bool *is_degenerate) {
    const int64_t rank = model->weights.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor cosines =
        pd_scope_matrix(&scope, pd_double_type(model->factors->type), rank, rank);
    double *norms = pd_scope_array(&scope, 2 * rank, sizeof *norms);
    PD_TRY(scope.status);
    PD_TRY(compare_terms((const polyad_cp_model *[]){model, model}, &cosines,
                         (double *[]){norms, norms + rank}));
    double largest = 0;
    for (int64_t r = 0; r < rank; r++)
        largest = fmax(largest, norms[r]);
    double terms = 0;
    double whole = 0;
    *is_degenerate = false;
    for (int64_t r = 0; r < rank && largest >= DBL_MIN; r++) {
        terms += pow(norms[r] / largest, 2);
        for (int64_t s = 0; s < rank; s++) {
            const double cosine = creal(pd_entry(&cosines, r, s));
            const double size = norms[r] / largest * (norms[s] / largest);
            whole += cosine * size;
            *is_degenerate |= cosine < DEGENERATE_COSINE && size > 1e-4;
        }
    }
    *is_degenerate |= terms > DEGENERATE_GROWTH * whole;
    return POLYAD_OK;
}

polyad_status pd_terms_are_degenerate(const pd_cp_target *target, const pd_terms *terms,
                                      bool *are_degenerate) {
    polyad_cp_model model = {.order = target->factors * target->repeats,
                             .weights =
                                 pd_vector_view(POLYAD_F64, terms->weights, pd_terms_rank(terms))};
    for (int n = 0; n < model.order; n++)
        model.factors[n] = pd_factor_of(target, &terms->vectors, n / target->repeats);
    return find_degeneracy(&model, are_degenerate);
}

static polyad_status flag_degeneracy(polyad_cp_model *model) {
    PD_TRY(find_degeneracy(model, &model->is_degenerate));
    if (!model->is_degenerate)
        return POLYAD_OK;
    return pd_note(
        &model->notes, POLYAD_NOTE_DEGENERATE,
        "Some terms are large and nearly cancel, so a best fit may not exist; try a lower rank.");
}

// Unit columns, where a zero column becomes the first axis. Multiplies `sizes` by their norms.
static void normalize(const polyad_tensor *factor, double *norms, double *sizes) {
    pd_normalize_columns(factor, norms);
    for (int64_t r = 0; r < factor->extent[1]; r++) {
        sizes[r] *= norms[r];
        if (norms[r] < DBL_MIN)
            pd_set_entry(factor, 0, r, 1);
    }
}

// The factor nearest to `phase` whose power of this order has the weight's sign.
static pd_scalar nearest_root(pd_scalar phase, int order, double weight) {
    const double offset = weight < 0 ? 0.5 : 0;
    const double turns = round(carg(phase) * order / (2 * M_PI) - offset) + offset;
    return cexp(pd_complex(0, 2 * M_PI * turns / order));
}

// `count` factors hold the vectors: all modes', or the one of a symmetric model.
static polyad_status export_terms(const double *weights, const polyad_tensor *factors, int count,
                                  pd_constraints constraints, double unit, polyad_type type,
                                  polyad_cp_model *model) {
    const int64_t rank = factors->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *sizes = pd_scope_array(&scope, 3 * rank, sizeof *sizes);
    int64_t *order = pd_scope_array(&scope, rank, sizeof *order);
    pd_scalar *phases = pd_scope_array(&scope, 2 * rank, sizeof *phases);
    polyad_tensor units[POLYAD_MAX_ORDER];
    for (int n = 0; n < count; n++)
        units[n] = pd_scope_copy(&scope, pd_double_type(type), &factors[n]);
    PD_TRY(scope.status);
    const bool is_symmetric = count < model->order;
    double *arranged = sizes + rank;
    pd_scalar *owed = phases + rank; // what the phases so far have multiplied each term by
    for (int64_t r = 0; r < rank; r++) {
        sizes[r] = fabs(weights[r]);
    }
    for (int n = 0; n < count; n++)
        normalize(&units[n], sizes + 2 * rank, sizes);
    pd_order_falling(rank, sizes, order);
    for (int64_t r = 0; r < rank; r++) {
        order[r] = constraints.fixed ? r : order[r];
        owed[r] = !is_symmetric && weights[order[r]] < 0 ? -1 : 1;
    }
    const polyad_mode_set turning =
        pd_modes_below(count) & ~(constraints.nonnegative | constraints.fixed);
    for (int n = 0; n < count; n++) {
        for (int64_t r = 0; r < rank; r++) {
            const polyad_tensor vector = pd_select(&units[n], 1, order[r]);
            phases[r] = !pd_has_mode(turning, n)           ? 1
                        : is_symmetric || turning >> n > 1 ? pd_canonical_phase(&vector)
                                                           : conj(owed[r]);
            if (is_symmetric && pd_is_complex(type))
                phases[r] = nearest_root(phases[r], model->order, weights[order[r]]);
            owed[r] *= phases[r];
        }
        PD_TRY(pd_tensor_new(type, 2, units[n].extent, &model->factors[n]));
        pd_arrange_columns(&units[n], order, phases, &model->factors[n]);
    }
    for (int64_t r = 0; r < rank; r++)
        arranged[r] =
            is_symmetric && !pd_is_complex(type)
                ? copysign(sizes[order[r]], weights[order[r]]) * pow(creal(owed[r]), model->order)
                : sizes[order[r]];
    for (int n = count; n < model->order; n++)
        model->factors[n] = pd_view(&model->factors[0]);
    const polyad_tensor view = pd_vector_view(POLYAD_F64, arranged, rank);
    PD_TRY(pd_export(&view, unit, type, &model->weights));
    PD_TRY(pd_note_convergence(&model->notes, &model->convergence));
    return flag_degeneracy(model);
}

polyad_status pd_cp_export(const pd_cp_target *target, pd_constraints constraints,
                           const pd_terms *terms, double unit, polyad_type type,
                           polyad_cp_model *model) {
    polyad_tensor factors[POLYAD_MAX_ORDER] = {0};
    model->order = target->factors;
    for (int n = 0; n < model->order; n++)
        factors[n] = pd_factor_of(target, &terms->vectors, n);
    return export_terms(terms->weights, factors, model->order, constraints, unit, type, model);
}

polyad_status pd_symmetric_cp_export(const double *weights, const polyad_tensor *vectors, int order,
                                     double unit, polyad_type type, polyad_cp_model *model) {
    model->order = order;
    model->core_consistency = NAN;
    return export_terms(weights, vectors, 1, (pd_constraints){0}, unit, type, model);
}

polyad_status pd_cp_expand(const polyad_tensor *weights, const polyad_tensor *factors,
                           const polyad_tensor *out) {
    pd_labelled operands[POLYAD_MAX_ORDER + 1];
    for (int n = 0; n < out->order; n++)
        operands[n] = pd_label_factor(&factors[n], n);
    if (weights)
        operands[out->order] = (pd_labelled){.tensor = pd_view(weights), .label = {PD_RANK_LABEL}};
    const pd_labelled sum = pd_label_modes(out);
    return pd_contract_all(out->order + (weights != NULL), operands, NULL, &sum);
}

polyad_status polyad_cp_reconstruct(const polyad_cp_model *model, polyad_tensor *out) {
    PD_TRY(pd_check_cp_model("model", model));
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < model->order; n++)
        extent[n] = model->factors[n].extent[0];
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, model->weights.type, model->order, extent, &result));
    for (int n = -1; n < model->order; n++)
        PD_TRY(pd_check_apart(&result, "the model", n < 0 ? &model->weights : &model->factors[n]));
    PD_TRY(pd_cp_expand(&model->weights, model->factors, &result));
    return pd_output_close(&result, out);
}

polyad_status polyad_symmetric_cp_reconstruct(const polyad_cp_model *model, polyad_symmetric *out) {
    PD_TRY(pd_check_cp_model("model", model));
    for (int n = 1; n < model->order; n++)
        PD_REQUIRE(pd_same_entries(&model->factors[n], model->factors),
                   "the model is not symmetric: factor %d is no view of the first", n);
    return polyad_symmetric_from_powers(&model->weights, model->factors, model->order, out);
}

polyad_status polyad_cp_match(const polyad_cp_model *a, const polyad_cp_model *b, int64_t *partner,
                              double *score) {
    PD_TRY(pd_check_cp_model("a", a));
    PD_TRY(pd_check_cp_model("b", b));
    PD_REQUIRE_POINTER(score);
    PD_REQUIRE(a->order == b->order, "the models have the orders %d and %d", a->order, b->order);
    for (int n = 0; n < a->order; n++)
        PD_REQUIRE(a->factors[n].extent[0] == b->factors[n].extent[0],
                   "the models differ in the extent of mode %d", n);
    const int64_t rows = a->weights.extent[0];
    const int64_t columns = b->weights.extent[0];
    PD_REQUIRE(rows > 0 && rows <= columns,
               "a needs at least one term and no more than b, but they have %" PRId64
               " and %" PRId64,
               rows, columns);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor cosines = pd_scope_matrix(&scope, POLYAD_C128, rows, columns);
    const polyad_tensor gains = pd_scope_matrix(&scope, POLYAD_F64, rows, columns);
    double *norms = pd_scope_array(&scope, rows + columns, sizeof *norms);
    partner = partner ? partner : pd_scope_array(&scope, rows, sizeof *partner);
    PD_TRY(scope.status);
    PD_TRY(compare_terms((const polyad_cp_model *[]){a, b}, &cosines,
                         (double *[]){norms, norms + rows}));
    for (int64_t r = 0; r < rows; r++) {
        for (int64_t s = 0; s < columns; s++) {
            const double larger = fmax(norms[r], norms[rows + s]);
            *pd_at(&gains, r, s) = larger > 0
                                       ? fmax(0, creal(pd_entry(&cosines, r, s)) *
                                                     fmin(norms[r], norms[rows + s]) / larger)
                                       : 1;
        }
    }
    PD_TRY(pd_assign(&gains, partner));
    *score = 0;
    for (int64_t r = 0; r < rows; r++)
        *score += *pd_at(&gains, r, partner[r]) / (double)rows;
    return POLYAD_OK;
}

void polyad_cp_model_free(polyad_cp_model *model) {
    if (!model)
        return;
    polyad_tensor_free(&model->weights);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        polyad_tensor_free(&model->factors[n]);
    pd_notes_free(&model->notes);
    polyad_tensor_free(&model->spectrum);
    *model = (polyad_cp_model){0};
}

const char *polyad_rank_choice_name(polyad_rank_choice choice) {
    static const char *const NAMES[] = {"given", "exact", "error", "gap", "fall"};
    return (unsigned)choice <= POLYAD_RANK_BY_FALL ? NAMES[choice] : "unknown";
}
