#include "cli/formats/formats.h"

#include "cli/recording/channels.h"
#include "cli/recording/clock.h"
#include "cli/recording/marks.h"
#include "cli/recording/positions.h"
#include "cli/recording/roles.h"
#include "cli/recording/runs.h"

#include <ctype.h>
#include <string.h>

static const file_format *const FORMATS[] = {&NPY_FORMAT,        &TABLE_FORMAT,  &EDF_FORMAT,
                                             &MAT_FORMAT,        &EEGLAB_FORMAT, &AUDIO_FORMAT,
                                             &BRAINVISION_FORMAT};

const file_format *format_of(const char *path) {
    char *extension = keep_text(" %s ", extension_of(path));
    for (char *at = extension; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < sizeof FORMATS / sizeof(void *); i++)
        if (strstr(FORMATS[i]->extensions, extension))
            return FORMATS[i];
    return NULL;
}

double memory_allowed(const read_options *options, bool is_plain) {
    return options->megabytes > 0 ? options->megabytes : is_plain ? 128 : 2000;
}

static polyad_status read_file(const char *path, const read_options *options, recording *data) {
    const file_format *format = format_of(path) ? format_of(path) : &TABLE_FORMAT;
    *data = (recording){.path = path, .format = format, .is_whole = true};
    const polyad_status status = format->read(path, options, data);
    // The library's messages name the file themselves.
    return format == &NPY_FORMAT ? status : about_file(path, status);
}

static polyad_status check_alike(const recording *first, const recording *other) {
    if (first->format != &AUDIO_FORMAT || other->format != &AUDIO_FORMAT)
        return FAIL(
            POLYAD_ERROR_ARGUMENT,
            "audio files are the channels of one recording, which takes only audio, and %s is none",
            (first->format != &AUDIO_FORMAT ? first : other)->path);
    if (first->rate != other->rate || first->length != other->length)
        return FAIL(POLYAD_ERROR_DATA,
                    "%s has %" PRId64 " samples at %g Hz, but %s has %" PRId64
                    " at %g Hz; the channels of one recording must agree",
                    first->path, first->length, first->rate, other->path, other->length,
                    other->rate);
    return POLYAD_OK;
}

bool are_runs(int count, const char *const *paths) {
    for (int i = 0; i < count; i++)
        if (format_of(paths[i]) == &AUDIO_FORMAT)
            return false;
    return count > 1;
}

static const char *name_of_all(int count, const char *const *paths) {
    return count > 1 ? keep_text("%s and %d more", *paths, count - 1) : *paths;
}

static polyad_status read_one(int count, const char *const *paths, const read_options *options,
                              recording *data) {
    recording *parts = KEPT(recording, count);
    for (int i = 0; i < count; i++) {
        TRY(read_file(paths[i], options, &parts[i]));
        if (i > 0)
            TRY(check_alike(parts, &parts[i]));
    }
    *data = count > 1 ? recording_joined(count, parts) : *parts;
    data->path = name_of_all(count, paths);
    if (!data->channels)
        return POLYAD_OK;
    TRY(about_file(data->path, break_at_gaps(data)));
    break_at_boundaries(data);
    if (options->rate > 0 && options->rate != data->rate)
        change_rate(options->rate, data);
    const role_options roles = {.sets_aside =
                                    options->purpose != AS_ARRAY || data->format != &TABLE_FORMAT,
                                .takes_counters = options->time_column != CHOSEN_NO};
    TRY(about_file(data->path, settle_channels(roles, data)));
    const index_list times = channels_with(data, CHANNEL_TIME, true);
    if (times.count == data->width)
        return FAIL(POLYAD_ERROR_FORMAT, "%s: there is time, but no channel", data->path);
    if (times.count > 0) {
        const recording clock = recording_columns(data, times);
        data->clock = keep_copy(&clock, sizeof clock);
    }
    return POLYAD_OK;
}

polyad_status recording_read(int count, const char *const *paths, const read_options *options,
                             recording *data) {
    if (!are_runs(count, paths))
        return read_one(count, paths, options, data);
    recording *runs = KEPT(recording, count);
    for (int i = 0; i < count; i++)
        TRY(read_one(1, &paths[i], options, &runs[i]));
    TRY(recording_of_runs(count, runs, data));
    data->path = name_of_all(count, paths);
    drop_repeated_notes();
    return POLYAD_OK;
}

