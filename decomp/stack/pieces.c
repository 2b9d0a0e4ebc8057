#include "decomp/stack/pieces.h"

#include <stdlib.h>

static polyad_status check_allocated(const void *memory) {
    return memory ? POLYAD_OK
                  : PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the results of a stack");
}

polyad_status pd_pieces_new(polyad_type type, int64_t rows, int64_t count, pd_pieces *pieces) {
    *pieces = (pd_pieces){.type = type,
                          .rows = rows,
                          .count = count,
                          .pieces = calloc((size_t)count + 1, sizeof *pieces->pieces)};
    return check_allocated(pieces->pieces);
}

polyad_status pd_piece_new(const pd_pieces *pieces, int64_t index, int64_t columns) {
    struct pd_piece *piece = &pieces->pieces[index];
    piece->data = malloc((size_t)(pieces->rows * columns + 1) * polyad_type_size(pieces->type));
    piece->columns = columns;
    return check_allocated(piece->data);
}

polyad_tensor pd_piece_view(const pd_pieces *pieces, int64_t index) {
    const struct pd_piece *piece = &pieces->pieces[index];
    return polyad_matrix_view(pieces->type, piece->data, pieces->rows, piece->columns);
}

void pd_pieces_free(pd_pieces *pieces) {
    for (int64_t k = 0; pieces->pieces && k < pieces->count; k++)
        free(pieces->pieces[k].data);
    free(pieces->pieces);
    *pieces = (pd_pieces){0};
}
