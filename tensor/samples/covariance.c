// The covariance of real or complex channels, from the second moments of their parts.
#include "tensor/engine/product.h"
#include "tensor/samples/moments.h"

enum {
    LINE_PAIRS = PD_LINE_DOUBLES * PD_LINE_DOUBLES
};

static polyad_status add_lines(void *context, const pd_block *block, int lane) {
    const int64_t entries = block->rows * block->stride;
    const int64_t lines = pd_divide_up(entries, PD_LINE_DOUBLES);
    for (int64_t i = entries; i < lines * PD_LINE_DOUBLES; i++)
        ((double *)block->data)[i] = 0;
    pd_block_product_run(POLYAD_F64,
                         &(pd_block_product){.rows = PD_LINE_DOUBLES,
                                             .columns = PD_LINE_DOUBLES,
                                             .depth = lines,
                                             .a = block->data,
                                             .a_row = 1,
                                             .a_step = PD_LINE_DOUBLES,
                                             .b = block->data,
                                             .b_step = PD_LINE_DOUBLES,
                                             .c = (double *)context + (int64_t)lane * LINE_PAIRS,
                                             .c_row = PD_LINE_DOUBLES,
                                             .accumulate = true});
    return POLYAD_OK;
}

// With several samples in a line, their products lie in the blocks on the diagonal of the lines'.
static polyad_status add_narrow_moments(const pd_sample_view *view, pd_schedule schedule,
                                        double *packed) {
    const int64_t width = pd_view_width(view);
    PD_AUTO(pd_scope) scope = {0};
    double *sums = pd_scope_zeros(&scope, schedule.lanes, LINE_PAIRS * sizeof *sums);
    PD_TRY(scope.status);
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_lines, sums, &samples));
    for (int64_t row = 0; row < (int64_t)schedule.lanes * PD_LINE_DOUBLES; row++) {
        const int64_t i = row % schedule.narrow_stride;
        const double *diagonal = sums + row * PD_LINE_DOUBLES + row % PD_LINE_DOUBLES;
        for (int64_t j = i; j < width; j++)
            packed[pd_pair_position(width, i, j)] += diagonal[j - i] / (double)samples;
    }
    return pd_sum_across(view->source, packed, polyad_symmetric_size(2, width));
}

static double pair_moment(const double *packed, int64_t dimension, int64_t i, int64_t j) {
    return packed[pd_pair_position(dimension, i, j)];
}

polyad_status pd_covariance(const pd_sample_view *view, const polyad_tensor *out) {
    const int64_t width = pd_view_width(view);
    PD_AUTO(pd_scope) scope = {0};
    double *m = pd_scope_zeros(&scope, polyad_symmetric_size(2, width), sizeof *m);
    PD_TRY(scope.status);
    const pd_schedule schedule = pd_narrow_schedule(view, 0);
    PD_TRY(schedule.narrow_stride ? add_narrow_moments(view, schedule, m)
                                  : pd_moments(view, &(pd_series){.of_order[2] = m}));
    for (int64_t i = 0; i < out->extent[0]; i++)
        for (int64_t j = 0; j < out->extent[0]; j++)
            pd_set_entry(out, i, j,
                         !pd_is_complex(out->type)
                             ? pair_moment(m, width, i, j)
                             : pd_complex(pair_moment(m, width, 2 * i, 2 * j) +
                                              pair_moment(m, width, 2 * i + 1, 2 * j + 1),
                                          pair_moment(m, width, 2 * i + 1, 2 * j) -
                                              pair_moment(m, width, 2 * i, 2 * j + 1)));
    return POLYAD_OK;
}
