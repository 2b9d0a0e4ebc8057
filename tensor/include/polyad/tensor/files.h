// NumPy's .npy files, and folders of results.
#ifndef POLYAD_TENSOR_FILES_H
#define POLYAD_TENSOR_FILES_H

#include <polyad/tensor/dense.h>

// Reads a new tensor. Either byte order is accepted, integers become float64, and a file in
// Fortran order gives column-major strides.
POLYAD_API polyad_status polyad_npy_load(const char *path, polyad_tensor *out);

// Writes x in row-major order. `path` changes only once the new file is whole.
POLYAD_API polyad_status polyad_npy_save(const polyad_tensor *x, const char *path);

// Calls `write` to fill a temporary folder with files, then moves them into the folder `path`,
// which is made if need be. Files of the same names are replaced and others are left. If `write`
// fails, `path` is untouched.
typedef polyad_status polyad_folder_writer(void *context, const char *folder);
POLYAD_API polyad_status polyad_folder_write(const char *path, polyad_folder_writer *write,
                                             void *context);

#endif
