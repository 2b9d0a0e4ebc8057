// A method of polyad decompose is a record: its options, and how it turns an array into results.
#pragma once

#include "cli/options/arguments.h"
#include "cli/report/decomposition.h"

typedef struct {
    const char *name;
    const char *help;    // what it writes
    const char *example; // its input and options
    // `settings` is the method's own struct, which starts as zeros.
    size_t settings_size;
    void (*declare)(void *settings, command_spec *spec);
    polyad_status (*run)(void *settings, const polyad_tensor *x, decomposition *result);
    // In place of `run`, for a method that takes the arrays of one or more files.
    polyad_status (*run_several)(void *settings, int count, const polyad_tensor *arrays,
                                 decomposition *result);
} decompose_method;

// It ends with NULL.
extern const decompose_method *const DECOMPOSE_METHODS[];
