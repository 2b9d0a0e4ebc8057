#include "ica/methods/methods.h"

#include "decomp/solvers/monitor.h"
#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <string.h>

// Each limit is where a fit takes a few gigabytes.
enum {
    MOST_REAL_COMPONENTS = 160,
    MOST_COMPLEX_COMPONENTS = 80,
    MOST_THIRD_ORDER_COMPONENTS = 500
};

static const char *const NAMES[] = {"jade", "hoevd", "md", "jade", "stotd"};

const char *polyad_ica_method_name(polyad_ica_method method) {
    return (unsigned)method <= POLYAD_ICA_STOTD ? NAMES[method] : "unknown";
}

polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method) {
    PD_REQUIRE_POINTER(name);
    PD_REQUIRE_POINTER(method);
    for (polyad_ica_method known = POLYAD_ICA_HOEVD; known <= POLYAD_ICA_STOTD; known++) {
        if (strcmp(name, NAMES[known]) == 0) {
            *method = known;
            return POLYAD_OK;
        }
    }
    return PD_FAIL(POLYAD_ERROR_ARGUMENT,
                   "there is no method \"%s\"; the methods are hoevd, md, jade and stotd", name);
}

polyad_status pd_method_of(const polyad_ica_options *options, polyad_type type, pd_method *method) {
    PD_REQUIRE((unsigned)options->method <= POLYAD_ICA_STOTD, "there is no method %d",
               (int)options->method);
    *method = (pd_method){options->method ? options->method : POLYAD_ICA_JADE,
                          options->cumulant_order ? options->cumulant_order : 4,
                          options->eigenmatrices,
                          {.starts = options->starts, options->seed, options->control}};
    const char *name = NAMES[method->method];
    const bool takes_complex =
        method->method == POLYAD_ICA_HOEVD || method->method == POLYAD_ICA_JADE;
    const bool takes_order_3 =
        method->method == POLYAD_ICA_HOEVD || method->method == POLYAD_ICA_MD;
    PD_REQUIRE(takes_complex || !pd_is_complex(type),
               "%s takes real samples; jade and hoevd take complex ones", name);
    PD_REQUIRE(method->order == 3 || method->order == 4,
               "the cumulant's order must be 3 or 4, not %d", method->order);
    PD_REQUIRE(method->order == 4 || (takes_order_3 && !pd_is_complex(type)),
               "order 3 is for hoevd and md, on real samples");
    PD_REQUIRE(!method->eigenmatrices || method->method == POLYAD_ICA_JADE,
               "eigenmatrices are for jade, not %s", name);
    PD_REQUIRE(options->starts >= 0, "the number of starts is %" PRId64, options->starts);
    return pd_check_control(&options->control);
}

polyad_status pd_check_components(const pd_method *method, polyad_type type, int64_t components) {
    const int most = method->order == 3    ? MOST_THIRD_ORDER_COMPONENTS
                     : pd_is_complex(type) ? MOST_COMPLEX_COMPONENTS
                                           : MOST_REAL_COMPONENTS;
    if (components > most)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "%s takes at most %d components, not %" PRId64 "; ask for fewer",
                       NAMES[method->method], most, components);
    return POLYAD_OK;
}

polyad_status pd_keep_eigenmatrices(const polyad_tensor *scaled, int64_t count,
                                    polyad_tensor *slices) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    polyad_tensor dominant = {0};
    PD_TRY(pd_leading_subspace(scaled, 0, (pd_truncation){count}, &vectors, &values));
    PD_TRY(polyad_mode_product(slices, &vectors, 0, POLYAD_ADJOINT, &dominant));
    polyad_tensor_free(slices);
    *slices = dominant;
    return POLYAD_OK;
}

void pd_take_diagonalization(const polyad_diagonalization *diagonal,
                             const pd_separation *separation) {
    pd_copy(&diagonal->rotation, &separation->rotation);
    separation->report->criterion = diagonal->criterion;
    separation->report->starts_at_best = diagonal->starts_at_best;
    separation->report->convergence = diagonal->convergence;
}

polyad_status pd_take_singular_vectors(const polyad_tensor *x, int mode,
                                       const pd_separation *separation) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_TRY(pd_leading_subspace(x, mode, (pd_truncation){0}, &vectors, &values));
    const polyad_tensor transposed = pd_transposed(&vectors);
    pd_map_tensors(PD_CONJUGATE, 0, &transposed, 0, NULL, &separation->rotation);
    separation->report->starts_at_best = 1;
    return POLYAD_OK;
}

void pd_note_diagonality(const pd_method *method, double norm, const pd_separation *separation) {
    const double squares =
        pd_real_dot(separation->rotation.extent[0], separation->cumulants, separation->cumulants);
    separation->report->diagonality = norm > 0 ? squares / (norm * norm) : 1;
    if (method->method == POLYAD_ICA_HOEVD)
        separation->report->criterion = squares;
}
