// A map is a small bitmap, which the browser enlarges smoothly.
#include "cli/report/scalp.h"

#include "cli/recording/positions.h"
#include "cli/report/page.h"

#include <math.h>
#include <sys/param.h>

enum {
    SIZE = 40,
    SHADES = 33,
    HEADER_BYTES = 54,
    PIXELS_AT = HEADER_BYTES + 4 * SHADES,
    BITMAP_BYTES = (PIXELS_AT + SIZE * SIZE + 2) / 3 * 3
};

static const double RADIUS = 50; // of a map, in the picture's units

static void free_maps(void *maps) {
    polyad_maps_free(maps);
}

polyad_status maps_make(const recording *data, const polyad_ica *model, int64_t count,
                        polyad_maps *maps) {
    polyad_tensor positions;
    TRY(recording_positions(data, &positions));
    int64_t known = 0;
    for (int64_t c = 0; c < data->width; c++)
        known += fabs(value_at(&positions, c, 0)) + fabs(value_at(&positions, c, 1)) +
                     fabs(value_at(&positions, c, 2)) >
                 0;
    if (2 * known <= data->width)
        return POLYAD_OK;
    const polyad_tensor columns = range_of(&model->mixing, 1, 0, count);
    const polyad_tensor weights =
        polyad_matrix_view(POLYAD_F64, real_parts(&columns), data->width, count);
    polyad_maps *made = KEPT(polyad_maps, 1);
    release_later(made, free_maps);
    const polyad_status status = polyad_scalp_maps(&positions, &weights, SIZE, made);
    *maps = *made;
    return status == POLYAD_ERROR_DATA ? POLYAD_OK : status;
}

static void put_word(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

// Windows' format, with a palette from blue through white to red.
static void start_bitmap(uint8_t *bytes) {
    static const uint32_t FIELDS[] = {
        BITMAP_BYTES, 0, PIXELS_AT, 40, SIZE, SIZE, 1 | 8 << 16, 0, SIZE * SIZE, 0, 0, SHADES, 0};
    static const double ENDS[2][3] = {{172, 102, 33}, {43, 24, 178}}; // blue, green, red
    bytes[0] = 'B';
    bytes[1] = 'M';
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++)
        put_word(bytes + 2 + 4 * i, FIELDS[i]);
    for (int shade = 0; shade < SHADES; shade++) {
        const double value = 2.0 * shade / (SHADES - 1) - 1;
        for (int part = 0; part < 3; part++)
            bytes[HEADER_BYTES + 4 * shade + part] =
                (uint8_t)(250 + fabs(value) * (ENDS[value > 0][part] - 250));
    }
}

static void put_base64(FILE *page, const uint8_t *bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (const uint8_t *at = bytes; at < bytes + BITMAP_BYTES; at += 3)
        for (int shift = 18; shift >= 0; shift -= 6)
            putc_unlocked(DIGITS[(at[0] << 16 | at[1] << 8 | at[2]) >> shift & 63], page);
}

// The colours span what the map reaches at the electrodes, not what it guesses beyond them.
static double strongest_of(const polyad_maps *maps, const double *values) {
    double strongest = 0;
    for (int64_t c = 0; c < maps->places.extent[0]; c++) {
        const double column = (value_at(&maps->places, c, 0) / maps->reach + 1) * SIZE / 2;
        const double row = (value_at(&maps->places, c, 1) / maps->reach + 1) * SIZE / 2;
        if (!isnan(row))
            strongest =
                fmax(strongest,
                     fabs(values[MIN((int)row, SIZE - 1) * SIZE + MIN((int)column, SIZE - 1)]));
    }
    return strongest > 0 ? strongest : 1;
}

static void define_head(FILE *page, const polyad_maps *maps) {
    const double unit = RADIUS / maps->reach;
    fprintf(page,
            "<clipPath id=disc><circle r=%g /></clipPath><g id=head stroke=#1c2330 stroke-width=.9 "
            "fill=none>"
            "<circle r=%.1f /><path d='M-6 %.1fl6 -7l6 7M%.1f -7q-6 7 0 14M%.1f -7q6 7 0 "
            "14'/><path stroke-width=1.3 opacity=.6 d='",
            RADIUS, unit, 0.4 - unit, 0.5 - unit, unit - 0.5);
    for (int64_t c = 0; c < maps->places.extent[0]; c++)
        if (!isnan(value_at(&maps->places, c, 0)))
            fprintf(page, "M%.1f %.1fh0", unit * value_at(&maps->places, c, 0),
                    -unit * value_at(&maps->places, c, 1));
    fputs("'/></g>\n", page);
}

void maps_define(FILE *page, const polyad_maps *maps) {
    uint8_t bytes[BITMAP_BYTES] = {0};
    start_bitmap(bytes);
    fputs("<svg width=0 height=0 aria-hidden=true><defs>", page);
    define_head(page, maps);
    for (int64_t j = 0; j < maps->values.extent[0]; j++) {
        const double *values = (double *)maps->values.data + j * SIZE * SIZE;
        const double strongest = strongest_of(maps, values);
        for (int i = 0; i < SIZE * SIZE; i++)
            bytes[PIXELS_AT + i] =
                (uint8_t)lround((fmax(fmin(values[i] / strongest, 1), -1) + 1) * (SHADES - 1) / 2);
        fprintf(page,
                "<image id=m%" PRId64
                " x=%g y=%g width=%g height=%g clip-path=url(#disc) href='data:image/bmp;base64,",
                j + 1, -RADIUS, -RADIUS, 2 * RADIUS, 2 * RADIUS);
        put_base64(page, bytes);
        fputs("'/>\n", page);
    }
    fputs("</defs></svg>\n", page);
}

void map_show(FILE *page, int64_t index, int pixels) {
    fprintf(page,
            "<svg width=%d height=%d viewBox='-56 -59 112 112' role=img aria-label='scalp map of "
            "component %" PRId64 "'>"
            "<use href=#m%" PRId64 " /><use href=#head /></svg>",
            pixels, pixels, index + 1, index + 1);
}
