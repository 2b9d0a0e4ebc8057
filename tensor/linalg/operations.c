// The public factorizations and solvers: their checks, and the shapes of their results.
#include "tensor/linalg/stack.h"

#include <polyad/tensor/linalg.h>

typedef struct {
    const char *name;
    polyad_tensor *out; // NULL if it is not wanted
    polyad_type type;
    int modes;
    int64_t extent[2];
} result;

typedef struct {
    pd_matrix_operation operation;
    pd_stacked a, b;
    double cutoff;
    bool is_transposed; // the results, in reverse order for an SVD, are those of a's transpose
    result results[3];
} request;

typedef struct {
    polyad_tensor tensor[3];
} opened;

static void opened_free(opened *results) {
    for (int i = 0; i < 3; i++)
        polyad_tensor_free(&results->tensor[i]);
}

static int64_t rows_of(const polyad_tensor *x) {
    return x->extent[x->order - 2];
}

static int64_t columns_of(const polyad_tensor *x) {
    return x->extent[x->order - 1];
}

static polyad_tensor transposed(const polyad_tensor *x) {
    polyad_tensor view = pd_view(x);
    for (int i = 1; i <= 2; i++) {
        view.extent[x->order - i] = x->extent[x->order - 3 + i];
        view.stride[x->order - i] = x->stride[x->order - 3 + i];
    }
    return view;
}

static polyad_status open_results(const request *job, const pd_stack_shape *shape,
                                  opened *results) {
    for (int i = 0; i < 3; i++) {
        const result *wanted = &job->results[i];
        polyad_tensor *x = &results->tensor[i];
        if (!wanted->out)
            continue;
        pd_stack_shape whole = *shape;
        for (int n = 0; n < wanted->modes; n++)
            whole.extent[whole.order++] = wanted->extent[n];
        if (wanted->out->type != POLYAD_NO_TYPE)
            PD_TRY(
                pd_check_like(wanted->name, wanted->out, wanted->type, whole.order, whole.extent));
        PD_TRY(pd_output_open(wanted->out, wanted->type, whole.order, whole.extent, x));
        PD_TRY(pd_check_apart(x, "a", job->a.tensor));
        if (job->b.tensor)
            PD_TRY(pd_check_apart(x, "b", job->b.tensor));
        for (int j = 0; j < i; j++)
            PD_REQUIRE(!job->results[j].out || (job->results[j].out != wanted->out &&
                                                !pd_overlap(x, &results->tensor[j])),
                       "%s overlaps %s", wanted->name, job->results[j].name);
    }
    return POLYAD_OK;
}

static polyad_status run(const request *job) {
    pd_matrix_stack stack = {.operation = job->operation,
                             .operand = {job->a, job->b},
                             .given = {job->a.tensor, job->b.tensor},
                             .cutoff = job->cutoff};
    PD_TRY(pd_broadcast_stacks(job->a, job->b, job->results[0].modes, &stack.shape));
    PD_AUTO(opened) results = {0};
    PD_TRY(open_results(job, &stack.shape, &results));
    for (int i = 0; i < 3; i++) {
        const int place = job->is_transposed && job->operation == PD_SVD ? 2 - i : i;
        if (job->results[i].out)
            stack.operand[PD_RESULT + place] =
                (pd_stacked){.tensor = &results.tensor[i], .modes = job->results[i].modes};
    }
    polyad_tensor views[PD_MATRIX_OPERANDS];
    for (int k = 0; job->is_transposed && k < PD_MATRIX_OPERANDS; k++) {
        if (stack.operand[k].modes == 2) {
            views[k] = transposed(stack.operand[k].tensor);
            stack.operand[k].tensor = &views[k];
        }
    }
    PD_TRY(pd_matrix_stack_run(&stack));
    for (int i = 0; i < 3; i++)
        if (job->results[i].out)
            pd_output_close(&results.tensor[i], job->results[i].out);
    return POLYAD_OK;
}

static polyad_status start(pd_matrix_operation operation, const polyad_tensor *a, request *job) {
    PD_TRY(pd_check_tensor("a", a));
    PD_REQUIRE(a->order >= 2, "a must be a matrix or a stack of them, but has order %d", a->order);
    const bool takes_any_shape =
        operation == PD_LEAST_SQUARES || operation == PD_QR || operation == PD_SVD;
    PD_REQUIRE(takes_any_shape || rows_of(a) == columns_of(a),
               "a must be square in its last two modes, but is %s", PD_SHAPE(a));
    *job = (request){.operation = operation, .a = {.tensor = a, .modes = 2}};
    return POLYAD_OK;
}

static result matrices(const char *name, polyad_tensor *out, const polyad_tensor *a, int64_t rows,
                       int64_t columns) {
    return (result){
        .name = name, .out = out, .type = a->type, .modes = 2, .extent = {rows, columns}};
}

static result real_values(polyad_tensor *out, const polyad_tensor *a) {
    return (result){.name = "values",
                    .out = out,
                    .type = pd_real_type(a->type),
                    .modes = 1,
                    .extent = {pd_min(rows_of(a), columns_of(a))}};
}

static polyad_status add_right_side(const polyad_tensor *b, bool has_vectors, polyad_tensor *x,
                                    request *job) {
    const polyad_tensor *a = job->a.tensor;
    PD_REQUIRE_POINTER(x);
    PD_TRY(pd_check_type("b", b, a->type));
    PD_REQUIRE(b->order > 0, "b must hold vectors or matrices, but has order 0");
    const int modes = has_vectors || b->order == 1 ? 1 : 2;
    PD_REQUIRE(b->extent[b->order - modes] == rows_of(a),
               "a is %s, so the %s of b must have %" PRId64 " %s, but b is %s", PD_SHAPE(a),
               modes == 1 ? "vectors" : "matrices", rows_of(a), modes == 1 ? "entries" : "rows",
               PD_SHAPE(b));
    job->b = (pd_stacked){.tensor = b, .modes = modes};
    job->results[0] = matrices("x", x, a, columns_of(a), columns_of(b));
    job->results[0].modes = modes;
    return POLYAD_OK;
}

