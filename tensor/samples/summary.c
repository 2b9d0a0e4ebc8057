#include "tensor/samples/summary.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/channel_stats.h"
#include "tensor/samples/range.h"
#include "tensor/samples/underflow.h"

#include <math.h>
#include <string.h>

polyad_status pd_summary_new(pd_scope *scope, polyad_type type, int64_t channels, int order,
                             bool for_one_cumulant, pd_summary *summary) {
    int64_t size = 0;
    PD_REQUIRE(order >= 1, "the order of a moment or cumulant is at least 1, not %d", order);
    PD_TRY(pd_symmetric_size(order, channels, &size));
    *summary = (pd_summary){.type = type,
                            .channels = channels,
                            .order = order,
                            .for_one_cumulant = for_one_cumulant,
                            .mean = pd_scope_zeros(scope, channels, sizeof(double)),
                            .peak = pd_scope_zeros(scope, channels, sizeof(double))};
    for (int n = order; n >= 2; n--)
        if (!for_one_cumulant || n != order - 1 || n == 2)
            summary->central.of_order[n] =
                pd_scope_zeros(scope, polyad_symmetric_size(n, channels), sizeof(double));
    return scope->status;
}

static double peak_of(const pd_summary *summary, int64_t real_channel) {
    return summary->peak[real_channel / pd_parts(summary->type)];
}

polyad_status pd_summary_take(const polyad_source *source, bool centres, pd_summary *summary) {
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, source, &stats));
    pd_sample_view view = pd_standard_view(source, &stats);
    view.is_single = pd_is_single(source->samples.type);
    view.centre = centres ? view.centre : NULL;
    for (int64_t c = 0; c < pd_channels(source); c++) {
        summary->peak[c] = stats.peak[c] + (centres ? 0 : fabs(stats.mean[c]));
        stats.scale[c] = pd_scale_for(summary->peak[c]);
    }
    summary->samples = stats.samples;
    memcpy(summary->mean, stats.mean, (size_t)summary->channels * sizeof(double));
    const int order = summary->order;
    if (order == 1)
        return POLYAD_OK;
    if (summary->for_one_cumulant && order == 3 &&
        pd_are_ordinary(summary->type, order, summary->peak, summary->channels))
        summary->central.of_order[2] = NULL; // it would only give the spreads
    PD_TRY(pd_moments(&view, &summary->central));
    bool needs_double = false;
    if (view.is_single)
        PD_TRY(pd_may_have_underflowed(&view, summary->peak, order,
                                       summary->central.of_order[order], &needs_double));
    view.is_single = false;
    return needs_double ? pd_moments(&view, &summary->central) : POLYAD_OK;
}

// The series of outer powers of one vector.
static pd_series series_of(const pd_powers *powers) {
    pd_series series = {0};
    for (int n = 0; n <= powers->order; n++)
        series.of_order[n] = powers->table[n].data;
    return series;
}

// The part's central moments under the scales of `whole`, whose peaks are no lower. If any differs,
// they are copies that the scope owns. `powers` is room.
static polyad_status rescale(pd_scope *scope, const pd_summary *part, const pd_summary *whole,
                             const pd_powers *powers, pd_series *central) {
    const polyad_tensor ratios = pd_scope_matrix(scope, POLYAD_F64, part->channels, 1);
    PD_TRY(scope->status);
    bool differs = false;
    for (int64_t c = 0; c < part->channels; c++) {
        const double peak = peak_of(part, c);
        *pd_at(&ratios, c, 0) = peak > 0 ? pd_scale_for(peak_of(whole, c)) / pd_scale_for(peak) : 1;
        differs |= *pd_at(&ratios, c, 0) != 1;
    }
    *central = part->central;
    if (!differs)
        return POLYAD_OK;
    pd_powers_fill(powers, &ratios);
    for (int n = 2; n <= powers->order; n++) {
        const int64_t size = pd_packing_size(&powers->packing, n);
        const double *factors = powers->table[n].data;
        double *moment = central->of_order[n] = pd_scope_array(scope, size, sizeof *moment);
        PD_TRY(scope->status);
        for (int64_t first = 0; first < size; first += PD_ENTRIES_BETWEEN_CHECKS) {
            PD_TRY(pd_check_interruption());
            for (int64_t e = first; e < pd_min(size, first + PD_ENTRIES_BETWEEN_CHECKS); e++)
                moment[e] = part->central.of_order[n][e] * factors[e];
        }
    }
    return POLYAD_OK;
}

