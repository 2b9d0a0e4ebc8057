// Moves a group of matrices into the lanes, and its results out.
#pragma once

#include "tensor/kernels/lane_numbers.h"

typedef struct {
    const pd_matrix_problem *problem;
    const pd_matrix_group *group;
    int64_t m, n; // of the matrix
    number *array[PD_MATRIX_ARRAYS];
    index_vector is_sound;
} lane_job;

typedef enum {
    BY_ROWS,
    BY_COLUMNS
} lane_order;

INLINE bool has_operand(const lane_job *job, int which) {
    return job->problem->operand[which].type != POLYAD_NO_TYPE;
}

// An operand whose rows are the lines of an array in this order.
INLINE pd_matrix_operand lines_of(const lane_job *job, int which, lane_order order) {
    const pd_matrix_operand x = job->problem->operand[which];
    return order == BY_ROWS ? x
                            : (pd_matrix_operand){.data = x.data,
                                                  .type = x.type,
                                                  .rows = x.columns,
                                                  .columns = x.rows,
                                                  .row = x.step,
                                                  .step = x.row};
}

INLINE vector read_lanes(bool is_single, const void *const *from, int64_t at) {
#define LANE_ENTRY(lane)                                                                           \
    (is_single ? ((const float *)from[lane])[at] : ((const double *)from[lane])[at])
    return (vector){EACH_LANE(LANE_ENTRY)};
#undef LANE_ENTRY
}

// Gives 0 where all entries are finite, and NaN elsewhere.
INLINE vector read_lines(bool is_single, const pd_matrix_operand *x, const void *const *from,
                         number *to) {
    vector zeros = {0};
    for (int64_t i = 0; i < x->rows; i++) {
        for (int64_t j = 0; j < x->columns; j++, to++) {
            const int64_t at = PD_PARTS * (i * x->row + j * x->step);
            *to = number_of(read_lanes(is_single, from, at),
                            read_lanes(is_single, from, at + PD_PARTS - 1));
            zeros += 0 * size_of(*to);
        }
    }
    return zeros;
}

// Lanes past the group's count repeat its last matrix.
static void read_operand(lane_job *job, int which, lane_order order, number *to) {
    const pd_matrix_operand x = lines_of(job, which, order);
    const void *from[REAL_LANES];
    for (int64_t lane = 0; lane < REAL_LANES; lane++)
        from[lane] = pd_advance(x.type, x.data,
                                job->group->offsets[which][pd_min(lane, job->group->count - 1)]);
    const vector zeros =
        pd_is_single(x.type) ? read_lines(true, &x, from, to) : read_lines(false, &x, from, to);
    job->is_sound &= zeros == 0;
}

// `from` is one lane of an array of numbers.
INLINE void write_lines(polyad_type type, const pd_matrix_operand *x, const double *from,
                        void *to) {
    for (int64_t i = 0; i < x->rows; i++) {
        for (int64_t j = 0; j < x->columns; j++, from += PD_PARTS * REAL_LANES) {
            for (int64_t part = 0; part < pd_parts(type); part++)
                pd_set(pd_real_type(type), to, pd_parts(type) * (i * x->row + j * x->step) + part,
                       from[part * REAL_LANES]);
        }
    }
}

// A real result takes the real parts.
static void write_result(lane_job *job, int index, lane_order order, const number *from) {
    if (!has_operand(job, PD_RESULT + index))
        return;
    const pd_matrix_operand x = lines_of(job, PD_RESULT + index, order);
    const double limit = pd_is_single(x.type) ? FLT_MAX : DBL_MAX;
    index_vector is_sound = job->is_sound;
    for (int64_t i = 0; i < x.rows * x.columns; i++)
        is_sound &= size_of(from[i]) <= limit;
    job->is_sound = is_sound;
    for (int64_t lane = 0; lane < job->group->count; lane++) {
        const double *parts = (const double *)from + lane;
        void *to = pd_advance(x.type, x.data, job->group->offsets[PD_RESULT + index][lane]);
        if (x.type == POLYAD_F32)
            write_lines(POLYAD_F32, &x, parts, to);
        else if (PD_PARTS == 1 || x.type == POLYAD_F64)
            write_lines(POLYAD_F64, &x, parts, to);
        else if (x.type == POLYAD_C64)
            write_lines(POLYAD_C64, &x, parts, to);
        else
            write_lines(POLYAD_C128, &x, parts, to);
    }
}

// The right side, or without one the identity. Gives its number of columns.
static int64_t read_right_side(lane_job *job, lane_order order, number *to) {
    if (has_operand(job, PD_RIGHT_SIDE))
        read_operand(job, PD_RIGHT_SIDE, order, to);
    else
        set_identity(job->m, job->m, to);
    return job->problem->operand[PD_RESULT].columns;
}

// Puts the mean of both triangles into the lower one. Entries (i, j) and (j, i) may differ by the
// tolerance times sizes[i] sizes[j].
static void make_hermitian(lane_job *job, const vector *sizes, number *a) {
    const int64_t n = job->n;
    const double tolerance = pd_hermitian_tolerance(job->problem->operand[PD_MATRIX].type);
    index_vector is_sound = job->is_sound;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j <= i; j++) {
            const number difference = plus(conjugated(a[j * n + i]), negated(a[i * n + j]));
            is_sound &= size_of(difference) <= tolerance * sizes[i] * sizes[j];
            a[i * n + j] = plus(a[i * n + j], scaled(all(0.5), difference));
        }
    }
    job->is_sound = is_sound;
}
