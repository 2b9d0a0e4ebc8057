// The methods that pass over the samples at each iteration and store no cumulant.
#include "decomp/contrast/contrast.h"
#include "ica/methods/methods.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static pd_contrast contrast_of(const pd_method *method) {
    switch (method->method) {
    case POLYAD_ICA_MD:
        return (pd_contrast){.kind = PD_CUMULANT_DIAGONAL, .score = PD_CUBE};
    case POLYAD_ICA_STOTD:
        return (pd_contrast){.kind = PD_CUMULANT_SLICES, .score = PD_CUBE};
    case POLYAD_ICA_PICARD:
        return (pd_contrast){.kind = PD_LIKELIHOOD, .score = PD_LOG_COSH};
    case POLYAD_ICA_PICARD_O:
        return (pd_contrast){.kind = PD_ORTHOGONAL_LIKELIHOOD, .score = PD_LOG_COSH};
    default:
        return (pd_contrast){.kind = PD_FIXED_POINT, .score = pd_kernel_score(method->score)};
    }
}

polyad_status pd_separate_from_samples(const pd_sample_view *whitened,
                                       const pd_whitening *whitening, const pd_method *method,
                                       const pd_separation *separation) {
    const polyad_tensor *forward = &whitening->signal.forward;
    const int64_t n = forward->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    pd_contrast contrast = contrast_of(method);
    contrast.whitened = whitened;
    contrast.covariance = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    const polyad_tensor gains = pd_scope_matrix(&scope, POLYAD_F64, n, forward->extent[1]);
    const polyad_tensor root =
        pd_scope_matrix(&scope, POLYAD_F64, n, whitening->full.backward.extent[1]);
    PD_TRY(scope.status);
    pd_scale_mode(forward, 1, whitening->spectrum.deviation, &gains);
    contrast.amplification = fmax(1, pd_norm(&gains) / sqrt((double)n));
    pd_set_identity(&contrast.covariance);
    if (method->corrects_noise) {
        PD_TRY(pd_matmul(forward, &whitening->full.backward, &root));
        PD_TRY(pd_matmul_adjoint(&root, &root, &contrast.covariance));
    }
    pd_contrast_optimum best = {.w = separation->rotation,
                                .kurtoses = separation->cumulants,
                                .scales = separation->score_scales};
    PD_TRY(pd_maximize_contrast(&contrast, &method->solver, &best));
    separation->report->criterion = best.criterion;
    separation->report->diagonality = NAN;
    separation->report->starts_at_best = best.starts_at_best;
    separation->report->convergence = best.convergence;
    return POLYAD_OK;
}
