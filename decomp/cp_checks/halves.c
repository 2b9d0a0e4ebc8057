// Split-half analysis (DeSarbo 1984; Murphy et al. 2013): a model of the right rank is unique, so
// two halves of one mode must give the same vectors in the others. The halves follow the Thue-Morse
// sequence. Each gets one of every two neighbours, so both see every peak of a spectrum and every
// group of sorted samples; and unlike even and odd slices, both see each of two alternating
// conditions.
#include "decomp/cp_checks/halves.h"

#include "decomp/assignment.h"
#include "decomp/cp/model.h"
#include "decomp/notes.h"
#include "decomp/observed.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static int64_t slice_of_pair(int64_t pair, int half) {
    return 2 * pair + (__builtin_parityll((uint64_t)pair) ^ half);
}

static polyad_status take_half(const polyad_tensor *x, int mode, int half, polyad_tensor *out) {
    polyad_tensor shape = pd_view(x);
    const int64_t pairs = x->extent[mode] / 2;
    shape.extent[mode] = pairs + (slice_of_pair(pairs, half) < x->extent[mode]);
    PD_TRY(pd_tensor_new(x->type, x->order, shape.extent, out));
    for (int64_t i = 0; i < shape.extent[mode]; i++) {
        const polyad_tensor from = pd_select(x, mode, slice_of_pair(i, half));
        const polyad_tensor to = pd_select(out, mode, i);
        pd_copy(&from, &to);
    }
    return POLYAD_OK;
}

static polyad_status fit_half(const polyad_tensor *x, int64_t rank, int mode, int half,
                              polyad_cp_options options, polyad_cp_model *model) {
    PD_AUTO(polyad_tensor) entries = {0};
    PD_AUTO(polyad_tensor) weights = {0};
    PD_AUTO(polyad_tensor) rows = {0};
    PD_TRY(take_half(x, mode, half, &entries));
    if (options.weights) {
        PD_TRY(take_half(options.weights, mode, half, &weights));
        options.weights = &weights;
        pd_map_tensors(PD_KNOWN, 0, &weights, 0, NULL, &weights);
        if (pd_norm(&weights) == 0)
            return PD_FAIL(POLYAD_ERROR_DATA, "every entry has the weight 0");
    }
    polyad_cp_model start = {.order = x->order};
    for (int n = 0; n < x->order; n++)
        if (pd_has_mode(options.fixed, n))
            start.factors[n] = pd_view(&options.start->factors[n]);
    if (pd_has_mode(options.fixed, mode)) {
        PD_TRY(take_half(&start.factors[mode], 0, half, &rows));
        start.factors[mode] = pd_view(&rows);
    }
    options.start = options.fixed ? &start : NULL;
    return polyad_cp(&entries, rank, &options, model);
}

// Over the rows that both halves know.
static polyad_status multiply_by_cosines(const polyad_tensor *a, const polyad_tensor *b,
                                         const polyad_tensor *congruences) {
    const polyad_type type = pd_double_type(a->type);
    const int64_t rank = a->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor units[2] = {pd_scope_copy(&scope, type, a), pd_scope_copy(&scope, type, b)};
    const polyad_tensor cosines = pd_scope_matrix(&scope, type, rank, rank);
    double *norms = pd_scope_array(&scope, rank, sizeof *norms);
    PD_TRY(scope.status);
    for (int64_t i = 0; i < a->extent[0]; i++)
        if (isnan(creal(pd_entry(a, i, 0) + pd_entry(b, i, 0))))
            for (int64_t r = 0; r < 2 * rank; r++)
                pd_set_entry(&units[r / rank], i, r % rank, 0);
    pd_normalize_columns(&units[0], norms);
    pd_normalize_columns(&units[1], norms);
    PD_TRY(pd_adjoint_matmul(&units[0], &units[1], &cosines));
    for (int64_t r = 0; r < rank; r++)
        for (int64_t s = 0; s < rank; s++)
            *pd_at(congruences, r, s) *= fmin(cabs(pd_entry(&cosines, r, s)), 1);
    return POLYAD_OK;
}

