#include "decomp/cp/constraints.h"

#include "decomp/cp/unimodal.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_status project(const polyad_tensor *factor, bool is_unimodal) {
    if (is_unimodal)
        return pd_make_unimodal(factor);
    for (int64_t i = 0; i < factor->extent[0]; i++)
        for (double *at = pd_at(factor, i, 0), *end = at + factor->extent[1]; at < end; at++)
            *at = *at > 0 ? *at : 0;
    return POLYAD_OK;
}

polyad_mode_set pd_modes_given(const polyad_cp_model *start) {
    polyad_mode_set modes = 0;
    for (int n = 0; start && n < start->order; n++)
        modes |= start->factors[n].data ? POLYAD_MODE(n) : 0;
    return modes;
}

static polyad_status check_part(const char *name, const polyad_tensor *part, const polyad_tensor *x,
                                int order, const int64_t *extent) {
    PD_TRY(pd_check_tensor(name, part));
    PD_TRY(pd_check_like(name, part, part->type, order, extent));
    PD_REQUIRE(pd_is_complex(x->type) || !pd_is_complex(part->type), "%s is complex, but x is real",
               name);
    return POLYAD_OK;
}

static polyad_status check_start(const polyad_tensor *x, int64_t rank,
                                 const polyad_cp_model *start) {
    PD_REQUIRE(start->order == x->order, "the start has %d factors, but x has order %d",
               start->order, x->order);
    for (int n = 0; n < x->order; n++) {
        if (!start->factors[n].data)
            continue;
        PD_REQUIRE(start->factors[n].order != 2 || start->factors[n].extent[1] == rank,
                   "the rank is %" PRId64 ", but that of the start is %" PRId64, rank,
                   start->factors[n].extent[1]);
        PD_TRY(check_part("a factor of the start", &start->factors[n], x, 2,
                          (int64_t[]){x->extent[n], rank}));
        if (isinf(pd_norm(&start->factors[n]))) // NaN stands for a row that is not known
            PD_TRY(pd_check_finite("a factor of the start", &start->factors[n]));
    }
    if (!start->weights.data)
        return POLYAD_OK;
    PD_TRY(check_part("the start's weights", &start->weights, x, 1, &rank));
    return pd_check_finite("the start's weights", &start->weights);
}

static polyad_status check_fixed(const polyad_cp_options *options, int mode) {
    const int64_t number = options->numbering.first_index + mode;
    PD_REQUIRE(options->start && options->start->factors[mode].data,
               "mode %" PRId64 " is fixed, but there is no start for it", number);
    const polyad_tensor *factor = &options->start->factors[mode];
    const bool is_unimodal = pd_has_mode(options->unimodal, mode);
    PD_TRY(pd_check_finite("a fixed factor", factor));
    if (!is_unimodal && !pd_has_mode(options->nonnegative, mode))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor given = pd_scope_copy(&scope, POLYAD_F64, factor);
    const polyad_tensor nearest = pd_scope_copy(&scope, POLYAD_F64, factor);
    PD_TRY(scope.status);
    PD_TRY(project(&nearest, is_unimodal));
    pd_map_tensors(PD_COMBINE, 1, &given, -1, &nearest, &nearest);
    PD_REQUIRE(pd_norm(&nearest) <= 8 * pd_epsilon(factor->type) * pd_norm(&given),
               "mode %" PRId64 " is to be %s, but it is fixed at vectors that are not", number,
               is_unimodal ? "unimodal" : "non-negative");
    return POLYAD_OK;
}

static polyad_status check_modes(const char *name, polyad_mode_set modes, const polyad_tensor *x,
                                 const polyad_numbering *numbering) {
    PD_REQUIRE(modes == POLYAD_ALL_MODES || modes <= pd_modes_below(x->order),
               "mode %" PRId64 " is to be %s, but x has order %d",
               numbering->first_index + 31 - __builtin_clz(modes), name, x->order);
    return POLYAD_OK;
}

