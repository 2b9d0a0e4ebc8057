// Version 7.3, which is HDF5. An array is a dataset with its axes reversed, a cell holds
// references, and a struct is a group; attributes give the class. A struct of several elements has
// a dataset of references, with no class, for each field.
#include "cli/formats/mat/mat.h"

#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    hid_t file;
    int64_t size;
    int64_t objects_left; // references may run in circles
} reader;

typedef hid_t handle;

static void handle_free(const handle *id) {
    if (*id >= 0)
        H5Idec_ref(*id);
}

static polyad_status check(bool is_sound) {
    return is_sound ? POLYAD_OK
                    : FAIL(POLYAD_ERROR_FORMAT,
                           "the file is damaged or cut short: HDF5 cannot read a part of it");
}

// The attribute, if it has one entry.
static hid_t open_attribute(hid_t object, const char *name) {
    if (H5Aexists(object, name) <= 0)
        return -1;
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    AUTO(handle) space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        return attribute;
    handle_free(&attribute);
    return -1;
}

static int64_t number_attribute(hid_t object, const char *name) {
    AUTO(handle) attribute = open_attribute(object, name);
    int64_t number = -1;
    return attribute >= 0 && H5Aread(attribute, H5T_NATIVE_INT64, &number) >= 0 ? number : -1;
}

// MAT_C_EMPTY if none is stated. Writers differ in whether and how they end the name.
static enum matio_classes stated_class(hid_t object, bool *is_logical) {
    static const char *const NAMES[] = {"",       "cell",   "struct", "",      "char",  "",
                                        "double", "single", "int8",   "uint8", "int16", "uint16",
                                        "int32",  "uint32", "int64",  "uint64"};
    AUTO(handle) attribute = open_attribute(object, "MATLAB_class");
    if (attribute < 0)
        return MAT_C_EMPTY;
    AUTO(handle) type = H5Aget_type(attribute);
    char name[64] = "";
    char *long_name = NULL;
    if (H5Tis_variable_str(type) > 0 && H5Aread(attribute, type, (void *)&long_name) >= 0) {
        snprintf(name, sizeof name, "%s", long_name ? long_name : "");
        H5free_memory(long_name);
    } else if (H5Tget_class(type) == H5T_STRING && H5Tget_size(type) < sizeof name) {
        H5Aread(attribute, type, name);
    }
    if (strcmp(name, "canonical empty") == 0)
        return MAT_C_DOUBLE;
    name[strcspn(name, " ")] = '\0';
    *is_logical = strcmp(name, "logical") == 0;
    for (enum matio_classes kind = MAT_C_CELL; *name && kind <= MAT_C_UINT64; kind++)
        if (strcmp(name, NAMES[kind]) == 0)
            return kind;
    return *is_logical ? MAT_C_UINT8 : MAT_C_OPAQUE;
}

static hid_t native_type(enum matio_classes kind) {
    const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT,  H5T_NATIVE_INT8,
                           H5T_NATIVE_UINT8,  H5T_NATIVE_INT16,  H5T_NATIVE_UINT16,
                           H5T_NATIVE_INT32,  H5T_NATIVE_UINT32, H5T_NATIVE_INT64,
                           H5T_NATIVE_UINT64};
    return kind >= MAT_C_DOUBLE && kind <= MAT_C_UINT64 ? types[kind - MAT_C_DOUBLE] : -1;
}

static enum matio_classes class_of_type(hid_t type) {
    AUTO(handle) native = H5Tget_native_type(type, H5T_DIR_DEFAULT);
    for (enum matio_classes kind = MAT_C_DOUBLE; kind <= MAT_C_UINT64; kind++)
        if (H5Tequal(native, native_type(kind)) > 0)
            return kind;
    return H5Tget_class(type) == H5T_REFERENCE ? MAT_C_CELL : MAT_C_OPAQUE;
}

typedef struct {
    int rank;
    size_t dims[H5S_MAX_RANK];
    int64_t size;
} extents;

static polyad_status extents_of(const reader *from, hid_t dataset, extents *shape) {
    AUTO(handle) space = H5Dget_space(dataset);
    hsize_t dims[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, dims, NULL);
    TRY(check(rank >= 0));
    *shape = (extents){.rank = MAX(rank, 2), .dims = {1, 1}};
    double entries = 1;
    for (int n = 0; n < rank; n++)
        entries *= (double)(shape->dims[n] = dims[rank - 1 - n]);
    if (entries > (double)from->size * BEST_COMPRESSION)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "a variable promises %.0f entries, more than the file holds", entries);
    shape->size = (int64_t)entries;
    return POLYAD_OK;
}

