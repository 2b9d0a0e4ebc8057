// polyad._core: the library's functions with positional arguments, for the package to wrap.
#define IMPORTS_NUMPY
#include "python/extension/call.h"

static PyObject *dispatch(PyObject *capsule, PyObject *const *arguments, Py_ssize_t count) {
    const binding *function = PyCapsule_GetPointer(capsule, NULL);
    call c;
    memset(&c, 0, offsetof(call, held));
    c.arguments = arguments;
    c.count = count;
    PyObject *result = function->run(&c);
    for (int i = 0; i < c.held_count; i++)
        Py_DECREF(c.held[i]);
    return result;
}

static bool add_functions(PyObject *module, const binding *functions) {
    static PyMethodDef entry = {"library_function", (PyCFunction)(void (*)(void))dispatch,
                                METH_FASTCALL};
    for (; functions->name; functions++) {
        PyObject *capsule = PyCapsule_New((void *)functions, NULL, NULL);
        PyObject *function = capsule ? PyCFunction_New(&entry, capsule) : NULL;
        const int status = PyModule_AddObjectRef(module, functions->name, function);
        Py_XDECREF(capsule);
        Py_XDECREF(function);
        if (status < 0)
            return false;
    }
    return true;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "polyad._core", .m_size = -1};
    const binding *const groups[] = {
        PRODUCT_BINDINGS, SYMMETRIC_BINDINGS, STATISTIC_BINDINGS, DECOMPOSITION_BINDINGS,
        ICA_BINDINGS,     MEASURE_BINDINGS,   RUNTIME_BINDINGS,   NULL};
    import_array();
    PyObject *module = PyModule_Create(&definition);
    for (const binding *const *group = groups; module && *group; group++)
        if (!add_functions(module, *group))
            Py_CLEAR(module);
    return module;
}
