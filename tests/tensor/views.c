#include "tests/support/support.h"

SUITE(views);

Test(views, slices_select_and_permute_address_the_right_entries) {
    const polyad_tensor *x = strided_input(POLYAD_C64, SHAPE(7, 5, 4));
    polyad_tensor view;
    OK(polyad_slice(x, 0, 6, 3, -2, &view));
    OK(polyad_select(&view, 1, 3, &view));
    OK(polyad_permute(&view, (int[]){1, 0}, &view));
    CHECK(view.order == 2 && view.extent[0] == 4 && view.extent[1] == 3 && view.read_only);
    EACH_INDEX (index, &view)
        NEAR(get(&view, index), get(x, (int64_t[]){6 - 2 * index[1], 3, index[0]}), 0);
}

Test(views, only_a_view_that_replaces_its_tensor_owns_memory) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(3, 3));
    polyad_tensor row;
    OK(polyad_select(x, 0, 1, &row));
    OK(polyad_select(x, 0, 1, x));
    CHECK(!row.storage && x->storage && row.data == x->data);
}

Test(views, refuse_what_lies_outside) {
    const polyad_tensor *x = zeros(POLYAD_F32, SHAPE(3, 4));
    polyad_tensor view;
    REFUSED(polyad_slice(x, 1, 1, 3, 2, &view), ARGUMENT, "1 to 5");
    REFUSED(polyad_slice(x, 1, 0, 2, 0, &view), ARGUMENT, "nonzero step");
    REFUSED(polyad_select(x, 2, 0, &view), ARGUMENT, "no mode 2");
    REFUSED(polyad_select(x, 0, 3, &view), ARGUMENT, "index 3");
    REFUSED(polyad_permute(x, (int[]){1, 1}, &view), ARGUMENT, "twice");
    REFUSED(polyad_tensor_new(POLYAD_F64, SHAPE(1 << 30, 1 << 30, 1 << 30), &view), MEMORY, "2^56");
    REFUSED(polyad_tensor_new(POLYAD_F64, SHAPE(2, -1), &view), ARGUMENT, "negative");
    view = polyad_matrix_view(POLYAD_F64, NULL, 2, 2);
    REFUSED(polyad_copy(&view, empty()), ARGUMENT, "no data");
}

Test(views, a_diagonal_walks_two_modes_together) {
    const polyad_tensor *x = strided_input(POLYAD_F32, SHAPE(5, 2, 4));
    polyad_tensor view;
    OK(polyad_diagonal(x, 2, 0, &view));
    CHECK(view.order == 2 && view.extent[0] == 4 && view.extent[1] == 2);
    EACH_INDEX (i, &view)
        NEAR(get(&view, i), get(x, (int64_t[]){i[0], i[1], i[0]}), 0);
}

Test(views, a_reshape_keeps_row_major_order_or_is_refused) {
    static const int64_t SHAPES[][4] = {{2, 3, 4, 5},   {6, 1, 4, 5},  {3, 2, 2, 10},
                                        {120, 1, 1, 1}, {2, 12, 1, 5}, {4, 3, 2, 5}};
    int strided_views = 0;
    for (int trial = 0; trial < 360; trial++) {
        const polyad_tensor *x = strided_input(POLYAD_F64, 4, SHAPES[trial % 6]);
        const polyad_tensor *dense = copy_as(POLYAD_F64, x);
        polyad_tensor expected;
        polyad_tensor view;
        OK(polyad_reshape(dense, 4, SHAPES[trial / 6 % 6], &expected));
        CHECK(expected.stride[0] == 120 / expected.extent[0] && expected.data == dense->data);
        if (polyad_reshape(x, 4, expected.extent, &view) != POLYAD_OK) {
            CHECK(strstr(polyad_last_error(), "copy it first") && trial % 6 != trial / 6 % 6);
            continue;
        }
        SAME(&view, &expected, 0);
        strided_views += memcmp(view.stride, expected.stride, sizeof view.stride) != 0;
    }
    CHECK(strided_views > 50);
    polyad_tensor view;
    OK(polyad_reshape(zeros(POLYAD_F32, SHAPE(4, 6)), SHAPE(2, -1, 4), &view));
    CHECK(view.extent[1] == 3);
    REFUSED(polyad_reshape(&view, SHAPE(5, -1), &view), ARGUMENT, "cannot become 5 x -1");
}
