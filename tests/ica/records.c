// Each method does what its description says.
#include "tests/support/signals.h"

SUITE(ica_records);

static polyad_ica_options using(polyad_ica_feature feature) {
    static const int64_t LAG = 2;
    return (polyad_ica_options){.components = feature == POLYAD_ACCEPTS_MORE_COMPONENTS ? 4 : 2,
                                .white_noise = feature == POLYAD_ACCEPTS_NOISE,
                                .cumulant_order = feature == POLYAD_ACCEPTS_ORDER_3 ? 3 : 4,
                                .eigenmatrices = feature == POLYAD_ACCEPTS_EIGENMATRICES,
                                .from_samples = feature == POLYAD_ACCEPTS_FROM_SAMPLES,
                                .score = feature == POLYAD_ACCEPTS_SCORE ? POLYAD_SCORE_EXP
                                                                         : POLYAD_SCORE_LOG_COSH,
                                .lags = &LAG,
                                .lag_count = feature == POLYAD_ACCEPTS_LAGS};
}

Test(ica_records, a_method_takes_the_features_that_it_lists_and_no_other) {
    const polyad_tensor *real =
        noisy(mixed(independent_sources(500, 2), mixing_of_condition(3, 2, 2)), 0.01);
    const polyad_tensor *complex_samples = gaussian(POLYAD_C128, SHAPE(500, 3));
    const polyad_ica_method_info *info = NULL;
    for (polyad_ica_method method = 0; (info = polyad_ica_method_describe(method)); method++) {
        polyad_ica_method named = POLYAD_ICA_AUTO;
        OK(polyad_ica_method_parse(info->name, &named));
        CHECK(named == method && strlen(info->summary) > 0);
        for (polyad_ica_feature feature = 1; polyad_ica_feature_name(feature); feature <<= 1) {
            const polyad_tensor *x = feature == POLYAD_ACCEPTS_COMPLEX ? complex_samples : real;
            polyad_ica_options options = using(feature);
            options.method = method;
            if (info->accepts & feature)
                OK(polyad_ica_fit(x, &options, empty_model()));
            else
                REFUSED(polyad_ica_fit(x, &options, empty_model()), ARGUMENT, info->name);
        }
    }
}

Test(ica_records, one_component_past_the_stated_limit_is_refused) {
    const polyad_ica_method_info *info = NULL;
    for (polyad_ica_method method = 0; (info = polyad_ica_method_describe(method)); method++) {
        const polyad_ica_options options = {.method = method,
                                            .components = info->most_components + 1};
        if (info->most_components)
            REFUSED(polyad_ica_fit(zeros(POLYAD_F64, SHAPE(2, options.components)), &options,
                                   empty_model()),
                    MEMORY, "at most");
        const polyad_ica_options complex_case = {.method = method,
                                                 .components = info->most_complex_components + 1};
        if (info->most_complex_components)
            REFUSED(polyad_ica_fit(zeros(POLYAD_C128, SHAPE(2, complex_case.components)),
                                   &complex_case, empty_model()),
                    MEMORY, "at most");
    }
}
