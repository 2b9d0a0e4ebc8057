// Packed symmetric tensors.
#include "python/extension/call.h"

static PyObject *packing(call *c,
                         polyad_status (*pack)(const polyad_tensor *, polyad_symmetric *)) {
    polyad_tensor x;
    AUTO(polyad_symmetric) a = {0};
    return take(c, "T", &x) && RUN(c, pack(&x, &a)) ? give_symmetric(&a) : NULL;
}

static PyObject *symmetric_pack(call *c) {
    return packing(c, polyad_symmetric_pack);
}

static PyObject *symmetric_pack_stack(call *c) {
    return packing(c, polyad_symmetric_pack_stack);
}

static PyObject *symmetrize(call *c) {
    return packing(c, polyad_symmetrize);
}

static PyObject *expanding(call *c,
                           polyad_status (*expand)(const polyad_symmetric *, polyad_tensor *)) {
    polyad_symmetric a;
    AUTO(polyad_tensor) out = {0};
    return take(c, "S", &a) && RUN(c, expand(&a, &out)) ? give(&out) : NULL;
}

static PyObject *symmetric_unpack(call *c) {
    return expanding(c, polyad_symmetric_unpack);
}

static PyObject *symmetric_flatten(call *c) {
    return expanding(c, polyad_symmetric_flatten);
}

static PyObject *symmetric_size(call *c) {
    int order = 0;
    int dimension = 0;
    return take(c, "ii", &order, &dimension)
               ? PyLong_FromLongLong(polyad_symmetric_size(order, dimension))
               : NULL;
}

static PyObject *symmetric_position(call *c) {
    polyad_symmetric a;
    integer_list index;
    int64_t position = 0;
    if (!take(c, "SJ", &a, &index))
        return NULL;
    if (index.count != a.order)
        return PyErr_Format(PyExc_IndexError, "a tensor of order %d takes as many integers",
                            a.order);
    for (int n = 0; n < index.count; n++) {
        if (index.items[n] < -a.dimension || index.items[n] >= a.dimension)
            return PyErr_Format(PyExc_IndexError, "index %lld is outside a dimension of %lld",
                                (long long)index.items[n], (long long)a.dimension);
        index.items[n] += index.items[n] < 0 ? a.dimension : 0;
    }
    c->may_be_long = false;
    return RUN(c, polyad_symmetric_position(&a, index.items, &position))
               ? PyLong_FromLongLong(position)
               : NULL;
}

static PyObject *symmetric_dot(call *c) {
    polyad_symmetric a;
    polyad_symmetric b;
    polyad_scalar value;
    return take(c, "SS", &a, &b) && RUN(c, polyad_symmetric_dot(&a, &b, &value))
               ? give_scalar(value, a.entries.type)
               : NULL;
}

static PyObject *symmetric_norm(call *c) {
    polyad_symmetric a;
    double value = 0;
    return take(c, "S", &a) && RUN(c, polyad_symmetric_norm(&a, &value)) ? PyFloat_FromDouble(value)
                                                                         : NULL;
}

static PyObject *symmetric_from_powers(call *c) {
    tensor_list parts; // the vectors, and any weights
    int order = 0;
    AUTO(polyad_symmetric) a = {0};
    c->may_be_long = true;
    return take(c, "Li", &parts, &order) &&
                   RUN(c, polyad_symmetric_from_powers(parts.count > 1 ? parts.items + 1 : NULL,
                                                       parts.items, order, &a))
               ? give_symmetric(&a)
               : NULL;
}

static PyObject *symmetric_contract(call *c) {
    polyad_symmetric a;
    polyad_tensor vector;
    int count = 0;
    AUTO(polyad_symmetric) out = {0};
    return take(c, "STi", &a, &vector, &count) &&
                   RUN(c, polyad_symmetric_contract(&a, &vector, count, &out))
               ? give_symmetric(&out)
               : NULL;
}

static PyObject *symmetric_slices(call *c) {
    polyad_symmetric a;
    int order = 0;
    AUTO(polyad_symmetric) out = {0};
    return take(c, "Si", &a, &order) && RUN(c, polyad_symmetric_slices(&a, order, &out))
               ? give_symmetric(&out)
               : NULL;
}

static PyObject *symmetric_transform(call *c) {
    polyad_symmetric a;
    polyad_tensor u;
    AUTO(polyad_symmetric) out = {0};
    return take(c, "ST", &a, &u) && RUN(c, polyad_symmetric_transform(&a, &u, &out))
               ? give_symmetric(&out)
               : NULL;
}

const binding SYMMETRIC_BINDINGS[] = {BIND(symmetric_pack),      BIND(symmetric_pack_stack),
                                      BIND(symmetrize),          BIND(symmetric_unpack),
                                      BIND(symmetric_flatten),   BIND(symmetric_size),
                                      BIND(symmetric_position),  BIND(symmetric_dot),
                                      BIND(symmetric_norm),      BIND(symmetric_from_powers),
                                      BIND(symmetric_contract),  BIND(symmetric_slices),
                                      BIND(symmetric_transform), {0}};
