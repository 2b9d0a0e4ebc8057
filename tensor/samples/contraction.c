#include "tensor/samples/contraction.h"

#include "tensor/linalg/matrix.h"

typedef struct {
    int order;
    const polyad_tensor *vectors;
    int64_t block_rows;
    polyad_tensor products, powers, sums; // the lanes' own, one below the other
} contraction_pass;

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const contraction_pass *job = context;
    const int64_t channels = job->vectors->extent[0];
    const polyad_tensor y = {.data = block->data,
                             .type = POLYAD_F64,
                             .order = 2,
                             .extent = {block->rows, channels},
                             .stride = {block->stride, 1}};
    const polyad_tensor products = pd_range(&job->products, 0, lane * job->block_rows, block->rows);
    const polyad_tensor powers = pd_range(&job->powers, 0, lane * job->block_rows, block->rows);
    const polyad_tensor sums = pd_range(&job->sums, 0, lane * channels, channels);
    const polyad_tensor transposed = pd_transposed(&y);
    PD_TRY(pd_matmul(&y, job->vectors, &products));
    for (int power = 2; power < job->order; power++)
        pd_map_tensors(PD_MULTIPLY, 0, power == 2 ? &products : &powers, 0, &products, &powers);
    return pd_matmul_with(PD_ACCUMULATE, &transposed, job->order > 2 ? &powers : &products, &sums);
}

polyad_status pd_contract_moment(const pd_sample_view *view, int order,
                                 const polyad_tensor *vectors, const polyad_tensor *out) {
    const int64_t channels = vectors->extent[0];
    const int64_t count = vectors->extent[1];
    pd_schedule schedule = pd_pass_schedule(view, (double)(channels * count) / 8);
    schedule.block_rows = pd_min(schedule.block_rows, pd_max(32, 32768 / channels));
    PD_AUTO(pd_scope) scope = {0};
    contraction_pass job = {
        .order = order,
        .vectors = vectors,
        .block_rows = schedule.block_rows,
        .products =
            pd_scope_matrix(&scope, POLYAD_F64, schedule.lanes * schedule.block_rows, count),
        .powers = pd_scope_matrix(&scope, POLYAD_F64, schedule.lanes * schedule.block_rows, count),
        .sums = pd_scope_matrix(&scope, POLYAD_F64, schedule.lanes * channels, count)};
    PD_TRY(scope.status);
    pd_fill(0, &job.sums);
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    pd_fill(0, out);
    for (int lane = 0; lane < schedule.lanes; lane++) {
        const polyad_tensor sums = pd_range(&job.sums, 0, lane * channels, channels);
        pd_map_tensors(PD_COMBINE, 1, out, 1 / (double)samples, &sums, out);
    }
    return pd_sum_across(view->source, out->data, channels * count);
}
