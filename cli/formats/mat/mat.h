// MATLAB's files, through matio.
#pragma once

#include "cli/formats/formats.h"

#include <matio.h>

typedef struct {
    const char *path;
    mat_t *handle;
    int64_t count;
    matvar_t **variables; // their data is read when it is asked for
    bool *is_loaded;
    const char *chosen; // the path of the samples; in a .set, what stands before each field
} mat_file;

// file.c. All that matio makes for a file is kept.
polyad_status mat_open(const char *path, mat_file *file);

// Follows a path such as "study.runs{2}.eeg"; `*found` is NULL if it leads nowhere.
polyad_status mat_find(const mat_file *file, const char *path, matvar_t **found);
polyad_status mat_save(const char *path, int64_t count, matvar_t *const *variables);
polyad_status mat_load_all(const mat_file *file);
// Saves all of a file's variables, as they now are, and one more unless that is NULL.
polyad_status mat_save_whole(const mat_file *file, matvar_t *added, const char *path);

// axes.c
axes_reader mat_read_axes;

// lengths.c
polyad_status mat_check_lengths(FILE *stream, int64_t size);

// values.c: from MATLAB's values.
int64_t mat_size(const matvar_t *value);
bool mat_is_numeric(const matvar_t *value);
const char *mat_shape(const matvar_t *value);
// A column-major view; integers become float64.
polyad_status mat_take_array(matvar_t *value, polyad_tensor *view);
// These take NULL too, and give NaN or "" for what is no number or text.
double mat_number(const matvar_t *value);
const char *mat_text(const matvar_t *value);
// Several texts are a cell, or the rows of a matrix of characters.
int64_t mat_text_count(const matvar_t *texts);
const char *mat_text_at(matvar_t *texts, int64_t index);
matvar_t *mat_field(matvar_t *structure, const char *name, int64_t index);

// build.c: to MATLAB's values. A struct or cell owns what is put into it.
polyad_status mat_of_array(const polyad_tensor *x, matvar_t **value);
polyad_status mat_of_samples(const recording *data, polyad_type type, bool in_columns,
                             matvar_t **value);
matvar_t *mat_of_number(double number);
matvar_t *mat_of_text(const char *text);
matvar_t *mat_of_nothing(void);
matvar_t *mat_texts(int64_t count, const char *const *texts);
matvar_t *mat_struct(int64_t count, const char *const *fields); // they end with NULL
// Copies of some elements of a struct, with all their fields.
matvar_t *mat_elements(matvar_t *structure, index_list chosen);
void mat_set(matvar_t *structure, const char *field, int64_t index, matvar_t *value);
// Gives `old` the content of `value`, which is then freed.
void mat_replace(matvar_t *old, matvar_t *value);
// Keeps a value, and names it unless `name` is NULL.
matvar_t *mat_variable(const char *name, matvar_t *value);

// eeglab.c and eeglab_write.c
polyad_status eeglab_find(const mat_file *file, const char *field, matvar_t **found);
format_writer eeglab_write;
