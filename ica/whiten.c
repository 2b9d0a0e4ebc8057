// Whitening on its own. The first stage gives z = F x and x = B z. With B = U S V', the principal
// components are V' z and the white channels U V' z. These only rotate z, so they are as white as
// it is, however the channels are graded.
#include "decomp/canonical.h"
#include "decomp/notes.h"
#include "ica/model.h"
#include "ica/models/parts.h"
#include "ica/whitening/report.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

typedef struct {
    polyad_tensor forward, backward; // in the channels' own units
    polyad_tensor axes;              // U
    double *deviations;              // S
} components;

static bool is_graded(const pd_spectrum *spectrum) {
    return pd_spread_exceeds(spectrum, spectrum->deviation, PD_GRADED_SPREAD);
}

// S^-1 U'. Where the channels are dependent it is the one among equal filters that is orthogonal to
// their null space.
static void set_orthogonal_filters(const components *found, double *spare) {
    const polyad_tensor transposed = pd_transposed(&found->axes);
    for (int64_t i = 0; i < transposed.extent[0]; i++)
        spare[i] = 1 / found->deviations[i];
    pd_scale_mode(&transposed, 0, spare, &found->forward);
    pd_conjugate(&found->forward);
}

// The scope owns the result.
static polyad_status find_components(pd_scope *scope, const pd_whitening *stage,
                                     components *found) {
    const pd_spectrum *spectrum = &stage->spectrum;
    const polyad_type type = stage->signal.forward.type;
    const int64_t count = stage->signal.forward.extent[0];
    const int64_t channels = stage->signal.forward.extent[1];
    *found = (components){.forward = pd_scope_matrix(scope, type, count, channels),
                          .backward = pd_scope_matrix(scope, type, channels, count),
                          .axes = pd_scope_matrix(scope, type, channels, count),
                          .deviations = pd_scope_array(scope, count, sizeof(double))};
    const polyad_tensor backward = pd_scope_matrix(scope, type, channels, count);
    const polyad_tensor turn = pd_scope_matrix(scope, type, count, count);
    double *spare = pd_scope_array(scope, channels, sizeof *spare);
    PD_TRY(scope->status);
    for (int64_t c = 0; c < channels; c++)
        spare[c] = 1 / spectrum->stats.scale[c];
    pd_scale_mode(&stage->signal.backward, 0, spare, &backward);
    const bool needs_care = is_graded(spectrum);
    PD_TRY(
        (needs_care ? pd_graded_svd : pd_svd)(&backward, &found->axes, found->deviations, &turn));
    for (int64_t i = 0; i < count; i++) {
        const polyad_tensor axis = pd_select(&found->axes, 1, i);
        const polyad_tensor row = pd_select(&turn, 0, i);
        const pd_scalar phase = pd_canonical_phase(&axis);
        pd_scale(phase, &axis, &axis);
        pd_scale(conj(phase), &row, &row);
    }
    PD_TRY(pd_matmul_adjoint(&backward, &turn, &found->backward));
    if (spectrum->rank < spectrum->varying && !needs_care && !stage->standardized) {
        set_orthogonal_filters(found, spare);
        return POLYAD_OK;
    }
    PD_TRY(pd_matmul(&turn, &stage->signal.forward, &found->forward));
    pd_scale_mode(&found->forward, 1, spectrum->stats.scale, &found->forward);
    return POLYAD_OK;
}

// Of each pair of mirror images, the exact one is in the whitening's column for the larger channel,
// and in the colouring's row for the smaller.
static void make_hermitian(const double *scale, const polyad_whitening *result) {
    const polyad_tensor *forward = &result->whitening;
    const polyad_tensor *backward = &result->colouring;
    for (int64_t i = 0; i < forward->extent[0]; i++) {
        pd_set_entry(forward, i, i, creal(pd_entry(forward, i, i)));
        pd_set_entry(backward, i, i, creal(pd_entry(backward, i, i)));
        for (int64_t j = 0; j < i; j++) {
            const int64_t large = scale[i] < scale[j] ? i : j;
            const int64_t small = i + j - large;
            pd_set_entry(forward, large, small, conj(pd_entry(forward, small, large)));
            pd_set_entry(backward, large, small, conj(pd_entry(backward, small, large)));
        }
    }
}