polyad_status array_read_with_axes(const char *path, const read_options *options,
                                   polyad_tensor *view, array_axis *axes) {
    read_options settings = *options;
    settings.purpose = AS_ARRAY;
    recording data;
    TRY(recording_read(1, &path, &settings, &data));
    *view = data.samples;
    if (axes && data.format->read_axes)
        TRY(about_file(path, data.format->read_axes(&data, view, axes)));
    if (!data.channels && options->excluded && view->order == 2 &&
        view->extent[1] <= MOST_CHANNELS) {
        data.length = view->extent[0];
        data.width = view->extent[1];
        data.channels = KEPT(channel, data.width);
        TRY(settle_channels((role_options){0}, &data));
    }
    if (!data.channels)
        return options->excluded
                   ? FAIL(POLYAD_ERROR_ARGUMENT, "--exclude takes a matrix's columns, but %s is %s",
                          path, shape_text(view->order, view->extent))
                   : POLYAD_OK;
    if (axes)
        TRY(axis_of_samples(&data, data.epoch_length ? data.epoch_length : data.length,
                            &axes[data.epoch_length > 0]));
    index_list signals;
    TRY(about_file(path, choose_channels(&data, NULL, options->excluded, &signals, NULL)));
    data = recording_columns(&data, signals);
    if (axes)
        axes[1 + (data.epoch_length > 0)] =
            data.has_names ? axis_of_labels("the headings", data.width, data.channels)
                           : (array_axis){0};
    polyad_tensor *room = keep_tensor();
    TRY(recording_view(&data, 0, data.length, room, view));
    if (data.epoch_length == 0)
        return POLYAD_OK;
    NOTE("The modes are epochs, samples and channels.");
    return polyad_reshape(view, 3, (int64_t[]){-1, data.epoch_length, data.width}, view);
}

polyad_status array_read(const char *path, const read_options *options, polyad_tensor *view) {
    return array_read_with_axes(path, options, view, NULL);
}

polyad_status numbers_read(const char *path, polyad_tensor *view) {
    const size_t noted = json_array_size(notes());
    read_options options = {.time_column = CHOSEN_NO, .header = HEADER_OF_WORDS};
    if (format_of(path) == &MAT_FORMAT) // our own name, without which a single number is not found
        options.variable = "data";
    const polyad_status status = array_read(path, &options, view);
    TRY(status == POLYAD_OK || !options.variable ? status
                                                 : array_read(path, &(read_options){0}, view));
    drop_notes_after(noted);
    return POLYAD_OK;
}

polyad_status check_output_format(const char *path, const recording *data) {
    const file_format *format = format_of(path);
    if (!format || (!data && !format->write_array))
        return FAIL(
            POLYAD_ERROR_ARGUMENT, "the extension of %s must be %s", name_of(path),
            data ? "npy, csv, tsv, txt, edf, bdf, vhdr, mat, set, or one of audio such as wav"
                 : "npy, mat, csv, tsv or txt");
    if (data && is_complex_type(data->type) && !format->holds_complex)
        return FAIL(POLYAD_ERROR_ARGUMENT, "%s cannot hold complex samples; write .npy or .mat",
                    format->name);
    if (data && data->rate == 0 && format->needs_rate)
        return FAIL(
            POLYAD_ERROR_ARGUMENT,
            "%s needs the sample rate, and none was found in the input; give it with --rate",
            format->name);
    return POLYAD_OK;
}

static void note_lost_times(const recording *data, const file_format *format) {
    const bool has_times = channels_with(data, CHANNEL_TIME, true).count > 0;
    if (format->needs_rate && has_times)
        NOTE("The time column is not written; %s holds the rate instead.", format->name);
    else if (format == &NPY_FORMAT && !has_times && data->rate > 0 && !data->is_sources)
        NOTE("The rate of %.10g Hz is not written, since %s cannot hold it.", data->rate,
             format->name);
}

polyad_status recording_write(const recording *data, const char *path) {
    TRY(check_output_format(path, data));
    const file_format *format = format_of(path);
    if (data->has_names && !data->is_sources && !format->holds_names)
        NOTE("The channels' names are not written, since %s cannot hold them.", format->name);
    if (data->annotation_count > 0 && !data->is_sources && !format->holds_annotations)
        NOTE("The %" PRId64 " annotations are not written, since %s cannot hold them.",
             data->annotation_count, format->name);
    if (data->extras && !data->is_sources && format != data->format)
        NOTE("The input's %s are not written, since %s cannot hold them.", data->extras,
             format->name);
    else if (data->extras && !data->is_sources && !data->file)
        NOTE("The runs' %s are not carried over into one file.", data->extras);
    if (has_positions(data) && !format->holds_positions)
        NOTE("The electrodes' positions are not written, since %s cannot hold them.", format->name);
    note_lost_times(data, format);
    recording written = *data;
    if (format->needs_rate)
        written = recording_columns(data, channels_with(data, CHANNEL_TIME, false));
    if (format != data->format)
        written.file = NULL;
    if (format->keeps_breaks && format->keeps_breaks(&written))
        return format->write(&written, path);
    if (data->epochs_axis && !data->epoch_length && !data->is_sources)
        NOTE("The time range cuts an epoch, so the result is one matrix.");
    if (format->holds_annotations)
        mark_breaks(&written);
    else if (data->break_count > 0 && !data->is_sources && data->longest_step == 0)
        NOTE("The breaks in time (%" PRId64 ") are not marked, since %s cannot hold them.",
             data->break_count, format->name);
    return format->write(&written, path);
}

polyad_status array_write(const polyad_tensor *x, const char *path) {
    TRY(check_output_format(path, NULL));
    return format_of(path)->write_array(x, path);
}