// Unlike polyad_cp_match it leaves out the terms' sizes and signs, which belong to the halved mode.
static polyad_status compare(polyad_cp_halves *halves) {
    const polyad_cp_model *a = &halves->models[0];
    const polyad_cp_model *b = &halves->models[1];
    const int64_t rank = a->weights.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor all = pd_scope_matrix(&scope, POLYAD_F64, rank, rank);
    int64_t *partner = pd_scope_array(&scope, rank, sizeof *partner);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < rank; r++)
        for (int64_t s = 0; s < rank; s++)
            *pd_at(&all, r, s) = pd_get(a->weights.type, a->weights.data, r) != 0 &&
                                 pd_get(b->weights.type, b->weights.data, s) != 0;
    for (int n = 0; n < a->order; n++)
        if (n != halves->mode)
            PD_TRY(multiply_by_cosines(&a->factors[n], &b->factors[n], &all));
    PD_TRY(pd_assign(&all, partner));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &rank, &halves->congruences));
    double *congruences = halves->congruences.data;
    halves->agreement = 1;
    for (int64_t r = 0; r < rank; r++) {
        congruences[r] = *pd_at(&all, r, partner[r]);
        halves->agreement = fmin(halves->agreement, congruences[r]);
    }
    return POLYAD_OK;
}

static bool cancel(void *context, int64_t iteration, double residual) {
    (void)context, (void)iteration, (void)residual;
    return false;
}

polyad_status pd_fit_halves(const polyad_tensor *x, int64_t rank, int mode,
                            const polyad_cp_options *options, polyad_cp_halves *halves) {
    polyad_cp_options settings = *options;
    halves->mode = mode;
    PD_TRY(fit_half(x, rank, mode, 0, settings, &halves->models[0]));
    settings.seed++; // or the same random starts could pass for agreement
    if (pd_was_cancelled(&halves->models[0]))
        settings.control.progress = cancel;
    PD_TRY(fit_half(x, rank, mode, 1, settings, &halves->models[1]));
    return compare(halves);
}

polyad_status pd_choose_halved_mode(const polyad_tensor *x, const polyad_numbering *numbering,
                                    int *mode) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order >= 2, "CP needs a tensor of order 2 or more, but x is %s", PD_SHAPE(x));
    if (*mode == POLYAD_LONGEST_MODE) {
        *mode = 0;
        for (int n = 1; n < x->order; n++)
            *mode = x->extent[n] > x->extent[*mode] ? n : *mode;
    }
    PD_REQUIRE(*mode >= 0 && *mode < x->order, "x has order %d, so it has no mode %" PRId64,
               x->order, numbering->first_index + *mode);
    PD_REQUIRE(x->extent[*mode] >= 2, "x is %s, so mode %" PRId64 " cannot be halved", PD_SHAPE(x),
               numbering->first_index + *mode);
    return POLYAD_OK;
}

// On the whole, so that errors name the caller's shapes and entries.
static polyad_status check_request(const polyad_tensor *x, int64_t rank,
                                   const polyad_cp_options *options) {
    PD_AUTO(pd_scope) scope = {0};
    PD_TRY(pd_constraints_of(x, rank, options, &(pd_constraints){0}));
    return pd_weighted_of(&scope, x, options->weights, &(pd_observed){0});
}

polyad_status polyad_cp_split_half(const polyad_tensor *x, int64_t rank, int mode,
                                   const polyad_cp_options *options, polyad_cp_halves *halves) {
    const polyad_cp_options settings = options ? *options : (polyad_cp_options){0};
    PD_REQUIRE_POINTER(halves);
    PD_TRY(pd_choose_halved_mode(x, &settings.numbering, &mode));
    PD_TRY(check_request(x, rank, &settings));
    const int64_t number = settings.numbering.first_index + mode;
    PD_AUTO(polyad_cp_halves) found = {0};
    const polyad_status status = pd_fit_halves(x, rank, mode, &settings, &found);
    if (status == POLYAD_ERROR_DATA)
        return PD_FAIL(status, "a half of mode %" PRId64 " has no observed entry", number);
    PD_TRY(status);
    if (found.agreement < PD_LEAST_AGREEMENT)
        PD_TRY(pd_note(&found.notes, POLYAD_NOTE_UNSTABLE,
                       "Fits of two halves of mode %" PRId64
                       " agree only to %.2f: the rank is wrong, or a half holds too little.",
                       number, found.agreement));
    PD_HAND_OVER(found, halves);
    return POLYAD_OK;
}

void polyad_cp_halves_free(polyad_cp_halves *halves) {
    if (!halves)
        return;
    polyad_cp_model_free(&halves->models[0]);
    polyad_cp_model_free(&halves->models[1]);
    polyad_tensor_free(&halves->congruences);
    pd_notes_free(&halves->notes);
    *halves = (polyad_cp_halves){0};
}
