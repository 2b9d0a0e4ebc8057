#include "tensor/samples/gradient.h"

#include "tensor/engine/product.h"
#include "tensor/linalg/matrix.h"

enum {
    BLOCK_ENTRIES = 16384, // the block's three forms stay in the second-level cache
    FEWEST_ROWS = 64,
    BLOCKS_IN_A_RUN = 16 // that are added up in the block's own precision
};

typedef struct {
    void *run;
    double *total;
} matrix_sum;

typedef struct {
    void *scores;
    double *channel_sums;
    matrix_sum products, squares, quadratic;
    int64_t blocks;
} lane_sums;

typedef struct {
    polyad_type type;
    pd_score score;
    int64_t width, stride;
    void *coupling; // transposed and padded
    const double *splines;
    lane_sums *lanes;
} gradient_pass;

static int64_t padded_width(const gradient_pass *job) {
    return pd_round_up(job->width, pd_kernels_for(job->type)->lanes);
}

// out = x y, over a block
static void multiply(const gradient_pass *job, int64_t rows, const void *x, const void *y,
                     void *out) {
    pd_kernels_for(job->type)->elementwise[PD_MULTIPLY](&(pd_strip){
        .rows = 1, .count = rows * job->stride, .a = x, .b = y, .c = out, .step = {1, 1, 1}});
}

static void add_products(const gradient_pass *job, const pd_block *block, const lane_sums *lane,
                         const matrix_sum *sum) {
    pd_block_product_run(job->type, &(pd_block_product){.rows = job->width,
                                                        .columns = padded_width(job),
                                                        .depth = block->rows,
                                                        .a = lane->scores,
                                                        .a_row = 1,
                                                        .a_step = job->stride,
                                                        .b = block->data,
                                                        .b_step = job->stride,
                                                        .c = sum->run,
                                                        .c_row = job->stride,
                                                        .accumulate = lane->blocks > 0});
}

static void end_run(const gradient_pass *job, lane_sums *lane) {
    const matrix_sum *sums[] = {&lane->products, &lane->squares, &lane->quadratic};
    for (int s = 0; s < 3 && lane->blocks > 0; s++)
        for (int64_t i = 0; sums[s]->run && i < job->width * job->stride; i++)
            sums[s]->total[i] += job->type == POLYAD_F32 ? ((const float *)sums[s]->run)[i]
                                                         : ((const double *)sums[s]->run)[i];
    lane->blocks = 0;
}

static polyad_status add_block(void *context, const pd_block *block, int index) {
    const gradient_pass *job = context;
    lane_sums *lane = &job->lanes[index];
    if (job->coupling) {
        pd_block_product_run(job->type, &(pd_block_product){.rows = block->rows,
                                                            .columns = padded_width(job),
                                                            .depth = job->width,
                                                            .a = block->data,
                                                            .a_row = job->stride,
                                                            .a_step = 1,
                                                            .b = job->coupling,
                                                            .b_step = job->stride,
                                                            .c = lane->scores,
                                                            .c_row = job->stride});
        multiply(job, block->rows, lane->scores, block->data, lane->scores);
        multiply(job, block->rows, lane->scores, block->data, lane->scores);
    } else {
        pd_kernels_for(job->type)->score(job->score, &(pd_scoring){.rows = block->rows,
                                                                   .columns = job->width,
                                                                   .stride = job->stride,
                                                                   .samples = block->data,
                                                                   .scores = lane->scores,
                                                                   .sums = lane->channel_sums,
                                                                   .splines = job->splines});
    }
    if (lane->products.run)
        add_products(job, block, lane, &lane->products);
    if (lane->quadratic.run) {
        multiply(job, block->rows, block->data, block->data, lane->scores);
        add_products(job, block, lane, &lane->quadratic);
    } else if (lane->squares.run) {
        multiply(job, block->rows, lane->scores, lane->scores, lane->scores);
        multiply(job, block->rows, block->data, block->data, block->data);
        add_products(job, block, lane, &lane->squares);
    }
    if (++lane->blocks == BLOCKS_IN_A_RUN)
        end_run(job, lane);
    return POLYAD_OK;
}

