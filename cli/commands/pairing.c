#include "cli/commands/pairing.h"

#include "cli/recording/channels.h"

#include <sys/param.h>

enum {
    MOST_CHECKED_ENTRIES = 1 << 21
};

option_spec scale_option(double *scale) {
    return (option_spec){.name = "scale",
                         .value = "X",
                         .help = "the input's unit in the model's, such as 1e6 for V and uV",
                         .number = scale};
}

static polyad_status about_scale(const recording *data, polyad_status status) {
    return about_file(data->path,
                      status == POLYAD_ERROR_DATA
                          ? FAIL(status, "%s (--scale)", keep_text("%s", polyad_last_error()))
                          : status);
}

static polyad_status convert_model(const recording *data, double scale, polyad_ica *model) {
    const char **units = recording_units(data);
    polyad_ica converted;
    TRY(about_scale(data, polyad_ica_convert(model, units, scale, &converted)));
    for (int64_t c = 0; scale == 0 && model->units && c < data->width; c++) {
        if (*units[c] && *model->units[c] && polyad_unit_ratio(units[c], model->units[c]) != 1) {
            NOTE("The model is converted from %s to the input's %s.", model->units[c], units[c]);
            break;
        }
    }
    polyad_ica_free(model);
    *model = converted;
    return POLYAD_OK;
}

polyad_status pairing_check(const pairing *pair, index_list removed) {
    const recording *data = &pair->used;
    polyad_ica *model = pair->model;
    AUTO(polyad_tensor) room = {0};
    polyad_tensor start;
    const int64_t length = MIN(data->length, MAX(MOST_CHECKED_ENTRIES / data->width, 64));
    TRY(recording_view(data, 0, length, &room, &start));
    TRY(about_scale(data, polyad_ica_check(model, &start, removed.count, removed.indices)));
    model->takes_any_size = true;
    return POLYAD_OK;
}

static void release_model(void *model) {
    polyad_ica_free(model);
}

static polyad_status load_model(const request *job, pairing *pair) {
    pair->model = KEPT(polyad_ica, 1);
    release_later(pair->model, release_model);
    return request_model(job, job->model, pair->model);
}

static polyad_status match(double scale, pairing *pair) {
    polyad_ica *model = pair->model;
    const recording *data = &pair->data;
    if (double_type(data->type) != model->unmixing.type)
        return FAIL(POLYAD_ERROR_DATA, "%s is %s, but the model is %s", data->path,
                    polyad_type_name(data->type), polyad_type_name(model->unmixing.type));
    TRY(about_file(data->path, match_channels(data, model, &pair->matched)));
    pair->used = recording_columns(data, pair->matched);
    return convert_model(&pair->used, scale, model);
}

polyad_status pairing_open(const request *job, double scale, pairing *pair) {
    TRY(load_model(job, pair));
    TRY(request_read(job, &pair->data));
    TRY(about_file(pair->data.path, bridge_holes(&pair->data)));
    return match(scale, pair);
}

polyad_status pairing_of(const request *job, const recording *data, double scale, pairing *pair) {
    TRY(load_model(job, pair));
    pair->data = *data;
    return match(scale, pair);
}
