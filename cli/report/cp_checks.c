#include "cli/report/cp_checks.h"

#include "cli/recording/derived.h"
#include "cli/report/outcome.h"
#include "cli/report/page.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_SCORES = 12,
    NAMED_SLICES = 5 // of the highest leverage, and as many of the highest residual
};

static double figure_in(const json_t *row, const char *key) {
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

// A figure is cut off at its floor, or the worst rank would flatten all others.
static void draw_column(FILE *page, const json_t *scan, const char *key, const char *caption,
                        plot figure) {
    const json_t *rows = json_object_get(scan, "ranks");
    const int64_t count = (int64_t)json_array_size(rows);
    double *values = KEPT(double, count);
    for (int64_t i = 0; i < count; i++) {
        const double value = figure_in(json_array_get(rows, (size_t)i), key);
        values[i] = figure.is_logarithmic ? log10(fmax(value, figure.low)) : value;
    }
    figure.page = page;
    figure.width = 280;
    figure.height = 180;
    figure.is_counted = true;
    figure.left = figure_in(json_array_get(rows, 0), "rank");
    figure.right = figure.left + (double)count - 1;
    if (figure.is_logarithmic) {
        plot_fit(&figure, values, count, false);
        figure.low = floor(figure.low);
        figure.high = ceil(figure.high);
    }
    plot_open(&figure, caption);
    plot_line(&figure, values, count, 0);
    for (int64_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        const double rank = figure.left + (double)i;
        plot_dot(&figure, rank, values[i], rank == figure_in(scan, "rank"),
                 json_is_true(json_object_get(row, "degenerate")) ? "d" : NULL);
    }
    plot_close(&figure);
}

static void draw_scan(const void *scan, FILE *page) {
    page_element(page, "h2", "The choice of rank");
    page_element(page, "p",
                 keep_text("%s It is the orange dot, and d marks a degenerate model.",
                           json_string_value(json_object_get(scan, "reason"))));
    fputs("<div class=row>", page);
    draw_column(page, scan, "relative_error", "Relative error",
                (plot){.is_logarithmic = true, .low = 1e-16});
    draw_column(page, scan, "gain", "Gain; noise gives under 1",
                (plot){.is_logarithmic = true, .low = 0.1});
    draw_column(page, scan, "core_consistency", "Core consistency, cut off at 0",
                (plot){.high = 105});
    draw_column(page, scan, "agreement",
                keep_text("Agreement of the halves of mode %g", figure_in(scan, "mode")),
                (plot){.high = 1.05});
    fputs("</div>\n", page);
}

void add_scan(const polyad_cp_ranks *scan, decomposition *result) {
    json_t *rows = json_array();
    add_line(result, "rank       error      gain  consistency  agreement  degenerate");
    for (const polyad_cp_candidate *at = scan->candidates; at < scan->candidates + scan->count;
         at++) {
        const polyad_cp_model *model = &at->model;
        json_array_append_new(
            rows, json_pack("{sI so so so so sb}", "rank", (json_int_t)at->rank, "relative_error",
                            json_figure(model->relative_error), "gain", json_figure(at->gain),
                            "core_consistency", json_figure(model->core_consistency), "agreement",
                            json_figure(at->agreement), "degenerate", model->is_degenerate));
        add_line(result, keep_text("%4" PRId64 "%12.5g%10.4g%13.4g%11.3f%12s", at->rank,
                                   model->relative_error, at->gain, model->core_consistency,
                                   at->agreement, model->is_degenerate ? "yes" : "no"));
    }
    add_line(result, keep_text("%s", scan->reason));
    json_t *summary =
        json_pack("{sI ss ss si so}", "rank", (json_int_t)scan->candidates[scan->suggested].rank,
                  "criterion", polyad_scan_criterion_name(scan->criterion), "reason", scan->reason,
                  "mode", scan->mode + 1, "ranks", rows);
    json_object_set_new(result->summary, "scan", summary);
    add_library_notes(result->summary, &scan->notes);
    result->opening = (page_part){.draw = draw_scan, .context = summary};
}

void add_consistency(const polyad_cp_model *model, decomposition *result) {
    json_object_set_new(result->summary, "core_consistency", json_figure(model->core_consistency));
    if (!isnan(model->core_consistency))
        result->fit =
            keep_text("%s Core consistency %.4g%%.", result->fit, model->core_consistency);
}

void add_halves(const polyad_cp_halves *halves, decomposition *result) {
    json_object_set_new(result->summary, "split_half",
                        json_pack("{si so}", "mode", halves->mode + 1, "agreement",
                                  json_figure(halves->agreement)));
    add_library_notes(result->summary, &halves->notes);
    result->fit = keep_text("%s The halves of mode %d agree to %.3f.", result->fit,
                            halves->mode + 1, halves->agreement);
}

typedef struct {
    polyad_cp_influence slices; // views
    bool has_leverages;
} outliers;

static void list_highest(const double *values, int64_t count, index_list *named) {
    bool *is_taken = KEPT(bool, count);
    for (int taken = 0; taken < NAMED_SLICES; taken++) {
        int64_t highest = -1;
        for (int64_t i = 0; i < count; i++)
            if (!is_taken[i] && !isnan(values[i]) && (highest < 0 || values[i] > values[highest]))
                highest = i;
        if (highest < 0)
            return;
        is_taken[highest] = true;
        named->indices[named->count++] = highest;
    }
}

// A number that would overlap an earlier one is left out.
static void draw_numbers(const plot *figure, const double *xs, const double *ys, index_list named) {
    const double width = (figure->right - figure->left) / 15;
    const double height = (figure->high - figure->low) / 18;
    int64_t drawn = 0;
    for (int64_t k = 0; k < named.count; k++) {
        const int64_t i = named.indices[k];
        bool is_free = true;
        for (const int64_t *j = named.indices; j < named.indices + drawn; j++)
            is_free &= fabs(xs[i] - xs[*j]) > width || fabs(ys[i] - ys[*j]) > height;
        if (!is_free)
            continue;
        plot_dot(figure, xs[i], ys[i], 0, keep_text("%" PRId64, i + 1));
        named.indices[drawn++] = i;
    }
}

// Without leverages the slices stand in their order.
static void draw_slices(FILE *page, const outliers *found, int mode) {
    const int64_t count = found->slices.residuals[mode].extent[0];
    const double *residuals = found->slices.residuals[mode].data;
    double *across = real_parts(&found->slices.leverages[mode]);
    index_list named = {.indices = (int64_t[2 * NAMED_SLICES]){0}};
    plot figure = {.page = page, .width = 380, .height = 220, .is_counted = !found->has_leverages};
    list_highest(residuals, count, &named);
    if (found->has_leverages) {
        list_highest(across, count, &named);
        plot_fit(&figure, across, count, true);
        figure.right = figure.high;
    } else {
        for (int64_t i = 0; i < count; i++)
            across[i] = (double)i + 1;
        figure.left = 1;
        figure.right = (double)count;
    }
    plot_fit(&figure, residuals, count, true);
    plot_open(&figure, keep_text("Mode %d: residual against %s", mode + 1,
                                 found->has_leverages ? "leverage" : "slice"));
    plot_cloud(&figure, across, residuals, count);
    draw_numbers(&figure, across, residuals, named);
    plot_close(&figure);
}

static void draw_outliers(const void *context, FILE *page) {
    const outliers *found = context;
    page_element(page, "h2", "Outliers");
    page_element(page, "p",
                 keep_text("Each dot is a slice, and the highest have their numbers. The model "
                           "misses one that lies far above the rest%s.",
                           found->has_leverages ? ", and rests on one far to the right" : ""));
    fputs("<div class=row>", page);
    for (int n = 0; n < found->slices.order; n++)
        draw_slices(page, found, n);
    fputs("</div>\n", page);
}

static void release_influence(void *influence) {
    polyad_cp_influence_free(influence);
}

void add_influence(polyad_cp_influence *influence, bool has_leverages, decomposition *result) {
    outliers *found = KEPT(outliers, 1);
    *found = (outliers){.slices = *influence, .has_leverages = has_leverages};
    *influence = (polyad_cp_influence){0};
    release_later(&found->slices, release_influence);
    for (int n = 0; n < found->slices.order; n++) {
        if (has_leverages)
            add_array(result, keep_text("leverages%d", n + 1), NULL, &found->slices.leverages[n]);
        add_array(result, keep_text("residuals%d", n + 1), NULL, &found->slices.residuals[n]);
    }
    result->closing = (page_part){.draw = draw_outliers, .context = found};
}

void add_scores(const polyad_tensor *factor, int mode, decomposition *result) {
    for (int64_t i = 0; i < MIN(factor->extent[0], MOST_SCORES); i++) {
        const polyad_tensor row = range_of(factor, 0, i, 1);
        add_line(result,
                 keep_text("Scores of slice %" PRId64 " in mode %d%s: %s", i + 1, mode + 1,
                           is_complex_type(factor->type) ? ", real parts" : "", values_text(&row)));
    }
}
