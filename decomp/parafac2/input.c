#include "decomp/parafac2/input.h"

#include "decomp/input.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static bool is_missing(pd_scalar value) {
    return isnan(creal(value)) || isnan(cimag(value));
}

static int64_t unpadded_length(const polyad_tensor *x) {
    for (int64_t i = x->extent[0]; i > 0; i--)
        for (int64_t j = 0; j < x->extent[1]; j++)
            if (!is_missing(pd_entry(x, i - 1, j)))
                return i;
    return 0;
}

static polyad_status check_shape(const polyad_tensor *given, int64_t k, int64_t first) {
    const polyad_tensor *x = &given[k];
    PD_TRY(pd_check_tensor("a slice", x));
    PD_REQUIRE(x->order == 2, "each slice must be a matrix, but slice %" PRId64 " is %s", first + k,
               PD_SHAPE(x));
    PD_TRY(pd_check_type("each slice", x, given->type));
    PD_REQUIRE(x->extent[1] == given->extent[1],
               "slices may differ only in their rows, but slice %" PRId64 " has %" PRId64
               " columns and slice %" PRId64 " has %" PRId64,
               first + k, x->extent[1], first, given->extent[1]);
    return POLYAD_OK;
}

static polyad_status refuse_unknown_entry(const pd_slices *slices, int64_t first) {
    for (int64_t k = 0; k < slices->count; k++) {
        const polyad_tensor x = pd_rows_of(slices, &slices->rows, k);
        for (int64_t i = 0; i < x.extent[0]; i++) {
            for (int64_t j = 0; j < x.extent[1]; j++) {
                const pd_scalar value = pd_entry(&x, i, j);
                if (!isfinite(creal(value)) || !isfinite(cimag(value)))
                    return PD_FAIL(POLYAD_ERROR_DATA,
                                   "row %" PRId64 ", column %" PRId64 " of slice %" PRId64 " is %s",
                                   first + i, first + j, first + k,
                                   is_missing(value)
                                       ? "NaN, but PARAFAC2 takes no missing entries: only "
                                         "whole rows of NaN at a slice's end, as padding"
                                       : "infinite");
            }
        }
    }
    return POLYAD_OK;
}

polyad_status pd_slices_of(pd_scope *scope, int64_t count, const polyad_tensor *given, int64_t rank,
                           polyad_numbering numbering, pd_slices *slices, double *unit) {
    PD_REQUIRE(count > 0 && given, "PARAFAC2 needs at least one slice");
    *slices = (pd_slices){.count = count,
                          .squares = pd_scope_array(scope, count, sizeof *slices->squares),
                          .first = pd_scope_zeros(scope, count + 1, sizeof *slices->first)};
    PD_TRY(scope->status);
    for (int64_t k = 0; k < count; k++) {
        PD_TRY(check_shape(given, k, numbering.first_index));
        PD_REQUIRE(given->extent[1] >= rank,
                   "the slices have %" PRId64 " columns, fewer than the rank %" PRId64,
                   given->extent[1], rank);
        const int64_t length = unpadded_length(&given[k]);
        PD_REQUIRE(length >= rank,
                   "slice %" PRId64 " has %" PRId64 " rows%s, fewer than the rank %" PRId64,
                   numbering.first_index + k, length,
                   length < given[k].extent[0] ? " before its padding" : "", rank);
        slices->first[k + 1] = slices->first[k] + length;
    }
    slices->rows =
        pd_scope_matrix(scope, pd_double_type(given->type), slices->first[count], given->extent[1]);
    PD_TRY(scope->status);
    for (int64_t k = 0; k < count; k++) {
        const polyad_tensor to = pd_rows_of(slices, &slices->rows, k);
        const polyad_tensor from = pd_range(&given[k], 0, 0, to.extent[0]);
        pd_copy(&from, &to);
        slices->squares[k] = pd_norm(&to); // squared once the scale is safe
    }
    const polyad_tensor norms = pd_vector_view(POLYAD_F64, slices->squares, count);
    const double norm = pd_norm(&norms);
    if (!isfinite(norm))
        PD_TRY(refuse_unknown_entry(slices, numbering.first_index));
    pd_dense_input input;
    PD_TRY(pd_dense_input_with(scope, &slices->rows, norm, &input));
    slices->rows = input.tensor;
    slices->norm = input.norm;
    *unit = input.unit;
    for (int64_t k = 0; k < count; k++)
        slices->squares[k] = pow(slices->squares[k] / input.unit, 2);
    return POLYAD_OK;
}
