// Text from files, and the sentences on what the command decided for itself.
#pragma once

#include "cli/run/kept.h"

#include <jansson.h>

// Converts between iconv's encodings; what cannot be converted becomes "?". `size` is in bytes.
char *recode(const char *from, const char *to, const char *text, size_t *size);

// One line of UTF-8, with no blanks around it.
char *line_of(const char *encoding, const char *text, size_t size);

// A JSON string even for a file name that is not UTF-8; and a number, or null if it is not finite,
// or not positive.
json_t *json_text(const char *text);
json_t *json_figure(double value);
json_t *json_positive(double value);
json_t *json_shape(const polyad_tensor *x);

json_t *notes(void);
#define NOTE(...) json_array_append_new(notes(), json_text(keep_text(__VA_ARGS__)))
// Keeps the first so many.
void drop_notes_after(size_t count);
// Several runs give rise to the same ones.
void drop_repeated_notes(void);

// Such as "5 x 201 x 61".
const char *shape_text(int order, const int64_t *extent);

// The first few names and a count of the rest, built up one name at a time.
typedef struct {
    const char *text;
    int64_t count;
} name_list;

void list_name(name_list *list, const char *name);
const char *listed_names(const name_list *list);
