#include "cli/report/ica_summary.h"

#include "cli/report/convergence.h"
#include "cli/report/trust_summary.h"

#include <math.h>
#include <stdio.h>

static double entry(const polyad_tensor *vector, int64_t index) {
    return ((const double *)vector->data)[index];
}

// Samples and components count from 1 in a summary.
static json_t *warnings_of(const recording *data, const polyad_ica *model) {
    const polyad_ica_report *report = &model->report;
    const int64_t directions = report->spectrum.extent[0];
    const int64_t components = model->unmixing.extent[0];
    json_t *warnings = json_array();
    for (int64_t c = 0; c < report->deviation.extent[0]; c++)
        if (entry(&report->deviation, c) == 0)
            json_array_append_new(warnings,
                                  json_sprintf("Channel %s is constant and adds no component.",
                                               data->channels[c].name));
    if (report->rank < directions)
        json_array_append_new(
            warnings, json_sprintf("Only %" PRId64 " of %" PRId64
                                   " directions are stronger than rounding noise; %s.",
                                   report->rank, directions,
                                   components > report->rank ? "weaker ones were kept, as asked"
                                                             : "the rest were dropped"));
    if (report->standardized)
        json_array_append_new(warnings,
                              json_string("The channels were weighed alike for the reduction, so "
                                          "white noise means noise in proportion to each."));
    if (report->spike_sample >= 0)
        json_array_append_new(
            warnings,
            json_sprintf("Sample %" PRId64
                         " of channel %s is a spike, which may take a component for itself.",
                         data->first_sample + report->spike_sample + 1,
                         data->channels[report->spike_channel].name));
    if (report->method == POLYAD_ICA_SOBI)
        json_array_append_new(warnings,
                              json_string("SOBI's result is not assessed. Sources with alike "
                                          "spectra, such as white ones, stay mixed."));
    warn_unless_converged(&report->convergence, warnings);
    return warnings;
}

const char *cumulant_name(const polyad_ica_report *report) {
    return report->cumulant_order == 3 ? "skewness" : "kurtosis";
}

polyad_status ica_summary_make(const recording *data, double highpass, const polyad_ica *model,
                               const polyad_ica_trust *trust, json_t **summary) {
    const polyad_ica_report *report = &model->report;

    json_t *units = json_array();
    for (int64_t c = 0; c < data->width; c++)
        json_array_append_new(units, json_text(data->channels[c].unit));
    json_t *spectrum = json_array();
    json_t *components = json_array();
    json_t *warnings = warnings_of(data, model);

    for (int64_t i = 0; i < report->spectrum.extent[0]; i++)
        json_array_append_new(spectrum, json_real(entry(&report->spectrum, i)));
    for (int64_t j = 0; j < model->unmixing.extent[0]; j++)
        json_array_append_new(components,
                              json_pack("{sI sf sf so so}", "component", (json_int_t)j + 1,
                                        cumulant_name(report), entry(&report->cumulants, j),
                                        "variance_share", entry(&report->variance_share, j),
                                        "interference", interference_of(trust, j), "verdicts",
                                        verdicts_of(trust, j)));
    warn_of_inseparable(trust, report->cumulant_order, warnings);
    json_t *convergence = json_convergence(&report->convergence);
    json_object_set_new(convergence, "starts_at_best", json_integer(report->starts_at_best));
    *summary =
        json_pack("{ss so sI so so so so sI so so so so so so so}", "method",
                  polyad_ica_method_name(report->method), "input", json_text(data->path), "samples",
                  (json_int_t)report->samples, "channels", json_channels(data), "units", units,
                  "rate", json_positive(data->rate), "highpass", json_positive(highpass), "rank",
                  (json_int_t)report->rank, "spectrum", spectrum, "noise_variance",
                  json_positive(report->noise_variance), "convergence", convergence, "criterion",
                  json_figure(report->criterion), "diagonality", json_positive(report->diagonality),
                  "components", components, "warnings", warnings);
    return *summary ? POLYAD_OK : OUT_OF_MEMORY();
}

const char *ica_headline(const recording *data, const polyad_ica *model) {
    const polyad_ica_report *report = &model->report;
    return keep_text(
        "%" PRId64 " samples of %" PRId64 " channels%s, rank %" PRId64 ". Method: %s. %s",
        report->samples, data->width, data->rate > 0 ? keep_text(" at %.10g Hz", data->rate) : "",
        report->rank, polyad_ica_method_name(report->method),
        convergence_text(&report->convergence));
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
    printf("\ncomponent    %s  variance  worst interference  no figure against\n",
           cumulant_name(report));
    for (int64_t j = 0; j < model->unmixing.extent[0]; j++) {
        const json_t *component = json_array_get(components, (size_t)j);
        printf("%9" PRId64 "  %10.4f  %7.2f%%  %18s  %s\n", j + 1, entry(&report->cumulants, j),
               100 * entry(&report->variance_share, j), worst_interference(component),
               unassessed_partners(component));
    }
    puts("The interference is that from sampling; uncorrected sensor noise adds to it.");
}
