#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/request.h"
#include "cli/recording/channels.h"
#include "cli/recording/roles.h"

#include <math.h>

static const char USAGE[] =
    "Usage: polyad info FILE [OPTION ...]\n"
    "\n"
    "Describes a recording, an array or an ICA model, as the other commands would read it.\n"
    "\n"
    "Example: polyad info recording.edf\n";

static json_t *json_range(channel_range range) {
    return json_pack("{so so so so sI}", "minimum", json_figure(range.low), "maximum",
                     json_figure(range.high), "mean", json_figure(range.mean), "deviation",
                     json_figure(range.deviation), "missing", (json_int_t)range.missing);
}

static void print_range(channel_range range) {
    printf("%12.6g %12.6g %12.6g %12.6g", range.low, range.high, range.mean, range.deviation);
    if (range.missing > 0)
        printf("  %" PRId64 " not finite", range.missing);
}

static json_t *json_recording(const recording *data, const channel_range *ranges) {
    json_t *channels = json_array();
    json_t *annotations = json_array();
    for (int64_t c = 0; c < data->width; c++) {
        const channel *about = &data->channels[c];
        json_t *entry = json_pack("{so so ss sf}", "name", json_text(about->name), "unit",
                                  json_text(about->unit), "role", role_name(about->role),
                                  "rounding_step", about->step);
        json_object_set_new(entry, "reason",
                            about->reason ? json_text(about->reason) : json_null());
        json_object_update_new(entry, json_range(ranges[c]));
        json_array_append_new(channels, entry);
    }
    for (const annotation *mark = data->annotations;
         mark && mark < data->annotations + data->annotation_count; mark++)
        json_array_append_new(
            annotations, json_pack("{so so so}", "onset", json_figure(mark->onset), "duration",
                                   json_figure(mark->duration), "text", json_text(mark->text)));
    return json_pack("{ss ss sI so sI so so}", "kind", "recording", "type",
                     polyad_type_name(data->type), "samples", (json_int_t)data->length, "rate",
                     json_positive(data->rate), "stretches", (json_int_t)data->break_count + 1,
                     "channels", channels, "annotations", annotations);
}

static double deviation_of(const polyad_ica *model, int64_t c) {
    return ((const double *)model->scales.data)[c * model->scales.stride[0]];
}

static void print_model(const char *folder, const polyad_ica *model) {
    const int64_t *extent = model->unmixing.extent;
    printf("%s: a model of %" PRId64 " components in %" PRId64 " channels\n", folder, extent[0],
           extent[1]);
    if (model->rate > 0)
        printf("Fitted at %.10g Hz\n", model->rate);
    if (model->highpass > 0)
        printf("Fitted above %.10g Hz\n", model->highpass);
    printf("\nchannel  %-16s %-8s %12s\n", "name", "unit", "deviation");
    for (int64_t c = 0; c < extent[1]; c++) {
        printf("%7" PRId64 "  %-16s %-8s", c + 1,
               model->channel_names ? model->channel_names[c] : "",
               model->units ? model->units[c] : "");
        if (model->scales.data)
            printf(" %12.6g", deviation_of(model, c));
        putchar('\n');
    }
}

static json_t *json_model(const polyad_ica *model) {
    const int64_t *extent = model->unmixing.extent;
    json_t *names = json_array();
    json_t *units = json_array();
    json_t *deviations = json_array();
    for (int64_t c = 0; c < extent[1]; c++) {
        if (model->channel_names)
            json_array_append_new(names, json_text(model->channel_names[c]));
        if (model->units)
            json_array_append_new(units, json_text(model->units[c]));
        if (model->scales.data)
            json_array_append_new(deviations, json_figure(deviation_of(model, c)));
    }
    return json_pack("{ss ss sI so so so so so}", "kind", "model", "type",
                     polyad_type_name(model->unmixing.type), "components", (json_int_t)extent[0],
                     "channels", names, "units", units, "deviations", deviations, "rate",
                     json_positive(model->rate), "highpass", json_positive(model->highpass));
}