// Adds to each moment that `whole` has the part's own about the whole's mean, times the part's
// share of the samples. With `offset` the part's mean less that of the whole,
//     moment(S) = sum over the subsets B of the indices S of central(B) offset^(S - B).
static polyad_status add_part(const pd_summary *part, const pd_summary *whole) {
    PD_AUTO(pd_scope) scope = {0};
    pd_powers powers;
    pd_powers_new(&scope, POLYAD_F64, whole->order, whole->channels, 1, &powers);
    const polyad_tensor offset = pd_scope_matrix(&scope, POLYAD_F64, whole->channels, 1);
    PD_TRY(scope.status);
    pd_series central;
    PD_TRY(rescale(&scope, part, whole, &powers, &central));
    double one = 1;
    central.of_order[0] = &one;
    for (int64_t c = 0; c < whole->channels; c++)
        *pd_at(&offset, c, 0) = (part->mean[c] - whole->mean[c]) * pd_scale_for(peak_of(whole, c));
    pd_powers_fill(&powers, &offset);
    const pd_series offsets = series_of(&powers);
    const double weight = (double)part->samples / (double)whole->samples;
    for (int n = 2; n <= whole->order; n++) {
        double *moment = whole->central.of_order[n];
        if (!moment)
            continue;
        PD_TRY(pd_add_splits(&powers.packing, n, weight, &central, &offsets, moment));
        PD_TRY(pd_add_splits(&powers.packing, n, weight, &offsets, &central, moment));
    }
    return POLYAD_OK;
}

// Raises the whole's peaks to about the part's farthest distance from the whole's mean.
static void cover_part(const pd_summary *part, const pd_summary *whole) {
    for (int64_t c = 0; c < whole->channels; c++) {
        double *peak = &whole->peak[c / pd_parts(whole->type)];
        *peak = fmax(*peak, fmax(peak_of(part, c), fabs(part->mean[c] - whole->mean[c])));
    }
}

// Merging central moments (Chan, Golub and LeVeque 1979 for order 2; Pebay 2008 for any order):
//     merged.central = sum over the parts of weight * (the part's moment about merged.mean),
// where a part's weight is its share of the samples.
polyad_status pd_summary_merge(pd_summary *summary, const pd_summary *other) {
    if (other->samples == 0)
        return POLYAD_OK;
    const int64_t channels = summary->channels;
    PD_AUTO(pd_scope) scope = {0};
    pd_summary merged;
    PD_TRY(pd_summary_new(&scope, summary->type, channels, summary->order, false, &merged));
    merged.samples = summary->samples + other->samples;
    const pd_summary *const parts[] = {summary, other};
    for (int64_t c = 0; c < channels; c++)
        merged.mean[c] = summary->mean[c] + (other->mean[c] - summary->mean[c]) *
                                                ((double)other->samples / (double)merged.samples);
    for (int part = summary->samples == 0; part < 2; part++)
        cover_part(parts[part], &merged);
    for (int part = summary->samples == 0; part < 2; part++)
        PD_TRY(add_part(parts[part], &merged));
    // Nothing fails or is interrupted from here on.
    summary->samples = merged.samples;
    memcpy(summary->mean, merged.mean, (size_t)channels * sizeof(double));
    memcpy(summary->peak, merged.peak, (size_t)channels * sizeof(double));
    for (int n = 2; n <= summary->order && merged.central.of_order[n]; n++)
        memcpy(summary->central.of_order[n], merged.central.of_order[n],
               (size_t)polyad_symmetric_size(n, channels) * sizeof(double));
    return POLYAD_OK;
}

// Of each channel, real or complex. Without second moments its peak stands for its spread.
static pd_unit unit_of(const pd_summary *summary, int64_t channel) {
    const double *second = summary->central.of_order[2];
    const int64_t parts = pd_parts(summary->type);
    double mean_square = 0;
    for (int64_t c = parts * channel; c < parts * (channel + 1); c++)
        mean_square += second ? second[pd_pair_position(summary->channels, c, c)] : 1;
    return pd_unit_of(summary->peak[channel], mean_square);
}

