#include "cli/recording/runs.h"

#include "cli/recording/channels.h"
#include "cli/recording/marks.h"
#include "cli/recording/positions.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const double RATE_TOLERANCE = 1e-4; // a rate from a time column is no more exact

typedef struct {
    recording data;  // with its channels in the first run's order
    double *factors; // to the first run's units; NULL if all are 1
    int64_t start;
    polyad_tensor *room;
} run;

static polyad_status fill_runs(const recording *data, int64_t first, const polyad_tensor *block) {
    const int64_t parts = parts_of(data->type);
    const run *own = data->state;
    for (int64_t done = 0, count = 0; done < block->extent[0]; done += count) {
        while (first + done >= own->start + own->data.length)
            own++;
        const int64_t skipped = first + done - own->start;
        count = MIN(block->extent[0] - done, own->data.length - skipped);
        polyad_tensor to = range_of(block, 0, done, count);
        if (own->data.type == data->type) {
            TRY(recording_fill(&own->data, skipped, &to));
        } else {
            polyad_tensor from;
            TRY(recording_view(&own->data, skipped, count, own->room, &from));
            TRY(polyad_convert(&from, to.type, &to));
        }
        for (int64_t t = 0; own->factors && t < count; t++)
            for (int64_t i = 0; i < data->width * parts; i++)
                ((double *)to.data)[t * data->width * parts + i] *= own->factors[i / parts];
    }
    return POLYAD_OK;
}

static const char *rate_text(const recording *data) {
    return data->rate > 0 ? keep_text("a rate of %.10g Hz", data->rate) : "no rate (see --rate)";
}

static polyad_status check_kind(const recording *first, const recording *other) {
    if (!other->channels)
        return FAIL(POLYAD_ERROR_DATA, "%s is no recording, and so no run", other->path);
    if (fabs(first->rate - other->rate) > RATE_TOLERANCE * first->rate)
        return FAIL(POLYAD_ERROR_DATA, "%s has %s, but %s has %s; runs must agree", first->path,
                    rate_text(first), other->path, rate_text(other));
    if (is_complex_type(first->type) != is_complex_type(other->type))
        return FAIL(POLYAD_ERROR_DATA, "%s is %s, but %s is %s; runs must agree", first->path,
                    polyad_type_name(first->type), other->path, polyad_type_name(other->type));
    return POLYAD_OK;
}

static polyad_status match_run(const recording *first, const recording *other, index_list *order) {
    index_list rest = channels_with(other, CHANNEL_TIME, false);
    if (!first->has_names || !other->has_names) {
        *order = rest;
        if (first->has_names || other->has_names)
            NOTE("The runs' channels are matched by their order, since %s has no names.",
                 (first->has_names ? other : first)->path);
        return rest.count == first->width
                   ? POLYAD_OK
                   : FAIL(POLYAD_ERROR_DATA,
                          "%s has %" PRId64 " channels, but %s has %" PRId64 "; runs must agree",
                          first->path, first->width, other->path, rest.count);
    }
    name_list missing = {0};
    *order = (index_list){.count = first->width, .indices = KEPT(int64_t, first->width)};
    for (int64_t c = 0; c < first->width; c++) {
        const channel *found = channel_named(other, rest, first->channels[c].name);
        if (!found) {
            list_name(&missing, first->channels[c].name);
            continue;
        }
        order->indices[c] = found - other->channels;
        int64_t place = 0;
        while (rest.indices[place] != order->indices[c])
            place++;
        memmove(rest.indices + 1, rest.indices, (size_t)place * sizeof *rest.indices);
        rest.indices++;
        rest.count--;
    }
    const bool lacks = missing.count > 0;
    for (int64_t i = 0; !lacks && i < rest.count; i++)
        list_name(&missing, other->channels[rest.indices[i]].name);
    return missing.count == 0
               ? POLYAD_OK
               : FAIL(POLYAD_ERROR_DATA,
                      "%s lacks the channels %s of %s; runs must have the same channels",
                      (lacks ? other : first)->path, listed_names(&missing),
                      (lacks ? first : other)->path);
}

