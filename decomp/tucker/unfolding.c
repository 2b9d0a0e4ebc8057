#include "decomp/tucker/unfolding.h"

#include "decomp/slabs.h"
#include "tensor/engine/product.h"
#include "tensor/linalg/matrix.h"
#include "tensor/products/products.h"

#include <math.h>

enum {
    SUMS_PER_COPY = 64, // a copy of the output pays if x is so many times larger
    MOST_BANDED = 48    // vectors; for more, packing x pays
};

pd_unfolding pd_unfolding_of(const polyad_tensor *x, int mode) {
    polyad_tensor sorted = pd_view(x);
    sorted.extent[0] = x->extent[mode];
    sorted.stride[0] = x->stride[mode];
    for (int n = 0, count = 1; n < x->order; n++) {
        if (n == mode)
            continue;
        int place = count++;
        for (; place > 1 && pd_abs(sorted.stride[place - 1]) < pd_abs(x->stride[n]); place--) {
            sorted.extent[place] = sorted.extent[place - 1];
            sorted.stride[place] = sorted.stride[place - 1];
        }
        sorted.extent[place] = x->extent[n];
        sorted.stride[place] = x->stride[n];
    }
    const int64_t others = polyad_tensor_size(x) / x->extent[mode];
    return (pd_unfolding){.x = sorted,
                          .rows = pd_min(x->extent[mode], others),
                          .columns = pd_max(x->extent[mode], others),
                          .is_adjoint = x->extent[mode] > others};
}

// By the unfolding itself, or its adjoint.
static polyad_status run_product(const polyad_tensor *x, bool by_adjoint, bool accumulate,
                                 const polyad_tensor *in, const polyad_tensor *out) {
    pd_product product;
    pd_product_start(&product, x->type, x->data, in->data, out->data);
    product.accumulate = accumulate;
    product.conjugate_a = by_adjoint && pd_is_complex(x->type);
    int64_t span = 1;
    for (int n = x->order - 1; n >= 0; span *= x->extent[n--]) {
        const bool is_summed = (n == 0) == by_adjoint;
        const int64_t rows = n == 0 ? 1 : span;
        pd_nest_add(&product.group[is_summed ? PD_DEPTH : PD_ROWS],
                    (pd_loop){.extent = x->extent[n],
                              .stride = {x->stride[n], is_summed ? rows * in->stride[0] : 0,
                                         is_summed ? 0 : rows * out->stride[0]}});
    }
    pd_nest_add(&product.group[PD_COLUMNS],
                (pd_loop){.extent = out->extent[1], .stride = {0, in->stride[1], out->stride[1]}});
    return pd_product_run(&product);
}

// The engine reads x in place only if the vectors are row-major and stay in the cache.
// So they are copied, and go in bands.
static polyad_status multiply(const polyad_tensor *x, bool by_adjoint, const polyad_tensor *in,
                              const polyad_tensor *out) {
    const int64_t width = in->extent[1];
    if (pd_is_complex(x->type) || x->order == 1 || width == 1 || width > MOST_BANDED ||
        polyad_tensor_size(x) < PD_SLAB_ENTRIES)
        return run_product(x, by_adjoint, false, in, out);
    const int slowest = by_adjoint ? 0 : 1; // of the modes that are summed
    const int64_t span = in->extent[0] / x->extent[slowest];
    const int64_t most = PD_CACHED_BYTES / (width * pd_bytes(x->type)) / span;
    if (most == 0 || (!pd_is_contiguous(out) && in->extent[0] < SUMS_PER_COPY * width))
        return run_product(x, by_adjoint, false, in, out);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor sums = pd_is_contiguous(out)
                                   ? pd_view(out)
                                   : pd_scope_matrix(&scope, x->type, out->extent[0], width);
    const int64_t extent = x->extent[slowest];
    const int64_t band = pd_divide_up(extent, pd_divide_up(extent, most));
    const polyad_tensor room = pd_scope_matrix(&scope, x->type, band * span, width);
    PD_TRY(scope.status);
    for (int64_t first = 0; first < extent; first += band) {
        const polyad_tensor part = pd_range(x, slowest, first, pd_min(band, extent - first));
        const polyad_tensor rows = pd_range(in, 0, first * span, part.extent[slowest] * span);
        const polyad_tensor packed = pd_range(&room, 0, 0, rows.extent[0]);
        pd_copy(&rows, &packed);
        PD_TRY(run_product(&part, by_adjoint, first > 0, &packed, &sums));
    }
    if (sums.data != out->data)
        pd_copy(&sums, out);
    return POLYAD_OK;
}

