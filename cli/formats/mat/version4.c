// Version 4. A file is a row of matrices, each after five numbers and its name. The first number's
// decimal digits are the byte order, 0, the type of the entries, and what they stand for.
#include "cli/formats/mat/mat.h"

#include <stdlib.h>

enum {
    HEADING_BYTES = 20
};

enum {
    NUMBERS,
    TEXT,
    SPARSE
};

typedef struct {
    uint32_t type, rows, columns, is_complex, name_bytes;
    bool is_swapped;
    enum matio_classes kind;
    double bytes; // of it all; 0 if no matrix starts here
} heading;

static heading heading_at(const mat_file *file, int64_t position) {
    static const enum matio_classes KINDS[] = {MAT_C_DOUBLE, MAT_C_SINGLE, MAT_C_INT32,
                                               MAT_C_INT16,  MAT_C_UINT16, MAT_C_UINT8};
    heading found = {0};
    if (position + HEADING_BYTES > file->size ||
        input_read(file->stream, position, HEADING_BYTES, &found) != POLYAD_OK)
        return found;
    found.is_swapped = found.name_bytes > UINT16_MAX;
    if (found.is_swapped)
        mat_swap(&found, HEADING_BYTES, 4);
    if (found.type >= 2000 || found.type % 1000 / 10 > 5 || found.type % 10 > SPARSE ||
        found.is_complex > 1 || found.name_bytes == 0 || found.name_bytes > UINT16_MAX)
        return found;
    found.kind = KINDS[found.type % 1000 / 10];
    const double entries = (double)found.rows * found.columns * (1 + found.is_complex);
    found.bytes =
        HEADING_BYTES + found.name_bytes + entries * (double)Mat_SizeOf(mat_type_of(found.kind));
    return found;
}

static matvar_t *matrix_of(heading about, enum matio_classes kind) {
    matvar_t *value = mat_new(kind, 2, (size_t[]){about.rows, about.columns});
    value->isComplex = about.is_complex && mat_is_numeric(value) ? MAT_F_COMPLEX : 0;
    return value;
}

static polyad_status make_text(const matvar_t *codes, matvar_t **value) {
    const int64_t size = mat_size(codes);
    *value = mat_new(MAT_C_CHAR, 2, codes->dims);
    uint16_t *units = calloc((size_t)size + 1, sizeof *units);
    if (!units)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < size; i++) {
        const double code = mat_number_at(codes, i);
        units[i] = code >= 0 && code <= UINT16_MAX ? (uint16_t)code : 0xfffd;
    }
    return mat_take_characters(*value, MAT_T_UTF16, units, (size_t)size * sizeof *units);
}

// A row for each entry has its row, its column and its one or two parts; the last has the shape.
static polyad_status make_sparse(const matvar_t *table, matvar_t **value) {
    const int64_t count = (int64_t)table->dims[0] - 1;
    const double shape[] = {mat_number_at(table, count), mat_number_at(table, 2 * count + 1)};
    if (table->dims[1] < 3 ||
        !(shape[0] >= 0 && shape[0] <= INT32_MAX && shape[1] >= 0 && shape[1] <= 1 << 24))
        return FAIL(POLYAD_ERROR_FORMAT, "a sparse matrix has no shape, or over 2^24 columns");
    *value = mat_new(MAT_C_SPARSE, 2, (size_t[]){(size_t)shape[0], (size_t)shape[1]});
    const bool is_complex = table->dims[1] > 3;
    (*value)->isComplex = is_complex ? MAT_F_COMPLEX : 0;
    TRY(mat_allocate(*value));
    mat_sparse_t *to = (*value)->data;
    to->nzmax = to->nir = to->ndata = (uint32_t)count;
    to->njc = (uint32_t)shape[1] + 1;
    to->ir = calloc((size_t)count + 1, sizeof *to->ir);
    to->jc = calloc((size_t)to->njc + 1, sizeof *to->jc);
    double *parts[2] = {0};
    for (int p = 0; p <= is_complex; p++)
        *mat_part(&to->data, is_complex, p) = parts[p] = calloc((size_t)count + 1, sizeof(double));
    if (!to->ir || !to->jc || !parts[0] || !parts[is_complex])
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++) {
        const double place[] = {mat_number_at(table, i), mat_number_at(table, count + 1 + i)};
        if (!(place[0] >= 1 && place[0] <= shape[0] && place[1] >= 1 && place[1] <= shape[1]))
            return FAIL(POLYAD_ERROR_FORMAT, "a sparse matrix has an entry outside its shape");
        if ((uint32_t)place[1] + 1 < to->njc)
            to->jc[(uint32_t)place[1] + 1]++;
    }
    for (uint32_t c = 1; c < to->njc; c++) // each column's start, one place on
        to->jc[c] += to->jc[c - 1];
    for (int64_t i = 0; i < count; i++) {
        const uint32_t at = to->jc[(uint32_t)mat_number_at(table, count + 1 + i)]++;
        to->ir[at] = (uint32_t)mat_number_at(table, i) - 1;
        for (int p = 0; p <= is_complex; p++)
            parts[p][at] = mat_number_at(table, (2 + p) * (count + 1) + i);
    }
    return POLYAD_OK;
}

static polyad_status load(const mat_file *file, const mat_entry *variable, matvar_t **value) {
    const heading about = heading_at(file, variable->position);
    if (about.bytes == 0)
        return FAIL(POLYAD_ERROR_IO, "it was changed while in use");
    matvar_t *stored = matrix_of(about, about.kind);
    if (about.type % 10 == NUMBERS)
        *value = stored;
    else
        mat_variable(NULL, stored);
    TRY(mat_allocate(stored));
    const int64_t start = variable->position + HEADING_BYTES + about.name_bytes;
    const int64_t bytes = (int64_t)stored->nbytes;
    for (int p = 0; p <= (about.is_complex != 0) && bytes > 0; p++) {
        void *entries = *mat_part(&stored->data, about.is_complex, p);
        TRY(input_read(file->stream, start + p * bytes, bytes, entries));
        if (about.is_swapped)
            mat_swap(entries, bytes, stored->data_size);
    }
    return about.type % 10 == TEXT     ? make_text(stored, value)
           : about.type % 10 == SPARSE ? make_sparse(stored, value)
                                       : POLYAD_OK;
}

polyad_status mat_list_version4(mat_file *file) {
    if (heading_at(file, 0).bytes == 0)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "this is not a MAT file, or it is damaged; from Octave, save it with -v7");
    file->load = load;
    for (int64_t position = 0; position < file->size;) {
        const heading about = heading_at(file, position);
        if (about.bytes == 0) {
            mat_note_surplus(file->size - position);
            break;
        }
        if (about.bytes > (double)(file->size - position))
            return FAIL(POLYAD_ERROR_FORMAT,
                        "the file is cut short: a variable ends at byte %.0f, past %" PRId64,
                        (double)position + about.bytes, file->size);
        char *name = keep(1, about.name_bytes + 1);
        TRY(input_read(file->stream, position + HEADING_BYTES, about.name_bytes, name));
        const enum matio_classes kinds[] = {about.kind, MAT_C_CHAR, MAT_C_SPARSE};
        mat_add(file, mat_variable(name, matrix_of(about, kinds[about.type % 10])), position,
                false);
        position += (int64_t)about.bytes;
    }
    return POLYAD_OK;
}
