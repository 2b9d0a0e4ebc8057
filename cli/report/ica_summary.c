#include "cli/report/ica_summary.h"

#include "cli/recording/marks.h"
#include "cli/report/labels.h"
#include "cli/report/outcome.h"
#include "cli/report/trust_summary.h"

#include <math.h>
#include <stdio.h>

static double entry(const polyad_tensor *vector, int64_t index) {
    return ((const double *)vector->data)[index];
}

const char *cumulant_name(const polyad_ica_report *report) {
    return report->cumulant_order == 3 ? "skewness" : "kurtosis";
}

// Each has the numbers of its first and last sample in the file, from 1.
static void list_spans(const recording *data, const polyad_span *spans, int64_t count,
                       const char *by, json_t *list) {
    for (int64_t i = 0; i < count; i++) {
        const json_int_t before = data->first_sample + spans[i].first;
        json_array_append_new(list, json_pack("{sI sI ss}", "first", before + 1, "last",
                                              before + spans[i].count, "by", by));
    }
}

static json_t *json_left_out(const recording *data, const polyad_ica_report *report) {
    json_t *list = json_array();
    int64_t count = 0;
    const polyad_span *bad = bad_spans(data, &count);
    list_spans(data, bad, count, "annotation", list);
    list_spans(data, report->left_out, report->left_out_count, "fit", list);
    return list;
}

// Such as " (640 marked BAD_ were left out)".
static const char *marked_samples(const recording *data) {
    int64_t count = 0;
    int64_t samples = 0;
    const polyad_span *bad = bad_spans(data, &count);
    for (int64_t i = 0; i < count; i++)
        samples += bad[i].count;
    return samples ? keep_text(" (%" PRId64 " marked BAD_ were left out)", samples) : "";
}

polyad_status ica_summary_make(const recording *data, double highpass, const polyad_ica *model,
                               const polyad_ica_trust *trust, json_t **summary) {
    const polyad_ica_report *report = &model->report;

    json_t *units = json_array();
    for (int64_t c = 0; c < data->width; c++)
        json_array_append_new(units, json_text(data->channels[c].unit));
    json_t *spectrum = json_array();
    json_t *components = json_array();

    for (int64_t i = 0; i < report->spectrum.extent[0]; i++)
        json_array_append_new(spectrum, json_real(entry(&report->spectrum, i)));
    for (int64_t j = 0; j < model->unmixing.extent[0]; j++)
        json_array_append_new(
            components, json_pack("{sI sf sf sf so so}", "component", (json_int_t)j + 1,
                                  cumulant_name(report), entry(&report->cumulants, j),
                                  "variance_share", entry(&report->variance_share, j), "stability",
                                  entry(&trust->stability, j), "interference",
                                  interference_of(trust, j), "verdicts", verdicts_of(trust, j)));

    json_t *convergence = json_convergence(&report->convergence);
    json_object_set_new(convergence, "starts_at_best", json_integer(report->starts_at_best));
    *summary =
        json_pack("{ss so sI so so so so sI so so so so so so s[] s[]}", "method",
                  polyad_ica_method_name(report->method), "input", json_text(data->path), "samples",
                  (json_int_t)report->samples, "channels", json_channels(data), "units", units,
                  "rate", json_positive(data->rate), "highpass", json_positive(highpass), "rank",
                  (json_int_t)report->rank, "spectrum", spectrum, "noise_variance",
                  json_positive(report->noise_variance), "convergence", convergence, "criterion",
                  json_figure(report->criterion), "diagonality", json_positive(report->diagonality),
                  "components", components, "warnings", "notes");
    json_object_set_new(*summary, "left_out", json_left_out(data, report));
    for (int64_t i = 0; i < report->notes.count; i++) { // the assessment has the last word
        polyad_note *note = &report->notes.items[i];
        if (!polyad_notes_find(&trust->notes, note->code))
            add_library_notes(*summary, &(polyad_notes){.count = 1, .items = note});
    }
    add_library_notes(*summary, &trust->notes);
    return *summary ? POLYAD_OK : OUT_OF_MEMORY();
}

const char *ica_headline(const recording *data, const polyad_ica *model) {
    const polyad_ica_report *report = &model->report;
    return keep_text(
        "%" PRId64 " samples%s of %" PRId64 " channels%s, rank %" PRId64 ". Method: %s. %s",
        report->samples, marked_samples(data), data->width,
        data->rate > 0 ? keep_text(" at %.10g Hz", data->rate) : "", report->rank,
        polyad_ica_method_name(report->method), convergence_text(&report->convergence));
}

void ica_summary_print(const recording *data, const polyad_ica *model, const json_t *summary) {
    const polyad_ica_report *report = &model->report;
    const json_t *components = json_object_get(summary, "components");
    printf("%s: %s\nThe criterion is %.8g.\n", data->path, ica_headline(data, model),
           report->criterion);
    if (report->noise_variance > 0)
        printf("White noise of variance %.4g was corrected for.\n", report->noise_variance);
    if (report->diagonality > 0)
        printf("%.1f%% of what was diagonalized is on its diagonal.\n", 100 * report->diagonality);
    printf("\ncomponent    %s  variance  stability  worst interference  no figure against\n",
           cumulant_name(report));
    for (int64_t j = 0; j < model->unmixing.extent[0]; j++) {
        const json_t *component = json_array_get(components, (size_t)j);
        printf("%9" PRId64 "  %10.4f  %7.2f%%  %9.2f  %18s  %s\n", j + 1,
               entry(&report->cumulants, j), 100 * entry(&report->variance_share, j),
               stability_of(component), worst_interference(component),
               unassessed_partners(component));
    }
    const char *gap = "\n";
    for (size_t j = 0; j < json_array_size(components); j++) {
        const json_t *component = json_array_get(components, j);
        if (*label_of(component)) {
            printf("%sComponent %zu is labelled %s: %s.\n", gap, j + 1, label_of(component),
                   reason_of(component));
            gap = "";
        }
    }
}
