#include "tensor/samples/pass.h"

#include "tensor/base/threads.h"
#include "tensor/engine/product.h"

#include <string.h>

enum {
    BLOCK_ROWS = 256
};

typedef struct {
    double *loaded;
    void *projected;
    float *rounded;
    int64_t place; // of the lane's next sample, counting those that are left out
} lane_buffers;

typedef struct {
    const pd_sample_view *view;
    pd_schedule schedule;
    pd_consumer *consume;
    void *context;
    pd_reading reading;
    int64_t passed, kept; // the kept samples before the batch, and in it
    int64_t input_stride, output_stride;
    double *centre, *scale; // padded like a row
    void *projection;       // real channels x outputs
    lane_buffers *buffers;
} pass;

int64_t pd_view_width(const pd_sample_view *view) {
    return view->projection ? view->projection->extent[0] * pd_parts(view->projection->type)
                            : pd_real_channels(view->source);
}

int64_t pd_block_stride(int64_t width, bool is_single) {
    const int64_t line = PD_CACHE_LINE / (is_single ? 4 : 8);
    const int64_t lines = pd_divide_up(width, line);
    return (lines % 8 ? lines : lines + 1) * line; // a column should not fall in few cache sets
}

pd_schedule pd_pass_schedule(const pd_sample_view *view, double cycles) {
    const polyad_source *source = view->source;
    const double channels = (double)pd_real_channels(source);
    const int64_t samples = source->read ? INT32_MAX : source->samples.extent[0];
    cycles += channels + (view->projection ? channels * (double)pd_view_width(view) / 16 : 0);
    return (pd_schedule){.lanes = pd_workers(cycles * (double)samples),
                         .block_rows = pd_max(1, pd_min(BLOCK_ROWS, samples))};
}

pd_schedule pd_narrow_schedule(const pd_sample_view *view, double cycles) {
    pd_schedule schedule = pd_pass_schedule(view, cycles);
    const int64_t channels = pd_real_channels(view->source);
    if (view->projection || view->is_single || 2 * channels > PD_LINE_DOUBLES)
        return schedule;
    schedule.narrow_stride = channels == 3 ? 4 : channels;
    if (schedule.block_rows == BLOCK_ROWS)
        schedule.block_rows *= PD_LINE_DOUBLES / schedule.narrow_stride;
    return schedule;
}

// The lane's next run of kept samples, of at most `most`.
static polyad_tensor next_run(const pass *job, lane_buffers *lane, int64_t most) {
    const polyad_source *source = job->view->source;
    polyad_span run = {.first = lane->place, .count = most};
    if (pd_leaves_out(source)) {
        run.first = pd_skip_kept(source, run.first, 0);
        run = pd_kept_run(source, run.first, run.first + most);
    }
    lane->place = run.first + run.count;
    return pd_range(&job->reading.batch, 0, run.first - job->reading.batch_first, run.count);
}

static void load_block(const pass *job, int64_t rows, lane_buffers *lane) {
    const polyad_type type = pd_double_type(job->reading.batch.type);
    for (int64_t done = 0; done < rows;) {
        const polyad_tensor samples = next_run(job, lane, rows - done);
        pd_copy(&samples, &(polyad_tensor){.data = lane->loaded + done * job->input_stride,
                                           .type = type,
                                           .order = 2,
                                           .extent = {samples.extent[0], samples.extent[1]},
                                           .stride = {job->input_stride / pd_parts(type), 1}});
        done += samples.extent[0];
    }
    const int64_t line = pd_max(job->input_stride, PD_LINE_DOUBLES);
    if (job->schedule.narrow_stride)
        rows = pd_divide_up(rows * job->input_stride, line);
    if (job->centre)
        pd_kernels_for(POLYAD_F64)->standardize(lane->loaded, rows, line, job->centre, job->scale);
}

static pd_block round_block(pd_block block, int64_t width, float *rounded) {
    const int64_t stride = pd_block_stride(width, true);
    pd_kernels_for(POLYAD_F32)
        ->elementwise[PD_FROM_F64](&(pd_strip){.rows = block.rows,
                                               .count = pd_round_up(width, 8),
                                               .a = block.data,
                                               .c = rounded,
                                               .row = {block.stride, 0, stride},
                                               .step = {1, 0, 1}});
    block.data = rounded;
    block.stride = stride;
    return block;
}

