#include "tensor/samples/pair_moments.h"

#include "tensor/engine/product.h"
#include "tensor/linalg/matrix.h"

#include <string.h>

enum {
    MATRICES = 3,
    BLOCKS_IN_A_RUN = 16 // float32 sums move into double precision this often
};

typedef struct {
    float *squares, *cubes, *run;
    double *totals;
    int blocks;
} lane_sums;

typedef struct {
    int64_t width, stride;
    lane_sums *lanes;
} pair_pass;

static void multiply(int64_t count, const float *a, const float *b, float *out) {
    pd_kernels_for(POLYAD_F32)
        ->elementwise[PD_MULTIPLY](
            &(pd_strip){.rows = 1, .count = count, .a = a, .b = b, .c = out, .step = {1, 1, 1}});
}

static void end_run(const pair_pass *job, lane_sums *lane) {
    for (int64_t i = 0; lane->blocks && i < MATRICES * job->width * job->stride; i++)
        lane->totals[i] += lane->run[i];
    lane->blocks = 0;
}

static polyad_status add_block(void *context, const pd_block *block, int index) {
    const pair_pass *job = context;
    lane_sums *lane = &job->lanes[index];
    const float *left[MATRICES] = {lane->squares, lane->squares, lane->cubes};
    const float *right[MATRICES] = {block->data, lane->squares, block->data};
    multiply(block->rows * job->stride, block->data, block->data, lane->squares);
    multiply(block->rows * job->stride, block->data, lane->squares, lane->cubes);
    for (int i = 0; i < MATRICES; i++)
        pd_block_product_run(
            POLYAD_F32, &(pd_block_product){
                            .rows = job->width,
                            .columns = pd_round_up(job->width, pd_kernels_for(POLYAD_F32)->lanes),
                            .depth = block->rows,
                            .a = left[i],
                            .a_row = 1,
                            .a_step = job->stride,
                            .b = right[i],
                            .b_step = job->stride,
                            .c = lane->run + i * job->width * job->stride,
                            .c_row = job->stride,
                            .accumulate = lane->blocks > 0});
    if (++lane->blocks == BLOCKS_IN_A_RUN)
        end_run(job, lane);
    return POLYAD_OK;
}

polyad_status pd_take_pair_moments(pd_scope *scope, const pd_sample_view *view,
                                   pd_pair_moments *moments) {
    const int64_t n = pd_view_width(view);
    const pd_schedule schedule = pd_pass_schedule(view, (double)(n * n) / 8);
    PD_AUTO(pd_scope) own = {0};
    pair_pass job = {.width = n,
                     .stride = pd_block_stride(n, true),
                     .lanes = pd_scope_array(&own, schedule.lanes, sizeof *job.lanes)};
    const int64_t size = MATRICES * n * job.stride;
    const int64_t block = (schedule.block_rows + 1) * job.stride;
    double *means = pd_scope_zeros(scope, size, sizeof *means);
    PD_TRY(scope->status);
    for (int i = 0; job.lanes && i < schedule.lanes; i++)
        job.lanes[i] = (lane_sums){.squares = pd_scope_zeros(&own, block, sizeof(float)),
                                   .cubes = pd_scope_zeros(&own, block, sizeof(float)),
                                   .run = pd_scope_zeros(&own, size, sizeof(float)),
                                   .totals = pd_scope_zeros(&own, size, sizeof(double))};
    PD_TRY(own.status);
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    for (int i = 0; i < schedule.lanes; i++) {
        end_run(&job, &job.lanes[i]);
        pd_real_combine(size, 1, means, 1 / (double)samples, job.lanes[i].totals, means);
    }
    polyad_tensor *const matrices[MATRICES] = {&moments->two_one, &moments->two_two,
                                               &moments->three_one};
    for (int i = 0; i < MATRICES; i++)
        *matrices[i] = (polyad_tensor){.data = means + i * n * job.stride,
                                       .type = POLYAD_F64,
                                       .order = 2,
                                       .extent = {n, n},
                                       .stride = {job.stride, 1}};
    return pd_sum_across(view->source, means, size);
}
