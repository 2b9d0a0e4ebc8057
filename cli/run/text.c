#include "cli/run/text.h"

#include <iconv.h>
#include <math.h>
#include <string.h>

enum {
    MOST_LISTED = 8
};

char *recode(const char *from, const char *to, const char *text, size_t *size) {
    size_t room = 4 * *size;
    char *result = keep(1, room + 2);
    char *end = result;
    iconv_t converter = iconv_open(keep_text("%s//TRANSLIT", to), from);
    while (iconv(converter, (char **)&text, size, &end, &room) == (size_t)-1 && *size > 0) {
        *end++ = '?';
        room--;
        text++;
        --*size;
    }
    iconv_close(converter);
    *size = (size_t)(end - result);
    return result;
}

char *line_of(const char *encoding, const char *text, size_t size) {
    char *line = recode(encoding, "UTF-8", text, &size);
    for (size_t i = 0; i < size; i++)
        line[i] = (char)((unsigned char)line[i] < ' ' ? ' ' : line[i]);
    while (size > 0 && line[size - 1] == ' ')
        line[--size] = '\0';
    return line + strspn(line, " ");
}

json_t *json_text(const char *text) {
    return json_string(line_of("UTF-8", text, strlen(text)));
}

json_t *json_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_positive(double value) {
    return json_figure(value > 0 ? value : NAN);
}

json_t *json_shape(const polyad_tensor *x) {
    json_t *list = json_array();
    for (int n = 0; n < x->order; n++)
        json_array_append_new(list, json_integer(x->extent[n]));
    return list;
}

static json_t *sentences;

static void release_notes(void *list) {
    json_decref(list);
    sentences = NULL;
}

json_t *notes(void) {
    if (!sentences) {
        sentences = json_array();
        release_later(sentences, release_notes);
    }
    return sentences;
}

void drop_notes_after(size_t count) {
    while (json_array_size(notes()) > count)
        json_array_remove(notes(), count);
}

void drop_repeated_notes(void) {
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < json_array_size(notes());) {
        const char *text = json_string_value(json_array_get(notes(), i));
        if (json_object_get(seen, text)) {
            json_array_remove(notes(), i);
        } else {
            json_object_set_new(seen, text, json_true());
            i++;
        }
    }
}

const char *shape_text(int order, const int64_t *extent) {
    const char *text = order ? "" : "one number";
    for (int n = 0; n < order; n++)
        text = keep_text("%s%s%" PRId64, text, n ? " x " : "", extent[n]);
    return text;
}

void list_name(name_list *list, const char *name) {
    if (list->count++ < MOST_LISTED)
        list->text = list->text ? keep_text("%s, %s", list->text, name) : name;
}

const char *listed_names(const name_list *list) {
    if (list->count <= MOST_LISTED)
        return list->text ? list->text : "none";
    return keep_text("%s and %" PRId64 " more", list->text, list->count - MOST_LISTED);
}
