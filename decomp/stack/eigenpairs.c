// The eigenpairs of each tensor of a stack.
#include "decomp/eigen/problem.h"
#include "decomp/stack/each.h"
#include "decomp/stack/pieces.h"

#include <stdlib.h>

// A piece has a column for each pair: these, and then its vector.
enum {
    VALUE,
    KIND,
    HITS,
    VECTOR
};

typedef struct {
    polyad_eigenpairs_options options;
    pd_pieces pairs;
    bool *is_complete;
} searches;

static polyad_status search(void *context, pd_turn *turn) {
    const searches *job = context;
    polyad_eigenpairs_options options = job->options;
    options.control = turn->control;
    PD_AUTO(polyad_eigenpair_list) list = {0};
    PD_TRY(polyad_eigenpairs(&turn->tensor, &options, &list));
    PD_TRY(pd_piece_new(&job->pairs, turn->index, list.count));
    const polyad_tensor piece = pd_piece_view(&job->pairs, turn->index);
    for (int64_t j = 0; j < list.count; j++) {
        *pd_at(&piece, VALUE, j) = creal(pd_get(list.values.type, list.values.data, j));
        *pd_at(&piece, KIND, j) = list.kinds[j];
        *pd_at(&piece, HITS, j) = (double)list.hits[j];
        for (int64_t i = 0; i < turn->tensor.dimension; i++)
            *pd_at(&piece, VECTOR + i, j) = creal(pd_entry(&list.vectors, i, j));
    }
    job->is_complete[turn->index] = list.is_complete;
    pd_end_turn(turn, list.convergence, &list.notes);
    return POLYAD_OK;
}

static polyad_status join(const polyad_symmetric *stack, const pd_pieces *pairs,
                          polyad_eigenpair_stack *lists) {
    const polyad_type type = stack->entries.type;
    for (int64_t k = 0; k < lists->count; k++)
        lists->offsets[k + 1] = lists->offsets[k] + pairs->pieces[k].columns;
    const int64_t total = lists->offsets[lists->count];
    PD_TRY(pd_tensor_new(type, 1, &total, &lists->values));
    PD_TRY(pd_tensor_new(type, 2, (int64_t[]){stack->dimension, total}, &lists->vectors));
    PD_TRY(pd_eigenpair_labels_new(total, &lists->kinds, &lists->hits));
    for (int64_t k = 0, place = 0; k < lists->count; k++) {
        const polyad_tensor piece = pd_piece_view(pairs, k);
        for (int64_t j = 0; j < piece.extent[1]; j++, place++) {
            pd_set(type, lists->values.data, place, *pd_at(&piece, VALUE, j));
            lists->kinds[place] = (polyad_eigenpair_kind)*pd_at(&piece, KIND, j);
            lists->hits[place] = (int64_t)*pd_at(&piece, HITS, j);
            for (int64_t i = 0; i < stack->dimension; i++)
                pd_set_entry(&lists->vectors, i, place, *pd_at(&piece, VECTOR + i, j));
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_eigenpairs_stack(const polyad_symmetric *stack,
                                      const polyad_eigenpairs_options *options,
                                      const polyad_numbering *numbering,
                                      polyad_eigenpair_stack *lists) {
    PD_REQUIRE_POINTER(lists);
    PD_TRY(pd_check_stack("stack", stack));
    PD_AUTO(polyad_eigenpair_stack) found = {.count = pd_tensors_in(stack)};
    PD_AUTO(pd_pieces) pairs = {0};
    PD_TRY(pd_pieces_new(POLYAD_F64, VECTOR + stack->dimension, found.count, &pairs));
    // NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not follow PD_AUTO
    found.offsets = calloc((size_t)found.count + 1, sizeof *found.offsets);
    found.is_complete = calloc((size_t)found.count + 1, sizeof *found.is_complete);
    if (!found.offsets || !found.is_complete)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the lists of eigenpairs");
    searches job = {.options = options ? *options : (polyad_eigenpairs_options){0},
                    .pairs = pairs,
                    .is_complete = found.is_complete};
    PD_TRY(pd_solve_each(&(pd_stack_job){.stack = stack,
                                         .control = &job.options.control,
                                         .numbering = numbering,
                                         .together = 1,
                                         .solve = search,
                                         .context = &job},
                         &found.convergence, &found.notes));
    PD_TRY(join(stack, &pairs, &found));
    // NOLINTEND(clang-analyzer-unix.Malloc)
    PD_HAND_OVER(found, lists);
    return POLYAD_OK;
}

void polyad_eigenpair_stack_free(polyad_eigenpair_stack *lists) {
    if (lists) {
        polyad_tensor_free(&lists->values);
        polyad_tensor_free(&lists->vectors);
        free(lists->offsets);
        free(lists->kinds);
        free(lists->hits);
        free(lists->is_complete);
        pd_notes_free(&lists->notes);
        *lists = (polyad_eigenpair_stack){0};
    }
}
