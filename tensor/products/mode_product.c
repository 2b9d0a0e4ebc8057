// The n-mode product (De Lathauwer, De Moor and Vandewalle 2000), and chains of them:
//     (x x_n u)[..., j, ...] = sum over i of x[..., i, ...] u[j, i],  with i and j in mode n.
#include "tensor/engine/product.h"
#include "tensor/products/products.h"

#include <math.h>
#include <string.h>

enum {
    PART_ENTRIES = 1 << 20,
    THINNEST_PART = 256
};

// Which of a matrix's modes meets the tensor.
static int summed_mode(polyad_form form) {
    return form == POLYAD_PLAIN;
}

// A vector is a matrix with one output, which the result then drops.
static polyad_tensor as_matrix(const polyad_tensor *u, polyad_form form) {
    return u->order == 2 ? pd_view(u) : pd_repeated(u, !summed_mode(form), 1);
}

polyad_status pd_mode_product(const polyad_tensor *x, const polyad_tensor *u, int mode,
                              polyad_form form, const polyad_tensor *out) {
    const int summed = summed_mode(form);
    pd_product product;
    pd_product_start(&product, x->type, u->data, x->data, out->data);
    product.conjugate_a = form == POLYAD_ADJOINT && pd_is_complex(x->type);
    for (int n = x->order - 1; n >= 0; n--)
        if (n != mode)
            pd_product_add(
                &product,
                (pd_loop){.extent = x->extent[n], .stride = {0, x->stride[n], out->stride[n]}},
                false);
    pd_product_add(&product,
                   (pd_loop){.extent = u->extent[!summed],
                             .stride = {u->stride[!summed], 0, out->stride[mode]}},
                   false);
    pd_product_add(
        &product,
        (pd_loop){.extent = x->extent[mode], .stride = {u->stride[summed], x->stride[mode], 0}},
        true);
    return pd_product_run(&product);
}

polyad_status pd_mode_gram(const polyad_tensor *x, int mode, const polyad_tensor *out) {
    pd_product product;
    pd_product_start(&product, x->type, x->data, x->data, out->data);
    product.conjugate_b = pd_is_complex(x->type);
    product.triangle = 1;
    for (int n = 0; n < x->order; n++)
        if (n != mode)
            pd_product_add(
                &product,
                (pd_loop){.extent = x->extent[n], .stride = {x->stride[n], x->stride[n], 0}}, true);
    pd_product_add(
        &product,
        (pd_loop){.extent = x->extent[mode], .stride = {x->stride[mode], 0, out->stride[0]}},
        false);
    pd_product_add(
        &product,
        (pd_loop){.extent = x->extent[mode], .stride = {0, x->stride[mode], out->stride[1]}},
        false);
    PD_TRY(pd_product_run(&product));
    for (int64_t i = 0; i < out->extent[0]; i++)
        for (int64_t j = 0; j < i; j++)
            pd_set_entry(out, j, i, conj(pd_entry(out, i, j)));
    return POLYAD_OK;
}

static polyad_status check_factor(const polyad_tensor *x, const polyad_tensor *u, int mode,
                                  polyad_form form) {
    PD_TRY(pd_check_type("the factor", u, x->type));
    PD_REQUIRE((unsigned)form <= POLYAD_ADJOINT, "there is no form %d", (int)form);
    PD_REQUIRE(u->order == 1 || u->order == 2,
               "the factor of mode %d must be a matrix or a vector, but is %s", mode, PD_SHAPE(u));
    PD_REQUIRE(u->extent[u->order == 2 && summed_mode(form)] == x->extent[mode],
               "mode %d has extent %" PRId64 ", but its factor is %s%s", mode, x->extent[mode],
               PD_SHAPE(u), form == POLYAD_PLAIN ? "" : ", to be transposed");
    return POLYAD_OK;
}

// Exchanging two neighbours shows that products are cheapest by falling 1/new - 1/old extent.
static int cheapest_factor(const polyad_tensor *x, const polyad_tensor *const *by_mode,
                           polyad_form form) {
    int best = -1;
    double highest = -INFINITY;
    for (int n = 0; n < x->order; n++) {
        if (!by_mode[n])
            continue;
        const double outputs = (double)as_matrix(by_mode[n], form).extent[!summed_mode(form)];
        const double merit = 1 / fmax(outputs, 0.5) - 1 / fmax((double)x->extent[n], 0.5);
        if (merit > highest) {
            best = n;
            highest = merit;
        }
    }
    return best;
}

