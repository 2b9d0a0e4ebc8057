// The error of a sample cumulant has gaps of its own, since a product of weak directions is weaker
// the more of them it has. But the block of the tensor that lies wholly within them is then the
// weakest of all, and no fit leaves less. Terms in those directions stand out there too.
#include "decomp/symmetric_cp/further_terms.h"

#include "decomp/cp/model.h"
#include "decomp/symmetric_cp/directions.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

enum {
    STARTS = 12,
    FEWEST_SPREAD = 4 // directions; in fewer, noise is often definite
};

static const double LEFT_OF_BLOCK = 0.5;
static const double STRAY = 0.1; // of the other sign, in a definite matrix

static polyad_status try_rank(pd_symmetric_problem *problem, int64_t rank, double enough,
                              pd_rank_decision *decision) {
    pd_symmetric_fit found;
    bool is_degenerate = false;
    PD_TRY(pd_fit_rank(problem, rank, (pd_fit_request){.most_starts = STARTS}, &found));
    PD_TRY(pd_terms_are_degenerate(&problem->core.target, &found.fit.terms, &is_degenerate));
    if (pd_fit_ends_search(&found, is_degenerate ? 0 : enough)) {
        *decision = (pd_rank_decision){.found = found, .choice = POLYAD_RANK_BY_GAP};
        return POLYAD_OK;
    }
    bool is_hollow = false;
    PD_TRY(pd_leaves_hollow_rest(problem, &decision->found, &is_hollow));
    decision->is_doubtful |= !is_hollow;
    return POLYAD_OK;
}

polyad_status pd_try_further_terms(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const int64_t rank = pd_fit_terms(&decision->found);
    const int64_t strong = pd_last_clear_gap(pd_strengths_of(problem), 1, rank);
    const int64_t values = problem->flattening.count; // the last few may be small by chance
    const int64_t highest =
        pd_min(pd_highest_identifiable_rank(&problem->core), values - pd_max(2, values / 4));
    int64_t gap = pd_last_clear_gap(pd_spectrum_of(problem), rank + 1, highest);
    double noise = pd_noise_after(pd_spectrum_of(problem), gap);
    if (problem->koszul.gap > rank) {
        gap = problem->koszul.gap;
        noise = problem->koszul.noise;
    }
    if (!gap || decision->choice == POLYAD_RANK_EXACT || pd_cp_was_cancelled(&decision->found.fit))
        return POLYAD_OK;
    double block = decision->found.fit.terms.error;
    if (strong)
        PD_TRY(pd_norm_after(problem, strong, &block));
    return noise < LEFT_OF_BLOCK * block ? try_rank(problem, gap, LEFT_OF_BLOCK * block, decision)
                                         : POLYAD_OK;
}

// With a_r = m + d_r, the matrix A(m, ..., m, ., .) across m is the sum of w_r d_r d_r'. It has the
// sign of the weights, where noise gives it both signs.
polyad_status pd_has_shared_direction(const pd_symmetric_problem *problem, bool *is_shared) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t n = a->dimension;
    *is_shared = false;
    if (n - 1 < FEWEST_SPREAD || pd_is_complex(a->entries.type))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_symmetric) packed = {0};
    PD_AUTO(polyad_tensor) matrix = {0};
    const polyad_tensor leading = pd_select(&problem->directions, 1, 0);
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(polyad_symmetric_contract(a, &leading, a->order - 2, &packed));
    PD_TRY(polyad_symmetric_unpack(&packed, &matrix));
    PD_TRY(pd_eigh(&matrix, values, NULL));
    const bool is_positive = values[0] > -values[n - 1];
    double squares[2] = {0}; // of the leading eigenvalue's sign, and of the other
    for (int64_t i = is_positive; i < n - !is_positive; i++)
        squares[(values[i] > 0) != is_positive] += values[i] * values[i];
    *is_shared = squares[1] < STRAY * STRAY * squares[0];
    return POLYAD_OK;
}