static polyad_status read_all(hid_t dataset, hid_t type, void *entries) {
    return check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, entries) >= 0);
}

static bool is_complex(hid_t dataset) {
    AUTO(handle) type = H5Dget_type(dataset);
    return H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2;
}

// `data` has room for them.
static polyad_status read_numbers(hid_t dataset, enum matio_classes kind, bool has_parts,
                                  void **data) {
    if (!has_parts)
        return read_all(dataset, native_type(kind), *data);
    AUTO(handle) stored = H5Dget_type(dataset);
    for (int i = 0; i < 2; i++) {
        AUTO(handle) part = H5Tcreate(H5T_COMPOUND, H5Tget_size(native_type(kind)));
        char *name = H5Tget_member_name(stored, (unsigned)i);
        const int place = name && *name == 'i';
        H5Tinsert(part, name, 0, native_type(kind));
        H5free_memory(name);
        TRY(read_all(dataset, part, *mat_part(data, true, place)));
    }
    return POLYAD_OK;
}

static polyad_status read_characters(hid_t dataset, matvar_t *value) {
    AUTO(handle) type = H5Dget_type(dataset);
    const bool is_wide = H5Tget_size(type) == 4;
    const size_t bytes = (size_t)mat_size(value) * (is_wide ? 4 : 2);
    if (!(value->data = malloc(bytes + 1)))
        return OUT_OF_MEMORY();
    TRY(read_all(dataset, is_wide ? H5T_NATIVE_UINT32 : H5T_NATIVE_UINT16, value->data));
    char *data = value->data;
    value->data = NULL;
    // hdf5storage joins an array of strings into one row. Here each gets its own.
    const int64_t rows = number_attribute(dataset, "Python.Shape");
    if (rows > 1 && value->rank == 2 && value->dims[0] == 1 && mat_size(value) % rows == 0) {
        const char *joined = keep_copy(data, bytes);
        const int64_t unit = is_wide ? 4 : 2;
        const int64_t width = mat_size(value) / rows;
        for (int64_t i = 0; i < rows * width; i++)
            memcpy(data + (i % width * rows + i / width) * unit, joined + i * unit, (size_t)unit);
        value->dims[0] = (size_t)rows;
        value->dims[1] = (size_t)width;
    }
    return mat_take_characters(value, is_wide ? MAT_T_UTF32 : MAT_T_UTF16, data, bytes);
}

typedef struct {
    int64_t count, room;
    const char **names; // they end with NULL
} name_array;

// Links to other files are not followed.
static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)group;
    name_array *list = context;
    if (link->type == H5L_TYPE_HARD && *name != '#' && list->count < list->room)
        list->names[list->count++] = keep_text("%s", name);
    return 0;
}

static polyad_status list_links(const reader *from, hid_t group, name_array *list) {
    H5G_info_t about;
    TRY(check(H5Gget_info(group, &about) >= 0 && about.nlinks < (hsize_t)from->size));
    *list = (name_array){.room = (int64_t)about.nlinks};
    list->names = KEPT(const char *, list->room + 1);
    return check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, list_link, list) >= 0);
}

// In MATLAB's order, where it is stated.
static polyad_status list_fields(const reader *from, hid_t object, name_array *list) {
    *list = (name_array){.names = KEPT(const char *, 1)};
    if (H5Iget_type(object) == H5I_GROUP)
        TRY(list_links(from, object, list));
    if (H5Aexists(object, "MATLAB_fields") <= 0)
        return POLYAD_OK;
    AUTO(handle) attribute = H5Aopen(object, "MATLAB_fields", H5P_DEFAULT);
    AUTO(handle) space = H5Aget_space(attribute);
    AUTO(handle) type = H5Aget_type(attribute);
    const int64_t count = H5Sget_simple_extent_npoints(space);
    const bool is_group = H5Iget_type(object) == H5I_GROUP;
    if (H5Tget_class(type) != H5T_VLEN || count <= 0 || count > from->size ||
        (is_group && count != list->count))
        return POLYAD_OK;
    hvl_t *stored = KEPT(hvl_t, count);
    const char **names = KEPT(const char *, count + 1);
    TRY(check(H5Aread(attribute, type, stored) >= 0));
    bool are_present = true;
    for (int64_t f = 0; f < count; f++) {
        names[f] = stored[f].p ? keep_copy(stored[f].p, stored[f].len) : "";
        H5free_memory(stored[f].p);
        are_present &= !is_group || H5Lexists(object, names[f], H5P_DEFAULT) > 0;
    }
    if (are_present)
        *list = (name_array){.count = count, .names = names};
    return POLYAD_OK;
}

