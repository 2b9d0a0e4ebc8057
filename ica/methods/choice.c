// Asks the records which method has a name, accepts the options and has room for the components.
#include "decomp/notes.h"
#include "decomp/solvers/monitor.h"
#include "ica/methods/method.h"

#include <string.h>

enum {
    MOST_METHODS = 32
};

// In the order of their bits.
static const struct {
    const char *name, *refusal;
} FEATURES[] = {
    {.name = "complex", .refusal = "takes real samples, not complex ones"},
    {.name = "noise", .refusal = "cannot be corrected for noise"},
    {.name = "order_3", .refusal = "cannot work at order 3"},
    {.name = "eigenmatrices", .refusal = "takes no eigenmatrices"},
    {.name = "from_samples", .refusal = "has no choice to work from samples"},
    {.name = "score", .refusal = "has no choice of score"},
    {.name = "lags", .refusal = "takes no lags"},
    {.name = "more_components", .refusal = "finds no more than there are channels"},
};

enum {
    FEATURE_COUNT = sizeof FEATURES / sizeof *FEATURES
};

const char *polyad_ica_feature_name(polyad_ica_feature feature) {
    for (int bit = 0; bit < FEATURE_COUNT; bit++)
        if (feature == 1U << bit)
            return FEATURES[bit].name;
    return NULL;
}

const polyad_ica_method_info *polyad_ica_method_describe(polyad_ica_method method) {
    return pd_ica_method_of(method) ? &pd_ica_method_of(method)->info : NULL;
}

const char *polyad_ica_method_name(polyad_ica_method method) {
    return pd_ica_method_of(method) ? pd_ica_method_of(method)->info.name : "unknown";
}

static bool accepts(polyad_ica_method method, unsigned features) {
    return (pd_ica_method_of(method)->info.accepts & features) == features;
}

// All of them, if no feature is asked for.
static pd_list_text methods_that_accept(unsigned features) {
    const char *names[MOST_METHODS];
    int64_t listed[MOST_METHODS];
    int64_t count = 0;
    for (polyad_ica_method method = 0; pd_ica_method_of(method); method++) {
        names[method] = polyad_ica_method_name(method);
        if (!features || (accepts(method, features) && !pd_ica_method_of(method)->choose))
            listed[count++] = method;
    }
    return pd_describe_list(count, listed, names, 0);
}

polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method) {
    PD_REQUIRE_POINTER(name);
    PD_REQUIRE_POINTER(method);
    for (polyad_ica_method known = 0; pd_ica_method_of(known); known++) {
        if (strcmp(name, polyad_ica_method_name(known)) == 0) {
            *method = known;
            return POLYAD_OK;
        }
    }
    return PD_FAIL(POLYAD_ERROR_ARGUMENT, "there is no method \"%s\"; the methods are %s", name,
                   methods_that_accept(0).text);
}

static unsigned features_used(const polyad_ica_options *options, polyad_type type) {
    return (pd_is_complex(type) ? POLYAD_ACCEPTS_COMPLEX : 0) |
           (pd_corrects_noise(options) ? POLYAD_ACCEPTS_NOISE : 0) |
           (options->cumulant_order == 3 ? POLYAD_ACCEPTS_ORDER_3 : 0) |
           (options->eigenmatrices ? POLYAD_ACCEPTS_EIGENMATRICES : 0) |
           (options->from_samples ? POLYAD_ACCEPTS_FROM_SAMPLES : 0) |
           (options->score ? POLYAD_ACCEPTS_SCORE : 0) |
           (options->lag_count ? POLYAD_ACCEPTS_LAGS : 0);
}

static polyad_status check_features(polyad_ica_method method, unsigned features) {
    for (int bit = 0; bit < FEATURE_COUNT; bit++) {
        const unsigned feature = features & 1U << bit;
        PD_REQUIRE(accepts(method, feature), "%s %s; that is for %s",
                   polyad_ica_method_name(method), FEATURES[bit].refusal,
                   methods_that_accept(feature).text);
    }
    return POLYAD_OK;
}

polyad_status pd_check_method_options(const polyad_ica_options *options, polyad_type type) {
    const int order = options->cumulant_order;
    PD_REQUIRE(pd_ica_method_of(options->method), "there is no method %d", (int)options->method);
    PD_REQUIRE(order == 3 || order == 4, "the cumulant's order must be 3 or 4, not %d", order);
    PD_REQUIRE((unsigned)options->score <= POLYAD_SCORE_CUBE, "there is no score %d",
               (int)options->score);
    PD_TRY(check_features(options->method, features_used(options, type)));
    PD_REQUIRE(order == 4 || !pd_is_complex(type), "order 3 is for real samples");
    PD_REQUIRE(order == 4 || !options->from_samples,
               "the choice to work from samples is for order 4");
    PD_REQUIRE(options->lag_count == 0 || (options->lag_count > 0 && options->lags),
               "%" PRId64 " lags are missing", options->lag_count);
    for (int64_t i = 0; i < options->lag_count; i++)
        PD_REQUIRE(options->lags[i] > 0, "a lag must be positive, not %" PRId64, options->lags[i]);
    PD_REQUIRE(options->starts >= 0, "the number of starts is %" PRId64, options->starts);
    return pd_check_control(&options->control);
}

polyad_status pd_check_component_count(const polyad_ica_options *options, int64_t channels) {
    PD_REQUIRE(options->components <= channels ||
                   accepts(options->method, POLYAD_ACCEPTS_MORE_COMPONENTS),
               "%" PRId64 " components cannot come from %" PRId64
               " channels by the method %s; that is for %s",
               options->components, channels, polyad_ica_method_name(options->method),
               methods_that_accept(POLYAD_ACCEPTS_MORE_COMPONENTS).text);
    return POLYAD_OK;
}

static polyad_ica_method resolve(polyad_ica_method method, const polyad_ica_options *options,
                                 polyad_type type, int64_t components, int64_t samples) {
    const pd_ica_method *record = pd_ica_method_of(method);
    return record->choose ? record->choose(options, type, components, samples) : method;
}

// The first that has room, so the automatic choice if that has; or NULL.
static const char *larger_method(const polyad_ica_options *options, polyad_type type,
                                 int64_t components, int64_t samples) {
    for (polyad_ica_method listed = 0; pd_ica_method_of(listed); listed++) {
        const polyad_ica_method method = resolve(listed, options, type, components, samples);
        if (accepts(method, features_used(options, type)) &&
            components <= pd_ica_method_of(method)->limit(options, type, components).most)
            return polyad_ica_method_name(method);
    }
    return NULL;
}

polyad_status pd_choose_method(const polyad_ica_options *options, polyad_type type,
                               int64_t components, int64_t samples, polyad_ica_method *method) {
    *method = resolve(options->method, options, type, components, samples);
    PD_TRY(check_features(*method, features_used(options, type)));
    const pd_component_limit limit = pd_ica_method_of(*method)->limit(options, type, components);
    if (components <= limit.most)
        return POLYAD_OK;
    const char *other = accepts(*method, POLYAD_ACCEPTS_MORE_COMPONENTS)
                            ? NULL
                            : larger_method(options, type, components, samples);
    return PD_FAIL(POLYAD_ERROR_MEMORY,
                   "%s takes at most %" PRId64 " components%s, not %" PRId64
                   ", which need about %.0f GB; ask for fewer%s%s",
                   polyad_ica_method_name(*method), limit.most,
                   limit.condition ? limit.condition : "", components, limit.bytes / 1e9,
                   other ? ", or use " : "", other ? other : "");
}
