// The error of an entry comes from the scatter of its values K_g over G successive parts of the
// samples, which allows for heavy tails and for memory (batch means). With T_g samples in each,
//
//     v = G / (G - 1)  sum_g (T_g / T)^2 (K_g - K)^2.
#include "decomp/symmetric_cp/entry_errors.h"

#include "decomp/symmetric_cp/noise_levels.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/levels.h"
#include "tensor/samples/staircase.h"
#include "tensor/samples/workers.h"

#include <math.h>

enum {
    PARTS = 16
};

// A part keeps its count of samples, and the sums of their products of order 2 and of order N.
typedef struct {
    pd_staircase_lane pairs, products;
    int64_t part;
} lane_state;

typedef struct {
    pd_staircase pairs, products;
    int64_t first, samples;           // this worker's first one, and all workers' count
    int64_t products_at, part_length; // among the sums
    lane_state *lanes;
    double *sums; // lanes x PARTS x part_length
} parts;

static polyad_status flush(const parts *p, int lane) {
    const lane_state *state = &p->lanes[lane];
    double *sums = p->sums + ((int64_t)lane * PARTS + state->part) * p->part_length;
    PD_TRY(pd_staircase_flush(&p->pairs, &state->pairs, sums + 1));
    return pd_staircase_flush(&p->products, &state->products, sums + p->products_at);
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const parts *p = context;
    lane_state *state = &p->lanes[lane];
    const int64_t part = pd_min((p->first + block->first) * PARTS / p->samples, PARTS - 1);
    if (part != state->part)
        PD_TRY(flush(p, lane));
    state->part = part;
    p->sums[((int64_t)lane * PARTS + part) * p->part_length] += (double)block->rows;
    PD_TRY(pd_staircase_add(&p->pairs, block, &state->pairs));
    return pd_staircase_add(&p->products, block, &state->products);
}

// The first lane's sums become those of all lanes and workers.
static polyad_status sum_parts(pd_scope *scope, const pd_sample_view *view, int order, parts *p) {
    const int64_t n = pd_view_width(view);
    const int64_t entries = polyad_symmetric_size(order, n);
    pd_schedule schedule = pd_pass_schedule(view, (double)entries / 12);
    schedule.block_rows = pd_min(schedule.block_rows, pd_divide_up(view->expected_samples, PARTS));
    *p = (parts){.first = view->source->workers.first,
                 .samples = view->expected_samples,
                 .products_at = 1 + polyad_symmetric_size(2, n),
                 .lanes = pd_scope_zeros(scope, schedule.lanes, sizeof *p->lanes)};
    p->part_length = p->products_at + entries;
    const int64_t length = PARTS * p->part_length;
    p->sums = pd_scope_zeros(scope, schedule.lanes * length, sizeof *p->sums);
    PD_TRY(pd_staircase_plan(scope, POLYAD_F64, 2, n, schedule.block_rows, &p->pairs));
    PD_TRY(pd_staircase_plan(scope, POLYAD_F64, order, n, schedule.block_rows, &p->products));
    for (int lane = 0; lane < schedule.lanes; lane++)
        p->lanes[lane] = (lane_state){.pairs = pd_staircase_lane_new(scope, &p->pairs),
                                      .products = pd_staircase_lane_new(scope, &p->products)};
    PD_TRY(scope->status);
    PD_TRY(pd_pass(view, schedule, add_block, p, NULL));
    for (int lane = 0; lane < schedule.lanes; lane++)
        PD_TRY(flush(p, lane));
    for (int64_t i = length; i < schedule.lanes * length; i++)
        p->sums[i % length] += p->sums[i];
    return pd_sum_across(view->source, p->sums, length);
}

// T_g K_g, to first order and but for a constant: for each pair of equal indices, the covariance of
// the other two goes.
static double sum_of_part(const parts *p, const double *sums, int order, const int64_t *index,
                          int64_t position) {
    static const int PAIRS[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
    double sum = sums[p->products_at + position];
    for (int m = 0; order == 4 && m < 6; m++) {
        const int64_t others[2] = {index[PAIRS[5 - m][0]], index[PAIRS[5 - m][1]]};
        if (index[PAIRS[m][0]] == index[PAIRS[m][1]])
            sum -= sums[1 + pd_packing_position(&p->pairs.packing, 2, others)];
    }
    return sum;
}

static double variance_at(const parts *p, int order, const int64_t *index, int64_t position) {
    const double samples = (double)p->samples;
    double shares[PARTS];
    double total = 0;
    double squares = 0;
    for (int g = 0; g < PARTS; g++)
        total += shares[g] =
            sum_of_part(p, p->sums + g * p->part_length, order, index, position) / samples;
    for (int g = 0; g < PARTS; g++)
        squares += pow(shares[g] - total * p->sums[g * p->part_length] / samples, 2);
    return squares * PARTS / (PARTS - 1);
}

polyad_status pd_entry_errors_of(pd_scope *scope, const pd_sample_view *view, int order,
                                 pd_entry_errors *errors) {
    const int64_t n = pd_view_width(view);
    const int64_t count = pd_noise_entries(order, n);
    *errors = (pd_entry_errors){.variances = pd_scope_array(scope, count, sizeof(double)),
                                .drifts = pd_scope_matrix(scope, POLYAD_F64, n, n)};
    PD_TRY(scope->status);
    pd_fill(0, &errors->drifts);
    if (n == 1)
        return POLYAD_OK;
    PD_AUTO(pd_scope) work = {0};
    double *sorted = pd_scope_array(&work, count, sizeof *sorted);
    parts p;
    PD_TRY(sum_parts(&work, view, order, &p));
    int64_t index[POLYAD_MAX_ORDER] = {0};
    int64_t position = 0;
    do {
        const double variance = variance_at(&p, order, index, position++);
        const int64_t most = index[1]; // all but one are this, unless it is a noise entry
        if (pd_is_noise_entry(order, index)) {
            sorted[errors->count] = errors->variances[errors->count] =
                variance * pd_multiset_multiplicity(order, index);
            errors->count++;
        } else if (index[0] != index[order - 1]) {
            *pd_at(&errors->drifts, most, index[0] + index[order - 1] - most) = variance;
        }
    } while (pd_multiset_next(order, n, index));
    errors->median = count ? pd_median(sorted, count) : 0;
    return POLYAD_OK;
}
