// The public statistics of a whole source.
#include "tensor/samples/mean.h"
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

polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 2, (int64_t[]){pd_channels(source), pd_channels(source)}, out,
                       &result));
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, source, &stats));
    PD_TRY(pd_covariance(&(pd_sample_view){.source = source,
                                           .centre = stats.mean,
                                           .expected_samples = stats.samples},
                         &result));
    return pd_output_close(&result, out);
}

polyad_status polyad_lagged_covariances(const polyad_source *source, int64_t count,
                                        const int64_t *lags, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_REQUIRE(count >= 0 && (lags || count == 0), "%" PRId64 " lags are missing", count);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 3, (int64_t[]){count, pd_channels(source), pd_channels(source)}, out,
                       &result));
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, source, &stats));
    PD_TRY(pd_lagged_covariances(&(pd_sample_view){.source = source,
                                                   .centre = stats.mean,
                                                   .expected_samples = stats.samples},
                                 count, lags, &result));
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
    PD_TRY(pd_summary_new(&scope, pd_channels(source), order, true, &summary));
    PD_TRY(pd_summary_take(source, is_cumulant, &summary));
    if (is_cumulant || order == 1) {
        PD_TRY(pd_summary_cumulant(&summary, &result));
    } else {
        const polyad_tensor moment =
            pd_vector_view(POLYAD_F64, summary.central.of_order[order], result.entries.extent[0]);
        pd_copy(&moment, &result.entries);
    }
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
    PD_TRY(pd_summary_new(&scope, pd_real_channels(source), 4, true, &summary));
    const int64_t pairs = polyad_symmetric_size(2, pd_channels(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(source, 2, (int64_t[]){pairs, pairs}, out, &result));
    PD_TRY(pd_summary_take(source, true, &summary));
    PD_TRY(pd_summary_complex_cumulant(&summary, &result));
    return pd_output_close(&result, out);
}