static polyad_status add_rank(double cutoff, polyad_tensor *rank, request *job) {
    PD_REQUIRE(cutoff >= 0 && cutoff < 1, "the cutoff must be at least 0 and below 1, not %g",
               cutoff);
    job->cutoff = cutoff;
    job->results[1] = (result){.name = "rank", .out = rank, .type = POLYAD_F64};
    return POLYAD_OK;
}

static polyad_status solve(const polyad_tensor *a, const polyad_tensor *b, bool has_vectors,
                           polyad_tensor *x) {
    request job;
    PD_TRY(start(PD_SOLVE, a, &job));
    PD_TRY(add_right_side(b, has_vectors, x, &job));
    return run(&job);
}

polyad_status polyad_solve(const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *x) {
    return solve(a, b, false, x);
}

polyad_status polyad_solve_vectors(const polyad_tensor *a, const polyad_tensor *b,
                                   polyad_tensor *x) {
    return solve(a, b, true, x);
}

static polyad_status least_squares(const polyad_tensor *a, const polyad_tensor *b, bool has_vectors,
                                   double cutoff, polyad_tensor *x, polyad_tensor *rank) {
    request job;
    PD_TRY(start(PD_LEAST_SQUARES, a, &job));
    PD_TRY(add_right_side(b, has_vectors, x, &job));
    PD_TRY(add_rank(cutoff, rank, &job));
    return run(&job);
}

polyad_status polyad_lstsq(const polyad_tensor *a, const polyad_tensor *b, double cutoff,
                           polyad_tensor *x, polyad_tensor *rank) {
    return least_squares(a, b, false, cutoff, x, rank);
}

polyad_status polyad_lstsq_vectors(const polyad_tensor *a, const polyad_tensor *b, double cutoff,
                                   polyad_tensor *x, polyad_tensor *rank) {
    return least_squares(a, b, true, cutoff, x, rank);
}

polyad_status polyad_inv(const polyad_tensor *a, polyad_tensor *out) {
    request job;
    PD_TRY(start(PD_SOLVE, a, &job));
    PD_REQUIRE_POINTER(out);
    job.results[0] = matrices("out", out, a, rows_of(a), rows_of(a));
    return run(&job);
}

polyad_status polyad_pinv(const polyad_tensor *a, double cutoff, polyad_tensor *out,
                          polyad_tensor *rank) {
    request job;
    PD_TRY(start(PD_LEAST_SQUARES, a, &job));
    PD_REQUIRE_POINTER(out);
    PD_TRY(add_rank(cutoff, rank, &job));
    job.results[0] = matrices("out", out, a, columns_of(a), rows_of(a));
    job.is_transposed = rows_of(a) > columns_of(a); // so that the identity is the small one
    return run(&job);
}

polyad_status polyad_det(const polyad_tensor *a, polyad_tensor *out) {
    request job;
    PD_TRY(start(PD_DETERMINANT, a, &job));
    PD_REQUIRE_POINTER(out);
    job.results[0] = (result){.name = "out", .out = out, .type = a->type};
    return run(&job);
}

polyad_status polyad_slogdet(const polyad_tensor *a, polyad_tensor *sign,
                             polyad_tensor *logarithm) {
    request job;
    PD_TRY(start(PD_LOG_DETERMINANT, a, &job));
    PD_REQUIRE_POINTER(sign);
    PD_REQUIRE_POINTER(logarithm);
    job.results[0] = (result){.name = "sign", .out = sign, .type = a->type};
    job.results[1] = (result){.name = "logarithm", .out = logarithm, .type = pd_real_type(a->type)};
    return run(&job);
}

polyad_status polyad_cholesky(const polyad_tensor *a, polyad_tensor *l) {
    request job;
    PD_TRY(start(PD_CHOLESKY, a, &job));
    PD_REQUIRE_POINTER(l);
    job.results[0] = matrices("l", l, a, rows_of(a), rows_of(a));
    return run(&job);
}

polyad_status polyad_qr(const polyad_tensor *a, bool complete, polyad_tensor *q, polyad_tensor *r) {
    request job;
    PD_TRY(start(PD_QR, a, &job));
    const int64_t inner = complete ? rows_of(a) : pd_min(rows_of(a), columns_of(a));
    job.results[0] = matrices("q", q, a, rows_of(a), inner);
    job.results[1] = matrices("r", r, a, inner, columns_of(a));
    return run(&job);
}

polyad_status polyad_svd(const polyad_tensor *a, bool complete, polyad_tensor *u,
                         polyad_tensor *values, polyad_tensor *vh) {
    request job;
    PD_TRY(start(PD_SVD, a, &job));
    const int64_t m = rows_of(a);
    const int64_t n = columns_of(a);
    job.results[0] = matrices("u", u, a, m, complete ? m : pd_min(m, n));
    job.results[1] = real_values(values, a);
    job.results[2] = matrices("vh", vh, a, complete ? n : pd_min(m, n), n);
    job.is_transposed = m < n;
    return run(&job);
}

polyad_status polyad_eigh(const polyad_tensor *a, polyad_tensor *values, polyad_tensor *vectors) {
    request job;
    PD_TRY(start(PD_EIGH, a, &job));
    job.results[0] = real_values(values, a);
    job.results[1] = matrices("vectors", vectors, a, rows_of(a), rows_of(a));
    return run(&job);
}
