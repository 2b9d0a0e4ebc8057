#include "ica/methods.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <string.h>

// 160 components take 2.7 GB and minutes, and the need grows with their fourth power.
enum {
    MOST_JADE_COMPONENTS = 160
};

const char *polyad_ica_method_name(polyad_ica_method method) {
    return method == POLYAD_ICA_DEFAULT || method == POLYAD_ICA_JADE ? "jade" : "unknown";
}

polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method) {
    PD_REQUIRE_POINTER(name);
    PD_REQUIRE_POINTER(method);
    PD_REQUIRE(strcmp(name, "jade") == 0, "there is no method \"%s\"; the methods are: jade", name);
    *method = POLYAD_ICA_JADE;
    return POLYAD_OK;
}

polyad_status pd_check_jade_size(int64_t components) {
    if (components > MOST_JADE_COMPONENTS)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "JADE takes at most %d components, not %" PRId64 "; ask for fewer",
                       MOST_JADE_COMPONENTS, components);
    return POLYAD_OK;
}

static polyad_status read_kurtosis(const polyad_symmetric *cumulant, pd_separation *separation) {
    PD_AUTO(polyad_symmetric) rotated = {0};
    PD_TRY(polyad_symmetric_transform(cumulant, &separation->rotation, &rotated));
    const int64_t n = cumulant->dimension;
    for (int64_t i = 0; i < n; i++)
        separation->kurtosis[i] =
            ((double *)rotated.entries
                 .data)[polyad_symmetric_size(4, n) - polyad_symmetric_size(4, n - i)];
    return POLYAD_OK;
}

polyad_status pd_jade(const pd_feed *whitened, const polyad_ica_options *options,
                      pd_separation *separation) {
    PD_AUTO(polyad_symmetric) cumulant = {0};
    PD_AUTO(polyad_symmetric) slices = {0};
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(pd_check_jade_size(pd_feed_width(whitened)));
    PD_TRY(pd_cumulant(whitened, 4, &cumulant));
    PD_TRY(polyad_symmetric_slices(&cumulant, 2, &slices));
    PD_TRY(polyad_diagonalize(&slices, &(polyad_diagonalize_options){.control = options->control},
                              &diagonal));
    pd_copy(&diagonal.rotation, &separation->rotation);
    separation->criterion = diagonal.criterion;
    separation->convergence = diagonal.convergence;
    return read_kurtosis(&cumulant, separation);
}
