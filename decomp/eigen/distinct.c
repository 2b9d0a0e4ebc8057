// Which of the pairs that were reached are the same.
#include "decomp/eigen/newton.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

enum {
    PROBES = 3
};

// Rounding scatters a multiple root widely, so flat pairs within this angle are one.
static const double FLAT_ANGLE = 0.05;

typedef struct {
    pd_newton newton;
    double slack; // between values that count as equal
    double *probe;
} comparison;

static int by_falling_value(const void *x, const void *y) {
    const pd_eigenpair *first = x;
    const pd_eigenpair *second = y;
    return first->value != second->value
               ? (first->value < second->value ? 1 : -1)
               : (first->vector > second->vector) - (first->vector < second->vector);
}

static bool are_same(const comparison *job, const pd_eigenpair *a, const pd_eigenpair *b) {
    const double cosine = fabs(pd_real_dot(job->newton.n, a->vector, b->vector));
    return a->is_flat && b->is_flat ? cosine > cos(FLAT_ANGLE) : cosine > 1 - job->slack;
}

// From beside an isolated pair Newton's method comes back. On a continuum it lands elsewhere.
static polyad_status lies_on_continuum(comparison *job, const pd_eigenpair *pair, bool *answer) {
    const int64_t n = job->newton.n;
    const polyad_tensor view = pd_vector_view(POLYAD_F64, job->probe, n);
    *answer = false;
    for (uint64_t k = 0; k < PROBES && !*answer; k++) {
        pd_eigenpair other = {.vector = job->probe};
        pd_random_normal(pd_random_stream(k, (uint64_t)(pair->vector[0] * 1e9 + 2e9)), &view);
        pd_real_combine(n, 1, pair->vector, 4 * FLAT_ANGLE / pd_norm(&view), job->probe,
                        job->probe);
        PD_TRY(pd_find_eigenpair(&job->newton, PD_ANY_PAIR, &other));
        const double cosine = fabs(pd_real_dot(n, pair->vector, other.vector));
        *answer = other.residual <= job->newton.control->tolerance && other.is_flat &&
                  fabs(other.value - pair->value) <= job->slack && cosine < cos(FLAT_ANGLE / 2) &&
                  cosine > cos(8 * FLAT_ANGLE);
    }
    return POLYAD_OK;
}

// The earlier pair that stands for this one, or NULL. `continuum` is the latest that was met.
static pd_eigenpair *twin_of(const comparison *job, const pd_eigenpair *pair, pd_eigenpair *kept,
                             int64_t count, pd_eigenpair *continuum) {
    if (pair->is_flat && continuum && continuum->value - pair->value <= job->slack)
        return continuum;
    for (int64_t k = count - 1; k >= 0 && kept[k].value - pair->value <= job->slack; k--)
        if (!(pair->is_proven && kept[k].is_proven) && are_same(job, pair, &kept[k]))
            return &kept[k];
    return NULL;
}

// Probes can miss a continuum where its branches cross, so such pairs may have been kept already.
static void absorb_flat_pairs(const comparison *job, pd_eigenpair *continuum,
                              pd_found_pairs *kept) {
    int64_t count = 0;
    for (int64_t k = 0; k < kept->count; k++) {
        if (kept->pairs[k].is_flat && kept->pairs[k].value - continuum->value <= job->slack)
            continuum->hits += kept->pairs[k].hits;
        else
            kept->pairs[count++] = kept->pairs[k];
    }
    kept->count = count;
}

polyad_status pd_keep_distinct(const pd_eigenproblem *problem, const polyad_control *control,
                               pd_found_pairs *found) {
    pd_eigenpair *pairs = found->pairs;
    int64_t solved = 0;
    for (int64_t j = 0; j < found->count; j++)
        if (pairs[j].residual <= (pairs[j].is_proven ? DBL_MAX : control->tolerance))
            pairs[solved++] = pairs[j];
    qsort(pairs, (size_t)solved, sizeof *pairs, by_falling_value);
    found->count = solved;
    if (found->completeness == PD_COMPLETE)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    comparison job = {.slack = fmax(1e-9, 100 * control->tolerance),
                      .probe = pd_scope_array(&scope, problem->form.dimension, sizeof(double))};
    PD_TRY(pd_newton_new(&scope, problem, control, &job.newton));
    pd_eigenpair *continuum = NULL;
    found->count = 0;
    for (int64_t j = 0; j < solved; j++) {
        pd_eigenpair pair = pairs[j];
        pd_eigenpair *twin = twin_of(&job, &pair, pairs, found->count, continuum);
        if (twin) {
            pair.hits += twin->hits;
            twin->hits = pair.hits;
            if (!twin->is_proven && (pair.is_proven || pair.residual < twin->residual))
                *twin = pair;
            continue;
        }
        bool is_continuum = false;
        if (pair.is_flat && pd_check_interruption() == POLYAD_OK)
            PD_TRY(lies_on_continuum(&job, &pair, &is_continuum));
        if (is_continuum) {
            absorb_flat_pairs(&job, &pair, found);
            continuum = &pairs[found->count];
            found->completeness =
                found->completeness == PD_TOO_MANY ? PD_TOO_MANY : PD_NOT_ISOLATED;
        }
        pairs[found->count++] = pair;
    }
    qsort(pairs, (size_t)found->count, sizeof *pairs, by_falling_value);
    return POLYAD_OK;
}
