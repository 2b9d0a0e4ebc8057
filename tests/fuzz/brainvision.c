// A header, and after a NUL its markers. The samples are the same for all.
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    uint8_t samples[240];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = (uint8_t)(i * i);
    const uint8_t *nul = memchr(bytes, '\0', size);
    const size_t header = nul ? (size_t)(nul - bytes) : size;
    const size_t skipped = header + (nul != NULL);
    scratch_file("input.eeg", samples, sizeof samples);
    scratch_file("input.vmrk", bytes + skipped, size - skipped);
    scratch_path("copy.eeg");
    scratch_path("copy.vmrk");
    read_and_rewrite(scratch_file("input.vhdr", bytes, header), &(read_options){0}, "vhdr");
    release_kept();
    return 0;
}
