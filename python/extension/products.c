// Dense tensors: movement, products and reductions.
#include "python/extension/call.h"

static PyObject *permute(call *c) {
    polyad_tensor x;
    integer_list modes;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TJo", &x, &modes, &out) && has_count(modes.count, x.order, "axes") &&
                   RUN(c,
                       polyad_permute(&x, modes_of(&modes, x.order), &x) ?: polyad_copy(&x, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *unfold(call *c) {
    polyad_tensor x;
    integer_list modes;
    int ordering = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TJio", &x, &modes, &ordering, &out) &&
                   RUN(c, polyad_unfold(&x, modes.count, modes_of(&modes, x.order), ordering, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *fold(call *c) {
    polyad_tensor matrix;
    integer_list modes;
    integer_list shape;
    int ordering = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TJJio", &matrix, &modes, &shape, &ordering, &out) &&
                   RUN(c, polyad_fold(&matrix, modes.count, modes_of(&modes, shape.count), ordering,
                                      shape.count, shape.items, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *mode_product(call *c) {
    polyad_tensor x;
    polyad_tensor u;
    int mode = 0;
    int form = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TTiio", &x, &u, &mode, &form, &out) &&
                   RUN(c, polyad_mode_product(&x, &u, mode_of(mode, x.order), form, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *mode_products(call *c) {
    polyad_tensor x;
    tensor_list factors;
    integer_list modes;
    int form = 0;
    AUTO(polyad_tensor) out = {0};
    c->may_be_long = true;
    return take(c, "TLJio", &x, &factors, &modes, &form, &out) &&
                   (modes.count < 0 || has_count(modes.count, factors.count, "modes")) &&
                   RUN(c, polyad_mode_products(&x, factors.count, factors.items,
                                               modes_of(&modes, x.order), form, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *mttkrp(call *c) {
    polyad_tensor x;
    tensor_list factors;
    int mode = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TLio", &x, &factors, &mode, &out) &&
                   has_count(factors.count, x.order, "factors") &&
                   RUN(c, polyad_mttkrp(&x, factors.items, mode_of(mode, x.order), &out))
               ? give_output(c, &out)
               : NULL;
}

PyObject *of_pair(call *c, polyad_status (*product)(const polyad_tensor *, const polyad_tensor *,
                                                    polyad_tensor *)) {
    polyad_tensor a;
    polyad_tensor b;
    AUTO(polyad_tensor) out = {0};
    return take(c, "TTo", &a, &b, &out) && RUN(c, product(&a, &b, &out)) ? give_output(c, &out)
                                                                         : NULL;
}

static PyObject *outer(call *c) {
    return of_pair(c, polyad_outer);
}

static PyObject *kronecker(call *c) {
    return of_pair(c, polyad_kronecker);
}

static PyObject *khatri_rao(call *c) {
    tensor_list matrices;
    AUTO(polyad_tensor) out = {0};
    c->may_be_long = true;
    return take(c, "Lo", &matrices, &out) &&
                   RUN(c, polyad_khatri_rao(matrices.count, matrices.items, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *einsum(call *c) {
    const char *spec = NULL;
    tensor_list operands;
    integer_list path;
    AUTO(polyad_tensor) out = {0};
    if (!take(c, "sLJo", &spec, &operands, &path, &out) ||
        (path.count >= 0 &&
         !has_count(path.count, 2 * (int64_t)(operands.count - 1), "places in the path")))
        return NULL;
    c->may_be_long |= operands.count > 2;
    return RUN(c, polyad_einsum(spec, operands.count, operands.items,
                                path.count > 0 ? path.as_ints : NULL, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *einsum_path(call *c) {
    const char *spec = NULL;
    tensor_list operands;
    int path[POLYAD_MAX_OPERANDS][2];
    if (!take(c, "sL", &spec, &operands) ||
        !RUN(c, polyad_einsum_path(spec, operands.count, operands.items, *path)))
        return NULL;
    PyObject *pairs = PyList_New(operands.count - 1);
    for (int i = 0; pairs && i < operands.count - 1; i++)
        PyList_SET_ITEM(pairs, i, Py_BuildValue("ii", path[i][0], path[i][1]));
    return pairs;
}

static PyObject *dot(call *c) {
    polyad_tensor x;
    polyad_tensor y;
    polyad_scalar value;
    return take(c, "TT", &x, &y) && RUN(c, polyad_dot(&x, &y, &value)) ? give_scalar(value, x.type)
                                                                       : NULL;
}

static PyObject *norm(call *c) {
    polyad_tensor x;
    double value = 0;
    return take(c, "T", &x) && RUN(c, polyad_norm(&x, &value)) ? PyFloat_FromDouble(value) : NULL;
}

const binding PRODUCT_BINDINGS[] = {
    BIND(permute),       BIND(unfold), BIND(fold),        BIND(mode_product),
    BIND(mode_products), BIND(mttkrp), BIND(outer),       BIND(kronecker),
    BIND(khatri_rao),    BIND(einsum), BIND(einsum_path), BIND(dot),
    BIND(norm),          {0}};
