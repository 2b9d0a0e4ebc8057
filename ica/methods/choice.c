// The methods' names, what each accepts, and the choice among them and their routes.
#include "decomp/solvers/monitor.h"
#include "ica/methods/methods.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FOR_AUTOMATIC_JADE = 20,
    // Above these, passes over the samples cost less than the cumulant, even on EEG.
    MOST_FOR_STORED_MD = 32,
    MOST_FOR_STORED_STOTD = 40,
    // Each limit is where a fit takes a few gigabytes.
    MOST_REAL_COMPONENTS = 160,
    MOST_COMPLEX_COMPONENTS = 80,
    MOST_THIRD_ORDER_COMPONENTS = 500,
    MOST_SAMPLED_COMPONENTS = 2048,
    MOST_LAGGED_ENTRIES = 1 << 27
};

static const char *const NAMES[] = {"auto",   "hoevd",    "md",      "jade", "stotd",
                                    "picard", "picard-o", "fastica", "sobi"};
static const int64_t DEFAULT_LAGS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

const char *polyad_ica_method_name(polyad_ica_method method) {
    return (unsigned)method <= POLYAD_ICA_SOBI ? NAMES[method] : "unknown";
}

polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method) {
    PD_REQUIRE_POINTER(name);
    PD_REQUIRE_POINTER(method);
    for (polyad_ica_method known = POLYAD_ICA_AUTO; known <= POLYAD_ICA_SOBI; known++) {
        if (strcmp(name, NAMES[known]) == 0) {
            *method = known;
            return POLYAD_OK;
        }
    }
    return PD_FAIL(POLYAD_ERROR_ARGUMENT,
                   "there is no method \"%s\"; the methods are auto, hoevd, md, jade, stotd, "
                   "picard, picard-o, fastica and sobi",
                   name);
}

static polyad_status check_own_options(const pd_method *method, const polyad_ica_options *options) {
    const polyad_ica_method kind = method->method;
    const char *name = NAMES[kind];
    PD_REQUIRE(!method->eigenmatrices || kind == POLYAD_ICA_JADE || kind == POLYAD_ICA_AUTO,
               "eigenmatrices are for jade, not %s", name);
    PD_REQUIRE((unsigned)method->score <= POLYAD_SCORE_CUBE, "there is no score %d",
               (int)method->score);
    PD_REQUIRE(!method->score || kind == POLYAD_ICA_FASTICA,
               "the choice of score is for fastica, not %s", name);
    PD_REQUIRE(!method->from_samples ||
                   (method->order == 4 && (kind == POLYAD_ICA_MD || kind == POLYAD_ICA_STOTD)),
               "the choice to work from samples is for md and stotd, at order 4");
    PD_REQUIRE(!method->corrects_noise || !pd_uses_scores(kind),
               "%s cannot be corrected for noise; md, jade, stotd, hoevd and sobi can", name);
    PD_REQUIRE(!options->lag_count || kind == POLYAD_ICA_SOBI, "lags are for sobi, not %s", name);
    PD_REQUIRE(method->lag_count > 0 && method->lags, "%" PRId64 " lags are missing",
               method->lag_count);
    for (int64_t i = 0; i < method->lag_count; i++)
        PD_REQUIRE(method->lags[i] > 0, "a lag must be positive, not %" PRId64, method->lags[i]);
    return POLYAD_OK;
}

polyad_status pd_method_of(const polyad_ica_options *options, polyad_type type, pd_method *method) {
    const polyad_ica_method kind = options->method;
    PD_REQUIRE((unsigned)kind <= POLYAD_ICA_SOBI, "there is no method %d", (int)kind);
    *method = (pd_method){
        .method = kind,
        .order = options->cumulant_order ? options->cumulant_order : 4,
        .eigenmatrices = options->eigenmatrices,
        .from_samples = options->from_samples,
        .corrects_noise = options->white_noise || options->noise_covariance,
        .score = options->score,
        .lags = options->lag_count ? options->lags : DEFAULT_LAGS,
        .lag_count = options->lag_count ? options->lag_count
                                        : (int64_t)(sizeof DEFAULT_LAGS / sizeof *DEFAULT_LAGS),
        .solver = {.starts = options->starts, .seed = options->seed, .control = options->control}};
    const bool takes_order_3 = kind == POLYAD_ICA_HOEVD || kind == POLYAD_ICA_MD;
    const bool is_real_only =
        kind == POLYAD_ICA_MD || kind == POLYAD_ICA_STOTD || pd_uses_scores(kind);
    PD_REQUIRE(!is_real_only || !pd_is_complex(type),
               "%s takes real samples; jade, hoevd and sobi take complex ones", NAMES[kind]);
    PD_REQUIRE(method->order == 3 || method->order == 4,
               "the cumulant's order must be 3 or 4, not %d", method->order);
    PD_REQUIRE(method->order == 4 || (takes_order_3 && !pd_is_complex(type)),
               "order 3 is for hoevd and md, on real samples");
    PD_TRY(check_own_options(method, options));
    PD_REQUIRE(options->starts >= 0, "the number of starts is %" PRId64, options->starts);
    return pd_check_control(&options->control);
}

static polyad_status check_size(const pd_method *method, polyad_type type, int64_t components) {
    const char *name = NAMES[method->method];
    const double n = (double)components;
    if (method->method == POLYAD_ICA_SOBI) {
        if ((double)method->lag_count * n * n <= MOST_LAGGED_ENTRIES)
            return POLYAD_OK;
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "sobi takes at most %.0f lags of %.0f components, not %" PRId64,
                       floor(MOST_LAGGED_ENTRIES / (n * n)), n, method->lag_count);
    }
    const int most = method->from_samples  ? MOST_SAMPLED_COMPONENTS
                     : method->order == 3  ? MOST_THIRD_ORDER_COMPONENTS
                     : pd_is_complex(type) ? MOST_COMPLEX_COMPONENTS
                                           : MOST_REAL_COMPONENTS;
    if (components <= most)
        return POLYAD_OK;
    const double bytes = method->from_samples ? 500 * n * n
                         : method->order == 3 ? 20 * pow(n, 3)
                                              : 5 * pow(n * (double)pd_parts(type), 4);
    const char *other = method->from_samples  ? ""
                        : pd_is_complex(type) ? ", or use sobi"
                                              : ", or use picard or md at order 4";
    return PD_FAIL(POLYAD_ERROR_MEMORY,
                   "%s takes at most %d components, not %.0f, which need about %.0f GB; ask for "
                   "fewer%s",
                   name, most, n, bytes / 1e9, other);
}

polyad_status pd_method_settle(pd_method *method, polyad_type type, int64_t components) {
    if (method->method == POLYAD_ICA_AUTO) {
        const bool suits_jade =
            components <= MOST_FOR_AUTOMATIC_JADE || pd_is_complex(type) || method->eigenmatrices;
        method->method = suits_jade               ? POLYAD_ICA_JADE
                         : method->corrects_noise ? POLYAD_ICA_MD
                                                  : POLYAD_ICA_PICARD;
    }
    method->from_samples |=
        pd_uses_scores(method->method) ||
        (method->method == POLYAD_ICA_MD && method->order == 4 &&
         components > MOST_FOR_STORED_MD) ||
        (method->method == POLYAD_ICA_STOTD && components > MOST_FOR_STORED_STOTD);
    return check_size(method, type, components);
}
