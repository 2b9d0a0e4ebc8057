// On a great circle A x^N is a trigonometric polynomial of degree N. So at an angle t from its peak
// it has fallen by at most (1 - cos N t) times half its range. The search climbs from the best
// point of each cell that comes that near to the best point of all.
//
// The grid has equal angles on the faces x[k] = 1 of a cube, which with -x cover the sphere.
#include "decomp/eigen/grid.h"

#include <math.h>

enum {
    CELL_SIDE = 2,
    MOST_SIDE = CELL_SIDE * (POLYAD_MAX_ORDER + 1),
};

// No direction is further from the grid than this many of its steps. The furthest are the corners.
static const double COVERING = 0.82;

static void place_point(int64_t n, int64_t side, const double *slopes, int64_t cell, int64_t point,
                        double *x) {
    const int64_t face = cell % n;
    double squares = 1;
    cell /= n;
    x[face] = 1;
    for (int64_t k = 1; k < n; k++, cell /= side, point /= CELL_SIDE) {
        const double slope = x[(face + k) % n] =
            slopes[cell % side * CELL_SIDE + point % CELL_SIDE];
        squares += slope * slope;
    }
    for (int64_t i = 0; i < n; i++)
        x[i] /= sqrt(squares);
}

static void put_powers(const pd_grid *grid, const double *x, int64_t lanes, double *powers) {
    const pd_form *form = &grid->layout.form;
    int64_t index[POLYAD_MAX_ORDER] = {0};
    for (int64_t e = 0; e == 0 || pd_multiset_next(form->order, form->dimension, index); e++) {
        double power = grid->multiplicities[e];
        for (int m = 0; m < form->order; m++)
            power *= x[index[m]];
        powers[e * lanes] = power;
    }
}

polyad_status pd_grid_new(pd_scope *scope, int order, int64_t dimension, pd_grid *grid) {
    const int64_t lanes = pd_kernels_for(POLYAD_F64)->lanes;
    const int64_t side = order + 1; // in cells
    const int64_t size = polyad_symmetric_size(order, dimension);
    int64_t cells = dimension;
    int64_t points = 1;
    for (int64_t k = 1; k < dimension; k++)
        cells *= side, points *= CELL_SIDE;
    const int64_t padded = pd_round_up(cells, lanes);
    const double step = M_PI / 2 / (double)(side * CELL_SIDE);
    const double kept = cos(order * COVERING * step);
    double *powers = pd_scope_zeros(scope, padded * points * size, sizeof *powers);
    *grid =
        (pd_grid){.cells = cells,
                  .screening = {.cells = padded, .points = points, .size = size, .powers = powers},
                  .points = pd_scope_array(scope, cells * points * dimension, sizeof(double)),
                  .multiplicities = pd_scope_array(scope, size, sizeof(double)),
                  .reach = (1 - kept) / kept / 2};
    PD_TRY(pd_form_layout_new(scope, order, dimension, &grid->layout));
    pd_multiplicities(order, dimension, grid->multiplicities);
    double slopes[MOST_SIDE] = {0};
    for (int64_t k = 0; k < side * CELL_SIDE; k++)
        slopes[k] = tan(((double)k + 0.5) * step - M_PI / 4);
    double *x = grid->points;
    for (int64_t cell = 0; cell < cells; cell++) {
        for (int64_t point = 0; point < points; point++, x += dimension) {
            place_point(dimension, side, slopes, cell, point, x);
            put_powers(grid, x, lanes,
                       powers + (cell / lanes * points + point) * size * lanes + cell % lanes);
        }
    }
    return POLYAD_OK;
}

polyad_status pd_grid_search_new(pd_scope *scope, const pd_grid *grid,
                                 const polyad_control *control, pd_grid_search *search) {
    const int64_t cells = grid->screening.cells;
    *search = (pd_grid_search){
        .grid = grid, .screening = grid->screening, .form = pd_form_new(scope, &grid->layout)};
    double *room = pd_scope_array(scope, 4 * cells, sizeof *room);
    PD_TRY(scope->status);
    for (int64_t side = 0; side < 2; side++) {
        search->screening.extremes[side] = room + side * cells;
        search->screening.places[side] = room + (2 + side) * cells;
    }
    return pd_climber_new(scope, &search->form, control, &search->climber);
}

void pd_grid_search_run(pd_grid_search *search, const double *entries, pd_summit *summit) {
    const pd_grid *grid = search->grid;
    pd_screening *screening = &search->screening;
    screening->entries = entries;
    search->climber.kernels->screen(screening);
    pd_form_fill(&grid->layout, entries, &search->form);
    double high = -INFINITY;
    double low = -INFINITY; // with its sign changed
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        high = screening->extremes[0][cell] > high ? screening->extremes[0][cell] : high;
        low = screening->extremes[1][cell] > low ? screening->extremes[1][cell] : low;
    }
    const double best = high > low ? high : low;
    const double least = best - grid->reach * (search->form.order % 2 ? 2 * best : high + low);
    for (int side = 0; side < 2; side++) {
        for (int64_t cell = 0; (side ? low : high) >= least && cell < grid->cells; cell++) {
            if (screening->extremes[side][cell] < least)
                continue;
            const int64_t point = cell * screening->points + (int64_t)screening->places[side][cell];
            pd_climber_add(&search->climber, grid->points + point * search->form.dimension,
                           side ? -1 : 1, summit);
        }
    }
    pd_climber_finish(&search->climber, summit);
}
