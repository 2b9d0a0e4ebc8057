// Results whose sizes differ, kept until all are known: a matrix for each tensor of a stack.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    polyad_type type;
    int64_t rows, count;
    struct pd_piece {
        void *data;
        int64_t columns;
    } * pieces;
} pd_pieces;

// Each starts with no columns and no data.
polyad_status pd_pieces_new(polyad_type type, int64_t rows, int64_t count, pd_pieces *pieces);
polyad_status pd_piece_new(const pd_pieces *pieces, int64_t index, int64_t columns);
polyad_tensor pd_piece_view(const pd_pieces *pieces, int64_t index);
void pd_pieces_free(pd_pieces *pieces);
