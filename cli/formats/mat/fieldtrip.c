// FieldTrip's raw data. `trial` is a cell of matrices, channels x samples, and `time` has a vector
// for each. `sampleinfo` has each trial's first and last sample in the original recording, counted
// from 1, and so have the artifacts in `cfg.artfctdef`. Any other cell of matrices is read alike.
#include "cli/formats/mat/mat.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int64_t length_of(const matvar_t *trials, int64_t i, bool in_columns) {
    return (int64_t)mat_cell(trials, i)->dims[in_columns];
}

static bool is_common(const matvar_t *trials, int axis) {
    for (int64_t i = 1; i < mat_size(trials); i++)
        if (mat_cell(trials, i)->dims[axis] != mat_cell(trials, 0)->dims[axis])
            return false;
    return true;
}

static polyad_status measure(const mat_file *file, matvar_t *trials, int axis, recording *data) {
    matvar_t *labels = NULL;
    TRY(mat_find_first(file, MAT_LABEL_NAMES, &labels));
    const size_t *first = mat_cell(trials, 0)->dims;
    const bool has_labelled_rows = mat_text_count(labels) == (int64_t)first[0];
    const bool in_columns = data->is_transposed =
        axis ? axis == SAMPLES_IN_COLUMNS
             : is_common(trials, 0) &&
                   (has_labelled_rows || !is_common(trials, 1) || first[1] > first[0]);
    data->width = (int64_t)first[!in_columns];
    if (!is_common(trials, !in_columns) || data->width > MOST_CHANNELS)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the arrays in %s differ in their channels, or have over %d", file->chosen,
                    MOST_CHANNELS);
    bool is_single = true;
    bool is_complex = false;
    for (int64_t i = 0; i < mat_size(trials); i++) {
        const matvar_t *trial = mat_cell(trials, i);
        if (trial->rank != 2 || mat_size(trial) == 0)
            return FAIL(POLYAD_ERROR_FORMAT, "%s{%" PRId64 "} is %s, and no matrix of samples",
                        file->chosen, i + 1, mat_shape(trial));
        if (i > 0)
            add_break(data, data->length);
        data->length += length_of(trials, i, in_columns);
        is_single &= trial->class_type == MAT_C_SINGLE;
        is_complex |= trial->isComplex != 0;
    }
    data->type =
        is_complex ? (is_single ? POLYAD_C64 : POLYAD_C128) : (is_single ? POLYAD_F32 : POLYAD_F64);
    if (mat_size(trials) > 1 && is_common(trials, in_columns))
        data->epoch_length = (int64_t)first[in_columns];
    data->channels = KEPT(channel, data->width);
    for (int64_t c = 0; mat_text_count(labels) == data->width && c < data->width; c++)
        data->channels[c].name = mat_text_at(labels, c);
    return POLYAD_OK;
}

static polyad_status join(const matvar_t *trials, recording *data) {
    TRY(keep_matrix(data->type, data->length, data->width, &data->samples));
    for (int64_t i = 0, first = 0; i < mat_size(trials); i++) {
        polyad_tensor from;
        TRY(mat_take_array(mat_cell(trials, i), &from));
        from = data->is_transposed ? transposed(&from) : from;
        polyad_tensor to = range_of(&data->samples, 0, first, from.extent[0]);
        TRY(polyad_convert(&from, to.type, &to));
        first += from.extent[0];
    }
    return POLYAD_OK;
}

typedef struct {
    double first, last;
    double reach; // the latest end of this one and those before it
    const char *text;
} artifact;

static int by_first(const void *a, const void *b) {
    const double firsts[] = {((const artifact *)a)->first, ((const artifact *)b)->first};
    return (firsts[0] > firsts[1]) - (firsts[0] < firsts[1]);
}

static matvar_t *artifact_kinds(const mat_file *file) {
    matvar_t *kinds = mat_field(mat_beside(file, "cfg"), "artfctdef", 0);
    return mat_size(kinds) == 1 && kinds->class_type == MAT_C_STRUCT ? kinds : NULL;
}

// In order. With no `list` they are only counted.
static int64_t list_artifacts(matvar_t *kinds, artifact *list) {
    int64_t count = 0;
    for (int64_t f = 0; f < mat_member_count(kinds); f++) {
        const matvar_t *spans = mat_field(mat_members(kinds)[f], "artifact", 0);
        const char *text = keep_text("BAD_%s", Mat_VarGetStructFieldnames(kinds)[f]);
        const int64_t rows = mat_is_real(spans) ? (int64_t)spans->dims[0] : 0;
        for (int64_t i = 0; i < rows; i++) {
            const artifact span = {.first = mat_number_at(spans, i),
                                   .last = mat_number_at(spans, rows + i),
                                   .text = text};
            if (span.first <= span.last && list)
                list[count] = span;
            count += span.first <= span.last;
        }
    }
    if (list)
        qsort(list, (size_t)count, sizeof *list, by_first);
    for (int64_t i = 0; list && i < count; i++)
        list[i].reach = fmax(list[i].last, i > 0 ? list[i - 1].reach : list[i].last);
    return count;
}

