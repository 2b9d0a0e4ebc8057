#include "tests/support/support.h"

SUITE(copy);

static void check_random_conversions(void) {
    for (int trial = 0; trial < 400; trial++) {
        const int order = (int)below(trial % 8 ? 5 : 13);
        int64_t extent[POLYAD_MAX_ORDER];
        for (int n = 0; n < order; n++)
            extent[n] =
                (trial % 16 != 1) + below((int64_t)pow(30000, 1.0 / (order + (order == 1))) + 1);
        const polyad_type type = any_type();
        const polyad_tensor *x = strided_input(
            trial % 3 ? type : POLYAD_F32 + below(is_complex(type) ? 4 : 2), order, extent);
        polyad_tensor *out = trial % 2 ? empty() : strided_output(type, order, extent);
        OK(polyad_convert(x, type, out));
        SAME(out, copy_as(type, x), 0);
        release_all();
    }
}

Test(copy, equals_plain_loops) {
    under_each_kernel_set(check_random_conversions);
}

static void check_streamed_permutations(void) {
    static const int ORDERS[][3] = {{2, 1, 0}, {1, 0, 2}, {0, 2, 1}};
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(101, 97, 111));
    for (int64_t i = 0; i < polyad_tensor_size(x); i++)
        ((double *)x->data)[i] = (double)i;
    for (int i = 0; i < 3; i++) {
        polyad_tensor view;
        polyad_tensor *out = empty();
        OK(polyad_permute(x, ORDERS[i], &view));
        OK(polyad_copy(&view, out));
        EACH_INDEX (index, out)
            CHECK(get(out, index) == get(&view, index));
    }
}

Test(copy, permutes_tensors_larger_than_the_caches) {
    under_each_kernel_set(check_streamed_permutations);
}

Test(copy, refuses_bad_outputs_and_leaves_them_untouched) {
    polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(4, 4));
    const polyad_tensor *before = copy_as(POLYAD_F64, x);
    polyad_tensor out;
    OK(polyad_permute(x, (int[]){1, 0}, &out));
    REFUSED(polyad_copy(x, &out), ARGUMENT, "overlaps");
    REFUSED(polyad_copy(zeros(POLYAD_F64, SHAPE(4, 3)), x), ARGUMENT,
            "must be 4 x 3, but is 4 x 4");
    REFUSED(polyad_copy(zeros(POLYAD_F32, SHAPE(4, 4)), x), ARGUMENT, "must be float32");
    REFUSED(polyad_convert(zeros(POLYAD_C128, SHAPE(4, 4)), POLYAD_F64, x), ARGUMENT, "imaginary");
    out = polyad_matrix_const_view(POLYAD_F64, x->data, 4, 4);
    REFUSED(polyad_copy(before, &out), ARGUMENT, "read-only");
    out = polyad_tensor_view(POLYAD_F64, x->data, SHAPE(4, 4), (int64_t[]){1, 1});
    REFUSED(polyad_copy(before, &out), ARGUMENT, "strides");
    SAME(x, before, 0);
}

static polyad_tensor random_window(const polyad_tensor *x) {
    polyad_tensor view = *x;
    view.storage = NULL;
    for (int n = 0; n < 3; n++) {
        const int64_t step = 1 + below(2);
        const int64_t start = below(6 - 2 * step);
        const bool reversed = below(2);
        OK(polyad_slice(&view, n, reversed ? start + 2 * step : start, 3, reversed ? -step : step,
                        &view));
    }
    return view;
}

Test(copy, tells_overlapping_views_from_interleaved_ones) {
    for (int trial = 0; trial < 500; trial++) {
        const polyad_tensor *x = zeros(POLYAD_F32, SHAPE(6, 6, 6));
        const polyad_tensor from = random_window(x);
        polyad_tensor to = random_window(x);
        EACH_INDEX (index, &from)
            put(&from, index, 1);
        const bool is_same =
            from.data == to.data && memcmp(from.stride, to.stride, sizeof to.stride) == 0;
        const bool overlaps = norm_of(&to) > 0 && !is_same;
        CHECK((polyad_copy(&from, &to) == POLYAD_OK) == !overlaps);
    }
}
