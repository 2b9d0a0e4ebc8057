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
