// Our own checks of lengths. The decoders are libsndfile's, and see only a file's start.
#include "cli/formats/audio/audio.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *stream = NULL;
    SNDFILE *file = NULL;
    SF_INFO about = {0};
    if (input_open(scratch_file("input.wav", bytes, size), &stream, NULL) == POLYAD_OK) {
        (void)audio_check_container(stream, (int64_t)size, &about);
        (void)mpeg_find_length(stream, (int64_t)size, &file, &about);
    }
    if (file)
        sf_close(file);
    release_kept();
    return 0;
}
