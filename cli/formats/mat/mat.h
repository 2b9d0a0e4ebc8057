// MATLAB's files. We parse them, and hold their values as matio does.
#pragma once

#include "cli/formats/matrix.h"

#include <matio.h>

enum {
    MAT_HEADER_BYTES = 128,
    MAT_DEEPEST = 256,
    BEST_COMPRESSION = 1032 // of zlib
};

typedef struct {
    matvar_t *value; // only its name, class and shape until it is loaded
    int64_t position;
    bool is_loaded;
} mat_entry;

typedef struct mat_file mat_file;

struct mat_file {
    const char *path;
    FILE *stream;
    int64_t size;
    void *state; // the reader's own
    polyad_status (*load)(const mat_file *file, const mat_entry *variable, matvar_t **value);
    int64_t count, room;
    mat_entry *variables;

    const char *chosen; // the path of the samples
    matvar_t *owner;    // the struct that they are a field of, if any
    int64_t element;    // of that struct
    recording as_read;
    bool has_trials; // as FieldTrip keeps them
};

// version4.c, version5.c and version73.c list a file's variables, and set its `load`. An object or
// a function handle becomes a value with no content.
polyad_status mat_list_version4(mat_file *file);
polyad_status mat_list_version5(mat_file *file, bool is_swapped);
polyad_status mat_list_version73(mat_file *file);

// file.c
polyad_status mat_open(const char *path, mat_file *file);
void mat_add(mat_file *file, matvar_t *value, int64_t position, bool is_loaded);
polyad_status mat_load(const mat_file *file, int64_t index);
polyad_status mat_load_all(const mat_file *file);
void mat_swap(void *numbers, int64_t bytes, int64_t size); // the bytes of each
void mat_note_surplus(int64_t bytes);
// Follows a path such as "study.runs{2}.eeg"; `*found` is NULL if it leads nowhere.
polyad_status mat_find(const mat_file *file, const char *path, matvar_t **found);
polyad_status mat_choose(mat_file *file, const char *path, matvar_t **found);
// The neighbours of the samples are the fields of their struct, or else the file's variables.
int64_t mat_neighbour_count(const mat_file *file);
matvar_t *mat_neighbour(const mat_file *file, int64_t index); // perhaps not loaded
polyad_status mat_load_neighbour(const mat_file *file, int64_t index);
polyad_status mat_find_beside(const mat_file *file, const char *name, matvar_t **found);
// These two need all variables loaded. The second replaces a neighbour, or adds it.
matvar_t *mat_beside(const mat_file *file, const char *name);
void mat_put_beside(mat_file *file, const char *name, matvar_t *value);

// save.c: writes a file's variables as they now are, and names what cannot be written.
polyad_status mat_save(const mat_file *file, const char *path);

// values.c: from MATLAB's values. All take NULL, for which they give 0, NaN or "".
int64_t mat_size(const matvar_t *value);
bool mat_is_numeric(const matvar_t *value);
bool mat_is_real(const matvar_t *value); // and loaded, and not empty
bool mat_is_object(const matvar_t *value);
bool mat_is_vector(const matvar_t *value);
// The one axis of this length, or -1.
int mat_axis_of_length(const matvar_t *value, int64_t length);
const char *mat_shape(const matvar_t *value);
// A column-major view; integers become float64.
polyad_status mat_take_array(matvar_t *value, polyad_tensor *view);
double mat_entry_at(const void *entries, enum matio_classes kind, int64_t index);
double mat_number_at(const matvar_t *value, int64_t index);
double mat_number(const matvar_t *value);
matvar_t *mat_field(matvar_t *structure, const char *name, int64_t index);
// The values within a cell or a struct, as they are stored, and the path of one.
int64_t mat_member_count(const matvar_t *value);
matvar_t **mat_members(const matvar_t *value);
matvar_t *mat_cell(const matvar_t *cell, int64_t index);
const char *mat_member_path(matvar_t *value, const char *path, int64_t member);