static polyad_status describe_recording(const recording *data, bool as_json) {
    channel_range *ranges = NULL;
    TRY(recording_ranges(data, &ranges));
    json_auto_t *summary = as_json ? json_recording(data, ranges) : json_object();
    AUTO(polyad_ica) model = {0};
    if (model_in_file(data, &model) != POLYAD_OK)
        NOTE("%s, so it is no model.", polyad_last_error());
    if (model.unmixing.data)
        json_object_set_new(summary, "model", json_model(&model));
    if (!output_summary(summary, as_json))
        return POLYAD_OK;
    const index_list listed = channels_with(data, CHANNEL_TIME, false);
    printf("%s: %s with %" PRId64 " samples of %" PRId64 " channels, %s\n", data->path,
           data->format->name, data->length, listed.count, polyad_type_name(data->type));
    if (data->rate > 0)
        printf("%.10g Hz, %.10g s\n", data->rate, (double)data->length / data->rate);
    if (data->break_count > 0)
        printf("%" PRId64 " %s\n", data->break_count + 1,
               data->epoch_length ? "epochs" : "stretches");
    if (data->annotation_count > 0)
        printf("%" PRId64 " annotations\n", data->annotation_count);
    printf("\nchannel  %-16s %-8s %12s %12s %12s %12s  role\n", "name", "unit", "minimum",
           "maximum", "mean", "deviation");
    for (int64_t c = 0, number = 0; c < data->width; c++) {
        const channel *about = &data->channels[c];
        printf("%7s  %-16s %-8s ",
               about->role == CHANNEL_TIME ? "" : keep_text("%" PRId64, ++number), about->name,
               about->unit);
        print_range(ranges[c]);
        puts(about->role == CHANNEL_SIGNAL
                 ? "  signal"
                 : keep_text("  %s: it %s", role_name(about->role), about->reason));
    }
    if (model.unmixing.data) {
        putchar('\n');
        print_model(data->path, &model);
    }
    return POLYAD_OK;
}

// A reader's array has no gaps, whatever the order of its modes.
static polyad_status describe_array(const recording *data, bool as_json) {
    const polyad_tensor *x = &data->samples;
    const int64_t size = polyad_tensor_size(x);
    const recording entries = {.type = x->type,
                               .length = size,
                               .width = 1,
                               .samples = polyad_matrix_view(x->type, x->data, size, 1)};
    channel_range *range = NULL;
    TRY(recording_ranges(&entries, &range));
    json_auto_t *summary = json_pack("{ss ss so}", "kind", "array", "type",
                                     polyad_type_name(x->type), "shape", json_shape(x));
    json_object_update_new(summary, json_range(*range));
    if (!output_summary(summary, as_json))
        return POLYAD_OK;
    printf("%s: an array of %s, %s\n\n%12s %12s %12s %12s\n", data->path,
           shape_text(x->order, x->extent), polyad_type_name(x->type), "minimum", "maximum", "mean",
           "deviation");
    print_range(*range);
    putchar('\n');
    return POLYAD_OK;
}

static polyad_status describe_model(const char *folder, bool as_json) {
    AUTO(polyad_ica) model = {0};
    TRY(model_read(folder, &model));
    json_auto_t *summary = json_model(&model);
    if (output_summary(summary, as_json))
        print_model(folder, &model);
    return POLYAD_OK;
}

polyad_status command_info(int count, char **words) {
    request job = {.reading.purpose = AS_EITHER};
    TRY(request_parse(USAGE, (option_spec[]){{0}}, 0, count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    struct stat about;
    if (stat(*job.inputs.words, &about) == 0 && S_ISDIR(about.st_mode))
        return describe_model(*job.inputs.words, job.as_json);
    recording data;
    TRY(request_read(&job, &data));
    return (data.channels ? describe_recording : describe_array)(&data, job.as_json);
}
