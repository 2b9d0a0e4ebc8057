// Lays out the signals and records of a file to be written.
#include "cli/formats/edf/edf.h"
#include "cli/recording/marks.h"
#include "cli/recording/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

// Recorders write "HP:0.1Hz", "HP: DC" or a time constant, "HP:10s". A higher cut-off stays.
static const char *with_highpass(const char *field, double hertz) {
    const char *start = field ? field : "";
    while (*start && strncasecmp(start, "HP:", 3) != 0)
        start++;
    if (!*start)
        return keep_text("HP:%gHz%s%s", hertz, field && *field ? " " : "", field ? field : "");
    char *end = (char *)start + 3 + strspn(start + 3, " ");
    double earlier = strtod(end, &end);
    end += strncasecmp(end, "DC", 2) == 0 ? 2 : strspn(end, ",0123456789");
    const char *unit = end + strspn(end, " ");
    const size_t letters = strcspn(unit, " ;,");
    const bool is_time = letters <= 3 && (*unit == 's' || *unit == 'S');
    earlier = is_time && earlier > 0 ? 1 / (2 * M_PI * earlier) : earlier;
    const char *rest = is_time ? unit + letters : strncasecmp(unit, "Hz", 2) == 0 ? unit + 2 : end;
    return earlier >= hertz ? field
                            : keep_text("%.*sHP:%gHz%s", (int)(start - field), field, hertz, rest);
}

// Its samples are counted as in the input's records, or else per sample of the recording.
static void add_signal(edf_signal signal, edf_signal_source from, edf_layout *layout) {
    layout->sources[layout->file.signal_count] = from;
    layout->file.signals[layout->file.signal_count++] = signal;
}

static void add_channel(const recording *data, int64_t c, edf_layout *layout) {
    const channel *about = &data->channels[c];
    const edf_file *origin = data->file;
    edf_signal signal =
        about->in_file
            ? *(const edf_signal *)about->in_file
            : (edf_signal){.fields = {[EDF_LABEL] = about->name, [EDF_UNIT] = about->unit},
                           .gain = 1};
    signal.samples = origin ? origin->channel_samples : 1;
    if (about->highpass > 0)
        signal.fields[EDF_PREFILTER] = with_highpass(signal.fields[EDF_PREFILTER], about->highpass);
    add_signal(signal,
               (edf_signal_source){.column = c, .must_be_exact = about->role != CHANNEL_SIGNAL},
               layout);
}

static void add_annotations(int64_t bytes, const edf_signal *copied, edf_layout *layout) {
    const bool is_edf = layout->file.sample_bytes == 2;
    const edf_signal signal = {
        .fields = {is_edf ? "EDF Annotations" : "BDF Annotations", "", "", "-1", "1",
                   is_edf ? "-32768" : "-8388608", is_edf ? "32767" : "8388607"},
        .samples = (bytes + layout->file.sample_bytes - 1) / layout->file.sample_bytes,
        .is_annotations = true};
    add_signal(signal, (edf_signal_source){.column = -1, .copied = copied}, layout);
}

// A whole recording brings the input's signals of other rates along, each in its place.
static void add_signals(const recording *data, bool copies_annotations, edf_layout *layout) {
    const edf_file *origin = data->file;
    name_list left_out = {0};
    int64_t c = 0;
    layout->file.signal_count = 0;
    while (!(origin && data->is_whole) && c < data->width)
        add_channel(data, c++, layout);
    for (int64_t s = 0; origin && s < origin->signal_count; s++) {
        const edf_signal *signal = &origin->signals[s];
        if (signal->is_annotations) {
            if (copies_annotations && signal->samples > 0)
                add_annotations(signal->samples * origin->sample_bytes, signal, layout);
        } else if (signal->samples == origin->channel_samples) {
            if (data->is_whole)
                add_channel(data, c++, layout);
        } else if (data->is_whole && signal->samples > 0) {
            add_signal(
                *signal,
                (edf_signal_source){.column = -1,
                                    .copied = signal,
                                    .must_be_exact = signal->is_dummy ||
                                                     role_in_name(signal->fields[EDF_LABEL])},
                layout);
        } else {
            list_name(&left_out, signal->fields[EDF_LABEL]);
        }
    }
    if (left_out.count > 0 && !data->is_sources)
        NOTE("Not written, since they have other rates than the chosen channels: %s.",
             listed_names(&left_out));
}

// Whether strict readers would take the input's records, with new annotations of so many bytes.
static bool keeps_records(const recording *data, int64_t list_bytes, int sample_bytes) {
    const edf_file *origin = data->file;
    if (!origin || data->is_cut || data->has_new_rate)
        return false;
    const double ticks = origin->duration * EDF_TICKS;
    return fabs(ticks - rint(ticks)) <= 1e-12 * ticks && ticks > 0 && origin->duration < 9e7 &&
           (double)origin->records * origin->duration < 1e11 &&
           origin->record_bytes / origin->sample_bytes * sample_bytes + list_bytes <=
               EDF_LARGEST_RECORD;
}

