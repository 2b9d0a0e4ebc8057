// Each result is a tuple with the fields of its class in _results.py.
#include "python/extension/call.h"

static PyObject *tucker(call *c) {
    polyad_tensor x;
    integer_list listed;
    int64_t ranks[POLYAD_MAX_ORDER] = {0};
    polyad_tucker_options options = {ranks};
    bool iterates = false;
    AUTO(polyad_tucker_model) model = {0};
    if (!take(c, "TJdbbC", &x, &listed, &options.relative_error, &options.sequential, &iterates,
              &options.control))
        return NULL;
    if (listed.count >= 0 && listed.count != 1 && listed.count != x.order)
        return PyErr_Format(PyExc_ValueError,
                            "a tensor of order %d takes one rank or as many, not %d", x.order,
                            listed.count);
    for (int n = 0; listed.count > 0 && n < x.order; n++)
        if ((ranks[n] = listed.items[listed.count > 1 ? n : 0]) < 1)
            return PyErr_Format(PyExc_ValueError, "a rank must be positive, not %lld",
                                (long long)ranks[n]);
    if (!RUN(c, (iterates ? polyad_tucker : polyad_hosvd)(&x, &options, &model)))
        return NULL;
    return Py_BuildValue("sLdNNNd", CONVERGENCE(model.convergence), give(&model.core),
                         give_list(x.order, model.factors),
                         give_list(x.order, model.singular_values), model.relative_error);
}

static PyObject *symmetric_tucker(call *c) {
    polyad_symmetric a;
    polyad_symmetric_tucker_options options = {0};
    bool iterates = false;
    AUTO(polyad_symmetric_tucker_model) model = {0};
    if (!take(c, "SndbC", &a, &options.rank, &options.relative_error, &iterates,
              &options.control) ||
        !RUN(c, (iterates ? polyad_symmetric_tucker : polyad_hoevd)(&a, &options, &model)))
        return NULL;
    return Py_BuildValue("sLdNNNd", CONVERGENCE(model.convergence), give_symmetric(&model.core),
                         give(&model.factor), give(&model.singular_values), model.relative_error);
}

static PyObject *give_cp(polyad_cp_model *model) {
    return Py_BuildValue("sLdNNdN", CONVERGENCE(model->convergence), give(&model->weights),
                         give_list(model->order, model->factors), model->relative_error,
                         PyBool_FromLong(model->is_degenerate));
}

static PyObject *cp(call *c) {
    polyad_tensor x;
    int rank = 0;
    polyad_cp_options options;
    AUTO(polyad_cp_model) model = {0};
    return take(c, "TinzC", &x, &rank, &options.starts, &options.seed, &options.control) &&
                   RUN(c, polyad_cp(&x, rank, &options, &model))
               ? give_cp(&model)
               : NULL;
}

static PyObject *symmetric_cp(call *c) {
    polyad_symmetric a;
    int64_t rank = 0;
    polyad_symmetric_cp_options options;
    AUTO(polyad_cp_model) model = {0};
    return take(c, "SnbnzC", &a, &rank, &options.orthogonal, &options.starts, &options.seed,
                &options.control) &&
                   RUN(c, polyad_symmetric_cp(&a, rank, &options, &model))
               ? give_cp(&model)
               : NULL;
}

static PyObject *best_rank_one(call *c) {
    polyad_symmetric a;
    polyad_eigenpairs_options options;
    AUTO(polyad_cp_model) model = {0};
    return take(c, "SnzC", &a, &options.starts, &options.seed, &options.control) &&
                   RUN(c, polyad_best_rank_one(&a, &options, &model))
               ? give_cp(&model)
               : NULL;
}

// From the weights, and then the factors.
static bool view_cp(const tensor_list *parts, polyad_cp_model *model) {
    if (parts->count < 2 || parts->count > POLYAD_MAX_ORDER + 1)
        return PyErr_Format(PyExc_ValueError, "a model has 1 to %d factors", POLYAD_MAX_ORDER);
    model->order = parts->count - 1;
    model->weights = parts->items[0];
    memcpy(model->factors, parts->items + 1, (size_t)model->order * sizeof *parts->items);
    return true;
}