// Real samples whose rows are contiguous need no copy in double precision.
static pd_block load_single_block(const pass *job, pd_block block, lane_buffers *lane) {
    const polyad_tensor *batch = &job->reading.batch;
    const int64_t channels = pd_real_channels(job->view->source);
    if (batch->stride[1] != 1 || pd_is_complex(batch->type) || !job->centre) {
        load_block(job, block.rows, lane);
        return round_block(block, channels, lane->rounded);
    }
    block.data = lane->rounded;
    block.stride = pd_block_stride(channels, true);
    for (int64_t done = 0; done < block.rows;) {
        const polyad_tensor samples = next_run(job, lane, block.rows - done);
        pd_kernels_for(samples.type)
            ->standardize_to_single(&(pd_strip){.rows = samples.extent[0],
                                                .count = channels,
                                                .a = samples.data,
                                                .c = lane->rounded + done * block.stride,
                                                .row = {samples.stride[0], 0, block.stride}},
                                    job->centre, job->scale);
        done += samples.extent[0];
    }
    return block;
}

static pd_block project_block(const pass *job, pd_block block, void *projected) {
    const polyad_type type = job->view->projects_in_single ? POLYAD_F32 : POLYAD_F64;
    const int64_t stride = job->output_stride;
    const int64_t columns = pd_round_up(pd_view_width(job->view), pd_kernels_for(type)->lanes);
    pd_block_product_run(type, &(pd_block_product){.rows = block.rows,
                                                   .columns = columns,
                                                   .depth = pd_real_channels(job->view->source),
                                                   .a = block.data,
                                                   .a_row = block.stride,
                                                   .a_step = 1,
                                                   .b = job->projection,
                                                   .b_step = stride,
                                                   .c = projected,
                                                   .c_row = stride});
    block.data = projected;
    block.stride = stride;
    return block;
}

static pd_block make_block(const pass *job, int64_t first, int64_t rows, lane_buffers *buffers) {
    const pd_sample_view *view = job->view;
    pd_block block = {.data = buffers->loaded,
                      .rows = rows,
                      .stride = job->input_stride,
                      .first = job->passed + first,
                      .place = buffers->place};
    if (view->projects_in_single)
        block = load_single_block(job, block, buffers);
    else
        load_block(job, rows, buffers);
    if (job->projection)
        block = project_block(job, block, buffers->projected);
    if (view->is_single && !view->projects_in_single)
        block = round_block(block, pd_view_width(view), buffers->rounded);
    return block;
}

static polyad_status run_lane(void *context, int64_t lane, int worker) {
    (void)worker;
    pass *job = context;
    const int64_t samples = job->kept;
    lane_buffers buffers = job->buffers[lane]; // a copy, as lanes share cache lines
    const int64_t end = pd_piece_start(samples, job->schedule.lanes, lane + 1);
    for (int64_t first = pd_piece_start(samples, job->schedule.lanes, lane); first < end;
         first += job->schedule.block_rows) {
        PD_TRY(pd_check_interruption());
        const pd_block block =
            make_block(job, first, pd_min(job->schedule.block_rows, end - first), &buffers);
        PD_TRY(job->consume(job->context, &block, (int)lane));
    }
    return POLYAD_OK;
}

// Gives each lane an equal share of the kept samples.
static void share_batch(pass *job) {
    const polyad_source *source = job->view->source;
    const int lanes = job->schedule.lanes;
    int64_t place = job->buffers[0].place = job->reading.batch_first;
    job->kept = pd_kept_count(source, place, place + job->reading.batch.extent[0]);
    for (int lane = 1; lane < lanes && job->kept > 0; lane++)
        job->buffers[lane].place = place = pd_skip_kept(
            source, place,
            pd_piece_start(job->kept, lanes, lane) - pd_piece_start(job->kept, lanes, lane - 1));
}

