#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const read_options options = {.megabytes = size % 2 ? 1e-9 : 0, .purpose = AS_EITHER};
    read_and_rewrite(scratch_file("input.npy", bytes, size), &options, "npy");
    release_kept();
    return 0;
}
