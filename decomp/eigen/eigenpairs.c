// The list of eigenpairs: from those of the problem's form back to the tensor's, and what is known
// of its completeness.
#include "decomp/canonical.h"
#include "decomp/eigen/problem.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

// Every vector is an eigenvector of the identity.
static polyad_status list_identity(pd_scope *scope, int64_t dimension, pd_found_pairs *found) {
    *found = (pd_found_pairs){.count = 1,
                              .pairs = pd_eigenpairs_new(scope, 1, dimension),
                              .completeness = dimension > 1 ? PD_NOT_ISOLATED : PD_COMPLETE};
    PD_TRY(scope->status);
    found->pairs->vector[0] = 1;
    found->pairs->is_flat = dimension > 1;
    return POLYAD_OK;
}

// A pair with a value other than 0 lies in the span, and across the span its curvature is minus the
// value. All that lies across the span has the value 0, also with a core's pair of value 0 added.
static polyad_status leave_span(pd_scope *scope, const pd_span *span, double rounding,
                                pd_found_pairs *found) {
    const int64_t n = span->basis.extent[0];
    pd_eigenpair *lifted = pd_eigenpairs_new(scope, found->count + 1, n);
    PD_TRY(scope->status);
    int64_t count = 0;
    int64_t positive = 0;
    for (int64_t j = 0; j < found->count; j++) {
        pd_eigenpair pair = found->pairs[j];
        if (fabs(pair.value) <= rounding)
            continue;
        pd_span_lift(span, pair.vector, lifted[count].vector);
        pair.vector = lifted[count].vector;
        pair.rises |= pair.value < 0;
        pair.falls |= pair.value > 0;
        positive += pair.value > 0;
        lifted[count++] = pair;
    }
    if (count < found->count || n > span->core.dimension + 1)
        found->completeness = found->completeness == PD_TOO_MANY ? PD_TOO_MANY : PD_NOT_ISOLATED;
    const pd_eigenpair across = {.vector = lifted[count].vector, .is_flat = true, .hits = 1};
    pd_span_normal(span, across.vector);
    for (int64_t j = count; j > positive; j--)
        lifted[j] = lifted[j - 1];
    lifted[positive] = across;
    found->pairs = lifted;
    found->count = count + 1;
    return POLYAD_OK;
}

static polyad_status find(pd_scope *scope, const polyad_symmetric *a, double rounding,
                          const polyad_eigenpairs_options *options, pd_monitor *monitor,
                          pd_found_pairs *found) {
    if (a->order == 2)
        return pd_matrix_eigenpairs(scope, a, rounding, found);
    pd_eigenproblem problem;
    PD_TRY(pd_eigenproblem_of(scope, a, options->entrywise, rounding, &problem));
    PD_TRY(problem.scale > 0 ? pd_search_eigenpairs(scope, &problem, options->starts, options->seed,
                                                    monitor, found)
                             : list_identity(scope, problem.span.core.dimension, found));
    for (int64_t j = 0; j < found->count; j++)
        found->pairs[j].value = problem.scale * found->pairs[j].value + problem.shift;
    return pd_span_is_whole(&problem.span) ? POLYAD_OK
                                           : leave_span(scope, &problem.span, rounding, found);
}

static polyad_status note_completeness(const pd_found_pairs *found, polyad_notes *notes) {
    switch (found->completeness) {
    case PD_NOT_ISOLATED:
        return pd_note(
            notes, POLYAD_NOTE_INCOMPLETE,
            "The list is not complete: some eigenvectors are not isolated, or too nearly "
            "so to tell, and one degenerate pair stands for all of their value.");
    case PD_TOO_MANY:
        return pd_note(notes, POLYAD_NOTE_INCOMPLETE,
                       "The list may not be complete: %.3g classes of eigenpairs are too many to "
                       "follow, so it holds those that random starts reached. More starts may find "
                       "more.",
                       found->classes);
    case PD_UNPROVEN:
        return pd_note(notes, POLYAD_NOTE_INCOMPLETE,
                       "The list may not be complete: %" PRId64
                       " of %.0f paths ended at eigenvectors, real or complex, that are multiple, "
                       "not isolated, or too nearly so to tell.",
                       found->unproven, found->classes);
    default:
        return POLYAD_OK;
    }
}

