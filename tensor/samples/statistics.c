// The public statistics of a source.
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"
#include "tensor/samples/survey.h"

static void write_mean(const pd_survey *survey, const polyad_tensor *out) {
    const polyad_tensor mean =
        pd_vector_view(pd_double_type(out->type), survey->mean, out->extent[0]);
    pd_copy(&mean, out);
}

polyad_status polyad_mean(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, source->samples.type, 1, &source->samples.extent[1], &result));
    PD_TRY(pd_check_apart(&result, "samples", &source->samples));
    PD_AUTO(pd_scope) scope = {0};
    pd_survey survey;
    PD_TRY(pd_survey_take(&scope, source, &survey));
    write_mean(&survey, &result);
    return pd_output_close(&result, out);
}

polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, source->samples.type, 2,
                          (int64_t[]){pd_channels(source), pd_channels(source)}, &result));
    PD_TRY(pd_check_apart(&result, "samples", &source->samples));
    PD_AUTO(pd_scope) scope = {0};
    pd_survey survey;
    PD_TRY(pd_survey_take(&scope, source, &survey));
    PD_TRY(pd_covariance(&(pd_feed){source, survey.mean, .expected_samples = survey.samples},
                         &result));
    return pd_output_close(&result, out);
}

// Brings a packed statistic of the standard feed back to the channels' own units.
static void unscale(const pd_survey *survey, int order, int64_t channels, double *entries) {
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    do {
        double scale = 1;
        for (int m = 0; m < order - 1; m++)
            scale *= survey->scale[prefix[m]];
        for (int64_t i = prefix[order - 2]; i < channels; i++)
            *entries++ /= scale * survey->scale[i];
    } while (pd_multiset_next(order - 1, channels, prefix));
}

polyad_status polyad_cumulant(const polyad_source *source, int order, polyad_symmetric *out) {
    PD_TRY(pd_check_source(source));
    const polyad_type type = source->samples.type;
    PD_REQUIRE(!pd_is_complex(type), "the cumulants of complex samples are not symmetric");
    PD_REQUIRE(order >= 1, "a cumulant's order is at least 1, not %d", order);
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, type, PD_NOT_A_STACK, order, pd_channels(source), &result));
    PD_TRY(pd_check_apart(&result.entries, "samples", &source->samples));
    PD_AUTO(pd_scope) scope = {0};
    pd_survey survey;
    PD_TRY(pd_survey_take(&scope, source, &survey));
    if (order == 1) {
        write_mean(&survey, &result.entries);
        return pd_symmetric_close(&result, out);
    }
    pd_feed feed = pd_standard_feed(source, &survey);
    feed.is_single = pd_is_single(type);
    PD_AUTO(polyad_symmetric) cumulant = {0};
    PD_TRY(pd_cumulant(&feed, order, &cumulant));
    unscale(&survey, order, cumulant.dimension, cumulant.entries.data);
    pd_copy(&cumulant.entries, &result.entries);
    return pd_symmetric_close(&result, out);
}