static polyad_status write_entries(const double *entries, const polyad_symmetric *out) {
    const int64_t size = out->entries.extent[0];
    for (int64_t first = 0; first < size; first += PD_ENTRIES_BETWEEN_CHECKS) {
        const int64_t count = pd_min(size - first, PD_ENTRIES_BETWEEN_CHECKS);
        const polyad_tensor from = pd_vector_view(POLYAD_F64, entries + first, count);
        const polyad_tensor to = pd_range(&out->entries, 0, first, count);
        PD_TRY(pd_check_interruption());
        pd_copy(&from, &to);
    }
    return POLYAD_OK;
}

polyad_status pd_summary_write(const pd_summary *summary, double *entries,
                               const polyad_symmetric *out) {
    PD_AUTO(pd_scope) scope = {0};
    pd_unit *units = pd_scope_array(&scope, summary->channels, sizeof *units);
    PD_TRY(scope.status);
    for (int64_t c = 0; c < summary->channels; c++)
        units[c] = unit_of(summary, c);
    PD_TRY(pd_restore_packed(summary->type, units, out->order, summary->channels, entries));
    return write_entries(entries, out);
}

polyad_status pd_summary_moment(const pd_summary *summary, const polyad_symmetric *out) {
    if (out->order == 1)
        return write_entries(summary->mean, out);
    PD_AUTO(pd_scope) scope = {0};
    pd_summary plain; // about a mean of 0
    PD_TRY(pd_summary_new(&scope, summary->type, summary->channels, 2, false, &plain));
    plain.samples = summary->samples;
    plain.order = out->order;
    if (out->order > 2)
        plain.central.of_order[out->order] =
            pd_scope_zeros(&scope, out->entries.extent[0], sizeof(double));
    PD_TRY(scope.status);
    cover_part(summary, &plain);
    PD_TRY(add_part(summary, &plain));
    return pd_summary_write(&plain, plain.central.of_order[out->order], out);
}

// Of the scaled channels.
static polyad_status take_cumulant(const pd_summary *summary, int order, double *cumulant) {
    pd_series moments = summary->central;
    PD_TRY(pd_copy_entries(moments.of_order[order], polyad_symmetric_size(order, summary->channels),
                           cumulant));
    moments.of_order[order] = cumulant;
    return pd_cumulant_from_moments(order, summary->channels, &moments);
}

polyad_status pd_summary_cumulant(const pd_summary *summary, const polyad_symmetric *out) {
    if (out->order == 1)
        return write_entries(summary->mean, out);
    PD_AUTO(pd_scope) scope = {0};
    double *cumulant = pd_scope_array(&scope, out->entries.extent[0], sizeof *cumulant);
    PD_TRY(scope.status);
    PD_TRY(take_cumulant(summary, out->order, cumulant));
    return pd_summary_write(summary, cumulant, out);
}

polyad_status pd_summary_complex_cumulant(const pd_summary *summary, const polyad_tensor *out) {
    PD_AUTO(polyad_symmetric) of_parts = {0};
    PD_TRY(pd_symmetric_open(&(polyad_symmetric){0}, POLYAD_F64, PD_NOT_A_STACK, 4,
                             summary->channels, &of_parts));
    const int64_t pairs = out->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor scaled = pd_scope_matrix(&scope, POLYAD_C128, pairs, pairs);
    pd_unit *units = pd_scope_array(&scope, pairs, sizeof *units);
    PD_TRY(scope.status);
    for (int64_t i = 0, pair = 0; i < summary->channels / 2; i++)
        for (int64_t k = i; k < summary->channels / 2; k++)
            units[pair++] = pd_unit_product(unit_of(summary, i), unit_of(summary, k));
    PD_TRY(take_cumulant(summary, 4, of_parts.entries.data));
    PD_TRY(pd_complex_cumulant_from_parts(&of_parts, &scaled));
    PD_TRY(pd_restore_matrices(summary->type, units, &scaled));
    pd_copy(&scaled, out);
    return POLYAD_OK;
}
