#include "tensor/linalg/stack.h"

#include "tensor/base/threads.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_PER_TASK = 256,
    MOST_LANE_ROOM = 2048, // entries of a matrix, so that a group stays in the second-level cache
};

static const double TASK_CYCLES = 1e5;
static const double CYCLES_BETWEEN_ASKING = 1e8; // whether the caller wants to end

polyad_status pd_broadcast_stacks(pd_stacked a, pd_stacked b, int modes, pd_stack_shape *shape) {
    const int orders[] = {a.tensor->order - a.modes, b.tensor ? b.tensor->order - b.modes : 0};
    shape->order = (int)pd_max(orders[0], orders[1]);
    PD_REQUIRE(shape->order + modes <= POLYAD_MAX_ORDER,
               "the result would have order %d, past the limit of %d", shape->order + modes,
               POLYAD_MAX_ORDER);
    for (int back = 1; back <= shape->order; back++) {
        const int64_t of_a = back <= orders[0] ? a.tensor->extent[orders[0] - back] : 1;
        const int64_t of_b = back <= orders[1] ? b.tensor->extent[orders[1] - back] : 1;
        PD_REQUIRE(of_a == of_b || of_a == 1 || of_b == 1,
                   "the stacks of a (%s) and b (%s) do not broadcast", PD_SHAPE(a.tensor),
                   PD_SHAPE(b.tensor));
        shape->extent[shape->order - back] = of_a == 1 ? of_b : of_a;
    }
    return POLYAD_OK;
}

static polyad_status svd_one(const pd_one_matrix *job) {
    const int64_t n = job->a->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    if (n == 0 && job->result[0])
        pd_set_identity(job->result[0]);
    PD_TRY(pd_svd(job->a, job->result[0], values, job->result[2]));
    for (int64_t i = 0; job->result[1] && i < n; i++)
        pd_set_entry(job->result[1], i, 0, values[i]);
    return POLYAD_OK;
}

// The kernel is the faster up to a shorter side of `most_alone` for one matrix, and of
// `most_together` for a full vector of them. `weight` is about the cycles for each m n^2.
static const struct {
    pd_one_operation *one;
    int64_t most_alone, most_together;
    double weight;
} OPERATIONS[] = {
    [PD_SOLVE] = {.one = pd_solve_one, .most_alone = 16, .most_together = 32, .weight = 0.2},
    [PD_LEAST_SQUARES] = {.one = pd_least_squares_one,
                          .most_alone = 16,
                          .most_together = 32,
                          .weight = 0.4},
    [PD_DETERMINANT] = {.one = pd_determinant_one,
                        .most_alone = 16,
                        .most_together = 32,
                        .weight = 0.2},
    [PD_LOG_DETERMINANT] = {.one = pd_log_determinant_one,
                            .most_alone = 16,
                            .most_together = 32,
                            .weight = 0.2},
    [PD_CHOLESKY] = {.one = pd_cholesky_one, .most_alone = 16, .most_together = 44, .weight = 0.1},
    [PD_QR] = {.one = pd_qr_one, .most_alone = 16, .most_together = 32, .weight = 0.4},
    [PD_SVD] = {.one = svd_one, .most_alone = 6, .most_together = 16, .weight = 5},
    [PD_EIGH] = {.one = pd_eigh_one, .most_alone = 6, .most_together = 16, .weight = 4},
};

typedef struct {
    const pd_matrix_stack *stack;
    pd_matrix_problem problem;
    int64_t stride[POLYAD_MAX_ORDER][PD_MATRIX_OPERANDS];
    int64_t count, per_task, first_task;
    pd_matrix_kernel *kernel; // or NULL
    int64_t lanes, room, work_bytes;
    char *work; // for each worker
} stack_run;

static pd_matrix_operand operand_of(pd_stacked stacked) {
    const polyad_tensor *x = stacked.tensor;
    if (!x)
        return (pd_matrix_operand){0};
    const int first = x->order - stacked.modes;
    return (pd_matrix_operand){.data = x->data,
                               .type = x->type,
                               .rows = stacked.modes > 0 ? x->extent[first] : 1,
                               .columns = stacked.modes > 1 ? x->extent[first + 1] : 1,
                               .row = stacked.modes > 0 ? x->stride[first] : 0,
                               .step = stacked.modes > 1 ? x->stride[first + 1] : 0};
}

static void find_index(const pd_stack_shape *shape, int64_t position, int64_t *index) {
    for (int n = shape->order - 1; n >= 0; n--) {
        index[n] = position % shape->extent[n];
        position /= shape->extent[n];
    }
}

