#include "tensor/samples/summary.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/channel_stats.h"

#include <math.h>
#include <string.h>

polyad_status pd_summary_new(pd_scope *scope, int64_t channels, int order, bool for_one_cumulant,
                             pd_summary *summary) {
    int64_t size = 0;
    PD_REQUIRE(order >= 1, "the order of a moment or cumulant is at least 1, not %d", order);
    PD_TRY(pd_symmetric_size(order, channels, &size));
    *summary = (pd_summary){.samples = 0,
                            .channels = channels,
                            .order = order,
                            .mean = pd_scope_zeros(scope, channels, sizeof(double))};
    for (int n = order; n >= 2; n--)
        if (!for_one_cumulant || n != order - 1)
            summary->central.of_order[n] =
                pd_scope_zeros(scope, polyad_symmetric_size(n, channels), sizeof(double));
    return scope->status;
}

// Brings a packed statistic of scaled channels back to their own units.
static void unscale(const double *scale, bool in_pairs, int order, int64_t channels,
                    double *entries) {
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    do {
        double factor = 1;
        for (int m = 0; m < order - 1; m++)
            factor *= scale[prefix[m] >> in_pairs];
        for (int64_t i = prefix[order - 2]; i < channels; i++)
            *entries++ /= factor * scale[i >> in_pairs];
    } while (pd_multiset_next(order - 1, channels, prefix));
}

polyad_status pd_summary_take(const polyad_source *source, bool centres, pd_summary *summary) {
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, source, &stats));
    pd_sample_view view = pd_standard_view(source, &stats);
    view.is_single = pd_is_single(source->samples.type);
    for (int64_t c = 0; !centres && c < pd_channels(source); c++)
        stats.scale[c] = pd_scale_for(stats.peak[c] + fabs(stats.mean[c]));
    view.centre = centres ? view.centre : NULL;
    if (summary->order > 1)
        PD_TRY(pd_moments(&view, &summary->central));
    for (int n = 2; n <= summary->order; n++)
        if (summary->central.of_order[n])
            unscale(stats.scale, pd_is_complex(source->samples.type), n, summary->channels,
                    summary->central.of_order[n]);
    summary->samples = stats.samples;
    memcpy(summary->mean, stats.mean, (size_t)summary->channels * sizeof(double));
    return POLYAD_OK;
}

// The series of outer powers of one vector.
static pd_series series_of(const pd_powers *powers) {
    pd_series series = {0};
    for (int n = 0; n <= powers->order; n++)
        series.of_order[n] = powers->table[n].data;
    return series;
}

// Adds `weight` times the summary's moment about a point `offset` below its mean:
//     moment(S) = sum over the subsets B of the indices S of central(B) offset^(S - B).
static void add_moment_about(const pd_summary *summary, const pd_powers *offset, int order,
                             double weight, double *out) {
    double one = 1;
    pd_series central = summary->central;
    central.of_order[0] = &one;
    const pd_series powers = series_of(offset);
    pd_add_splits(&offset->packing, order, weight, &central, &powers, out);
    pd_add_splits(&offset->packing, order, weight, &powers, &central, out);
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
    pd_powers powers;
    PD_TRY(pd_summary_new(&scope, channels, summary->order, false, &merged));
    pd_powers_new(&scope, POLYAD_F64, summary->order, channels, 1, &powers);
    const polyad_tensor offset = pd_scope_matrix(&scope, POLYAD_F64, channels, 1);
    PD_TRY(scope.status);
    merged.samples = summary->samples + other->samples;
    const pd_summary *const parts[] = {summary, other};
    for (int64_t c = 0; c < channels; c++)
        merged.mean[c] = summary->mean[c] + (other->mean[c] - summary->mean[c]) *
                                                ((double)other->samples / (double)merged.samples);
    for (int part = summary->samples == 0; part < 2; part++) {
        pd_real_combine(channels, 1, parts[part]->mean, -1, merged.mean, offset.data);
        pd_powers_fill(&powers, &offset);
        for (int n = 2; n <= summary->order; n++)
            add_moment_about(parts[part], &powers, n,
                             (double)parts[part]->samples / (double)merged.samples,
                             merged.central.of_order[n]);
    }
    summary->samples = merged.samples;
    memcpy(summary->mean, merged.mean, (size_t)channels * sizeof(double));
    for (int n = 2; n <= summary->order && merged.central.of_order[n]; n++)
        memcpy(summary->central.of_order[n], merged.central.of_order[n],
               (size_t)pd_packing_size(&powers.packing, n) * sizeof(double));
    return POLYAD_OK;
}

static void write_entries(const double *entries, const polyad_symmetric *out) {
    const polyad_tensor view = pd_vector_view(POLYAD_F64, entries, out->entries.extent[0]);
    pd_copy(&view, &out->entries);
}

polyad_status pd_summary_moment(const pd_summary *summary, const polyad_symmetric *out) {
    PD_AUTO(pd_scope) scope = {0};
    pd_powers powers;
    pd_powers_new(&scope, POLYAD_F64, out->order, summary->channels, 1, &powers);
    double *moment = pd_scope_zeros(&scope, out->entries.extent[0], sizeof *moment);
    PD_TRY(scope.status);
    const polyad_tensor mean = polyad_matrix_view(POLYAD_F64, summary->mean, summary->channels, 1);
    pd_powers_fill(&powers, &mean);
    add_moment_about(summary, &powers, out->order, 1, moment);
    write_entries(moment, out);
    return POLYAD_OK;
}

polyad_status pd_summary_cumulant(const pd_summary *summary, const polyad_symmetric *out) {
    if (out->order == 1) {
        write_entries(summary->mean, out);
        return POLYAD_OK;
    }
    PD_AUTO(pd_scope) scope = {0};
    pd_series moments = summary->central;
    double *cumulant = pd_scope_array(&scope, out->entries.extent[0], sizeof *cumulant);
    PD_TRY(scope.status);
    moments.of_order[out->order] = memcpy(cumulant, moments.of_order[out->order],
                                          (size_t)out->entries.extent[0] * sizeof *cumulant);
    PD_TRY(pd_cumulant_from_moments(out->order, summary->channels, &moments));
    write_entries(cumulant, out);
    return POLYAD_OK;
}

polyad_status pd_summary_complex_cumulant(const pd_summary *summary, const polyad_tensor *out) {
    PD_AUTO(polyad_symmetric) of_parts = {0};
    PD_TRY(pd_symmetric_open(&(polyad_symmetric){0}, POLYAD_F64, PD_NOT_A_STACK, 4,
                             summary->channels, &of_parts));
    PD_TRY(pd_summary_cumulant(summary, &of_parts));
    return pd_complex_cumulant_from_parts(&of_parts, out);
}
