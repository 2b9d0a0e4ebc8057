// polyad apply and polyad clean: a saved model on a recording.
#include "cli/commands/commands.h"
#include "cli/commands/removal.h"
#include "cli/commands/request.h"
#include "cli/recording/channels.h"

#include <sys/param.h>

enum {
    MOST_CHECKED_ENTRIES = 1 << 21
};

static const char APPLY_USAGE[] =
    "Usage: polyad apply MODEL INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes the sources that a model finds in a recording. MODEL is a folder from polyad ica.\n"
    "Channels are matched by name where there are names.\n"
    "\n"
    "Example: polyad apply ecg next_day.csv --out sources.csv\n";

static const char CLEAN_USAGE[] =
    "Usage: polyad clean MODEL INPUT --remove LIST --out FILE [OPTION ...]\n"
    "\n"
    "Writes a recording without some components. MODEL is a folder from polyad ica, whose\n"
    "report.html shows the components. Labels, units, rate, annotations and other channels stay.\n"
    "\n"
    "Example: polyad clean eeg recording.edf --remove 1,3 --out clean.edf\n";

static option_spec scale_option(double *scale) {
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

// The recording is judged once, and not again for each of its blocks.
static polyad_status check_samples(const recording *data, index_list removed, polyad_ica *model) {
    AUTO(polyad_tensor) room = {0};
    polyad_tensor start;
    const int64_t length = MIN(data->length, MAX(MOST_CHECKED_ENTRIES / data->width, 64));
    TRY(recording_view(data, 0, length, &room, &start));
    TRY(about_scale(data, polyad_ica_check(model, &start, removed.count, removed.indices)));
    model->takes_any_size = true;
    return POLYAD_OK;
}

static polyad_status open_both(const request *job, double scale, polyad_ica *model, recording *data,
                               index_list *matched) {
    TRY(request_model(job, job->model, model));
    TRY(request_read(job, data));
    if (double_type(data->type) != model->unmixing.type)
        return FAIL(POLYAD_ERROR_DATA, "%s is %s, but the model is %s", data->path,
                    polyad_type_name(data->type), polyad_type_name(model->unmixing.type));
    TRY(about_file(data->path, match_channels(data, model, matched)));
    const recording used = recording_columns(data, *matched);
    return convert_model(&used, scale, model);
}

polyad_status command_apply(int count, char **words) {
    request job = {0};
    double scale = 0;
    TRY(request_parse(APPLY_USAGE, (option_spec[]){scale_option(&scale), {0}},
                      WRITES_FILE | TAKES_MODEL | TAKES_TIMES, count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    AUTO(polyad_ica) model = {0};
    recording data;
    index_list matched;
    TRY(open_both(&job, scale, &model, &data, &matched));
    const recording used = recording_columns(&data, matched);
    TRY(check_samples(&used, (index_list){0}, &model));
    const recording sources = recording_sources(&used, &model);
    return request_write(&job, &sources, "sources");
}

polyad_status command_clean(int count, char **words) {
    request job = {0};
    double scale = 0;
    const char *unwanted = NULL;
    const char *wanted = NULL;
    const option_spec options[] = {
        {.name = "remove",
         .value = "LIST",
         .help = "the components to take out, such as 1,3 or 5-8, or labels, such as eye,heart",
         .text = &unwanted},
        {.name = "keep", .value = "LIST", .help = "or the ones to leave in", .text = &wanted},
        scale_option(&scale),
        {0},
    };
    TRY(request_parse(CLEAN_USAGE, options, WRITES_FILE | TAKES_MODEL | TAKES_TIMES, count, words,
                      &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    if (!wanted == !unwanted)
        return FAIL(POLYAD_ERROR_ARGUMENT, "name components with either --remove or --keep");
    component_list listed;
    TRY(component_list_parse(wanted ? "keep" : "remove", wanted ? wanted : unwanted, &listed));
    AUTO(polyad_ica) model = {0};
    recording data;
    index_list matched;
    index_list removed;
    TRY(open_both(&job, scale, &model, &data, &matched));
    const recording used = recording_columns(&data, matched);
    TRY(choose_removed(&listed, job.model, &model, &used, &data, &removed));
    TRY(check_samples(&used, removed, &model));
    const recording cleaned = recording_cleaned(&data, matched, &model, removed);
    return request_write(&job, &cleaned,
                         keep_text("channels, with %" PRId64 " of %" PRId64
                                   " components removed from %" PRId64 " of them",
                                   removed.count, model.unmixing.extent[0], matched.count));
}