// `is_odd` says that -x has the opposite value. That settles the sign unless the value is 0.
static void put_pair(pd_eigenpair pair, bool is_odd, int64_t j, polyad_eigenpair_list *list) {
    const int64_t n = list->vectors.extent[0];
    const polyad_tensor x = pd_vector_view(POLYAD_F64, pair.vector, n);
    const double sign = is_odd && pair.value > 1e-14 ? 1 : creal(pd_canonical_phase(&x));
    const bool rises = is_odd && sign < 0 ? pair.falls : pair.rises;
    for (int64_t i = 0; i < n; i++)
        pd_set_entry(&list->vectors, i, j, sign * pair.vector[i]);
    list->hits[j] = pair.hits;
    list->kinds[j] = pair.is_flat               ? POLYAD_DEGENERATE
                     : pair.rises && pair.falls ? POLYAD_SADDLE
                     : rises                    ? POLYAD_MINIMUM
                                                : POLYAD_MAXIMUM;
}

polyad_status polyad_eigenpairs(const polyad_symmetric *a, const polyad_eigenpairs_options *options,
                                polyad_eigenpair_list *pairs) {
    const polyad_eigenpairs_options settings = options ? *options : (polyad_eigenpairs_options){0};
    PD_REQUIRE_POINTER(pairs);
    PD_AUTO(pd_scope) scope = {0};
    pd_monitor monitor;
    pd_symmetric_input input;
    pd_found_pairs found;
    PD_TRY(pd_eigen_monitor(&settings, &monitor));
    PD_TRY(pd_symmetric_input_of(&scope, a, 2, false, &input));
    const polyad_type type = a->entries.type;
    PD_TRY(find(&scope, &input.tensor, pd_rounding_of(type), &settings, &monitor, &found));
    PD_AUTO(polyad_eigenpair_list) list = {.count = found.count,
                                           .convergence = monitor.convergence,
                                           .is_complete = found.completeness == PD_COMPLETE};
    const polyad_tensor values = pd_scope_vector(&scope, POLYAD_F64, found.count);
    PD_TRY(scope.status);
    PD_TRY(pd_tensor_new(type, 2, (int64_t[]){a->dimension, found.count}, &list.vectors));
    // NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not follow PD_AUTO
    PD_TRY(pd_eigenpair_labels_new(found.count, &list.kinds, &list.hits));
    for (int64_t j = 0; j < found.count; j++) {
        put_pair(found.pairs[j], a->order % 2 && !settings.entrywise, j, &list);
        ((double *)values.data)[j] = found.pairs[j].value;
    }
    PD_TRY(pd_export(&values, input.unit, type, &list.values));
    PD_TRY(pd_note_convergence(&list.notes, &list.convergence));
    if (!pd_is_cancelled(&monitor))
        PD_TRY(note_completeness(&found, &list.notes));
    // NOLINTEND(clang-analyzer-unix.Malloc)
    PD_HAND_OVER(list, pairs);
    return POLYAD_OK;
}

polyad_status pd_eigenpair_labels_new(int64_t count, polyad_eigenpair_kind **kinds,
                                      int64_t **hits) {
    *kinds = calloc((size_t)count + 1, sizeof **kinds);
    *hits = *kinds ? calloc((size_t)count + 1, sizeof **hits) : NULL;
    return *hits ? POLYAD_OK
                 : PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the list of eigenpairs");
}

void polyad_eigenpair_list_free(polyad_eigenpair_list *pairs) {
    if (pairs) {
        polyad_tensor_free(&pairs->values);
        polyad_tensor_free(&pairs->vectors);
        free(pairs->kinds);
        free(pairs->hits);
        pd_notes_free(&pairs->notes);
        *pairs = (polyad_eigenpair_list){0};
    }
}

const char *polyad_eigenpair_kind_name(polyad_eigenpair_kind kind) {
    static const char *const NAMES[] = {"maximum", "minimum", "saddle", "degenerate"};
    return (unsigned)kind <= POLYAD_DEGENERATE ? NAMES[kind] : "unknown";
}
