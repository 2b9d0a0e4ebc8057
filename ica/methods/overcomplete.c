// More sources than channels. The cumulant C of the whitened samples z, and their covariance, are
//
//     C = sum_r k_r p_r^(N/2) a_r o ... o a_r,   E[z z'] = sum_r p_r a_r a_r',
//
// for sources of unit variance with cumulants k_r and mixing vectors sqrt(p_r) a_r. The symmetric
// CP of C gives the unit vectors a_r, which need not be orthogonal, and the covariance their p_r.
#include "decomp/notes.h"
#include "decomp/solvers/monitor.h"
#include "ica/methods/method.h"
#include "ica/separation/mixing_vectors.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>

enum {
    MOST_DIRECTIONS = 32
};

static const double MOST_MISFIT = 0.1;

static pd_component_limit limit(const polyad_ica_options *options, polyad_type type,
                                int64_t components) {
    (void)options, (void)type;
    return (pd_component_limit){.most = PD_MOST_VECTORS,
                                .bytes = 40 * pow((double)components * MOST_DIRECTIONS, 2)};
}

// The decomposition's own sentences speak of ranks and terms.
static polyad_status note_doubts(const pd_mixing_vectors *vectors, bool is_chosen,
                                 polyad_notes *notes) {
    static const struct {
        polyad_note_code code;
        const char *text;
    } DOUBTS[] = {
        {.code = POLYAD_NOTE_DEGENERATE,
         .text = "some have large cumulants that nearly cancel, so they are no sources; try fewer"},
        {.code = POLYAD_NOTE_NOT_UNIQUE,
         .text =
             "the channels are too few to determine them, and other mixing vectors fit as well"},
        {.code = POLYAD_NOTE_UNCONFIRMED,
         .text = "only one start reached this fit, so a better one may exist; try more starts"},
        {.code = POLYAD_NOTE_DOUBTFUL_RANK,
         .text = "nothing clearly parts the sources from noise, so the count is a guess; give it"},
    };
    const int64_t count = pd_vector_count(vectors);
    for (size_t i = 0; i < sizeof DOUBTS / sizeof *DOUBTS; i++)
        if (polyad_notes_find(&vectors->terms.notes, DOUBTS[i].code))
            PD_TRY(pd_note(notes, DOUBTS[i].code, "With %" PRId64 " component%s, %s.", count,
                           count == 1 ? "" : "s", DOUBTS[i].text));
    if (vectors->misfit > MOST_MISFIT)
        PD_TRY(pd_note(notes, POLYAD_NOTE_DOUBTFUL_RANK,
                       "The mixing vectors miss the covariance by %.0f%%: there is noise or a "
                       "further source, or the samples are too few.",
                       100 * vectors->misfit));
    else if (vectors->verdict == PD_MISFIT_SIGNIFICANT)
        PD_TRY(pd_note(notes, POLYAD_NOTE_DOUBTFUL_RANK,
                       "The covariance holds more than %" PRId64 " sources and white noise: there "
                       "is other noise, or a source too weak to be placed from so few samples.",
                       count));
    if (!is_chosen || polyad_notes_find(notes, POLYAD_NOTE_DOUBTFUL_RANK))
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_ESTIMATED_RANK,
                   "The count of %" PRId64 " was estimated. Sources that are weak, nearly Gaussian "
                   "or nearly parallel to another are missed.",
                   count);
}

static polyad_status note_loose_vectors(const pd_mixing_vectors *vectors, polyad_notes *notes) {
    int64_t loose = 0;
    double worst = 0;
    for (int64_t r = 0; r < pd_vector_count(vectors); r++) {
        const bool has_power = ((double *)vectors->powers.data)[r] > PD_LEAST_POWER;
        const double error = has_power ? ((double *)vectors->errors.data)[r] : M_PI / 2;
        loose += error > PD_LOOSE_ANGLE;
        worst = fmax(worst, error);
    }
    if (loose == 0)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_LOOSE,
                   "The samples determine %" PRId64 " of %" PRId64 " mixing vectors only loosely, "
                   "to about %.0f degrees after whitening; use more samples or fewer components.",
                   loose, pd_vector_count(vectors), worst * 180 / M_PI);
}

static polyad_status take_vectors(pd_scope *scope, const pd_mixing_vectors *vectors,
                                  pd_separation *separation) {
    const polyad_cp_model *terms = &vectors->terms;
    const int64_t count = pd_vector_count(vectors);
    const polyad_tensor rows = pd_transposed(terms->factors);
    double *lengths = pd_scope_array(scope, count, sizeof *lengths);
    separation->w = pd_scope_copy(scope, POLYAD_F64, &rows);
    separation->cumulants = pd_scope_array(scope, count, sizeof(double));
    PD_TRY(scope->status);
    for (int64_t r = 0; r < count; r++) {
        lengths[r] = sqrt(((double *)vectors->powers.data)[r]);
        separation->cumulants[r] =
            ((double *)terms->weights.data)[r] / pow(lengths[r], terms->order);
    }
    pd_scale_mode(&separation->w, 0, lengths, &separation->w);
    separation->report->criterion = 1 - pow(terms->relative_error, 2);
    separation->report->diagonality = NAN;
    separation->report->starts_at_best = terms->starts_at_best;
    separation->report->convergence = terms->convergence;
    return POLYAD_OK;
}

static polyad_status identify(pd_scope *scope, const pd_ica_problem *problem,
                              pd_separation *separation) {
    const polyad_ica_options *settings = problem->options;
    const int64_t directions = problem->whitened.projection->extent[0];
    if (directions > MOST_DIRECTIONS)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "overcomplete takes at most %d independent channels, not %" PRId64,
                       MOST_DIRECTIONS, directions);
    const polyad_tensor start = problem->start ? pd_transposed(problem->start) : (polyad_tensor){0};
    const int64_t count = problem->start ? start.extent[1] : settings->components;
    const polyad_symmetric_cp_options options = {
        .start = problem->start ? &start : NULL,
        .starts = settings->starts,
        .seed = settings->seed,
        .control = pd_control_with_defaults(&settings->control, problem->method->tolerance,
                                            problem->method->max_iterations)};
    PD_AUTO(polyad_symmetric) c = {0};
    PD_AUTO(pd_mixing_vectors) vectors = {0};
    PD_TRY(pd_cumulant(&problem->whitened, settings->cumulant_order, &c));
    PD_TRY(pd_mixing_vectors_fit(&c, count, &options, &vectors));
    if (count == 0)
        PD_TRY(pd_revise_count(&problem->whitened, &c, &options, &vectors));
    PD_TRY(note_doubts(&vectors, count == 0, &separation->report->notes));
    PD_TRY(note_loose_vectors(&vectors, &separation->report->notes));
    return take_vectors(scope, &vectors, separation);
}

const pd_ica_method PD_OVERCOMPLETE = {
    .info = {.name = "overcomplete",
             .summary = "more sources than channels, from the cumulant's symmetric CP",
             .accepts =
                 POLYAD_ACCEPTS_MORE_COMPONENTS | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_ORDER_3,
             .most_components = PD_MOST_VECTORS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = 500},
    .limit = limit,
    .identify = identify,
    .caveat = "An overcomplete fit is not assessed. No filter parts more sources than channels, so "
              "each component also holds the others, as unmixing times mixing shows.",
};
