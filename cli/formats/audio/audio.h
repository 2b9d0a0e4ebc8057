// libsndfile fits a header's length to the file in silence, so we compare the two ourselves.
#pragma once

#include "cli/formats/formats.h"

#include <sndfile.h>

// lengths.c: refuses a file that is shorter than it says, and notes one that is longer.
polyad_status audio_check_container(FILE *stream, int64_t size, const SF_INFO *about);

// mpeg.c: the same. Where no length is stated it finds one, and opens the file anew.
polyad_status mpeg_find_length(FILE *stream, int64_t size, SNDFILE **file, SF_INFO *about);

static inline uint64_t integer_at(const unsigned char *bytes, int count, bool is_big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[is_big_endian ? i : count - 1 - i];
    return value;
}
