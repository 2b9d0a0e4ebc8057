// The public statistics of a whole source.
#include "tensor/linalg/matrix.h"
#include "tensor/samples/mean.h"
#include "tensor/samples/range.h"
#include "tensor/samples/summary.h"

static polyad_status open_output(const polyad_source *source, int order, const int64_t *extent,
                                 const polyad_tensor *out, polyad_tensor *result) {
    PD_TRY(pd_output_open(out, source->samples.type, order, extent, result));
    return pd_check_apart(result, "samples", &source->samples);
}

polyad_status polyad_mean(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 1, (int64_t[]){pd_channels(source)}, out, &result));
    PD_TRY(pd_mean(source, &result));
    return pd_output_close(&result, out);
}

// The plain covariance if `out` is a matrix, and else one for each lag.
static polyad_status write_covariances(const polyad_source *source, const int64_t *lags,
                                       const polyad_tensor *out) {
    const int64_t channels = pd_channels(source);
    const bool has_lags = out->order == 3;
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, source, &stats));
    pd_sample_view view = pd_standard_view(source, &stats);
    if (pd_are_ordinary(out->type, 2, stats.peak, channels)) {
        view.scale = NULL;
        return has_lags ? pd_lagged_covariances(&view, out->extent[0], lags, out)
                        : pd_covariance(&view, out);
    }
    const polyad_tensor plain =
        pd_scope_matrix(&scope, pd_double_type(out->type), channels, channels);
    pd_unit *units = pd_scope_array(&scope, channels, sizeof *units);
    PD_TRY(scope.status);
    PD_AUTO(polyad_tensor) lagged = {0};
    if (has_lags) {
        PD_TRY(pd_tensor_new(plain.type, 3, out->extent, &lagged));
        PD_TRY(pd_lagged_covariances(&view, out->extent[0], lags, &lagged));
    }
    PD_TRY(pd_covariance(&view, &plain));
    for (int64_t c = 0; c < channels; c++)
        units[c] = pd_unit_of(stats.peak[c], creal(pd_entry(&plain, c, c)));
    const polyad_tensor *scaled = has_lags ? &lagged : &plain;
    PD_TRY(pd_restore_matrices(out->type, units, scaled));
    pd_copy(scaled, out);
    return POLYAD_OK;
}

polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 2, (int64_t[]){pd_channels(source), pd_channels(source)}, out,
                       &result));
    PD_TRY(write_covariances(source, NULL, &result));
    return pd_output_close(&result, out);
}

polyad_status polyad_lagged_covariances(const polyad_source *source, int64_t count,
                                        const int64_t *lags, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_REQUIRE(count >= 0 && (lags || count == 0), "%" PRId64 " lags are missing", count);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 3, (int64_t[]){count, pd_channels(source), pd_channels(source)}, out,
                       &result));
    PD_TRY(write_covariances(source, lags, &result));
    return pd_output_close(&result, out);
}

static polyad_status packed_statistic(const polyad_source *source, int order, bool is_cumulant,
                                      polyad_symmetric *out) {
    PD_TRY(pd_check_source(source));
    PD_TRY(pd_check_sample_kind(source->samples.type, false));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, source->samples.type, PD_NOT_A_STACK, order, pd_channels(source),
                             &result));
    PD_TRY(pd_check_apart(&result.entries, "samples", &source->samples));
    PD_AUTO(pd_scope) scope = {0};
    pd_summary summary;
    PD_TRY(
        pd_summary_new(&scope, source->samples.type, pd_channels(source), order, true, &summary));
    PD_TRY(pd_summary_take(source, is_cumulant, &summary));
    PD_TRY(is_cumulant || order == 1
               ? pd_summary_cumulant(&summary, &result)
               : pd_summary_write(&summary, summary.central.of_order[order], &result));
    return pd_symmetric_close(&result, out);
}

polyad_status polyad_moment(const polyad_source *source, int order, polyad_symmetric *out) {
    return packed_statistic(source, order, false, out);
}

polyad_status polyad_cumulant(const polyad_source *source, int order, polyad_symmetric *out) {
    return packed_statistic(source, order, true, out);
}

polyad_status polyad_complex_cumulant(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_TRY(pd_check_sample_kind(source->samples.type, true));
    PD_AUTO(pd_scope) scope = {0};
    pd_summary summary;
    PD_TRY(
        pd_summary_new(&scope, source->samples.type, pd_real_channels(source), 4, true, &summary));
    const int64_t pairs = polyad_symmetric_size(2, pd_channels(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 2, (int64_t[]){pairs, pairs}, out, &result));
    PD_TRY(pd_summary_take(source, true, &summary));
    PD_TRY(pd_summary_complex_cumulant(&summary, &result));
    return pd_output_close(&result, out);
}