// Without `sampleinfo` the trials follow one another, as FieldTrip assumes too.
static double original_start(const matvar_t *places, int64_t trials, int64_t i, int64_t first) {
    return mat_is_real(places) && (int64_t)places->dims[0] == trials ? mat_number_at(places, i)
                                                                     : (double)first + 1;
}

static void take_artifacts(const mat_file *file, const matvar_t *trials, recording *data) {
    matvar_t *kinds = artifact_kinds(file);
    artifact *list = KEPT(artifact, list_artifacts(kinds, NULL));
    const int64_t count = list_artifacts(kinds, list);
    const matvar_t *places = mat_beside(file, "sampleinfo");
    for (int64_t i = 0, first = 0; i < mat_size(trials); i++) {
        const int64_t length = length_of(trials, i, data->is_transposed);
        const double start = original_start(places, mat_size(trials), i, first);
        const double end = start + (double)length;
        int64_t passed = 0;
        for (int64_t limit = count; passed < limit;) {
            const int64_t middle = (passed + limit) / 2;
            if (list[middle].reach < start)
                passed = middle + 1;
            else
                limit = middle;
        }
        for (const artifact *span = list + passed; span < list + count && span->first < end;
             span++) {
            const double from = fmax(span->first, start);
            if (span->last >= start)
                add_annotation(
                    data, (annotation){.onset = ((double)first + from - start) / data->rate,
                                       .duration = (fmin(span->last + 1, end) - from) / data->rate,
                                       .text = span->text});
        }
        first += length;
    }
}

polyad_status fieldtrip_read(mat_file *file, matvar_t *trials, const read_options *options,
                             recording *data) {
    matvar_t *times = NULL;
    file->has_trials = true;
    if (!mat_is_vector(trials))
        return FAIL(
            POLYAD_ERROR_ARGUMENT,
            "%s is a cell of %s, and no row of trials; name one of its arrays, such as %s{1}",
            file->chosen, mat_shape(trials), file->chosen);
    TRY(measure(file, trials, options->samples_axis, data));
    TRY(join(trials, data));
    for (const char **name = (const char *[]){"cfg", "sampleinfo", "time", NULL}; *name; name++)
        TRY(mat_find_beside(file, *name, &times));
    TRY(mat_describe_recording(file, mat_cell(times, 0), length_of(trials, 0, data->is_transposed),
                               data));
    if (data->rate > 0)
        take_artifacts(file, trials, data);
    return POLYAD_OK;
}

// Whatever has a row or a cell for each trial.
static void keep_trials(const mat_file *file, matvar_t *trials, index_list kept) {
    const int64_t count = mat_size(trials);
    matvar_t *times = mat_beside(file, "time");
    if (kept.count == count)
        return;
    if (mat_cell(times, 0))
        mat_pick(times, mat_axis_of_length(times, count), kept);
    matvar_t *about = mat_beside(file, "trialinfo");
    if (mat_size(about) > 0)
        mat_pick(about, (int64_t)about->dims[0] == count ? 0 : mat_axis_of_length(about, count),
                 kept);
    mat_pick(trials, mat_axis_of_length(trials, count), kept);
}

polyad_status fieldtrip_update(mat_file *file, const recording *data) {
    matvar_t *trials = NULL;
    TRY(mat_find(file, file->chosen, &trials));
    const int64_t count = mat_size(trials);
    const matvar_t *places = mat_beside(file, "sampleinfo");
    matvar_t *times = mat_beside(file, "time");
    index_list kept = {.indices = KEPT(int64_t, count)};
    double *firsts = KEPT(double, 2 * count);
    double *lasts = KEPT(double, count);
    AUTO(polyad_tensor) room = {0};
    for (int64_t i = 0, start = 0, length = 0; i < count; i++, start += length) {
        length = length_of(trials, i, file->as_read.is_transposed);
        const int64_t from = MAX(start, data->first_sample);
        const int64_t taken = MIN(start + length, data->first_sample + data->length) - from;
        if (taken <= 0)
            continue;
        polyad_tensor part;
        matvar_t *samples = NULL;
        TRY(recording_view(data, from - data->first_sample, taken, &room, &part));
        part = data->is_transposed ? transposed(&part) : part;
        TRY(mat_of_array(&part, &samples));
        mat_replace(mat_cell(trials, i), samples);
        matvar_t *own = mat_cell(times, i);
        if (taken < length)
            mat_pick(own, mat_axis_of_length(own, length), index_range(from - start, taken));
        firsts[kept.count] = original_start(places, count, i, start) + (double)(from - start);
        lasts[kept.count] = firsts[kept.count] + (double)taken - 1;
        kept.indices[kept.count++] = i;
    }
    keep_trials(file, trials, kept);
    if (data->has_new_rate && file->as_read.rate > 0)
        mat_scale(times, file->as_read.rate / data->rate);
    memcpy(firsts + kept.count, lasts, (size_t)kept.count * sizeof *lasts);
    if (data->is_cut && (places || artifact_kinds(file)))
        mat_put_beside(file, "sampleinfo", mat_of_numbers(kept.count, 2, firsts));
    return POLYAD_OK;
}
