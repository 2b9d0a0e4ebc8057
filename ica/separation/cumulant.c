// What the real and the complex cumulant share.
#include "ica/separation/cumulant.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_THIRD_ORDER_COMPONENTS = 500
};

pd_component_limit pd_stored_cumulant_limit(const polyad_ica_options *options, polyad_type type,
                                            int64_t components) {
    const double n = (double)(components * pd_parts(type));
    if (options->cumulant_order == 3)
        return (pd_component_limit){.most = MOST_THIRD_ORDER_COMPONENTS,
                                    .bytes = 20 * pow(n, 3),
                                    .condition = " at order 3"};
    return (pd_component_limit){.most = pd_is_complex(type) ? PD_MOST_STORED_COMPLEX_COMPONENTS
                                                            : PD_MOST_STORED_COMPONENTS,
                                .bytes = 5 * pow(n, 4)};
}

double pd_squared_cumulants(const pd_separation *separation) {
    return pd_real_dot(separation->w.extent[0], separation->cumulants, separation->cumulants);
}

void pd_report_diagonality(double norm, const pd_separation *separation) {
    separation->report->diagonality =
        norm > 0 ? pd_squared_cumulants(separation) / (norm * norm) : 1;
}
