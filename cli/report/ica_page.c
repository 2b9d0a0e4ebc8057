#include "cli/report/ica_page.h"

#include "cli/recording/positions.h"
#include "cli/report/ica_summary.h"
#include "cli/report/labels.h"
#include "cli/report/page.h"
#include "cli/report/scalp.h"
#include "cli/report/trust_summary.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_DRAWN = 128,
    STRONGEST_NAMED = 5,
    HEIGHT = 110,
    MAP_PIXELS = 104
};

polyad_status ica_page_make(const recording *data, const polyad_ica *model, const json_t *summary,
                            ica_page *page) {
    *page = (ica_page){.data = data, .model = model, .summary = summary};
    const recording sources = recording_sources(data, model);
    TRY(maps_make(data, model, MIN(sources.width, MOST_DRAWN), &page->maps));
    return profiles_make(&sources, MIN(sources.width, MOST_DRAWN), &page->seen);
}

static plot time_plot(FILE *file, const recording *data, int64_t first, int64_t count) {
    const double rate = data->rate > 0 ? data->rate : 1;
    const double start = (double)(data->first_sample + first);
    return (plot){.page = file,
                  .width = 598,
                  .height = HEIGHT,
                  .left = start / rate,
                  .right = (start + (double)count - 1) / rate,
                  .unit = data->rate > 0 ? " s" : NULL};
}

static void draw_time_course(FILE *file, const ica_page *page, const source_profile *source) {
    const profiles *seen = &page->seen;
    plot figure = time_plot(file, page->data, 0, page->data->length);
    const bool is_excerpt = seen->excerpt_length < page->data->length;
    if (is_excerpt) {
        plot_fit(&figure, source->highs, seen->slots, true);
        const double high = figure.high;
        plot_fit(&figure, source->lows, seen->slots, true);
        figure.high = high;
        plot_open(&figure, "time course");
        plot_band(&figure, source->lows, source->highs, seen->slots);
        plot_close(&figure);
    }
    figure = time_plot(file, page->data, source->excerpt_start, seen->excerpt_length);
    plot_fit(&figure, source->excerpt, seen->excerpt_length, false);
    plot_open(&figure, is_excerpt ? "close-up, where it is largest" : "time course");
    plot_line(&figure, source->excerpt, seen->excerpt_length, 0);
    plot_close(&figure);
}

static void draw_histogram(FILE *file, const source_profile *source) {
    double logarithms[HISTOGRAM_BINS];
    for (int i = 0; i < HISTOGRAM_BINS; i++)
        logarithms[i] = log10(fmax(source->histogram[i], 0.5));
    plot figure = {.page = file,
                   .width = 240,
                   .height = HEIGHT,
                   .left = -HISTOGRAM_REACH,
                   .right = HISTOGRAM_REACH,
                   .is_logarithmic = true};
    plot_fit(&figure, logarithms, HISTOGRAM_BINS, false);
    figure.low = log10(0.5);
    plot_open(&figure, "histogram");
    plot_bars(&figure, logarithms, HISTOGRAM_BINS);
    plot_close(&figure);
}

static void draw_spectrum(FILE *file, const ica_page *page, const source_profile *source) {
    const double rate = page->data->rate;
    plot figure = {.page = file,
                   .width = 334,
                   .height = HEIGHT,
                   .left = 0,
                   .right = rate > 0 ? rate / 2 : 0.5,
                   .unit = rate > 0 ? " Hz" : NULL};
    plot_fit(&figure, source->spectrum, page->seen.frequencies, false);
    plot_open(&figure, rate > 0 ? "spectrum, in dB" : "spectrum, in dB over cycles per sample");
    plot_line(&figure, source->spectrum, page->seen.frequencies, 0);
    plot_close(&figure);
}

static const char *strongest_channels(const double *weights, const recording *data) {
    bool *is_named = KEPT(bool, data->width);
    name_list names = {0};
    for (int64_t named = 0; named < MIN(STRONGEST_NAMED, data->width); named++) {
        int64_t best = -1;
        for (int64_t c = 0; c < data->width; c++)
            if (!is_named[c] && (best < 0 || fabs(weights[c]) > fabs(weights[best])))
                best = c;
        is_named[best] = true;
        list_name(&names, data->channels[best].name);
    }
    return listed_names(&names);
}

static double *weights_of(const ica_page *page, int64_t j) {
    const polyad_tensor column = range_of(&page->model->mixing, 1, j, 1);
    return real_parts(&column);
}

static void draw_weights(FILE *file, const ica_page *page, int64_t j) {
    const recording *data = page->data;
    const double *weights = weights_of(page, j);
    plot figure = {.page = file,
                   .width = 598,
                   .height = HEIGHT,
                   .left = 1,
                   .right = (double)data->width,
                   .names = recording_names(data),
                   .is_counted = true};
    plot_fit(&figure, weights, data->width, true);
    plot_open(&figure,
              keep_text("channel weights, strongest in %s", strongest_channels(weights, data)));
    plot_bars(&figure, weights, data->width);
    plot_close(&figure);
}