static polyad_status fill_result(const pd_spectrum *spectrum, const components *found,
                                 polyad_whitening_kind kind, polyad_whitening *result) {
    const polyad_type type = found->forward.type;
    const int64_t count = found->forward.extent[0];
    const int64_t channels = found->forward.extent[1];
    const polyad_tensor mean = pd_vector_view(type, spectrum->stats.mean, channels);
    result->samples = spectrum->stats.samples;
    result->rank = spectrum->rank;
    PD_TRY(polyad_copy(&mean, &result->mean));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &count, &result->variances));
    for (int64_t i = 0; i < count; i++)
        ((double *)result->variances.data)[i] = found->deviations[i] * found->deviations[i];
    if (kind == POLYAD_WHITEN_PCA) {
        PD_TRY(polyad_copy(&found->forward, &result->whitening));
        return polyad_copy(&found->backward, &result->colouring);
    }
    PD_TRY(polyad_matmul(&found->axes, POLYAD_PLAIN, &found->forward, POLYAD_PLAIN,
                         &result->whitening));
    PD_TRY(polyad_matmul(&found->backward, POLYAD_PLAIN, &found->axes, POLYAD_ADJOINT,
                         &result->colouring));
    if (count == channels)
        make_hermitian(spectrum->stats.scale, result);
    return POLYAD_OK;
}

polyad_status polyad_whiten(const polyad_source *source, const polyad_whitening_options *options,
                            polyad_whitening *result) {
    const polyad_whitening_options given = options ? *options : (polyad_whitening_options){0};
    const polyad_ica_options settings = {.components = given.components,
                                         .variance_share = given.variance_share,
                                         .count_by_mdl = given.count_by_mdl,
                                         .standardize = given.standardize,
                                         .rounding_steps = given.rounding_steps,
                                         .channel_names = given.channel_names,
                                         .units = given.units,
                                         .numbering = given.numbering};
    PD_REQUIRE_POINTER(result);
    PD_TRY(pd_check_source(source));
    PD_REQUIRE((unsigned)given.kind <= POLYAD_WHITEN_ZCA, "there is no kind of whitening %d",
               (int)given.kind);
    PD_REQUIRE(given.components <= pd_channels(source),
               "%" PRId64 " components cannot come from %" PRId64 " channels", given.components,
               pd_channels(source));
    PD_TRY(pd_check_whitening_options(source, &settings));
    PD_TRY(pd_check_given_labels(&settings, pd_channels(source)));
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_whitening) whitening = {0};
    pd_whitening stage;
    components found;
    PD_TRY(pd_whiten_as_asked(&scope, source, &settings, &stage));
    PD_TRY(find_components(&scope, &stage, &found));
    PD_TRY(fill_result(&stage.spectrum, &found, given.kind, &whitening));
    PD_TRY(pd_note_whitening(&stage, &settings, &whitening.notes));
    PD_HAND_OVER(whitening, result);
    return POLYAD_OK;
}

void polyad_whitening_free(polyad_whitening *whitening) {
    if (!whitening)
        return;
    polyad_tensor_free(&whitening->mean);
    polyad_tensor_free(&whitening->whitening);
    polyad_tensor_free(&whitening->colouring);
    polyad_tensor_free(&whitening->variances);
    pd_notes_free(&whitening->notes);
    *whitening = (polyad_whitening){0};
}

static polyad_ica as_model(const polyad_whitening *whitening) {
    return (polyad_ica){.mean = pd_view(&whitening->mean),
                        .unmixing = pd_view(&whitening->whitening),
                        .mixing = pd_view(&whitening->colouring),
                        .takes_any_size = true};
}

polyad_status polyad_whitening_transform(const polyad_whitening *whitening,
                                         const polyad_tensor *samples, polyad_tensor *out) {
    PD_REQUIRE_POINTER(whitening);
    const polyad_ica model = as_model(whitening);
    return polyad_ica_transform(&model, samples, out);
}

polyad_status polyad_whitening_inverse_transform(const polyad_whitening *whitening,
                                                 const polyad_tensor *white, polyad_tensor *out) {
    PD_REQUIRE_POINTER(whitening);
    const polyad_ica model = as_model(whitening);
    PD_TRY(pd_check_model(&model));
    return pd_model_expand(&model, &model.mixing, "white", white, out);
}