static void find_offsets(const stack_run *run, int64_t first, int64_t count,
                         int64_t offsets[][MOST_PER_TASK]) {
    const pd_stack_shape *shape = &run->stack->shape;
    const int last = shape->order - 1;
    for (int64_t done = 0, length = 1; done < count; done += length) {
        int64_t index[POLYAD_MAX_ORDER];
        find_index(shape, first + done, index);
        length = last < 0 ? 1 : pd_min(count - done, shape->extent[last] - index[last]);
        for (int k = 0; k < PD_MATRIX_OPERANDS; k++) {
            int64_t start = 0;
            for (int n = 0; n <= last; n++)
                start += index[n] * run->stride[n][k];
            const int64_t step = last < 0 ? 0 : run->stride[last][k];
            for (int64_t i = 0; i < length; i++)
                offsets[k][done + i] = start + i * step;
        }
    }
}

// Puts the matrix's place before the cause.
static polyad_status fail_at(const pd_stack_shape *shape, int64_t position, polyad_status status) {
    if (status != POLYAD_ERROR_DATA && status != POLYAD_ERROR_NUMERIC)
        return status;
    int64_t index[POLYAD_MAX_ORDER];
    find_index(shape, position, index);
    pd_shape_text place = {.text = ""};
    for (int n = 0, used = 0; n < shape->order; n++)
        used += snprintf(place.text + used, sizeof place.text - (size_t)used, "%s%" PRId64 "%s",
                         n ? ", " : " [", index[n], n + 1 == shape->order ? "]" : "");
    return PD_FAIL(status, "the matrix%s%s%s %s", place.text, shape->order ? " of the stack" : "",
                   status == POLYAD_ERROR_NUMERIC ? ":" : "", polyad_last_error());
}

static polyad_status check_results(const stack_run *run, const pd_one_matrix *job) {
    for (int i = 0; run->problem.operation != PD_LOG_DETERMINANT && i < 3; i++) {
        const polyad_status status =
            job->result[i] ? pd_check_finite("", job->result[i]) : POLYAD_OK;
        if (status == POLYAD_ERROR_DATA)
            return PD_FAIL(status, "gives a result that is too large for %s",
                           polyad_type_name(job->a->type));
        PD_TRY(status);
    }
    return POLYAD_OK;
}

static polyad_status run_one(const stack_run *run, int64_t position, const pd_matrix_group *group,
                             int64_t lane) {
    polyad_tensor views[PD_MATRIX_OPERANDS];
    const polyad_tensor *given[PD_MATRIX_OPERANDS];
    for (int k = 0; k < PD_MATRIX_OPERANDS; k++) {
        const pd_matrix_operand *x = &run->problem.operand[k];
        views[k] = (polyad_tensor){
            .data = x->rows * x->columns > 0 ? pd_advance(x->type, x->data, group->offsets[k][lane])
                                             : x->data,
            .type = x->type,
            .order = 2,
            .extent = {x->rows, x->columns},
            .stride = {x->row, x->step}};
        given[k] = x->type ? &views[k] : NULL;
        const polyad_status status =
            k < PD_RESULT && given[k] ? pd_check_finite("", given[k]) : POLYAD_OK;
        if (status == POLYAD_ERROR_DATA) // the whole operand gives the entry's whole place
            PD_TRY(pd_check_finite(k == PD_MATRIX ? "a" : "b", run->stack->given[k]));
        PD_TRY(status);
    }
    const pd_one_matrix job = {
        .a = &views[PD_MATRIX],
        .b = given[PD_RIGHT_SIDE],
        .result = {given[PD_RESULT], given[PD_RESULT + 1], given[PD_RESULT + 2]},
        .cutoff = run->problem.cutoff,
        .ignores_scales = run->problem.ignores_scales};
    const polyad_status status = OPERATIONS[run->problem.operation].one(&job);
    return fail_at(&run->stack->shape, position, status ? status : check_results(run, &job));
}

// The lanes read their matrices side by side, which the processor does not foresee.
static void prefetch(const pd_matrix_operand *x, const int64_t *offsets, int64_t count) {
    const int64_t span = (x->rows - 1) * x->row + (x->columns - 1) * x->step + 1;
    if (!x->type || x->row < 0 || x->step < 0 || span > 2 * x->rows * x->columns)
        return;
    const int64_t bytes = span * pd_bytes(x->type);
    for (int64_t i = 0; bytes > 2L * PD_CACHE_LINE && i < count; i++)
        for (int64_t at = 0; at < bytes; at += PD_CACHE_LINE)
            __builtin_prefetch((const char *)pd_advance(x->type, x->data, offsets[i]) + at, 0, 2);
}

static polyad_status run_task(void *context, int64_t task, int worker) {
    const stack_run *run = context;
    const int64_t first = (run->first_task + task) * run->per_task;
    const int64_t count = pd_min(run->per_task, run->count - first);
    int64_t offsets[PD_MATRIX_OPERANDS][MOST_PER_TASK];
    find_offsets(run, first, count, offsets);
    for (int64_t at = 0; at < count; at += run->lanes) {
        pd_matrix_group group = {.count = pd_min(run->lanes, count - at),
                                 .work = run->kernel ? run->work + worker * run->work_bytes : NULL,
                                 .room = run->room};
        for (int k = 0; k < PD_MATRIX_OPERANDS; k++)
            group.offsets[k] = offsets[k] + at;
        if (run->kernel && at + run->lanes < count)
            prefetch(&run->problem.operand[PD_MATRIX], offsets[PD_MATRIX] + at + run->lanes,
                     pd_min(run->lanes, count - at - run->lanes));
        const unsigned done = run->kernel ? run->kernel(&run->problem, &group) : 0;
        for (int64_t lane = 0; lane < group.count; lane++)
            if (!(done >> lane & 1))
                PD_TRY(run_one(run, first + at + lane, &group, lane));
    }
    return POLYAD_OK;
}

