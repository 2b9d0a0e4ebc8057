#include "tensor/symmetric/form.h"

#include <string.h>

// The monomials of a degree that begin with x[i] are x[i] times the tail of the degree below.
static void list_monomials(const pd_packing *packing, int top, int32_t *parent, int32_t *factor) {
    int64_t next = 1;
    for (int degree = 1; degree <= top; degree++) {
        const int64_t end = next;
        for (int64_t i = 0; i < packing->dimension; i++) {
            for (int64_t k = end - pd_packing_tail(packing, degree - 1, i); k < end; k++, next++) {
                parent[next] = (int32_t)k;
                factor[next] = (int32_t)i;
            }
        }
    }
}

polyad_status pd_form_layout_new(pd_scope *scope, int order, int64_t dimension,
                                 pd_form_layout *layout) {
    const int64_t pairs = polyad_symmetric_size(2, dimension);
    const int64_t terms = polyad_symmetric_size(order - 2, dimension);
    const int64_t monomials = polyad_symmetric_size(order - 2, dimension + 1);
    if (pd_max(polyad_symmetric_size(order, dimension), monomials) > INT32_MAX)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "order %d and dimension %" PRId64 " make over 2^31 distinct entries", order,
                       dimension);
    const pd_packing packing = pd_packing_new(scope, order, dimension);
    int32_t *parent = pd_scope_array(scope, 2 * monomials, sizeof *parent);
    int64_t *row = pd_scope_array(scope, terms, sizeof *row);
    layout->positions = pd_scope_array(scope, pairs * terms, sizeof *layout->positions);
    layout->multiplicities = pd_scope_array(scope, terms, sizeof *layout->multiplicities);
    PD_TRY(scope->status);
    layout->form = (pd_form){.order = order,
                             .dimension = dimension,
                             .monomials = monomials,
                             .terms = terms,
                             .parent = parent,
                             .factor = parent + monomials,
                             .rows = pd_round_up(pairs, PD_FORM_ROWS)};
    list_monomials(&packing, order - 2, parent, parent + monomials);
    pd_multiplicities(order - 2, dimension, layout->multiplicities);
    int64_t pair[2] = {0};
    int32_t *position = layout->positions;
    do {
        row[0] = pd_pair_position(dimension, pair[0], pair[1]);
        if (order > 2)
            pd_packing_slice(&packing, order, order - 2, pair, row);
        for (int64_t k = 0; k < terms; k++)
            *position++ = (int32_t)row[k];
    } while (pd_multiset_next(2, dimension, pair));
    return POLYAD_OK;
}

pd_form pd_form_new(pd_scope *scope, const pd_form_layout *layout) {
    pd_form form = layout->form;
    form.coefficients = pd_scope_zeros(scope, form.rows * form.terms, sizeof(double));
    return form;
}

static int64_t pairs_of(const pd_form *form) {
    return form->dimension * (form->dimension + 1) / 2;
}

void pd_form_fill(const pd_form_layout *layout, const double *entries, const pd_form *form) {
    const int64_t terms = form->terms;
    for (int64_t first = 0; first < pairs_of(form) * terms; first += terms)
        for (int64_t k = 0; k < terms; k++)
            form->coefficients[first + k] =
                entries[layout->positions[first + k]] * layout->multiplicities[k];
}

polyad_status pd_form_of(pd_scope *scope, const polyad_symmetric *a, pd_form *form) {
    pd_form_layout layout;
    PD_TRY(pd_form_layout_new(scope, a->order, a->dimension, &layout));
    *form = pd_form_new(scope, &layout);
    PD_TRY(scope->status);
    pd_form_fill(&layout, a->entries.data, form);
    return POLYAD_OK;
}

void pd_form_matrix(const pd_form *form, const double *x, double *work, double *matrix) {
    work[0] = 1;
    for (int64_t k = 1; k < form->monomials; k++)
        work[k] = work[form->parent[k]] * x[form->factor[k]];
    memset(matrix, 0, (size_t)pairs_of(form) * sizeof *matrix);
    pd_kernels_for(POLYAD_F64)
        ->sum_along_rows(&(pd_strip){.rows = pairs_of(form),
                                     .count = form->terms,
                                     .a = form->coefficients,
                                     .b = work + form->monomials - form->terms,
                                     .c = matrix,
                                     .row = {form->terms, 0, 1},
                                     .step = {1, 1}});
}
