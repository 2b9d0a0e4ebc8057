#include "tensor/samples/scores.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/complex_scores.h"

#include <math.h>

enum {
    MOST_LANES = 4
}; // each keeps sums for every stretch

// A row of features holds y, f(y), y*, |y|^2, f'(y) and 1, in that order. Only complex samples
// need y*, and only order 0 f', which for complex samples is two slopes.
typedef struct {
    int order;
    pd_score score;
    const double *splines;
    int64_t channels, samples, first_sample, count;
    int64_t conjugate_at, power_at, weight_at, twist_at;
    polyad_tensor *features, *scored; // for each lane
    pd_radial_factors *factors;       // likewise
    pd_stretch *stretches;            // lanes x count
} score_pass;

static void write_features(const score_pass *job, const pd_block *block,
                           const polyad_tensor *features) {
    const int64_t n = job->channels;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *y = (const double *)block->data + t * block->stride;
        double *real_row = pd_advance(features->type, features->data, t * features->stride[0]);
        pd_scalar *row = (pd_scalar *)real_row;
        for (int64_t c = 0; !pd_is_complex(features->type) && c < n; c++) {
            real_row[c] = y[c];
            real_row[job->power_at + c] = y[c] * y[c];
            real_row[n + c] = y[c] * y[c] * (job->order == 4 ? y[c] : 1);
        }
        for (int64_t c = 0; pd_is_complex(features->type) && c < n; c++) {
            row[c] = pd_complex(y[2 * c], y[2 * c + 1]);
            row[job->conjugate_at + c] = conj(row[c]);
            row[job->power_at + c] = pd_squared_magnitude(row[c]);
            row[n + c] = row[c] * pd_squared_magnitude(row[c]);
        }
    }
}

// `scored` has room for the block's scores, its slopes, and the kernel's sums, which are not
// needed.
static void write_kernel_scores(const score_pass *job, const pd_block *block,
                                const polyad_tensor *scored, const polyad_tensor *features) {
    pd_kernels_for(POLYAD_F64)
        ->score(job->score,
                &(pd_scoring){.rows = block->rows,
                              .columns = job->channels,
                              .stride = block->stride,
                              .samples = block->data,
                              .scores = scored->data,
                              .slopes = pd_at(scored, block->rows, 0),
                              .splines = job->splines,
                              .sums = pd_at(scored, scored->extent[0] - PD_SCORE_SUMS, 0)});
    for (int64_t t = 0; t < block->rows; t++) {
        double *row = pd_at(features, t, 0);
        for (int64_t c = 0; c < job->channels; c++) {
            const double score = row[job->channels + c] = *pd_at(scored, t, c);
            const double square = row[job->power_at + c];
            row[job->weight_at + c] = job->score == PD_SPLINE ? *pd_at(scored, block->rows + t, c)
                                      : job->score == PD_LOG_COSH ? 1 - score * score
                                      : job->score == PD_CUBE     ? 3 * square
                                                                  : (1 - square) * exp(-square / 2);
        }
    }
}

static void write_complex_scores(const score_pass *job, const pd_block *block,
                                 const pd_radial_factors *factors, const polyad_tensor *features) {
    pd_radial_factors_fill(factors, block);
    for (int64_t t = 0; t < block->rows; t++) {
        pd_scalar *row = (pd_scalar *)features->data + t * features->stride[0];
        for (int64_t c = 0; c < job->channels; c++) {
            const double h = *pd_at(&factors->h, t, c);
            const double d = *pd_at(&factors->d, t, c);
            row[job->channels + c] = h * row[c];
            row[job->weight_at + c] = h + d * row[job->power_at + c];
            row[job->twist_at + c] = d * row[c] * row[c];
        }
    }
}

static polyad_status add_products(const polyad_tensor *features, int64_t left, int64_t right,
                                  const polyad_tensor *sums) {
    const polyad_tensor columns = pd_range(features, 1, left, sums->extent[0]);
    const polyad_tensor first = pd_transposed(&columns);
    const polyad_tensor second = pd_range(features, 1, right, sums->extent[1]);
    return pd_matmul_with(PD_ACCUMULATE | PD_CONJUGATE_B, &first, &second, sums);
}

static polyad_status add_rows(const score_pass *job, const polyad_tensor *features,
                              pd_stretch *sums) {
    const int64_t ones = features->extent[1] - 1;
    const polyad_tensor sum = pd_transposed(&sums->sum);
    const polyad_tensor score_sum = pd_transposed(&sums->score_sum);
    const polyad_tensor weight_sum = pd_transposed(&sums->weight_sum);
    const polyad_tensor twist_sum = pd_transposed(&sums->twist_sum);
    sums->samples += features->extent[0];
    PD_TRY(add_products(features, 0, ones, &sum));
    PD_TRY(add_products(features, job->channels, ones, &score_sum));
    PD_TRY(add_products(features, job->channels, 0, &sums->scores));
    PD_TRY(add_products(features, 0, 0, &sums->products));
    if (job->conjugate_at)
        PD_TRY(add_products(features, 0, job->conjugate_at, &sums->unconjugated));
    if (job->splines)
        PD_TRY(add_products(features, job->channels, job->channels, &sums->score_products));
    if (job->twist_at)
        PD_TRY(add_products(features, job->twist_at, ones, &twist_sum));
    PD_TRY(add_products(features, job->weight_at, ones, &weight_sum));
    return add_products(features, job->weight_at, job->power_at, &sums->powers);
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const score_pass *job = context;
    const int64_t start = job->first_sample + block->first;
    const int64_t end = pd_min(start + block->rows, job->samples);
    write_features(job, block, &job->features[lane]);
    if (job->twist_at)
        write_complex_scores(job, block, &job->factors[lane], &job->features[lane]);
    else if (job->order == 0)
        write_kernel_scores(job, block, &job->scored[lane], &job->features[lane]);
    for (int64_t stretch = 0; stretch < job->count; stretch++) {
        const int64_t first = pd_max(start, pd_piece_start(job->samples, job->count, stretch));
        const int64_t rows =
            pd_min(end, pd_piece_start(job->samples, job->count, stretch + 1)) - first;
        if (rows <= 0)
            continue;
        const polyad_tensor features = pd_range(&job->features[lane], 0, first - start, rows);
        PD_TRY(add_rows(job, &features, &job->stretches[lane * job->count + stretch]));
    }
    return POLYAD_OK;
}