// `out` still has the modes that vectors drop, with extent 1.
static polyad_status multiply_chain(const polyad_tensor *x, int count,
                                    const polyad_tensor **by_mode, polyad_form form,
                                    const polyad_tensor *out) {
    if (count == 0)
        pd_copy(x, out);
    PD_AUTO(polyad_tensor) current = pd_view(x);
    for (; count > 0; count--) {
        const int mode = cheapest_factor(&current, by_mode, form);
        const polyad_tensor u = as_matrix(by_mode[mode], form);
        by_mode[mode] = NULL;
        if (count == 1)
            return pd_mode_product(&current, &u, mode, form, out);
        PD_AUTO(polyad_tensor) next = pd_view(&current);
        next.extent[mode] = out->extent[mode];
        PD_TRY(pd_tensor_new(x->type, x->order, next.extent, &next));
        PD_TRY(pd_mode_product(&current, &u, mode, form, &next));
        polyad_tensor_free(&current);
        current = pd_take(&next);
    }
    return POLYAD_OK;
}

// A large tensor goes through the chain in parts, along a mode that has no factor, so that the
// intermediate products stay small.
static polyad_status multiply_parts(const polyad_tensor *x, int count,
                                    const polyad_tensor *const *by_mode, polyad_form form,
                                    const polyad_tensor *out) {
    int cut = -1;
    for (int n = 0; n < x->order; n++)
        if (!by_mode[n] && x->extent[n] / 2 >= THINNEST_PART &&
            (cut < 0 || pd_abs(x->stride[n]) > pd_abs(x->stride[cut])))
            cut = n;
    if (count < 2 || cut < 0 || polyad_tensor_size(x) <= PART_ENTRIES) {
        const polyad_tensor *left[POLYAD_MAX_ORDER];
        memcpy((void *)left, (const void *)by_mode, sizeof left);
        return multiply_chain(x, count, left, form, out);
    }
    const int64_t half = x->extent[cut] / 2;
    for (int part = 0; part < 2; part++) {
        const int64_t extent = part ? x->extent[cut] - half : half;
        const polyad_tensor from = pd_range(x, cut, part * half, extent);
        const polyad_tensor to = pd_range(out, cut, part * half, extent);
        PD_TRY(multiply_parts(&from, count, by_mode, form, &to));
    }
    return POLYAD_OK;
}

polyad_status polyad_mode_products(const polyad_tensor *x, int count, const polyad_tensor *factors,
                                   const int *modes, polyad_form form, polyad_tensor *out) {
    static const int IN_ORDER[POLYAD_MAX_ORDER] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                   8, 9, 10, 11, 12, 13, 14, 15};
    modes = modes ? modes : IN_ORDER;
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_modes(x, count, modes));
    PD_REQUIRE(factors || count == 0, "the factors are NULL");
    const polyad_tensor *by_mode[POLYAD_MAX_ORDER] = {0};
    for (int i = 0; i < count; i++) {
        PD_TRY(check_factor(x, &factors[i], modes[i], form));
        by_mode[modes[i]] = &factors[i];
    }
    int64_t extent[POLYAD_MAX_ORDER];
    int order = 0;
    for (int n = 0; n < x->order; n++)
        if (!by_mode[n] || by_mode[n]->order == 2)
            extent[order++] = by_mode[n] ? by_mode[n]->extent[!summed_mode(form)] : x->extent[n];
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, x->type, order, extent, &result));
    PD_TRY(pd_check_apart(&result, "x", x));
    for (int i = 0; i < count; i++)
        PD_TRY(pd_check_apart(&result, "a factor", &factors[i]));
    if (count == 1 && order == x->order) { // spares the smallest products the chain's overhead
        PD_TRY(pd_mode_product(x, factors, *modes, form, &result));
        return pd_output_close(&result, out);
    }
    polyad_tensor whole = pd_view(&result);
    for (int n = 0; n < x->order; n++)
        if (by_mode[n] && by_mode[n]->order == 1)
            whole = pd_repeated(&whole, n, 1);
    PD_TRY(multiply_parts(x, count, by_mode, form, &whole));
    return pd_output_close(&result, out);
}

polyad_status polyad_mode_product(const polyad_tensor *x, const polyad_tensor *u, int mode,
                                  polyad_form form, polyad_tensor *out) {
    return polyad_mode_products(x, 1, u, &mode, form, out);
}
