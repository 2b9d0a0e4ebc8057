#include "cli/report/decomposition.h"

#include "cli/report/outcome.h"
#include "cli/report/page.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_PRINTED = 12,
    MOST_DRAWN = 8, // vectors in one plot
    MOST_PLOTS = 3, // of one matrix
};

void add_array(decomposition *result, const char *name, const char *title, polyad_tensor *values) {
    polyad_tensor *kept = keep_tensor();
    *kept = *values;
    values->storage = NULL;
    result->arrays[result->count++] = (named_array){.name = name, .title = title, .values = kept};
    if (!title || values->order != 1)
        return;
    json_t *list = json_array();
    const double *entries = real_parts(values);
    for (int64_t i = 0; i < values->extent[0]; i++)
        json_array_append_new(list, json_figure(entries[i]));
    json_object_set_new(result->summary, name, list);
}

void add_loadings(decomposition *result, int mode, polyad_tensor *factor) {
    const array_axis *axis = &result->axes[mode];
    add_array(result, keep_text("factor%d", mode + 1),
              keep_text("Loadings of mode %d%s%s", mode + 1, axis->places ? " against " : "",
                        axis->places ? axis->name : ""),
              factor);
    result->arrays[result->count - 1].axis = axis->places ? axis : NULL;
}

void add_line(decomposition *result, const char *line) {
    result->lines = keep_text("%s%s\n", result->lines ? result->lines : "", line);
}

void add_fit(decomposition *result, double relative_error, const polyad_convergence *convergence,
             const polyad_notes *found) {
    add_library_notes(result->summary, found);
    result->fit = "";
    if (!isnan(relative_error)) {
        json_object_set_new(result->summary, "relative_error", json_figure(relative_error));
        result->fit =
            keep_text("Relative error %.6g: the model explains %.4f%% of the sum of squares%s. ",
                      relative_error, 100 * (1 - relative_error * relative_error),
                      result->has_gaps ? " of the observed entries" : "");
    }
    if (!convergence)
        return;
    json_object_set_new(result->summary, "convergence", json_convergence(convergence));
    result->fit = keep_text("%s%s", result->fit, convergence_text(convergence));
}

const char *values_text(const polyad_tensor *x) {
    const double *entries = real_parts(x);
    const int64_t count = polyad_tensor_size(x);
    const char *text = "";
    for (int64_t i = 0; i < MIN(count, MOST_PRINTED); i++)
        text = keep_text("%s%s%.7g", text, i ? "  " : "", entries[i]);
    return count > MOST_PRINTED ? keep_text("%s  ... (%" PRId64 " in all)", text, count) : text;
}

void decomposition_print(const decomposition *result) {
    printf("%s\n%s%s\n", result->title, result->lines ? result->lines : "", result->fit);
    for (const named_array *array = result->arrays; array < result->arrays + result->count; array++)
        if (array->title && array->values->order == 1)
            printf("%s: %s\n", array->title, values_text(array->values));
}

static void draw_values(FILE *page, const polyad_tensor *vector) {
    const int64_t count = vector->extent[0];
    double *values = real_parts(vector);
    double low = INFINITY;
    for (int64_t i = 0; i < count; i++)
        low = fmin(low, values[i]);
    const bool is_logarithmic = low >= 0 && low < values[0] / 1000;
    for (int64_t i = count - 1; is_logarithmic && i >= 0; i--)
        values[i] = log10(fmax(values[i], values[0] * 1e-17));
    plot figure = {.page = page,
                   .width = 560,
                   .height = 200,
                   .left = 1,
                   .right = (double)count,
                   .is_counted = true,
                   .is_logarithmic = is_logarithmic};
    plot_fit(&figure, values, count, !is_logarithmic);
    plot_open(&figure, values_text(vector));
    plot_bars(&figure, values, count);
    plot_close(&figure);
}

static void draw_vectors(FILE *page, const polyad_tensor *matrix, const array_axis *axis,
                         int64_t first) {
    const int64_t length = matrix->extent[0];
    const int64_t count = MIN(MOST_DRAWN, matrix->extent[1] - first);
    const polyad_tensor columns = range_of(matrix, 1, first, count);
    const polyad_tensor rows = transposed(&columns);
    const double *values = real_parts(&rows);
    plot figure = {.page = page,
                   .width = 560,
                   .height = 200,
                   .left = 1,
                   .right = (double)length,
                   .is_counted = true};
    if (axis) {
        figure.places = axis->places;
        figure.left = fmin(axis->places[0], axis->places[length - 1]);
        figure.right = fmax(axis->places[0], axis->places[length - 1]);
        figure.is_counted = false;
    }
    plot_fit(&figure, values, count * length, true);
    plot_open(&figure, keep_text("%s%" PRId64 " to %" PRId64 " of %" PRId64,
                                 is_complex_type(matrix->type) ? "real parts of " : "", first + 1,
                                 first + count, matrix->extent[1]));
    for (int64_t j = 0; j < count; j++) {
        plot_line(&figure, values + j * length, length, (int)j);
        plot_key(&figure, keep_text("%" PRId64, first + j + 1), (int)j);
    }
    plot_close(&figure);
}

polyad_status decomposition_page_write(const void *context, FILE *page) {
    const decomposition *result = context;
    page_open(page, result->title);
    page_element(page, "p", result->fit);
    page_remarks(page, result->summary);
    if (result->opening.draw)
        result->opening.draw(result->opening.context, page);
    fputs("<div class=row>", page);
    for (const named_array *array = result->arrays; array < result->arrays + result->count;
         array++) {
        if (!array->title || polyad_tensor_size(array->values) == 0)
            continue;
        fputs("<section>", page);
        page_element(page, "h2", array->title);
        const polyad_tensor values = array->is_in_rows ? transposed(array->values) : *array->values;
        if (values.order == 1) {
            draw_values(page, &values);
        } else if (values.extent[0] == 1) {
            polyad_tensor row;
            TRY(polyad_select(&values, 0, 0, &row));
            draw_values(page, &row);
        } else {
            for (int64_t j = 0; j < MIN(values.extent[1], (int64_t)MOST_PLOTS * MOST_DRAWN);
                 j += MOST_DRAWN)
                draw_vectors(page, &values, array->axis, j);
        }
        fputs("</section>\n", page);
    }
    fputs("</div>", page);
    if (result->closing.draw)
        result->closing.draw(result->closing.context, page);
    page_close(page);
    return POLYAD_OK;
}
