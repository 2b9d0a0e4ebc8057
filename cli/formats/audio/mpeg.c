// Only an optional first frame, "Xing" or "Info", counts an MP3 file's frames. Without it the
// decoder guesses from the first one's size, and libsndfile stops at that guess.
#include "cli/formats/audio/audio.h"

#include <string.h>
#include <sys/param.h>

enum {
    OVERSTATEMENT = 128, // no frame is so many times larger than another
    TAG_BYTES = 128,     // at a file's end, where the decoder looks for ID3v1
    LONGEST_SEARCH = 1 << 16
};

typedef struct {
    int64_t bytes, samples; // 0 if there is no frame
} frame;

// ISO/IEC 11172-3 and 13818-3. Frames of a free bit rate state no size.
static frame frame_at(FILE *stream, int64_t size, int64_t at) {
    static const short KILOBITS[5][15] = {
        {0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
        {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
        {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
        {0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
        {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}};
    unsigned char header[4];
    if (at + 4 > size || input_read(stream, at, 4, header) != POLYAD_OK)
        return (frame){0};
    const int version = header[1] >> 3 & 3; // 3 for MPEG-1, 2 for MPEG-2, 0 for MPEG-2.5
    const int layer = 4 - (header[1] >> 1 & 3);
    const int bit_rate = header[2] >> 4;
    const int rate_index = header[2] >> 2 & 3;
    if (header[0] != 0xff || header[1] < 0xe0 || version == 1 || layer == 4 || bit_rate == 0 ||
        bit_rate == 15 || rate_index == 3)
        return (frame){0};
    const int rate = (int[]){44100, 48000, 32000}[rate_index] >> MIN(3 - version, 2);
    const int64_t samples = layer == 1 ? 384 : layer == 3 && version != 3 ? 576 : 1152;
    const int64_t slot = layer == 1 ? 4 : 1;
    const int kilobits = KILOBITS[version == 3 ? layer - 1 : 3 + (layer > 1)][bit_rate];
    return (frame){.bytes = (samples * 125 * kilobits / rate / slot + (header[2] >> 1 & 1)) * slot,
                   .samples = samples};
}

// Passes over tags and damage, to where one frame follows another; or gives the file's size.
static int64_t find_frames(FILE *stream, int64_t size, int64_t at) {
    for (int searched = 0; at + 10 <= size && searched < LONGEST_SEARCH; searched++, at++) {
        unsigned char tag[10];
        if (input_read(stream, at, sizeof tag, tag) != POLYAD_OK)
            break;
        const int64_t bytes = *tag == 0xff ? frame_at(stream, size, at).bytes : 0;
        if (bytes && (at + bytes == size || frame_at(stream, size, at + bytes).bytes))
            return at;
        if (memcmp(tag, "ID3", 3) == 0 && tag[3] <= 4 && (tag[6] | tag[7] | tag[8] | tag[9]) < 128)
            at += 9 + (tag[6] << 21 | tag[7] << 14 | tag[8] << 7 | tag[9]);
    }
    return size;
}

// -1 without such a frame, and 0 if it has no count.
static int64_t stated_frames(FILE *stream, int64_t size, int64_t first) {
    unsigned char start[52] = {0};
    if (input_read(stream, first, MIN(size - first, (int64_t)sizeof start), start) != POLYAD_OK)
        return -1;
    for (const unsigned char *at = start + 13; at + 12 <= start + sizeof start; at++)
        if (memcmp(at, "Xing", 4) == 0 || memcmp(at, "Info", 4) == 0)
            return at[7] & 1 ? (int64_t)integer_at(at + 8, 4, true) : 0;
    return -1;
}

// The frames, in a file that claims to be far longer, so that the guess is never too low.
typedef struct {
    FILE *stream;
    int64_t first, size, position;
} long_file;

static sf_count_t claimed_size(void *context) {
    return ((long_file *)context)->size * OVERSTATEMENT;
}

static sf_count_t tell(void *context) {
    return ((long_file *)context)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void *context) {
    long_file *file = context;
    return file->position = offset + (whence == SEEK_END   ? claimed_size(file)
                                      : whence == SEEK_CUR ? file->position
                                                           : 0);
}

static sf_count_t read_bytes(void *bytes, sf_count_t count, void *context) {
    long_file *file = context;
    const bool is_at_tag = file->position >= claimed_size(file) - TAG_BYTES;
    count = MAX(MIN(count, (is_at_tag ? claimed_size(file) : file->size) - file->position), 0);
    if (is_at_tag)
        memset(bytes, 0, (size_t)count);
    else if (input_read(file->stream, file->first + file->position, count, bytes) != POLYAD_OK)
        return 0;
    file->position += count;
    return count;
}

polyad_status mpeg_find_length(FILE *stream, int64_t size, SNDFILE **file, SF_INFO *about) {
    const int64_t first = find_frames(stream, size, 0);
    const int64_t frame_samples = frame_at(stream, size, first).samples;
    if (frame_samples == 0)
        return POLYAD_OK;
    const int64_t stated = stated_frames(stream, size, first);
    int64_t held = stated < 0 ? 0 : -1;
    int64_t at = first;
    while (at < size) {
        const int64_t bytes = frame_at(stream, size, at).bytes;
        at = bytes ? at + bytes : find_frames(stream, size, at);
        held += bytes && at <= size;
    }
    if (held < stated)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the file is cut short: its header promises %" PRId64
                    " frames, and it holds %" PRId64,
                    stated, held);
    if (stated > 0 && held > stated + 1) // some encoders leave one out of their count
        NOTE("The file is longer than its header says, and about %" PRId64 " samples are left out.",
             (held - stated) * frame_samples);
    if (stated > 0)
        return POLYAD_OK;
    if (at > size)
        NOTE("The file is cut short within a frame, which is left out.");
    static SF_VIRTUAL_IO access = {
        .get_filelen = claimed_size, .seek = seek, .read = read_bytes, .tell = tell};
    const long_file frames = {.stream = stream, .first = first, .size = size - first};
    *about = (SF_INFO){0};
    *file = sf_open_virtual(&access, SFM_READ, about, keep_copy(&frames, sizeof frames));
    about->frames = held * frame_samples;
    return *file ? POLYAD_OK
                 : FAIL(POLYAD_ERROR_FORMAT, "not readable as audio: %s", sf_strerror(NULL));
}
