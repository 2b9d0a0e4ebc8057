#include "cli/recording/recording.h"
#include "cli/report/page.h"

#include <math.h>
#include <sys/param.h>

enum {
    LEFT_MARGIN = 54,
    RIGHT_MARGIN = 14,
    TOP_MARGIN = 6,
    BOTTOM_MARGIN = 18,
    KEY_WIDTH = 30,
    NAME_WIDTH = 30,
    DOT_RADIUS = 3,
    FINE = 2 // paths have whole coordinates, in these parts of a pixel
};

// Okabe and Ito's colours, which all eyes tell apart.
static const char *const COLOURS[] = {"#1f5fae", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000",    "#888"};

static int inner_width(const plot *figure) {
    return figure->width - LEFT_MARGIN - RIGHT_MARGIN;
}

// Counted places each have a slot, so that a bar at either end has room.
static int x_of(const plot *figure, double x) {
    const double pad = figure->is_counted ? 0.5 : 0;
    const double share = (x - figure->left + pad) / (figure->right - figure->left + 2 * pad);
    return (int)lrint(FINE * (LEFT_MARGIN + fmin(fmax(share, 0), 1) * inner_width(figure)));
}

static double place_of(const plot *figure, double index, int64_t count) {
    return figure->left + (figure->right - figure->left) * index / (double)MAX(count - 1, 1);
}

static int y_of(const plot *figure, double y) {
    const double share = (figure->high - y) / (figure->high - figure->low);
    return (int)lrint(FINE * (TOP_MARGIN + fmin(fmax(share, 0), 1) *
                                               (figure->height - TOP_MARGIN - BOTTOM_MARGIN)));
}

void plot_fit(plot *figure, const double *values, int64_t count, bool includes_zero) {
    double low = includes_zero ? 0 : INFINITY;
    double high = -low;
    for (int64_t i = 0; i < count; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    const double pad = high > low ? (high - low) / 20 : fmax(fabs(high), 1);
    figure->low = low == 0 && includes_zero ? 0 : low - pad;
    figure->high = high + pad;
}

// 1, 2 or 5 times a power of ten.
static double tick_step(double span, int most_ticks, bool is_whole) {
    const double least = span / most_ticks;
    const double power = pow(10, floor(log10(least)));
    const double step = power * (least <= power       ? 1
                                 : least <= 2 * power ? 2
                                 : least <= 5 * power ? 5
                                                      : 10);
    return is_whole ? fmax(step, 1) : step;
}

static void put_label(const plot *figure, int x, int y, const char *anchor, const char *text) {
    fprintf(figure->page, "<text x=%d y=%d text-anchor=%s>", x, y, anchor);
    page_text(figure->page, text);
    fputs("</text>", figure->page);
}

static void draw_axes(const plot *figure) {
    const int rows = figure->height / 22;
    const double rise = tick_step(figure->high - figure->low, rows, figure->is_logarithmic);
    for (int i = 0; i <= rows; i++) {
        const double y = (ceil(figure->low / rise) + i) * rise + 0.0;
        if (!(y <= figure->high))
            break;
        const int at = y_of(figure, y) / FINE;
        fprintf(figure->page, "<path class=grid d=\"M%d %d.5h%d\"/>", LEFT_MARGIN, at,
                inner_width(figure));
        put_label(figure, LEFT_MARGIN - 4, at + 3, "end",
                  keep_text("%.6g", figure->is_logarithmic ? pow(10, y) : y));
    }
    const int columns = inner_width(figure) / (figure->names ? NAME_WIDTH : 45);
    const double span = fmax(figure->right - figure->left, figure->is_counted);
    const double run =
        figure->names ? ceil((span + 1) / columns) : tick_step(span, columns, figure->is_counted);
    for (int i = 0; i <= columns; i++) {
        const double x = figure->names ? 1 + i * run : (ceil(figure->left / run) + i) * run + 0.0;
        if (!(x <= figure->right))
            break;
        put_label(figure, x_of(figure, x) / FINE, figure->height - 5, "middle",
                  figure->names
                      ? keep_text("%.6s", figure->names[(int64_t)x - 1])
                      : keep_text("%.7g%s", x, figure->unit && i == 0 ? figure->unit : ""));
    }
}

void plot_open(const plot *figure, const char *caption) {
    fputs("<figure>", figure->page);
    page_element(figure->page, "figcaption", caption);
    fprintf(figure->page, "<svg role=img width=%d height=%d viewBox=\"0 0 %d %d\">", figure->width,
            figure->height, figure->width, figure->height);
    draw_axes(figure);
}

typedef struct {
    const plot *figure;
    int x, y;
} pen;

static pen open_path(const plot *figure, const char *attributes) {
    fprintf(figure->page, "<path %s transform=\"scale(%g)\" d=\"", attributes, 1.0 / FINE);
    return (pen){.figure = figure, .x = -1};
}

// Steps from the last point take few digits. NaN lifts the pen.
static void draw_to(pen *tip, int x, double value) {
    if (isnan(value)) {
        tip->x = -1;
        return;
    }
    const int y = y_of(tip->figure, value);
    if (tip->x < 0)
        fprintf(tip->figure->page, "M%d %dl0 0", x, y);
    else if (x != tip->x || y != tip->y)
        fprintf(tip->figure->page, y < tip->y ? " %d%d" : " %d %d", x - tip->x, y - tip->y);
    tip->x = x;
    tip->y = y;
}

static void close_path(const plot *figure) {
    fputs("\"/>", figure->page);
}

// The places of the lowest and the highest of the values that share one of so many slots.
// They hold NaN only if all do.
static void find_extremes(const double *values, int64_t count, int64_t slot, int64_t slots,
                          int64_t extremes[2]) {
    extremes[0] = extremes[1] = slot * count / slots;
    for (int64_t i = extremes[0]; i < (slot + 1) * count / slots; i++) {
        if (isnan(values[extremes[0]]))
            extremes[0] = extremes[1] = i;
        extremes[0] = values[i] < values[extremes[0]] ? i : extremes[0];
        extremes[1] = values[i] > values[extremes[1]] ? i : extremes[1];
    }
}

void plot_line(const plot *figure, const double *values, int64_t count, int colour) {
    pen tip = open_path(figure, keep_text("stroke=%s stroke-width=%d", COLOURS[colour],
                                          figure->is_counted ? 3 : 2));
    const int64_t slots = MIN(count, inner_width(figure));
    for (int64_t slot = 0; slot < slots; slot++) {
        int64_t extremes[2];
        find_extremes(values, count, slot, slots, extremes);
        for (int i = 0; i < 2; i++) {
            const int64_t at = extremes[i ^ (extremes[0] > extremes[1])];
            draw_to(&tip,
                    x_of(figure,
                         figure->places ? figure->places[at] : place_of(figure, (double)at, count)),
                    values[at]);
        }
    }
    close_path(figure);
}

void plot_bars(const plot *figure, const double *values, int64_t count) {
    pen tip = open_path(figure, "class=solid");
    const int64_t slots = MIN(count, inner_width(figure));
    const double base = figure->is_logarithmic ? figure->low : 0;
    const double half =
        (figure->is_counted && slots < 100 ? 0.4 : 0.5) * (double)count / (double)slots;
    for (int64_t slot = 0; slot < slots; slot++) {
        int64_t extremes[2];
        find_extremes(values, count, slot, slots, extremes);
        const double value =
            values[extremes[values[extremes[1]] - base >= base - values[extremes[0]]]];
        const double middle = ((double)slot + 0.5) * (double)count / (double)slots - 0.5;
        const int left =
            count > 1 ? x_of(figure, place_of(figure, middle - half, count)) : x_of(figure, 0.8);
        const int right =
            count > 1 ? x_of(figure, place_of(figure, middle + half, count)) : x_of(figure, 1.2);
        draw_to(&tip, left, base);
        draw_to(&tip, left, value);
        draw_to(&tip, right, value);
        draw_to(&tip, right, base);
    }
    close_path(figure);
}

void plot_band(const plot *figure, const double *lows, const double *highs, int64_t count) {
    pen tip = open_path(figure, keep_text("class=solid stroke=%s", *COLOURS));
    for (int64_t i = 0; i < 2 * count; i++) {
        const int64_t at = i < count ? i : 2 * count - 1 - i;
        draw_to(&tip, x_of(figure, place_of(figure, (double)at, count)),
                i < count ? highs[at] : lows[at]);
    }
    close_path(figure);
}

void plot_dot(const plot *figure, double x, double y, int colour, const char *label) {
    if (isnan(x) || isnan(y))
        return;
    const int across = x_of(figure, x) / FINE;
    const int down = y_of(figure, y) / FINE;
    fprintf(figure->page, "<circle cx=%d cy=%d r=%d fill=%s />", across, down, DOT_RADIUS,
            COLOURS[colour]);
    if (label)
        put_label(figure, across - DOT_RADIUS - 1, down - 1, "end", label);
}

void plot_cloud(const plot *figure, const double *xs, const double *ys, int64_t count) {
    const int64_t columns = figure->width / DOT_RADIUS + 1;
    bool *is_drawn = KEPT(bool, (figure->height / DOT_RADIUS + 1) * columns);
    for (int64_t i = 0; i < count; i++) {
        if (isnan(xs[i]) || isnan(ys[i]))
            continue;
        bool *place = &is_drawn[y_of(figure, ys[i]) / FINE / DOT_RADIUS * columns +
                                x_of(figure, xs[i]) / FINE / DOT_RADIUS];
        if (!*place)
            plot_dot(figure, xs[i], ys[i], 0, NULL);
        *place = true;
    }
}

void plot_key(const plot *figure, const char *name, int colour) {
    const int x = figure->width - (int)(sizeof COLOURS / sizeof *COLOURS - colour) * KEY_WIDTH;
    fprintf(figure->page, "<path stroke=%s stroke-width=3 d=\"M%d 4h10\"/>", COLOURS[colour], x);
    put_label(figure, x + 12, 8, "start", name);
}

void plot_close(const plot *figure) {
    fputs("</svg></figure>\n", figure->page);
}

double *real_parts(const polyad_tensor *x) {
    polyad_tensor reals = *x;
    if (is_complex_type(x->type)) {
        reals.type = x->type == POLYAD_C64 ? POLYAD_F32 : POLYAD_F64;
        for (int n = 0; n < x->order; n++)
            reals.stride[n] *= 2;
    }
    double *values = KEPT(double, polyad_tensor_size(x));
    polyad_tensor copy = polyad_tensor_view(POLYAD_F64, values, x->order, x->extent, NULL);
    polyad_convert(&reals, POLYAD_F64, &copy);
    return values;
}
