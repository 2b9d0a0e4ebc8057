// NumPy's .npy files, and folders of results.
//
// A file that the system refuses gives POLYAD_ERROR_IO, and one with wrong content
// POLYAD_ERROR_FORMAT. Time is in proportion to the bytes moved, and only loading needs over a few
// megabytes.
//
// What is written reaches the disk before it replaces anything. A replaced file's permissions are
// kept, and its owner and group where the system allows; until then no one else can read the new
// one.
#ifndef POLYAD_TENSOR_FILES_H
#define POLYAD_TENSOR_FILES_H

#include <polyad/tensor/statistics.h>

#include <stdio.h>

// Reads a new tensor. Either byte order is accepted, integers become float64, and a file in
// Fortran order gives column-major strides.
POLYAD_API polyad_status polyad_npy_load(const char *path, polyad_tensor *out);

// Writes x in row-major order. `path` changes only once the new file is whole.
POLYAD_API polyad_status polyad_npy_save(const polyad_tensor *x, const char *path);

// A file that is read in blocks, by one thread at a time. `shape` gets its type, order and extents,
// and no data.
typedef struct polyad_npy_file polyad_npy_file;
POLYAD_API polyad_status polyad_npy_open(const char *path, polyad_tensor *shape,
                                         polyad_npy_file **file);

// The bytes after the entries that the header promises, which no reader here or in NumPy looks at.
POLYAD_API int64_t polyad_npy_surplus(const polyad_npy_file *file);

// Closes the file. NULL is safe to pass.
POLYAD_API void polyad_npy_close(polyad_npy_file *file);

// Fills a matrix of that type, with any strides, from the file's entry [row, column] on.
POLYAD_API polyad_status polyad_npy_read_block(polyad_npy_file *file, int64_t row, int64_t column,
                                               const polyad_tensor *out);

// Saves a source of this many samples, a block at a time: as samples x channels, or `transposed`
// and in Fortran order.
POLYAD_API polyad_status polyad_npy_save_source(const polyad_source *source, int64_t samples,
                                                bool transposed, const char *path);

// Calls `write` to fill a temporary folder with files, then moves them into the folder `path`,
// which is made if need be. Files of the same names are replaced, the `obsolete` ones (a list that
// ends with NULL, or NULL) are removed, and others are left. If `write` fails, `path` is untouched.
// On Linux files are replaced in one step, by exchanging folders. That needs a folder of one's own
// with no subfolders, in a writable parent, on a file system with hard links, that is neither a
// mount point nor the working folder. Otherwise they are removed and replaced one by one.
typedef polyad_status polyad_folder_writer(void *context, const char *folder);
POLYAD_API polyad_status polyad_folder_write(const char *path, const char *const *obsolete,
                                             polyad_folder_writer *write, void *context);

// Zero takes the default.
typedef struct {
    int digits;           // significant ones; 6
    int64_t most_entries; // a larger tensor shows up to 3 indices at each end of a mode; 1000
} polyad_print_options;

// Prints the type and shape, and then the entries in nested brackets. `options` may be NULL.
POLYAD_API polyad_status polyad_print(FILE *file, const polyad_tensor *x,
                                      const polyad_print_options *options);

#endif