static bool suits_kernel(const stack_run *run, int64_t lanes) {
    const pd_matrix_problem *problem = &run->problem;
    const pd_matrix_operand *a = &problem->operand[PD_MATRIX];
    const int64_t side = pd_min(a->rows, a->columns);
    if (problem->operation == PD_SVD && problem->operand[PD_RESULT].columns > side)
        return false;
    return side > 0 && run->room <= MOST_LANE_ROOM &&
           (!problem->operand[PD_RIGHT_SIDE].type || problem->operand[PD_RIGHT_SIDE].columns > 0) &&
           side <= (2 * run->count > lanes ? OPERATIONS[problem->operation].most_together
                                           : OPERATIONS[problem->operation].most_alone);
}

// The arithmetic is in double precision, and errs with the longer side. Rounding the entries moves
// a singular value by at most epsilon |A|_F, which is below epsilon sqrt(k) times the largest
// however long the matrix is.
static double default_cutoff(const pd_matrix_operand *a) {
    const double of_arithmetic = (double)pd_max(a->rows, a->columns) * DBL_EPSILON;
    const double of_entries = 4 * sqrt((double)pd_min(a->rows, a->columns)) * FLT_EPSILON;
    return pd_is_single(a->type) ? fmax(of_entries, of_arithmetic) : of_arithmetic;
}

static polyad_status describe(const pd_matrix_stack *stack, stack_run *run) {
    run->count = 1;
    for (int n = 0; n < stack->shape.order; n++)
        run->count *= stack->shape.extent[n];
    run->problem.operation = stack->operation;
    for (int k = 0; k < PD_MATRIX_OPERANDS; k++) {
        const pd_matrix_operand x = run->problem.operand[k] = operand_of(stack->operand[k]);
        if (run->count > 0 &&
            (double)pd_max(x.rows, 1) * (double)pd_max(x.columns, 1) > INT32_MAX / 4.0)
            return PD_FAIL(POLYAD_ERROR_MEMORY,
                           "a %" PRId64 " x %" PRId64 " matrix is too large for LAPACK", x.rows,
                           x.columns);
        for (int n = 0; n < stack->shape.order; n++)
            run->stride[n][k] = pd_stack_stride(stack->operand[k], &stack->shape, n);
    }
    const pd_matrix_operand *a = &run->problem.operand[PD_MATRIX];
    run->problem.ignores_scales = stack->cutoff == 0;
    run->problem.cutoff = stack->cutoff > 0 ? stack->cutoff : default_cutoff(a);
    run->room = pd_matrix_room(&run->problem);
    return POLYAD_OK;
}

polyad_status pd_matrix_stack_run(const pd_matrix_stack *stack) {
    stack_run run = {.stack = stack, .lanes = 1};
    PD_TRY(describe(stack, &run));
    const pd_matrix_operand *a = &run.problem.operand[PD_MATRIX];
    const int64_t parts = pd_parts(a->type);
    const pd_kernels *kernels = pd_kernels_for(pd_double_type(a->type));
    if (suits_kernel(&run, kernels->lanes * parts)) {
        run.kernel = kernels->matrices;
        run.lanes = kernels->lanes * parts;
        run.work_bytes =
            PD_MATRIX_ARRAYS * run.room * parts * PD_MATRIX_LANES * (int64_t)sizeof(double);
    }
    const double side = (double)pd_min(a->rows, a->columns);
    const double cycles = (double)(parts * run.room) *
                              (3 + (double)parts * side * OPERATIONS[stack->operation].weight) +
                          (run.kernel ? 0 : 5e3);
    const int workers = run.count > run.lanes ? pd_workers(cycles * (double)run.count) : 1;
    run.per_task =
        pd_min(MOST_PER_TASK, pd_round_up((int64_t)(TASK_CYCLES / cycles) + 1, run.lanes));
    PD_AUTO(pd_scope) scope = {0};
    run.work = pd_scope_array(&scope, workers * run.work_bytes, 1);
    PD_TRY(scope.status);
    const int64_t tasks = pd_divide_up(run.count, run.per_task);
    const int64_t round =
        workers * ((int64_t)(CYCLES_BETWEEN_ASKING / (cycles * (double)run.per_task)) + 1);
    for (; run.first_task < tasks; run.first_task += round) {
        PD_TRY(pd_check_interruption());
        PD_TRY(pd_parallel(workers, pd_min(round, tasks - run.first_task), run_task, &run));
    }
    return POLYAD_OK;
}
