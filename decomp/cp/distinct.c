// Two terms whose vectors differ in one mode only are one term. If they differ in two, they form a
// matrix of rank 2, whose terms can be mixed at will unless something holds them.
#include "decomp/cp/distinct.h"

#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double WIDEST_SINE = 0.02; // between vectors that count as parallel, however noisy

static bool is_needed(const pd_observed *data, double weight) {
    return fabs(weight) > 100 * pd_epsilon(data->input.tensor.type) * data->input.norm;
}

// By more than the error could turn the weaker term's vector.
static bool differ(const pd_observed *data, const pd_terms *terms, int mode, double cosine,
                   double weight) {
    const polyad_tensor *x = &data->input.tensor;
    const double noise =
        4 * terms->error / weight * sqrt((double)x->extent[mode] / (data->count * data->share));
    const double rounding = fmax(1e3 * pd_epsilon(x->type), 1e-6);
    return 1 - cosine * cosine > pow(fmax(rounding, fmin(noise, WIDEST_SINE)), 2);
}

static polyad_status note_pairs(const pd_observed *data, const pd_terms *terms,
                                const polyad_cp_options *options, polyad_notes *notes) {
    const pd_cp_target layout = pd_layout_of(&data->input.tensor);
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor cosines = pd_scope_matrix(&scope, layout.type, rank, rank);
    polyad_mode_set *apart = pd_scope_zeros(&scope, rank * rank, sizeof *apart);
    PD_TRY(scope.status);
    for (int n = 0; n < layout.factors; n++) {
        const polyad_tensor factor = pd_factor_of(&layout, &terms->vectors, n);
        PD_TRY(pd_adjoint_matmul(&factor, &factor, &cosines));
        for (int64_t r = 0; r < rank; r++)
            for (int64_t s = 0; s < r; s++)
                if (differ(data, terms, n, cabs(pd_entry(&cosines, r, s)),
                           fmin(fabs(terms->weights[r]), fabs(terms->weights[s]))))
                    apart[r * rank + s] |= POLYAD_MODE(n);
    }
    const polyad_mode_set held =
        options->ridge > 0 ? POLYAD_ALL_MODES : options->nonnegative | options->unimodal;
    const char *doubt = NULL;
    for (int64_t r = 0; r < rank; r++) {
        for (int64_t s = 0; s < r; s++) {
            const polyad_mode_set modes = apart[r * rank + s];
            if (!is_needed(data, terms->weights[r]) || !is_needed(data, terms->weights[s]) ||
                (modes & options->fixed))
                continue;
            if (__builtin_popcount(modes) < 2)
                doubt = "Two terms differ in one mode at most, so one term could stand for both.";
            else if (__builtin_popcount(modes) == 2 && !(modes & held) && !doubt)
                doubt = "Two terms differ in two modes only, like those of a matrix, so mixtures "
                        "of them fit as well.";
        }
    }
    return doubt ? pd_note(notes, POLYAD_NOTE_NOT_UNIQUE, "%s", doubt) : POLYAD_OK;
}

polyad_status pd_note_indistinct_terms(const pd_observed *data, const pd_terms *terms,
                                       const polyad_cp_options *options, polyad_notes *notes) {
    int64_t needed = 0;
    for (int64_t r = 0; r < pd_terms_rank(terms); r++)
        needed += is_needed(data, terms->weights[r]);
    if (needed < pd_terms_rank(terms) && !options->fixed)
        PD_TRY(pd_note(notes, POLYAD_NOTE_LOWER_RANK,
                       "A rank of %" PRId64
                       " fits as well. The terms beyond it add only rounding, and are arbitrary.",
                       needed));
    if (needed < 2 || polyad_notes_find(notes, POLYAD_NOTE_NOT_UNIQUE))
        return POLYAD_OK;
    return note_pairs(data, terms, options, notes);
}