static PyObject *cp_reconstruct(call *c) {
    tensor_list parts;
    polyad_cp_model model = {0};
    AUTO(polyad_tensor) out = {0};
    c->may_be_long = true;
    return take(c, "L", &parts) && view_cp(&parts, &model) &&
                   RUN(c, polyad_cp_reconstruct(&model, &out))
               ? give(&out)
               : NULL;
}

static PyObject *cp_match(call *c) {
    tensor_list parts[2];
    polyad_cp_model a = {0};
    polyad_cp_model b = {0};
    double score = 0;
    if (!take(c, "LL", parts, parts + 1) || !view_cp(parts, &a) || !view_cp(parts + 1, &b))
        return NULL;
    PyObject *partner =
        hold(c, PyArray_ZEROS(1, (npy_intp[]){polyad_tensor_size(&a.weights)}, NPY_INT64, 0));
    return partner &&
                   RUN(c, polyad_cp_match(&a, &b, PyArray_DATA((PyArrayObject *)partner), &score))
               ? Py_BuildValue("Od", partner, score)
               : NULL;
}

static PyObject *diagonalizing(call *c, bool is_packed) {
    polyad_symmetric packed = {0};
    polyad_tensor *stack = &packed.entries;
    polyad_tensor weights;
    polyad_tensor start;
    int route = 0;
    polyad_diagonalize_options options = {.start = &start};
    AUTO(polyad_diagonalization) result = {0};
    if (!take(c, is_packed ? "SfuinzC" : "TfuinzC", is_packed ? (void *)&packed : stack, &weights,
              &options.start, &route, &options.starts, &options.seed, &options.control))
        return NULL;
    const int64_t count = stack->order > 1 ? stack->extent[0] : 1;
    if (weights.type && (is_packed || stack->order == 3) &&
        !has_count(weights.extent[0], count, "weights"))
        return NULL;
    options.route = route;
    options.weights = weights.data;
    if (!RUN(c, is_packed ? polyad_diagonalize(&packed, &options, &result)
                          : polyad_joint_diagonalize(stack, &options, &result)))
        return NULL;
    return Py_BuildValue("sLdiNNdddL", CONVERGENCE(result.convergence), result.order,
                         give(&result.rotation), give(&result.diagonals), result.criterion,
                         result.off_diagonal, result.relative_error,
                         (long long)result.starts_at_best);
}

static PyObject *diagonalize(call *c) {
    return diagonalizing(c, true);
}

static PyObject *joint_diagonalize(call *c) {
    return diagonalizing(c, false);
}

static PyObject *diagonalization_reconstruct(call *c) {
    polyad_diagonalization result = {0};
    AUTO(polyad_tensor) out = {0};
    c->may_be_long = true;
    return take(c, "iTT", &result.order, &result.rotation, &result.diagonals) &&
                   RUN(c, polyad_diagonalization_reconstruct(&result, &out))
               ? give(&out)
               : NULL;
}

static PyObject *eigenpairs(call *c) {
    polyad_symmetric a;
    polyad_eigenpairs_options options;
    AUTO(polyad_eigenpair_list) pairs = {0};
    if (!take(c, "SnzC", &a, &options.starts, &options.seed, &options.control) ||
        !RUN(c, polyad_eigenpairs(&a, &options, &pairs)))
        return NULL;
    PyObject *kinds = PyList_New(pairs.count);
    PyObject *hits = PyList_New(pairs.count);
    for (int64_t i = 0; kinds && hits && i < pairs.count; i++) {
        PyList_SET_ITEM(kinds, i, PyUnicode_FromString(polyad_eigenpair_kind_name(pairs.kinds[i])));
        PyList_SET_ITEM(hits, i, PyLong_FromLongLong(pairs.hits[i]));
    }
    return Py_BuildValue("sLdNNNN", CONVERGENCE(pairs.convergence), give(&pairs.values),
                         give(&pairs.vectors), kinds, hits);
}

const binding DECOMPOSITION_BINDINGS[] = {BIND(tucker),
                                          BIND(symmetric_tucker),
                                          BIND(cp),
                                          BIND(symmetric_cp),
                                          BIND(best_rank_one),
                                          BIND(cp_reconstruct),
                                          BIND(cp_match),
                                          BIND(diagonalize),
                                          BIND(joint_diagonalize),
                                          BIND(diagonalization_reconstruct),
                                          BIND(eigenpairs),
                                          {0}};