// A complex entry w acts on a channel's two parts as the matrix [re w, im w; -im w, re w].
static void lay_out_projection(const pass *job, double *laid_out) {
    const polyad_tensor *w = job->view->projection;
    const int64_t stride = job->output_stride;
    const int64_t parts = pd_parts(w->type);
    for (int64_t c = 0; c < w->extent[1]; c++) {
        for (int64_t j = 0; j < w->extent[0]; j++) {
            const pd_scalar value = pd_entry(w, j, c);
            double *corner = laid_out + parts * (c * stride + j);
            corner[0] = creal(value);
            if (parts == 2) {
                corner[1] = cimag(value);
                corner[stride] = -cimag(value);
                corner[stride + 1] = creal(value);
            }
        }
    }
}

static polyad_status prepare(pd_scope *scope, pass *job) {
    const pd_sample_view *view = job->view;
    const int64_t channels = pd_real_channels(view->source);
    const int64_t width = pd_view_width(view);
    const int64_t narrow = job->schedule.narrow_stride;
    const int64_t rows = job->schedule.block_rows + (narrow ? PD_LINE_DOUBLES : 1);
    const int64_t line = pd_block_stride(channels, false);
    job->input_stride = narrow ? narrow : line;
    job->output_stride = pd_block_stride(width, view->projects_in_single);
    job->reading = pd_reading_start(scope, view->source, false);
    job->buffers = pd_scope_zeros(scope, job->schedule.lanes, sizeof *job->buffers);
    if (view->centre || view->scale) {
        job->centre = pd_scope_zeros(scope, line, sizeof(double));
        job->scale = pd_scope_zeros(scope, line, sizeof(double));
    }
    const int64_t weights = channels * job->output_stride;
    double *laid_out = view->projection ? pd_scope_zeros(scope, weights, sizeof(double)) : NULL;
    job->projection =
        view->projects_in_single ? pd_scope_array(scope, weights, sizeof(float)) : laid_out;
    const int64_t rounded_stride =
        pd_block_stride(view->projects_in_single ? channels : width, true);
    for (int lane = 0; job->buffers && lane < job->schedule.lanes; lane++) {
        lane_buffers *buffers = &job->buffers[lane];
        buffers->loaded = pd_scope_zeros(scope, rows * job->input_stride, sizeof(double));
        if (view->projection)
            buffers->projected = pd_scope_zeros(scope, rows * job->output_stride, sizeof(double));
        if (view->is_single)
            buffers->rounded = pd_scope_zeros(scope, rows * rounded_stride, sizeof(float));
    }
    PD_TRY(scope->status);
    for (int64_t first = 0; job->centre && first < line; first += job->input_stride) {
        for (int64_t c = 0; c < channels; c++) {
            job->centre[first + c] = view->centre ? view->centre[c] : 0;
            job->scale[first + c] =
                view->scale ? view->scale[c / pd_parts(view->source->samples.type)] : 1;
        }
    }
    if (view->projection)
        lay_out_projection(job, laid_out);
    if (view->projects_in_single) {
        const polyad_tensor from = pd_vector_view(POLYAD_F64, laid_out, weights);
        const polyad_tensor to = pd_vector_view(POLYAD_F32, job->projection, weights);
        pd_copy(&from, &to);
    }
    return POLYAD_OK;
}

polyad_status pd_pass(const pd_sample_view *view, pd_schedule schedule, pd_consumer *consume,
                      void *context, int64_t *samples) {
    PD_AUTO(pd_scope) scope = {0};
    pass job = {.view = view, .schedule = schedule, .consume = consume, .context = context};
    PD_TRY(prepare(&scope, &job));
    PD_TRY(pd_reading_next_batch(&job.reading));
    while (job.reading.batch.extent[0] > 0) {
        share_batch(&job);
        PD_TRY(pd_parallel(schedule.lanes, schedule.lanes, run_lane, &job));
        job.passed += job.kept;
        PD_TRY(pd_reading_next_batch(&job.reading));
    }
    int64_t total = job.passed;
    PD_TRY(pd_count_across(view->source, &total));
    if (view->expected_samples && total != view->expected_samples)
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "the reader gave %" PRId64 " samples in one pass and %" PRId64 " in another",
                       view->expected_samples, total);
    if (samples)
        *samples = total;
    return POLYAD_OK;
}