static void *new_rows(pd_scope *scope, const gradient_pass *job, polyad_type type, int64_t rows) {
    return pd_scope_zeros(scope, rows * job->stride, (size_t)pd_bytes(type));
}

static matrix_sum new_sum(pd_scope *scope, const gradient_pass *job, const polyad_tensor *wanted) {
    return wanted->data ? (matrix_sum){.run = new_rows(scope, job, job->type, job->width),
                                       .total = new_rows(scope, job, POLYAD_F64, job->width)}
                        : (matrix_sum){0};
}

// out (+)= factor sums, for padded rows of sums
static void take_share(const gradient_pass *job, int lane, double factor, double *sums,
                       const polyad_tensor *out) {
    const polyad_tensor rows = {.data = sums,
                                .type = POLYAD_F64,
                                .order = 2,
                                .extent = {out->extent[0], job->width},
                                .stride = {job->stride, 1}};
    if (out->data)
        pd_map_tensors(lane ? PD_COMBINE : PD_SCALE, factor, &rows, 1, lane ? out : NULL, out);
}

polyad_status pd_gradient_pass(const pd_sample_view *view, pd_score score,
                               const polyad_tensor *coupling, const pd_score_means *means) {
    const int64_t n = pd_view_width(view);
    pd_schedule schedule = pd_pass_schedule(view, (double)n * (2 + (double)n / 16));
    schedule.block_rows =
        pd_min(schedule.block_rows, pd_max(FEWEST_ROWS, BLOCK_ENTRIES / n / 8 * 8));
    PD_AUTO(pd_scope) scope = {0};
    gradient_pass job = {.type = view->is_single ? POLYAD_F32 : POLYAD_F64,
                         .score = score,
                         .splines = means->splines,
                         .width = n,
                         .stride = pd_block_stride(n, view->is_single)};
    job.lanes = pd_scope_zeros(&scope, schedule.lanes, sizeof *job.lanes);
    job.coupling = coupling ? new_rows(&scope, &job, job.type, n) : NULL;
    for (int i = 0; job.lanes && i < schedule.lanes; i++)
        job.lanes[i] =
            (lane_sums){.scores = new_rows(&scope, &job, job.type, schedule.block_rows + 1),
                        .channel_sums = new_rows(&scope, &job, POLYAD_F64, PD_SCORE_SUMS),
                        .products = new_sum(&scope, &job, &means->products),
                        .squares = new_sum(&scope, &job, &means->squares),
                        .quadratic = new_sum(&scope, &job, &means->quadratic)};
    PD_TRY(scope.status);
    if (coupling)
        pd_copy(coupling, &(polyad_tensor){.data = job.coupling,
                                           .type = job.type,
                                           .order = 2,
                                           .extent = {n, n},
                                           .stride = {1, job.stride}});
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    const double share = 1 / (double)samples;
    for (int i = 0; i < schedule.lanes; i++) {
        lane_sums *lane = &job.lanes[i];
        end_run(&job, lane);
        take_share(&job, i, share, lane->products.total, &means->products);
        take_share(&job, i, share, lane->squares.total, &means->squares);
        take_share(&job, i, share, lane->quadratic.total, &means->quadratic);
        for (int sum = 0; sum < PD_SCORE_SUMS; sum++) {
            const polyad_tensor out = polyad_matrix_view(POLYAD_F64, means->of_channel[sum], 1, n);
            take_share(&job, i, share, lane->channel_sums + sum * job.stride, &out);
        }
    }
    for (int sum = 0; !coupling && sum < PD_SCORE_SUMS; sum++)
        PD_TRY(pd_sum_across(view->source, means->of_channel[sum], n));
    const polyad_tensor *const matrices[] = {&means->products, &means->squares, &means->quadratic};
    for (int m = 0; m < 3; m++)
        if (matrices[m]->data)
            PD_TRY(pd_sum_across(view->source, matrices[m]->data, n * n));
    return POLYAD_OK;
}