// A channel that is no signal in one run is none in all: a trigger may be silent in the others.
static polyad_status merge_channels(const char *first_path, run *own, recording *data) {
    double *factors = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        const channel *from = &own->data.channels[c];
        channel *to = &data->channels[c];
        factors[c] = *from->unit && *to->unit ? polyad_unit_ratio(from->unit, to->unit) : 1;
        if (to->role == CHANNEL_SIGNAL) {
            to->role = from->role;
            to->reason = from->reason;
        }
        if (isnan(factors[c]) && to->role == CHANNEL_SIGNAL)
            return FAIL(POLYAD_ERROR_DATA, "channel %s is in %s in %s, but in %s in %s", to->name,
                        to->unit, first_path, from->unit, own->data.path);
        if (!*from->unit != !*to->unit && to->role == CHANNEL_SIGNAL)
            NOTE("Not all runs state their units, so they are taken to be the same.");
        factors[c] = isnan(factors[c]) ? 1 : factors[c];
        own->factors = factors[c] != 1 ? factors : own->factors;
        to->unit = *to->unit ? to->unit : from->unit;
        to->step = fmax(to->step, from->step * factors[c]);
    }
    if (!has_positions(data))
        for (int64_t c = 0; c < data->width; c++)
            memcpy(data->channels[c].position, own->data.channels[c].position, 3 * sizeof(double));
    if (own->factors)
        NOTE("%s is converted to the units of %s.", own->data.path, first_path);
    if (own->factors || own->data.type != data->type)
        data->type = double_type(data->type);
    return POLYAD_OK;
}

static void append(const recording *next, recording *data) {
    if (data->length > 0)
        add_break(data, data->length);
    for (int64_t i = 0; i < next->break_count && next->breaks[i] < next->length; i++)
        add_break(data, data->length + next->breaks[i]);
    for (int64_t i = 0; data->rate > 0 && i < next->annotation_count; i++) {
        const annotation *mark = &next->annotations[i];
        const double first = fmin(fmax(mark->onset * next->rate, 0), (double)next->length);
        const double end = fmin((mark->onset + mark->duration) * next->rate, (double)next->length);
        add_annotation(data, (annotation){.onset = ((double)data->length + first) / data->rate,
                                          .duration = fmax(end - first, 0) / data->rate,
                                          .text = mark->text});
    }
    data->length += next->length;
    data->widest = MAX(data->widest, MAX(next->widest, next->width));
    data->extras = data->extras ? data->extras : next->extras;
    if (next->epoch_length != data->epoch_length)
        data->epoch_length = 0;
}

polyad_status recording_of_runs(int count, const recording *runs, recording *data) {
    for (int i = 0; i < count; i++)
        TRY(check_kind(runs, &runs[i]));
    const recording first = recording_columns(runs, channels_with(runs, CHANNEL_TIME, false));
    run *all = KEPT(run, count);
    int64_t *ends = KEPT(int64_t, count);
    *data = (recording){.type = first.type,
                        .width = first.width,
                        .channels = KEPT(channel, first.width),
                        .has_names = first.has_names,
                        .rate = first.rate,
                        .epoch_length = first.epoch_length,
                        .run_count = count,
                        .run_ends = ends,
                        .fill = fill_runs,
                        .state = all,
                        .format = first.format};
    for (int64_t c = 0; c < first.width; c++) // with no tie to the first one's file
        data->channels[c] = (channel){.name = first.channels[c].name,
                                      .unit = first.channels[c].unit,
                                      .heading = first.channels[c].heading};
    for (int i = 0; i < count; i++) {
        index_list order;
        TRY(match_run(&first, &runs[i], &order));
        all[i] = (run){.data = recording_columns(&runs[i], order),
                       .start = data->length,
                       .room = keep_tensor()};
        TRY(merge_channels(first.path, &all[i], data));
        append(&all[i].data, data);
        ends[i] = data->length;
    }
    NOTE("The %d files are runs, one after another with a break between them.", count);
    return POLYAD_OK;
}