static polyad_status make_records(recording *data, edf_needs needs, edf_layout *layout) {
    edf_file *file = &layout->file;
    const int64_t before = data->file ? ((const edf_file *)data->file)->channel_samples : 1;
    int64_t parts = before; // into which all signals can split a record
    for (int64_t s = 0; s < file->signal_count; s++)
        parts = edf_common_divisor(parts, file->signals[s].samples);
    needs.unit = before / parts;
    for (int64_t s = 0; s < file->signal_count; s++)
        needs.unit_bytes += file->signals[s].samples / parts * file->sample_bytes;
    TRY(edf_choose_records(data, needs, file));
    name_list delayed = {0};
    for (edf_signal *signal = file->signals; signal < file->signals + file->signal_count;
         signal++) {
        if (data->first_sample % before * signal->samples % before != 0)
            list_name(&delayed, signal->fields[EDF_LABEL]);
        signal->samples = signal->samples / parts * (file->channel_samples / needs.unit);
    }
    if (delayed.count > 0)
        NOTE("Having no sample where the range starts, these begin with the one before: %s.",
             listed_names(&delayed));
    const int64_t padding = file->records * file->channel_samples - data->length;
    if (padding > 0) {
        NOTE("The last sample is repeated %" PRId64 " times to fill EDF's last record.", padding);
        // MNE knows this word.
        add_annotation(data, (annotation){.onset = (double)data->length / data->rate,
                                          .duration = (double)padding / data->rate,
                                          .text = "BAD_ACQ_SKIP"});
    }
    return POLYAD_OK;
}

// Few programs read EDF+D, so the records follow each other, and annotations tell of the gaps.
static void annotate_gaps(recording *data) {
    const edf_file *origin = data->file;
    const int64_t before = data->annotation_count;
    for (int64_t r = 1; origin && origin->onsets && r < origin->records; r++) {
        const int64_t sample = r * origin->channel_samples - data->first_sample;
        const double gap = edf_gap_before(origin, r);
        if (gap != 0 && sample > 0 && sample < data->length)
            add_annotation(data, (annotation){.onset = (double)sample / data->rate,
                                              .duration = 0,
                                              .text = keep_text("gap of %.9g s", gap)});
    }
    if (data->annotation_count > before)
        NOTE("The %" PRId64 " gaps are closed, and annotations give their places and lengths.",
             data->annotation_count - before);
}

// In ticks after the time in the input's header.
static int64_t find_start(const recording *data) {
    const edf_file *origin = data->file;
    if (!origin)
        return 0;
    const double seconds =
        origin->onsets ? origin->onsets[data->first_sample / origin->channel_samples] +
                             (double)(data->first_sample % origin->channel_samples) / data->rate
                       : origin->start + (double)data->first_sample / data->rate;
    return llround(fmin(fmax(seconds, -1e8), 1e9) * EDF_TICKS);
}

static void place_signals(edf_file *file, name_list *changes) {
    for (edf_signal *signal = file->signals; signal < file->signals + file->signal_count;
         signal++) {
        signal->position = file->record_bytes;
        file->record_bytes += signal->samples * file->sample_bytes;
        edf_make_ascii(signal, changes);
    }
}

polyad_status edf_lay_out(recording *data, int sample_bytes, edf_layout *layout) {
    static const char *const UNKNOWN[EDF_FILE_FIELDS] = {"", "X X X X", "Startdate X X X X",
                                                         "01.01.85", "00.00.00"};
    const edf_file *origin = data->file;
    const int64_t most_signals = data->width + 1 + (origin ? origin->signal_count : 0);
    *layout = (edf_layout){
        .file = {.sample_bytes = sample_bytes, .signals = KEPT(edf_signal, most_signals)},
        .sources = KEPT(edf_signal_source, most_signals)};
    edf_file *file = &layout->file;
    memcpy(file->fields, origin ? origin->fields : UNKNOWN, sizeof file->fields);
    const int64_t start = find_start(data);
    const int64_t fraction = (start % EDF_TICKS + EDF_TICKS) % EDF_TICKS;
    annotate_gaps(data);
    const edf_needs needs = edf_measure_lists(data);
    const bool copies_annotations =
        origin && origin->is_plus && !origin->is_irregular && keeps_records(data, 0, sample_bytes);
    add_signals(data, copies_annotations, layout);
    if (origin && (copies_annotations || keeps_records(data,
                                                       needs.list_bytes / origin->records +
                                                           needs.longest_list + EDF_OWN_LIST_BYTES,
                                                       sample_bytes))) {
        file->records = origin->records;
        file->channel_samples = origin->channel_samples;
        file->duration = origin->duration;
    } else {
        TRY(make_records(data, needs, layout));
    }
    const char *duration = file->fields[EDF_DURATION];
    if (!origin || file->duration != origin->duration || duration[strspn(duration, ".0123456789")])
        file->fields[EDF_DURATION] = edf_number(file->duration, 0);
    const bool is_plus = data->annotation_count > 0 || fraction > 0 || (origin && origin->is_plus);
    if (is_plus && !copies_annotations)
        add_annotations(edf_print_lists(data, file, fraction, &layout->lists), NULL, layout);
    if (file->signal_count > EDF_MOST_SIGNALS)
        return FAIL(POLYAD_ERROR_ARGUMENT, "EDF holds at most %d signals", EDF_MOST_SIGNALS);
    if (file->signal_count > EDF_MOST_PORTABLE_SIGNALS)
        NOTE("EDFlib and pyedflib open no file of over %d signals.", EDF_MOST_PORTABLE_SIGNALS);
    file->fields[EDF_VARIANT] =
        is_plus ? (sample_bytes == 2 ? "EDF+C" : "BDF+C") : (sample_bytes == 2 ? "" : "24BIT");
    name_list changes = {0};
    const int64_t seconds_later = (start - fraction) / EDF_TICKS;
    edf_identify((double)seconds_later, is_plus, file, &changes);
    place_signals(file, &changes);
    if (changes.count > 0)
        NOTE("EDF's header has short fields of ASCII, and spells %s.", listed_names(&changes));
    return POLYAD_OK;
}
