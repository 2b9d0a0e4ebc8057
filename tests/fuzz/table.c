#include "cli/formats/table/number.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The C library judges each plain number that is read, and each that is written.
static void check_numbers(const char *text, size_t size) {
    number parsed;
    const char *end = number_take(text, '.', &parsed);
    if (end && strspn(text, "+-.0123456789eE") >= (size_t)(end - text) &&
        parsed.value != strtod(keep_copy(text, (size_t)(end - text)), NULL))
        abort();
    double value = 0;
    char printed[NUMBER_BYTES + 1] = "";
    memcpy(&value, text, size < sizeof value ? size : sizeof value);
    *number_print(value, '.', printed) = '\0';
    if (!isnan(value) && strtod(printed, NULL) != value)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const int choice = (int)size;
    const read_options options = {choice % 3, choice / 3 % 3, choice / 9 % 3, choice / 27 % 3};
    check_numbers(keep_copy(bytes, size), size);
    const char *path = scratch_file("input.csv", bytes, size);
    read_and_rewrite(path, &(read_options){0}, size % 2 ? "csv" : "txt");
    read_and_rewrite(path, &options, "tsv");
    read_and_rewrite(path, &(read_options){.encoding = size % 4 ? "windows-1252" : "utf-16"},
                     "csv");
    polyad_tensor matrix;
    array_axis axes[POLYAD_MAX_ORDER] = {0};
    if (array_read_with_axes(path, &(read_options){.excluded = size % 5 ? NULL : "2"}, &matrix,
                             axes) == POLYAD_OK)
        json_decref(json_axes(&matrix, axes));
    release_kept();
    return 0;
}