// Complex samples have no splines, so their last matrices share a place.
static int64_t rows_of_sums(int64_t n) {
    return 4 + 4 * n;
}

// All of a stretch's sums lie in one matrix, which `sum` starts.
static polyad_tensor whole_of(const pd_stretch *sums) {
    const int64_t n = sums->sum.extent[1];
    return polyad_matrix_view(sums->sum.type, sums->sum.data, rows_of_sums(n), n);
}

static pd_stretch new_stretch(pd_scope *scope, polyad_type type, int64_t n) {
    const int64_t rows = rows_of_sums(n);
    const polyad_tensor whole =
        polyad_matrix_view(type, pd_scope_zeros(scope, rows * n, (size_t)pd_bytes(type)), rows, n);
    return (pd_stretch){.samples = 0,
                        .sum = pd_range(&whole, 0, 0, 1),
                        .score_sum = pd_range(&whole, 0, 1, 1),
                        .scores = pd_range(&whole, 0, 2, n),
                        .products = pd_range(&whole, 0, 2 + n, n),
                        .unconjugated =
                            pd_range(&whole, 0, pd_is_complex(type) ? 2 + 3 * n : 2 + n, n),
                        .score_products = pd_range(&whole, 0, 2 + 3 * n, n),
                        .powers = pd_range(&whole, 0, 2 + 2 * n, n),
                        .weight_sum = pd_range(&whole, 0, rows - 1, 1),
                        .twist_sum = pd_range(&whole, 0, rows - 2, 1)};
}

polyad_status pd_score_stretches(pd_scope *scope, const pd_sample_view *view, pd_score_choice score,
                                 int64_t count, pd_stretch **stretches) {
    const int order = score.order;
    const polyad_type type = view->projection->type;
    const int64_t n = view->projection->extent[0];
    pd_schedule schedule = pd_pass_schedule(view, (double)(n * n) / 4);
    schedule.lanes = (int)pd_min(schedule.lanes, MOST_LANES);
    polyad_span part;
    PD_TRY(pd_kept_part(view->source, &part));
    const bool has_twists = pd_is_complex(type) && order == 0;
    score_pass job = {.order = order,
                      .score = score.kernel,
                      .splines = score.splines,
                      .channels = n,
                      .samples = view->expected_samples,
                      .first_sample = part.first,
                      .count = count,
                      .conjugate_at = pd_is_complex(type) ? 2 * n : 0,
                      .power_at = pd_is_complex(type) ? 3 * n : 2 * n,
                      .weight_at = (2 + pd_is_complex(type) + (order == 0)) * n,
                      .twist_at = has_twists ? 5 * n : 0,
                      .factors = pd_scope_array(scope, schedule.lanes, sizeof *job.factors),
                      .features = pd_scope_array(scope, schedule.lanes, sizeof *job.features),
                      .scored = pd_scope_array(scope, schedule.lanes, sizeof *job.scored),
                      .stretches =
                          pd_scope_array(scope, schedule.lanes * count, sizeof *job.stretches)};
    PD_TRY(scope->status);
    for (int64_t i = 0; i < schedule.lanes * count; i++)
        job.stretches[i] = new_stretch(scope, type, n);
    for (int lane = 0; lane < schedule.lanes; lane++) {
        job.features[lane] = pd_scope_matrix(scope, type, schedule.block_rows,
                                             pd_max(job.weight_at, job.twist_at) + n + 1);
        if (has_twists)
            job.factors[lane] = pd_radial_factors_new(scope, score.kernel, schedule.block_rows, n);
        job.scored[lane] = pd_scope_matrix(
            scope, POLYAD_F64, 2 * schedule.block_rows + PD_SCORE_SUMS, pd_block_stride(n, false));
        PD_TRY(scope->status);
        pd_fill(0, &job.scored[lane]);
        pd_fill(1, &job.features[lane]);
    }
    PD_TRY(pd_pass(view, schedule, add_block, &job, NULL));
    for (int64_t i = count; i < schedule.lanes * count; i++) {
        const polyad_tensor more = whole_of(&job.stretches[i]);
        const polyad_tensor sums = whole_of(&job.stretches[i % count]);
        pd_map_tensors(PD_COMBINE, 1, &sums, 1, &more, &sums);
        job.stretches[i % count].samples += job.stretches[i].samples;
    }
    for (int64_t i = 0; i < count; i++) {
        const polyad_tensor sums = whole_of(&job.stretches[i]);
        PD_TRY(pd_sum_across(view->source, sums.data, polyad_tensor_size(&sums) * pd_parts(type)));
        PD_TRY(pd_count_across(view->source, &job.stretches[i].samples));
    }
    *stretches = job.stretches;
    return POLYAD_OK;
}
