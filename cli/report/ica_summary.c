#include "cli/report/ica_summary.h"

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
            json_array_append_new(
                warnings,
                json_sprintf("Channel %s is constant and adds no component.", data->names[c]));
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
                         report->spike_sample + 1, data->names[report->spike_channel]));
    if (report->method == POLYAD_ICA_SOBI)
        json_array_append_new(warnings,
                              json_string("SOBI's result is not assessed. Sources with alike "
                                          "spectra, such as white ones, stay mixed."));
    if (report->convergence.stop != POLYAD_CONVERGED)
        json_array_append_new(
            warnings,
            json_string(
                report->convergence.stop == POLYAD_LIMIT
                    ? "The fit did not converge; raise --max-iterations or try another --method."
                    : "The fit did not converge: no step improves it further."));
    return warnings;
}

static json_t *positive_or_null(double value) {
    return value > 0 && isfinite(value) ? json_real(value) : json_null();
}

static const char *cumulant_name(const polyad_ica_report *report) {
    return report->cumulant_order == 3 ? "skewness" : "kurtosis";
}

polyad_status ica_summary_make(const recording *data, const polyad_ica *model,
                               const polyad_ica_trust *trust, json_t **summary) {
    const polyad_ica_report *report = &model->report;
    json_t *channels = json_array();
    json_t *spectrum = json_array();
    json_t *components = json_array();
    json_t *warnings = warnings_of(data, model);
    for (int64_t c = 0; c < model->mean.extent[0]; c++)
        json_array_append_new(channels, json_string(data->names[c]));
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
    json_t *convergence = json_pack(
        "{sb ss sI sf sI}", "converged", report->convergence.stop == POLYAD_CONVERGED, "stop",
        polyad_stop_name(report->convergence.stop), "iterations",
        (json_int_t)report->convergence.iterations, "residual", report->convergence.residual,
        "starts_at_best", (json_int_t)report->starts_at_best);
    *summary =
        json_pack("{ss sI so so sI so so so sf so so sO so}", "method",
                  polyad_ica_method_name(report->method), "samples", (json_int_t)report->samples,
                  "channels", channels, "sample_interval", positive_or_null(data->interval), "rank",
                  (json_int_t)report->rank, "spectrum", spectrum, "noise_variance",
                  positive_or_null(report->noise_variance), "convergence", convergence, "criterion",
                  report->criterion, "diagonality", positive_or_null(report->diagonality),
                  "components", components, "assumptions", data->assumptions, "warnings", warnings);
    return *summary ? POLYAD_OK : OUT_OF_MEMORY();
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void print_lines(const char *prefix, const json_t *lines) {
    for (size_t i = 0; i < json_array_size(lines); i++)
        printf("%s%s\n", prefix, json_string_value(json_array_get(lines, i)));
}

void ica_summary_print(const char *input, const json_t *summary) {
    const json_t *convergence = json_object_get(summary, "convergence");
    const json_t *components = json_object_get(summary, "components");
    printf("%s: %.0f samples of %zu channels, rank %.0f\n", input, number(summary, "samples"),
           json_array_size(json_object_get(summary, "channels")), number(summary, "rank"));
    print_lines("Assumed: ", json_object_get(summary, "assumptions"));
    print_lines("Warning: ", json_object_get(summary, "warnings"));
    printf("%s: %s after %.0f iterations, criterion %.8g\n",
           json_string_value(json_object_get(summary, "method")),
           json_is_true(json_object_get(convergence, "converged")) ? "converged" : "stopped",
           number(convergence, "iterations"), number(summary, "criterion"));
    if (number(summary, "noise_variance") > 0)
        printf("White noise of variance %.4g was corrected for.\n",
               number(summary, "noise_variance"));
    if (number(summary, "diagonality") > 0)
        printf("%.1f%% of what was diagonalized is on its diagonal.\n",
               100 * number(summary, "diagonality"));
    putchar('\n');
    const char *cumulant =
        json_object_get(json_array_get(components, 0), "skewness") ? "skewness" : "kurtosis";
    printf("component    %s  variance  worst interference  no figure for\n", cumulant);
    for (size_t j = 0; j < json_array_size(components); j++) {
        const json_t *component = json_array_get(components, j);
        printf("%9zu  %10.4f  %7.2f%%", j + 1, number(component, cumulant),
               100 * number(component, "variance_share"));
        print_interference(json_object_get(component, "interference"), j);
    }
    puts("The interference is that from sampling; uncorrected sensor noise adds to it.");
}