polyad_status pd_constraints_of(const polyad_tensor *x, int64_t rank,
                                const polyad_cp_options *options, pd_constraints *constraints) {
    const polyad_mode_set all = pd_modes_below(x->order);
    PD_TRY(check_modes("non-negative", options->nonnegative, x, &options->numbering));
    PD_TRY(check_modes("unimodal", options->unimodal, x, &options->numbering));
    PD_TRY(check_modes("fixed", options->fixed, x, &options->numbering));
    PD_REQUIRE(!pd_is_complex(x->type) || !(options->nonnegative | options->unimodal),
               "a complex tensor has no %s fit", options->unimodal ? "unimodal" : "non-negative");
    PD_REQUIRE(options->ridge >= 0 && isfinite(options->ridge), "the ridge is %g", options->ridge);
    if (options->start)
        PD_TRY(check_start(x, rank, options->start));
    for (int n = 0; n < x->order; n++)
        if (pd_has_mode(options->fixed, n))
            PD_TRY(check_fixed(options, n));
    const polyad_mode_set free_modes = all & ~options->fixed;
    PD_REQUIRE(free_modes, "every mode is fixed, so there is nothing to fit");
    *constraints =
        (pd_constraints){.nonnegative = (options->nonnegative | options->unimodal) & free_modes,
                         .unimodal = options->unimodal & free_modes,
                         .fixed = options->fixed & all};
    return POLYAD_OK;
}

polyad_status pd_terms_from_start(const pd_cp_target *layout, const polyad_cp_model *start,
                                  polyad_mode_set modes, double unit, pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    double *norms = pd_scope_array(&scope, rank, sizeof *norms);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < rank; r++)
        terms->weights[r] =
            (start->weights.data ? creal(pd_get(start->weights.type, start->weights.data,
                                                r * start->weights.stride[0]))
                                 : 1) /
            unit;
    for (int n = 0; n < layout->factors; n++) {
        if (!pd_has_mode(modes, n))
            continue;
        const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, n);
        pd_copy(&start->factors[n], &factor);
        pd_map_tensors(PD_KNOWN, 0, &factor, 0, NULL, &factor);
        pd_normalize_columns(&factor, norms);
        for (int64_t r = 0; r < rank; r++)
            terms->weights[r] *= norms[r];
    }
    terms->error = INFINITY;
    return POLYAD_OK;
}

// The squared length of a vector's positive part, less that of its negative part.
static double leaning_of(const polyad_tensor *factor, int64_t column) {
    double sum = 0;
    for (int64_t i = 0; i < factor->extent[0]; i++)
        sum += *pd_at(factor, i, column) * fabs(*pd_at(factor, i, column));
    return sum;
}

static void turn(const pd_cp_target *layout, const pd_terms *terms, int mode, int64_t term) {
    const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, mode);
    const polyad_tensor vector = pd_select(&factor, 1, term);
    pd_scale(-1, &vector, &vector);
    terms->weights[term] = -terms->weights[term];
}

void pd_orient_terms(const pd_cp_target *layout, pd_constraints constraints,
                     const pd_terms *terms) {
    for (int64_t r = 0; r < pd_terms_rank(terms); r++) {
        int cheapest = 0;
        double least = INFINITY;
        for (int n = 0; n < layout->factors; n++) {
            const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, n);
            const double leaning =
                pd_has_mode(constraints.nonnegative, n) ? leaning_of(&factor, r) : 0;
            if (leaning < 0)
                turn(layout, terms, n, r);
            if (!pd_has_mode(constraints.fixed, n) && fabs(leaning) < least) {
                cheapest = n;
                least = fabs(leaning);
            }
        }
        if (terms->weights[r] < 0)
            turn(layout, terms, cheapest, r);
        terms->weights[r] = fabs(terms->weights[r]);
    }
}

polyad_status pd_make_feasible(const pd_cp_target *layout, pd_constraints constraints,
                               const pd_terms *terms) {
    for (int n = 0; n < layout->factors; n++) {
        const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, n);
        if (pd_has_mode(constraints.nonnegative, n))
            PD_TRY(project(&factor, pd_has_mode(constraints.unimodal, n)));
    }
    pd_terms_normalize_keeping_zeros(layout, constraints.fixed, terms);
    return POLYAD_OK;
}