static polyad_status read_value(reader *from, hid_t object, int depth, matvar_t **value);

static polyad_status read_references(reader *from, hid_t dataset, int64_t count, int depth,
                                     matvar_t **members, int64_t stride) {
    extents shape;
    TRY(extents_of(from, dataset, &shape));
    TRY(check(shape.size == count && count <= from->objects_left));
    hobj_ref_t *references = KEPT(hobj_ref_t, count);
    TRY(read_all(dataset, H5T_STD_REF_OBJ, references));
    for (int64_t i = 0; i < count; i++) {
        AUTO(handle) member = H5Rdereference2(from->file, H5P_DEFAULT, H5R_OBJECT, &references[i]);
        TRY(read_value(from, member, depth + 1, &members[i * stride]));
    }
    return POLYAD_OK;
}

static bool holds_elements(hid_t field) {
    if (H5Iget_type(field) != H5I_DATASET || H5Aexists(field, "MATLAB_class") > 0)
        return false;
    AUTO(handle) type = H5Dget_type(field);
    return H5Tget_class(type) == H5T_REFERENCE;
}

static polyad_status read_struct(reader *from, hid_t group, int depth, matvar_t **value) {
    name_array fields;
    extents shape = {.rank = 2, .dims = {1, 1}, .size = 1};
    TRY(list_fields(from, group, &fields));
    AUTO(handle) first = fields.count ? H5Oopen(group, *fields.names, H5P_DEFAULT) : -1;
    const bool is_array = first >= 0 && holds_elements(first);
    if (is_array)
        TRY(extents_of(from, first, &shape));
    TRY(check((double)shape.size * (double)fields.count <= (double)from->objects_left));
    *value = depth < 0 ? mat_new(MAT_C_STRUCT, shape.rank, shape.dims)
                       : mat_new_struct(shape.rank, shape.dims, fields.names);
    for (int64_t f = 0; depth >= 0 && shape.size > 0 && f < fields.count; f++) {
        AUTO(handle) field = H5Oopen(group, fields.names[f], H5P_DEFAULT);
        matvar_t **member = mat_members(*value) + f;
        TRY(is_array ? read_references(from, field, shape.size, depth, member, fields.count)
                     : read_value(from, field, depth + 1, member));
    }
    return POLYAD_OK;
}

// A matrix of zeros has neither `ir` nor `data`.
static polyad_status read_sparse_part(const reader *from, hid_t group, const char *name,
                                      enum matio_classes kind, bool has_parts, void **data,
                                      uint32_t *count) {
    if (H5Lexists(group, name, H5P_DEFAULT) <= 0)
        return POLYAD_OK;
    AUTO(handle) dataset = H5Oopen(group, name, H5P_DEFAULT);
    extents shape;
    TRY(extents_of(from, dataset, &shape));
    TRY(check(shape.size <= INT32_MAX));
    for (int i = 0; i <= has_parts; i++)
        if (!(*mat_part(data, has_parts, i) = calloc((size_t)shape.size + 1, sizeof(double))))
            return OUT_OF_MEMORY();
    *count = (uint32_t)shape.size;
    return read_numbers(dataset, kind, has_parts, data);
}

static polyad_status read_sparse(const reader *from, hid_t group, bool is_logical,
                                 matvar_t *value) {
    AUTO(handle) entries =
        H5Lexists(group, "data", H5P_DEFAULT) > 0 ? H5Oopen(group, "data", H5P_DEFAULT) : -1;
    const enum matio_classes kind = is_logical ? MAT_C_UINT8 : MAT_C_DOUBLE;
    value->isComplex = entries >= 0 && is_complex(entries) ? MAT_F_COMPLEX : 0;
    value->isLogical = is_logical ? MAT_F_LOGICAL : 0;
    value->data_type = mat_type_of(kind);
    TRY(mat_allocate(value));
    mat_sparse_t *to = value->data;
    TRY(read_sparse_part(from, group, "ir", MAT_C_UINT32, false, (void **)&to->ir, &to->nir));
    TRY(read_sparse_part(from, group, "jc", MAT_C_UINT32, false, (void **)&to->jc, &to->njc));
    to->nzmax = to->nir;
    value->dims[1] = MAX(to->njc, 1) - 1;
    return read_sparse_part(from, group, "data", kind, value->isComplex, &to->data, &to->ndata);
}