static const json_t *component_of(const ica_page *page, int64_t j) {
    return json_array_get(json_object_get(page->summary, "components"), (size_t)j);
}

static void draw_grid(FILE *file, const ica_page *page) {
    maps_define(file, &page->maps);
    fputs("<nav>", file);
    for (int64_t j = 0; j < page->seen.count; j++) {
        const json_t *component = component_of(page, j);
        fprintf(file, "<a href=#c%" PRId64 ">", j + 1);
        map_show(file, j, MAP_PIXELS);
        fprintf(file, "<b>%" PRId64 "</b> ", j + 1);
        if (*label_of(component))
            page_element(file, "mark", label_of(component));
        fprintf(file, "<br>variance %.1f%%<br>stability %.2f</a>\n",
                100 * ((double *)page->model->report.variance_share.data)[j],
                stability_of(component));
    }
    fputs("</nav>\n", file);
}

static void list_components(FILE *file, const ica_page *page) {
    const polyad_ica_report *report = &page->model->report;
    const json_t *components = json_object_get(page->summary, "components");
    fprintf(file,
            "<details%s><summary>All components</summary><table><tr><th>component<th>%s"
            "<th>variance<th>stability<th>worst interference<th>strongest in<th>label",
            json_array_size(components) <= 16 && !page->maps.reach ? " open" : "",
            cumulant_name(report));
    for (int64_t j = 0; j < (int64_t)json_array_size(components); j++) {
        if (j < page->seen.count)
            fprintf(file, "\n<tr><td><a href=#c%" PRId64 ">%" PRId64 "</a>", j + 1, j + 1);
        else
            fprintf(file, "\n<tr><td>%" PRId64, j + 1);
        fprintf(file, "<td>%.2f<td>%.2f%%<td>%.2f", ((double *)report->cumulants.data)[j],
                100 * ((double *)report->variance_share.data)[j],
                stability_of(json_array_get(components, (size_t)j)));
        page_element(file, "td", worst_interference(json_array_get(components, (size_t)j)));
        page_element(file, "td", strongest_channels(weights_of(page, j), page->data));
        page_element(file, "td", label_of(component_of(page, j)));
    }
    fputs("</table></details>\n", file);
}

static void draw_component(FILE *file, const ica_page *page, int64_t j) {
    const polyad_ica_report *report = &page->model->report;
    const json_t *component = component_of(page, j);
    const char *unknown = unassessed_partners(component);
    fprintf(file, "<article id=c%" PRId64 ">", j + 1);
    page_element(file, "h2", keep_text("Component %" PRId64, j + 1));
    page_element(
        file, "p",
        keep_text("%s %.2f; %.2f%% of the variance; stability %.2f; worst interference %s%s%s",
                  cumulant_name(report), ((double *)report->cumulants.data)[j],
                  100 * ((double *)report->variance_share.data)[j], stability_of(component),
                  worst_interference(component), *unknown ? "; no figure against " : "", unknown));
    if (*label_of(component))
        page_element(
            file, "p",
            keep_text("Labelled %s, since %s.", label_of(component), reason_of(component)));
    fputs("<div class=row>", file);
    draw_time_course(file, page, &page->seen.sources[j]);
    draw_histogram(file, &page->seen.sources[j]);
    draw_spectrum(file, page, &page->seen.sources[j]);
    draw_weights(file, page, j);
    if (page->maps.reach > 0) {
        fputs("<figure><figcaption>scalp map</figcaption>", file);
        map_show(file, j, HEIGHT + 20);
        fputs("</figure>", file);
    }
    fputs("</div></article>\n", file);
}

polyad_status ica_page_write(const void *context, FILE *file) {
    const ica_page *page = context;
    const double highpass = json_number_value(json_object_get(page->summary, "highpass"));
    page_open(file, keep_text("Independent components of %s", name_of(page->data->path)));
    page_element(file, "p", ica_headline(page->data, page->model));
    if (page->maps.reach > 0)
        draw_grid(file, page);
    page_element(
        file, "p",
        keep_text("Sources are in units of their deviation%s%s. Interference is the estimated "
                  "power that another "
                  "source has in a component. Stability is the correlation of a component's "
                  "versions from two halves of the samples. Labels come from plain rules, so look "
                  "before you remove.",
                  highpass > 0 ? keep_text(", and are shown as fitted, above %g Hz", highpass) : "",
                  is_complex_type(page->data->type) ? "; plots show real parts" : ""));
    page_remarks(file, page->summary);
    list_components(file, page);
    for (int64_t j = 0; j < page->seen.count; j++)
        draw_component(file, page, j);
    page_close(file);
    return POLYAD_OK;
}
