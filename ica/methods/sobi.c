// SOBI (Belouchrani, Abed-Meraim, Cardoso and Moulines 1997): the rotation W that maximizes the sum
// over the lags l of  |diag(W R_l W')|^2,  R_l = E[z(t + l) z(t)'].
#include "decomp/notes.h"
#include "ica/methods/method.h"
#include "ica/separation/stack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/kurtoses.h"
#include "tensor/samples/moments.h"

#include <math.h>

enum {
    MOST_ENTRIES = 1 << 27 // of all R_l
};

static const int64_t DEFAULT_LAGS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static int64_t lag_count(const polyad_ica_options *options) {
    return options->lag_count ? options->lag_count
                              : (int64_t)(sizeof DEFAULT_LAGS / sizeof *DEFAULT_LAGS);
}

static pd_component_limit limit(const polyad_ica_options *options, polyad_type type,
                                int64_t components) {
    const double lags = (double)lag_count(options);
    return (pd_component_limit){.most = (int64_t)sqrt(MOST_ENTRIES / lags),
                                .bytes = 3 * lags * pow((double)components, 2) *
                                         (double)pd_bytes(pd_double_type(type)),
                                .condition = " at so many lags"};
}

static polyad_status take_kurtoses(const pd_sample_view *whitened,
                                   const pd_separation *separation) {
    const polyad_tensor *whitener = whitened->projection;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor unmixing =
        pd_scope_matrix(&scope, whitener->type, whitener->extent[0], whitener->extent[1]);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(&separation->w, whitener, &unmixing));
    pd_sample_view sources = *whitened;
    sources.projection = &unmixing;
    sources.is_single = false;
    return pd_kurtoses(&sources, separation->cumulants);
}

// For two white sources, T / 2 times the squared distance of their autocorrelations is a chi-square
// with a degree of freedom for each lag, before the search has turned them to make it large.
static polyad_status note_alike_spectra(const polyad_tensor *diagonals, int64_t samples,
                                        polyad_notes *notes) {
    const int64_t lags = diagonals->extent[0];
    const int64_t n = diagonals->extent[1];
    const double chance = 2 * pow(sqrt((double)lags) + sqrt(2), 2);
    int64_t alike = 0;
    for (int64_t i = 0; i < n; i++) {
        double nearest = INFINITY;
        for (int64_t j = 0; j < n; j++) {
            double distance = 0;
            for (int64_t lag = 0; lag < lags; lag++)
                distance +=
                    pd_squared_magnitude(pd_entry(diagonals, lag, i) - pd_entry(diagonals, lag, j));
            nearest = j == i ? nearest : fmin(nearest, distance);
        }
        alike += (double)samples / 2 * nearest < chance;
    }
    if (alike == 0)
        return POLYAD_OK;
    return pd_note(
        notes, POLYAD_NOTE_INSEPARABLE,
        "%" PRId64 " of the %" PRId64
        " components have spectra too alike for SOBI, and stay mixed; try the default method.",
        alike, n);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    const polyad_type type = separation->w.type;
    const int64_t n = separation->w.extent[0];
    const int64_t count = lag_count(problem->options);
    const int64_t *lags = problem->options->lag_count ? problem->options->lags : DEFAULT_LAGS;
    PD_AUTO(polyad_tensor) covariances = {0};
    PD_TRY(pd_tensor_new(type, 3, (int64_t[]){count, n, n}, &covariances));
    PD_TRY(pd_lagged_covariances(&problem->whitened, count, lags, &covariances));
    // Only the symmetric part of a real one can be diagonal; a complex one has a phase to keep.
    for (int64_t lag = 0; !pd_is_complex(type) && lag < count; lag++) {
        const polyad_tensor matrix = pd_select(&covariances, 0, lag);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < i; j++)
                *pd_at(&matrix, i, j) = *pd_at(&matrix, j, i) =
                    (*pd_at(&matrix, i, j) + *pd_at(&matrix, j, i)) / 2;
    }
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(pd_separate_by_matrices(problem, &covariances, separation, &diagonal));
    separation->report->diagonality = 1 - diagonal.off_diagonal;
    PD_TRY(note_alike_spectra(&diagonal.diagonals, problem->whitened.expected_samples,
                              &separation->report->notes));
    return take_kurtoses(&problem->whitened, separation);
}

const pd_ica_method PD_SOBI = {
    .info = {.name = "sobi",
             .summary = "joint diagonalization of lagged covariances; it separates by spectra",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_LAGS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .limit = limit,
    .separate = separate,
    .caveat = "SOBI's result is not assessed. Sources with alike spectra, such as white ones, stay "
              "mixed.",
};
