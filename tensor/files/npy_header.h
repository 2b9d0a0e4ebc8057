#pragma once

#include "tensor/dense/check.h"
#include "tensor/files/file.h"

typedef struct {
    char kind; // NumPy's letter: b, i, u, f or c
    int64_t bytes;
    bool is_swapped, is_fortran;
    int order;
    int64_t extent[POLYAD_MAX_ORDER];
    polyad_type type; // that the entries become
    int64_t start;    // of the entries, in bytes
    int64_t surplus;  // bytes after them
} pd_npy_header;

// Opens a file and checks that it holds what its header promises.
polyad_status pd_npy_open(const char *path, pd_file *file, pd_npy_header *header);
