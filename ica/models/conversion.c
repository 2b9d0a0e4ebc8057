// The same model for samples in other units.
#include "decomp/notes.h"
#include "ica/models/parts.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/window_ranges.h"

#include <math.h>

static const char *unit_of(const char *const *units, int64_t c) {
    return units ? units[c] : "";
}

// How many of the model's units make one of the samples', for each channel; and the units after.
static polyad_status find_factors(const polyad_ica *model, const char *const *units, double scale,
                                  double *factors, const char **after) {
    const char *const *fitted = (const char *const *)model->units;
    bool has_unlike = false;
    for (int64_t c = 0; c < model->mean.extent[0]; c++) {
        const bool is_stated = *unit_of(units, c) && *unit_of(fitted, c);
        factors[c] = is_stated ? polyad_unit_ratio(units[c], fitted[c]) : 1;
        has_unlike |= isnan(factors[c]);
    }
    for (int64_t c = 0; c < model->mean.extent[0]; c++) {
        if (scale > 0 && (isnan(factors[c]) || !has_unlike))
            factors[c] = scale;
        if (isnan(factors[c]))
            return PD_FAIL(
                POLYAD_ERROR_DATA,
                "channel %s is in %s, but the model's is in %s; give their ratio as the scale",
                pd_describe_list(1, &c, (const char *const *)model->channel_names, 0).text,
                unit_of(units, c), unit_of(fitted, c));
        after[c] = *unit_of(units, c) || factors[c] != 1 ? unit_of(units, c) : unit_of(fitted, c);
    }
    return POLYAD_OK;
}

polyad_status polyad_ica_convert(const polyad_ica *model, const char *const *units, double scale,
                                 polyad_ica *converted) {
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_labels(model));
    PD_REQUIRE(converted && converted != model, "the converted model needs a place of its own");
    PD_REQUIRE(scale >= 0 && isfinite(scale), "the scale must be positive, not %g", scale);
    const int64_t channels = model->mean.extent[0];
    PD_TRY(pd_check_lines("unit", units, channels));
    PD_AUTO(pd_scope) scope = {0};
    double *factors = pd_scope_array(&scope, channels, sizeof *factors);
    const char **after = pd_scope_array(&scope, channels, sizeof *after);
    PD_TRY(scope.status);
    PD_TRY(find_factors(model, units, scale, factors, after));

    PD_AUTO(polyad_ica) result = {.takes_any_size = model->takes_any_size || scale > 0};
    PD_TRY(polyad_copy(&model->mean, &result.mean));
    PD_TRY(polyad_copy(&model->unmixing, &result.unmixing));
    PD_TRY(polyad_copy(&model->mixing, &result.mixing));
    pd_scale_mode(&result.unmixing, 1, factors, &result.unmixing);
    for (int64_t c = 0; c < channels; c++)
        factors[c] = 1 / factors[c];
    pd_scale_mode(&result.mean, 0, factors, &result.mean);
    pd_scale_mode(&result.mixing, 0, factors, &result.mixing);
    if (model->scales.data) {
        PD_TRY(polyad_copy(&model->scales, &result.scales));
        const polyad_tensor sizes = pd_range(&result.scales, 1, 0, PD_SCALE_QUIET);
        pd_scale_mode(&sizes, 0, factors, &sizes);
    }
    if (model->positions.data)
        PD_TRY(polyad_copy(&model->positions, &result.positions));
    if (model->projectors.data)
        PD_TRY(polyad_copy(&model->projectors, &result.projectors));
    PD_TRY(pd_model_label(
        &(polyad_ica_options){.channel_names = (const char *const *)model->channel_names,
                              .units = after,
                              .rate = model->rate,
                              .highpass = model->highpass},
        &result));
    PD_HAND_OVER(result, converted);
    return POLYAD_OK;
}
