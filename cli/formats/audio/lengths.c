#include "cli/formats/audio/audio.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_OGG_PAGE = 27 + 255 + 255 * 255
};

// A container of chunks, each with a name and a size.
typedef struct {
    const char *magic, *sound; // how the file and its chunk of samples start
    int first, name_bytes, size_bytes, alignment;
    bool is_big_endian, counts_header;
} container;

static const container CONTAINERS[] = {
    {"RIFF", "data", 12, 4, 4, 2, false, false}, {"RIFX", "data", 12, 4, 4, 2, true, false},
    {"RF64", "data", 12, 4, 4, 2, false, false}, {"FORM", "SSND", 12, 4, 4, 2, true, false},
    {"riff", "data", 40, 16, 8, 8, false, true}, {"caff", "data", 8, 4, 8, 1, true, false},
};

// A program that wrote to a pipe leaves a length near the largest.
static bool is_unstated(uint64_t bytes) {
    return bytes >= INT64_MAX - 0xffff ||
           (bytes <= UINT32_MAX && ((bytes & INT_MAX) >= INT_MAX - 0xffff || bytes == 1U << 31));
}

static polyad_status check_held(uint64_t stated, int64_t held) {
    if (stated <= (uint64_t)MAX(held, 0))
        return POLYAD_OK;
    return FAIL(POLYAD_ERROR_FORMAT,
                "the file is cut short: its header promises %" PRIu64
                " bytes of sound, and it holds %" PRId64,
                stated, held);
}

// Taggers append ID3 to any file.
static polyad_status note_excess(FILE *stream, int64_t end, int64_t size, const SF_INFO *about) {
    char start[3] = "";
    if (size - end < 2)
        return POLYAD_OK;
    TRY(input_read(stream, end, MIN(size - end, 3), start));
    if (memcmp(start, "ID3", 3) != 0 && memcmp(start, "TAG", 3) != 0)
        NOTE("The file is %" PRId64 " bytes longer than its header says; %" PRId64
             " samples are read.",
             size - end, (int64_t)about->frames);
    return POLYAD_OK;
}

static bool is_name(const unsigned char *name) {
    return isalnum(name[0]) && isprint(name[1]) && isprint(name[2]) && isprint(name[3]);
}

static polyad_status check_chunks(const container *kind, FILE *stream, int64_t size,
                                  const SF_INFO *about) {
    const int header = kind->name_bytes + kind->size_bytes;
    uint64_t long_size = 0; // RF64 has it in a chunk of its own
    bool has_sound = false;
    int64_t at = kind->first;
    while (at + header <= size) {
        unsigned char chunk[24] = {0};
        TRY(input_read(stream, at, MIN(size - at, (int64_t)sizeof chunk), chunk));
        uint64_t bytes =
            integer_at(chunk + kind->name_bytes, kind->size_bytes, kind->is_big_endian);
        bytes -= kind->counts_header ? MIN(bytes, (uint64_t)header) : 0;
        if (memcmp(chunk, "ds64", 4) == 0)
            long_size = integer_at(chunk + 16, 8, false);
        if (!has_sound && memcmp(chunk, kind->sound, 4) == 0) {
            bytes = long_size ? long_size : bytes;
            if (is_unstated(bytes))
                return POLYAD_OK;
            TRY(check_held(bytes, size - at - header));
            has_sound = true;
        } else if (!is_name(chunk) || bytes > (uint64_t)(size - at - header)) {
            break;
        }
        at += header + roundup((int64_t)bytes, kind->alignment);
    }
    return has_sound ? note_excess(stream, at, size, about) : POLYAD_OK;
}

static polyad_status check_au(const unsigned char *start, FILE *stream, int64_t size,
                              const SF_INFO *about) {
    const int64_t offset = (int64_t)integer_at(start + 4, 4, *start == '.');
    const uint64_t bytes = integer_at(start + 8, 4, *start == '.');
    if (is_unstated(bytes))
        return POLYAD_OK;
    TRY(check_held(bytes, size - offset));
    return note_excess(stream, offset + (int64_t)bytes, size, about);
}

// Ogg states no length, but marks a stream's last page.
static polyad_status check_ogg(const unsigned char *start, FILE *stream, int64_t size) {
    const int64_t count = MIN(size, LONGEST_OGG_PAGE);
    unsigned char *tail = keep(count + 255, 1);
    TRY(input_read(stream, size - count, count, tail));
    for (int64_t at = count - 27; at >= 0; at--) {
        const unsigned char *page = tail + at;
        if (memcmp(page, "OggS", 5) != 0)
            continue;
        int64_t end = at + 27 + page[26];
        for (int i = 0; i < page[26]; i++)
            end += page[27 + i];
        if (end > count)
            break;
        if (!(page[5] & 4))
            NOTE("The stream has no mark at its end, so the file may be cut short.");
        if (memcmp(page + 14, start + 14, 4) != 0)
            NOTE("The file holds several streams, and only the first is read.");
        return POLYAD_OK;
    }
    return FAIL(POLYAD_ERROR_FORMAT, "the file is cut short within its last page");
}

polyad_status audio_check_container(FILE *stream, int64_t size, const SF_INFO *about) {
    unsigned char start[24] = {0};
    TRY(input_read(stream, 0, MIN(size, (int64_t)sizeof start), start));
    for (size_t i = 0; i < sizeof CONTAINERS / sizeof *CONTAINERS; i++)
        if (memcmp(start, CONTAINERS[i].magic, 4) == 0)
            return check_chunks(&CONTAINERS[i], stream, size, about);
    if (memcmp(start, ".snd", 4) == 0 || memcmp(start, "dns.", 4) == 0)
        return check_au(start, stream, size, about);
    return memcmp(start, "OggS", 4) == 0 ? check_ogg(start, stream, size) : POLYAD_OK;
}
