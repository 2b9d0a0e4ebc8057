// The pass that writes its samples out.
#include "tensor/linalg/matrix.h"
#include "tensor/samples/pass.h"

#include <math.h>
#include <stdatomic.h>

typedef struct {
    const polyad_tensor *expansion, *offset, *out;
    int64_t width;
    polyad_tensor blocks; // for each lane: room for a block in the output's width
    bool checks_finite;
    atomic_bool saw_non_finite;
} projection_target;

// A value that is not finite spreads over its whole projected row, even through weights of 0.
static bool is_finite(const pd_block *projected) {
    bool is_so = true;
    for (int64_t t = 0; t < projected->rows; t++)
        is_so &= fabs(((const double *)projected->data)[t * projected->stride]) < INFINITY;
    return is_so;
}

static polyad_status write_block(void *context, const pd_block *block, int lane) {
    projection_target *target = context;
    if (target->checks_finite && !is_finite(block))
        target->saw_non_finite = true;
    if (block->first + block->rows > target->out->extent[0])
        return PD_FAIL(POLYAD_ERROR_DATA, "the reader gave more samples than in an earlier pass");
    const polyad_tensor to = pd_range(target->out, 0, block->first, block->rows);
    const polyad_type type = pd_double_type(to.type);
    polyad_tensor result = {.data = block->data,
                            .type = type,
                            .order = 2,
                            .extent = {block->rows, target->width},
                            .stride = {block->stride / pd_parts(type), 1}};
    if (target->offset) {
        const polyad_tensor own = pd_select(&target->blocks, 0, lane);
        const polyad_tensor sums = polyad_matrix_view(type, own.data, block->rows, to.extent[1]);
        const polyad_tensor offset = pd_range(target->offset, 0, block->first, block->rows);
        pd_copy(&offset, &sums);
        if (target->expansion)
            PD_TRY(pd_matmul_with(PD_ACCUMULATE, &result, target->expansion, &sums));
        else
            pd_map_tensors(PD_COMBINE, 1, &result, 1, &sums, &sums);
        result = sums;
    }
    pd_copy(&result, &to);
    return POLYAD_OK;
}

static polyad_status project(const pd_sample_view *view, projection_target *target) {
    const polyad_tensor *out = target->out;
    const pd_schedule schedule = pd_pass_schedule(view, (double)out->extent[1]);
    PD_AUTO(pd_scope) scope = {0};
    target->width = pd_view_width(view) / pd_parts(out->type);
    if (target->offset)
        target->blocks = pd_scope_matrix(&scope, pd_double_type(out->type), schedule.lanes,
                                         schedule.block_rows * out->extent[1]);
    PD_TRY(scope.status);
    return pd_pass(view, schedule, write_block, target, NULL);
}

polyad_status pd_project(const pd_sample_view *view, const polyad_tensor *expansion,
                         const polyad_tensor *offset, const polyad_tensor *out) {
    return project(view,
                   &(projection_target){.expansion = expansion, .offset = offset, .out = out});
}

polyad_status pd_project_finite(const char *name, const pd_sample_view *view,
                                const polyad_tensor *expansion, const polyad_tensor *offset,
                                const polyad_tensor *result) {
    const polyad_tensor *samples = &view->source->samples;
    const bool is_new = result->storage != NULL;
    if (!is_new)
        PD_TRY(pd_check_finite(name, samples));
    projection_target target = {
        .expansion = expansion, .offset = offset, .out = result, .checks_finite = is_new};
    PD_TRY(project(view, &target));
    // This names the sample, and finds none if the projection merely overflowed.
    return target.saw_non_finite ? pd_check_finite(name, samples) : POLYAD_OK;
}

polyad_status pd_hold_samples(pd_scope *scope, const pd_sample_view *view, polyad_tensor *held) {
    const polyad_source *source = view->source;
    const polyad_type type = pd_double_type(source->samples.type);
    const int64_t samples = view->expected_samples;
    const int64_t width = pd_view_width(view);
    *held = polyad_matrix_view(type, pd_scope_zeros(scope, samples * width, sizeof(double)),
                               samples, width / pd_parts(type));
    PD_TRY(scope->status);
    polyad_span part;
    PD_TRY(pd_kept_part(source, &part));
    const int64_t first = pd_min(part.first, samples);
    const polyad_tensor own = pd_range(held, 0, first, samples - first);
    PD_TRY(pd_project(view, NULL, NULL, &own));
    return pd_sum_across(source, held->data, samples * width);
}
