#include "decomp/cp/dense_search.h"

#include "decomp/cp/dense_target.h"
#include "decomp/cp/search.h"
#include "tensor/linalg/matrix.h"

// Random starts fall into local minima, and into the same one too, so more of them must agree.
enum {
    AGREEMENT_WITH_PENCIL = 2,
    AGREEMENT_WITHOUT = 4,
    MOST_STARTS = 60
};

// Beyond this Gauss-Newton steps converge no faster than the sweeps that follow, and cost more.
static const double LARGE_ERROR = 0.1;

// The pencil, if there is one; then vectors that lean on the leading slices, as far as those go.
// Taken exactly, they would be a saddle point of many a structured tensor.
static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    const pd_cp_target *target = context;
    const int64_t rank = pd_terms_rank(terms);
    if (index == 0 && pd_has_pencil(target, rank))
        return pd_dense_pencil(target, seed, terms);
    pd_terms_randomize(target, seed, 0, terms);
    for (int n = 0; n < target->factors; n++) {
        const polyad_tensor factor = pd_factor_of(target, &terms->vectors, n);
        for (int64_t r = 0; r < pd_min(rank, target->extent[n]); r++)
            pd_set_entry(&factor, r, r, 100);
    }
    pd_terms_normalize(target, terms);
    return POLYAD_OK;
}

polyad_status pd_search_core(const polyad_tensor *core, const polyad_cp_options *options,
                             pd_monitor *monitor, const pd_factors *factors,
                             polyad_cp_model *found) {
    const int64_t rank = factors->entries.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor wide = pd_scope_copy(&scope, pd_double_type(core->type), core);
    PD_TRY(scope.status);
    pd_cp_target target = pd_dense_target(&wide);
    pd_cp_fit best = {.terms = pd_terms_new(&scope, &target, rank)};
    PD_TRY(scope.status);
    const bool has_pencil = pd_has_pencil(&target, rank);
    const int64_t agreement = has_pencil ? AGREEMENT_WITH_PENCIL : AGREEMENT_WITHOUT;
    const pd_cp_search search = {.target = &target,
                                 .monitor = *monitor,
                                 .seed = options->seed,
                                 .start = start,
                                 .context = &target,
                                 .informed = 1 + has_pencil,
                                 .enough = 100 * pd_epsilon(core->type) * target.norm,
                                 .agreement = options->starts ? 0 : agreement,
                                 .fewest_starts = options->starts,
                                 .most_starts = options->starts ? options->starts : MOST_STARTS,
                                 .budget = &(pd_budget){.limit = PD_SEARCH_CYCLES}};
    PD_TRY(pd_cp_search_run(&search, &best));
    if (best.restarts.convergence.stop == POLYAD_STALLED &&
        best.terms.error < LARGE_ERROR * target.norm)
        PD_TRY(pd_cp_finish(&search, &best));
    const polyad_tensor last = pd_factor_of(&target, &best.terms.vectors, core->order - 1);
    pd_scale_mode(&last, 1, best.terms.weights, &last);
    pd_copy(&best.terms.vectors, &factors->entries);
    monitor->convergence = best.restarts.convergence;
    found->relative_error = best.terms.error / target.norm;
    found->starts = best.starts;
    found->starts_at_best = best.restarts.starts_at_best;
    return pd_cp_note_search(&best, &found->notes);
}
