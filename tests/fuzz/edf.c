#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    read_and_rewrite(scratch_file("input.edf", bytes, size), &(read_options){0},
                     size % 2 ? "bdf" : "edf");
    release_kept();
    return 0;
}