// Its dataset holds its shape.
static polyad_status read_empty(const reader *from, hid_t dataset, enum matio_classes kind,
                                extents stored, matvar_t **value) {
    uint64_t numbers[H5S_MAX_RANK] = {0};
    size_t dims[H5S_MAX_RANK] = {0};
    double entries = 1;
    TRY(check(stored.size <= H5S_MAX_RANK));
    TRY(read_all(dataset, H5T_NATIVE_UINT64, numbers));
    for (int n = 0; n < stored.size; n++)
        entries *= (double)(dims[n] = numbers[n]);
    const int rank = MAX((int)stored.size, 2);
    name_array fields = {0};
    if (kind == MAT_C_STRUCT)
        TRY(list_fields(from, dataset, &fields));
    if (entries > (kind == MAT_C_STRUCT && fields.count == 0))
        dims[0] = 0;
    *value = fields.names ? mat_new_struct(rank, dims, fields.names) : mat_new(kind, rank, dims);
    return POLYAD_OK;
}

// At a depth of -1 only class and shape are read. The caller frees `*value`, even after a failure.
static polyad_status read_value(reader *from, hid_t object, int depth, matvar_t **value) {
    TRY(check(object >= 0 && from->objects_left-- > 0));
    if (depth > MAT_DEEPEST)
        return FAIL(POLYAD_ERROR_FORMAT, "its variables are nested over %d deep", MAT_DEEPEST);
    bool is_logical = false;
    enum matio_classes kind = stated_class(object, &is_logical);
    if (H5Iget_type(object) != H5I_DATASET) {
        const int64_t rows = number_attribute(object, "MATLAB_sparse");
        if (rows < 0 && (kind == MAT_C_STRUCT || kind == MAT_C_EMPTY))
            return read_struct(from, object, depth, value);
        const bool is_sparse = rows >= 0 && rows <= INT32_MAX;
        *value = mat_new(is_sparse ? MAT_C_SPARSE : MAT_C_OPAQUE, 2,
                         (size_t[]){is_sparse ? (size_t)rows : 1, 1});
        return is_sparse && depth >= 0 ? read_sparse(from, object, is_logical, *value) : POLYAD_OK;
    }
    extents shape;
    TRY(extents_of(from, object, &shape));
    if (kind != MAT_C_EMPTY && number_attribute(object, "MATLAB_empty") > 0)
        return read_empty(from, object, kind, shape, value);
    if (kind == MAT_C_EMPTY) {
        AUTO(handle) type = H5Dget_type(object);
        kind = class_of_type(type);
    }
    *value = mat_new(kind == MAT_C_STRUCT ? MAT_C_OPAQUE : kind, shape.rank, shape.dims);
    (*value)->isLogical = is_logical ? MAT_F_LOGICAL : 0;
    (*value)->isComplex = mat_is_numeric(*value) && is_complex(object) ? MAT_F_COMPLEX : 0;
    if (depth < 0 || mat_is_object(*value) || shape.size == 0)
        return POLYAD_OK;
    if (kind == MAT_C_CHAR)
        return read_characters(object, *value);
    TRY(mat_allocate(*value));
    return kind == MAT_C_CELL
               ? read_references(from, object, shape.size, depth, mat_members(*value), 1)
               : read_numbers(object, kind, (*value)->isComplex, &(*value)->data);
}

static polyad_status load(const mat_file *file, const mat_entry *variable, matvar_t **value) {
    reader *from = file->state;
    AUTO(handle) object = H5Oopen(from->file, variable->value->name, H5P_DEFAULT);
    return read_value(from, object, 0, value);
}

static void close_reader(void *from) {
    H5Fclose(((reader *)from)->file);
}

polyad_status mat_list_version73(mat_file *file) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    reader *from = file->state = KEPT(reader, 1);
    *from = (reader){.file = H5Fopen(file->path, H5F_ACC_RDONLY, H5P_DEFAULT),
                     .size = file->size,
                     .objects_left = 4 * file->size};
    TRY(check(from->file >= 0));
    release_later(from, close_reader);
    file->load = load;
    haddr_t end = 0;
    if (H5Fget_eoa(from->file, &end) >= 0 && end < (haddr_t)file->size)
        mat_note_surplus(file->size - (int64_t)end);
    name_array variables;
    TRY(list_links(from, from->file, &variables));
    for (int64_t i = 0; i < variables.count; i++) {
        AUTO(handle) object = H5Oopen(from->file, variables.names[i], H5P_DEFAULT);
        matvar_t *value = NULL;
        const polyad_status status = read_value(from, object, -1, &value);
        mat_variable(value ? variables.names[i] : NULL, value);
        TRY(status);
        mat_add(file, value, 0, false);
    }
    return POLYAD_OK;
}
