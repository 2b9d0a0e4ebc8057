#include "cli/report/labels.h"

#include "cli/recording/marks.h"
#include "cli/recording/positions.h"

polyad_status labels_find(const recording *used, const recording *whole, const polyad_ica *model,
                          polyad_component_label **labels) {
    polyad_tensor positions;
    TRY(recording_positions(used, &positions));
    polyad_source source = recording_source(used);
    const polyad_source leads = recording_source(whole);
    source.left_out = bad_spans(used, &source.left_out_count);
    const polyad_label_options options = {
        .rate = used->rate,
        .positions = has_positions(used) || !model->positions.data ? &positions : NULL,
        .leads = is_complex_type(whole->type) ? NULL : &leads,
        .lead_names = recording_names(whole)};
    *labels = KEPT(polyad_component_label, model->unmixing.extent[0]);
    return about_samples(used, polyad_ica_label(model, &source, &options, *labels));
}

void add_label(const polyad_component_label *found, json_t *component) {
    json_object_update_new(
        component,
        json_pack("{ss? s{so so so so so so so so}}", "label", polyad_label_name(found->label),
                  "evidence", "reason", found->label ? json_text(found->reason) : json_null(),
                  "eye_correlation", json_figure(found->eye_correlation), "heart_correlation",
                  json_figure(found->heart_correlation), "periodicity",
                  json_figure(found->periodicity), "slow_share", json_figure(found->slow_share),
                  "fast_ratio", json_figure(found->fast_ratio), "line_share",
                  json_figure(found->line_share), "focality", json_figure(found->focality)));
}

static const char *text_or_empty(const json_t *text) {
    return json_is_string(text) ? json_string_value(text) : "";
}

const char *label_of(const json_t *component) {
    return text_or_empty(json_object_get(component, "label"));
}

const char *reason_of(const json_t *component) {
    return text_or_empty(json_object_get(json_object_get(component, "evidence"), "reason"));
}