// characters.c. They are held as UTF-16 where that has one unit for each, and else as UTF-8.
// The first takes over `data`; it fails if that does not fit the value's shape.
polyad_status mat_take_characters(matvar_t *value, enum matio_types type, void *data, size_t bytes);
void mat_widen_texts(matvar_t *value); // all within it to UTF-16, which version 7.3 needs
matvar_t *mat_of_text(const char *text);
matvar_t *mat_texts(int64_t count, const char *const *texts);
const char *mat_text(const matvar_t *value);
// Several texts are a cell, or the rows of a matrix of characters.
int64_t mat_text_count(const matvar_t *texts);
const char *mat_text_at(matvar_t *texts, int64_t index);

// build.c: to MATLAB's values. A struct or cell owns what is put into it; a member may be NULL.
matvar_t *mat_new(enum matio_classes kind, int rank, const size_t *dims); // with no content
enum matio_types mat_type_of(enum matio_classes kind);
// Gives a value zeroed entries or members. A complex one has two parts, and any other one.
polyad_status mat_allocate(matvar_t *value);
void **mat_part(void **data, bool is_complex, int part);
matvar_t *mat_new_struct(int rank, const size_t *dims, const char *const *fields);
matvar_t *mat_struct(int64_t count, const char *const *fields); // they end with NULL
polyad_status mat_of_array(const polyad_tensor *x, matvar_t **value);
// A matrix, or with `epochs_axis` a three-way array.
polyad_status mat_of_samples(const recording *data, polyad_type type, bool in_columns,
                             int epochs_axis, matvar_t **value);
matvar_t *mat_of_numbers(int64_t rows, int64_t columns, const double *numbers);
matvar_t *mat_of_number(double number);
matvar_t *mat_of_nothing(void);
// Adds the field if it is missing.
void mat_set(matvar_t *structure, const char *field, int64_t index, matvar_t *value);
// Gives `old` the content of `value`, which is then freed.
void mat_replace(matvar_t *old, matvar_t *value);
void mat_name(matvar_t *value, const char *name);
// Keeps a value, and names it unless `name` is NULL.
matvar_t *mat_variable(const char *name, matvar_t *value);

// edit.c
index_list index_range(int64_t first, int64_t count);
// The places in its file of a recording's channels.
index_list channels_in_file(const recording *data);
// Leaves these indices of an axis, each at most once; one outside it adds an empty slice. False if
// the value is of a kind that cannot be cut.
bool mat_pick(matvar_t *value, int axis, index_list chosen);
// Makes real numbers double, to be changed in place; NULL for any other value.
double *mat_doubles(matvar_t *value);
// Also within cells.
void mat_scale(matvar_t *value, double factor);

// choice.c: the array that is wanted or obvious, or FieldTrip's cell of trials.
polyad_status mat_choose_array(const char *wanted, mat_file *file, matvar_t **chosen);

// neighbours.c: what stands beside the samples.
extern const char *const MAT_RATE_NAMES[], *const MAT_LABEL_NAMES[], *const MAT_TIME_NAMES[];
polyad_status mat_find_first(const mat_file *file, const char *const *names, matvar_t **found);
polyad_status mat_describe_array(const mat_file *file, const read_options *options,
                                 stored_array *array);
// The rate, gaps, annotations and extras. `times` count if they are of the first `timed` samples.
polyad_status mat_describe_recording(mat_file *file, matvar_t *times, int64_t timed,
                                     recording *data);
bool mat_holds_samples(const mat_file *file, const matvar_t *neighbour);
bool mat_is_annotations(matvar_t *list);

// axes.c and arrays_write.c
axes_reader mat_read_axes;
format_writer mat_write;

// fieldtrip.c. The second brings the trials and their times up to date.
polyad_status fieldtrip_read(mat_file *file, matvar_t *trials, const read_options *options,
                             recording *data);
polyad_status fieldtrip_update(mat_file *file, const recording *data);

// eeglab.c, eeglab_events.c and eeglab_write.c
void eeglab_take_events(matvar_t *events, recording *data);
matvar_t *eeglab_events_of(const recording *data);
void eeglab_cut_events(mat_file *file, const recording *data);
format_writer eeglab_write;

// eeglab_positions.c. `about` is chaninfo. Electrodes with no positions get those of their names.
void eeglab_take_positions(matvar_t *locations, matvar_t *about, recording *data);
polyad_status eeglab_put_positions(const recording *data, matvar_t *locations);

// eeglab_model.c. The model stays empty if the set has none.
polyad_status eeglab_take_model(const recording *data, polyad_ica *model);
void eeglab_put_model(const recording *data, mat_file *file);
