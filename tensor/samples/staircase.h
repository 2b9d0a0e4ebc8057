// The sums over samples of all distinct products of `order` channels, at two operations each.
//
// A product splits into its lower and its upper indices. With the lower halves ordered by their
// largest index and the upper halves by their smallest, the wanted entries form a staircase in the
// matrix product of the two, and only the register tiles that touch it are computed.
#pragma once

#include "tensor/samples/pass.h"
#include "tensor/symmetric/packing.h"

// One tile's rows, over the columns that one block of upper halves holds for them.
typedef struct {
    int64_t first_row, first_column, end_column;
    int64_t offset; // of its sums
} pd_band;

// What all lanes share.
typedef struct {
    polyad_type type;
    int lower_order, upper_order;
    pd_packing packing;
    int64_t rows, columns, column_block, block_rows;
    int64_t *first_column; // of each row
    int64_t *position;     // in the packed result, of each row's column 0
    pd_band *bands;
    int64_t band_count, sum_count;
} pd_staircase;

// What one lane keeps.
typedef struct {
    void *sums;
    void *lower_panel, *upper_panels;
    void *lower_table[POLYAD_MAX_ORDER / 2], *upper_table[POLYAD_MAX_ORDER / 2]; // shorter products
} pd_staircase_lane;

// For orders from 2.
polyad_status pd_staircase_plan(pd_scope *scope, polyad_type type, int order, int64_t channels,
                                int64_t block_rows, pd_staircase *stairs);
pd_staircase_lane pd_staircase_lane_new(pd_scope *scope, const pd_staircase *stairs);

// These two fail only if they are interrupted.
polyad_status pd_staircase_add(const pd_staircase *stairs, const pd_block *block,
                               const pd_staircase_lane *lane);

// Adds the lane's sums to packed totals, and clears them.
polyad_status pd_staircase_flush(const pd_staircase *stairs, const pd_staircase_lane *lane,
                                 double *totals);
