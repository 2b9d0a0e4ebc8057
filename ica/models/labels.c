// What a model is told about its samples: names, units, rate and filter.
#include "ica/models/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

polyad_status pd_check_lines(const char *what, const char *const *lines, int64_t count) {
    for (int64_t c = 0; lines && c < count; c++)
        PD_REQUIRE(lines[c] && !strpbrk(lines[c], "\r\n"),
                   "the %s of channel %" PRId64 " is not one line of text", what, c);
    return POLYAD_OK;
}

polyad_status pd_check_given_labels(const polyad_ica_options *options, int64_t channels) {
    PD_REQUIRE(options->rate >= 0 && isfinite(options->rate), "the rate is %g Hz", options->rate);
    PD_REQUIRE(options->highpass >= 0 && isfinite(options->highpass), "the highpass is %g Hz",
               options->highpass);
    PD_TRY(pd_check_lines("name", options->channel_names, channels));
    return pd_check_lines("unit", options->units, channels);
}

polyad_status pd_check_labels(const polyad_ica *model) {
    return pd_check_given_labels(
        &(polyad_ica_options){.channel_names = (const char *const *)model->channel_names,
                              .units = (const char *const *)model->units,
                              .rate = model->rate,
                              .highpass = model->highpass},
        model->mean.extent[0]);
}

// One allocation holds the pointers and, after them, the text.
polyad_status pd_copy_lines(const char *const *lines, int64_t count, char ***copy) {
    if (!lines)
        return POLYAD_OK;
    size_t bytes = 1;
    for (int64_t c = 0; c < count; c++)
        bytes += sizeof(char *) + strlen(lines[c]) + 1;
    *copy = malloc(bytes);
    if (!*copy)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the channels' names or units");
    char *text = (char *)(*copy + count);
    for (int64_t c = 0; c < count; c++) {
        (*copy)[c] = text;
        text = stpcpy(text, lines[c]) + 1;
    }
    return POLYAD_OK;
}

polyad_status pd_model_set_units(const char *const *units, polyad_ica *model) {
    for (int64_t c = 0; units && c < model->mean.extent[0]; c++)
        if (*units[c])
            return pd_copy_lines(units, model->mean.extent[0], &model->units);
    return POLYAD_OK;
}

polyad_status pd_model_label(const polyad_ica_options *options, polyad_ica *model) {
    model->rate = options->rate;
    model->highpass = options->highpass;
    PD_TRY(pd_copy_lines(options->channel_names, model->mean.extent[0], &model->channel_names));
    return pd_model_set_units(options->units, model);
}