polyad_status pd_unfolding_times(const pd_unfolding *m, const polyad_tensor *in,
                                 const polyad_tensor *out) {
    return multiply(&m->x, m->is_adjoint, in, out);
}

polyad_status pd_unfolding_adjoint_times(const pd_unfolding *m, const polyad_tensor *in,
                                         const polyad_tensor *out) {
    return multiply(&m->x, !m->is_adjoint, in, out);
}

// Some of M's columns, as a tensor whose first mode is M's rows.
static pd_slabs slabs_of(const pd_unfolding *m) {
    return pd_slabs_among(&m->x, m->is_adjoint ? 1U : ~1U,
                          pd_max(PD_SLAB_ENTRIES, m->rows * m->rows));
}

static polyad_status take_columns(pd_scope *scope, const pd_unfolding *m, const polyad_tensor *slab,
                                  polyad_type type, polyad_tensor *columns) {
    *columns = slab->type == type ? *slab : pd_scope_copy(scope, type, slab);
    if (!m->is_adjoint || scope->status != POLYAD_OK)
        return scope->status;
    polyad_tensor matrix = polyad_matrix_view(type, columns->data, slab->extent[0], m->rows);
    if (pd_is_complex(type) || !pd_restride(columns, &matrix)) {
        matrix = polyad_matrix_view(type, pd_scope_copy(scope, type, columns).data, slab->extent[0],
                                    m->rows);
        PD_TRY(scope->status);
        if (pd_is_complex(type))
            pd_map_tensors(PD_CONJUGATE, 0, &matrix, 0, NULL, &matrix);
    }
    *columns = pd_transposed(&matrix);
    return POLYAD_OK;
}

polyad_status pd_unfolding_gram(const pd_unfolding *m, const polyad_tensor *whitener,
                                const polyad_tensor *gram) {
    if (!m->is_adjoint && !whitener && gram->type == m->x.type)
        return pd_mode_gram(&m->x, 0, gram);
    const pd_slabs slabs = slabs_of(m);
    pd_fill(0, gram);
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        PD_AUTO(pd_scope) scope = {0};
        PD_AUTO(polyad_tensor) whitened = {0};
        const polyad_tensor slab = pd_slab_of(&m->x, slabs, first);
        const polyad_tensor part = pd_scope_matrix(&scope, gram->type, m->rows, m->rows);
        polyad_tensor columns;
        PD_TRY(take_columns(&scope, m, &slab, gram->type, &columns));
        if (whitener)
            PD_TRY(polyad_mode_product(&columns, whitener, 0, POLYAD_PLAIN, &whitened));
        PD_TRY(pd_mode_gram(whitener ? &whitened : &columns, 0, &part));
        pd_map_tensors(PD_COMBINE, 1, gram, 1, &part, gram);
    }
    return POLYAD_OK;
}

polyad_status pd_unfolding_rest(const pd_unfolding *m, const polyad_tensor *u, double *rest) {
    const pd_slabs slabs = pd_slabs_among(&m->x, m->is_adjoint ? 1U : ~1U, PD_SLAB_ENTRIES);
    *rest = 0;
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        PD_AUTO(pd_scope) scope = {0};
        PD_AUTO(polyad_tensor) inside = {0};
        PD_AUTO(polyad_tensor) rebuilt = {0};
        const polyad_tensor slab = pd_slab_of(&m->x, slabs, first);
        polyad_tensor columns;
        PD_TRY(take_columns(&scope, m, &slab, slab.type, &columns));
        PD_TRY(polyad_mode_product(&columns, u, 0, POLYAD_ADJOINT, &inside));
        PD_TRY(polyad_mode_product(&inside, u, 0, POLYAD_PLAIN, &rebuilt));
        pd_map_tensors(PD_COMBINE, 1, &rebuilt, -1, &columns, &rebuilt);
        *rest = hypot(*rest, pd_norm(&rebuilt));
    }
    return POLYAD_OK;
}
