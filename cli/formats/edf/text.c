// The standard has ASCII in the header and UTF-8 in annotations. Recorders write what they like.
#include "cli/formats/edf/edf.h"

#include <iconv.h>
#include <string.h>

static bool is_plain(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (text[i] < ' ' || text[i] > '~')
            return false;
    return true;
}

polyad_status edf_take_encoding(const char *encoding, edf_file *file) {
    file->encoding = encoding ? encoding : "Latin1";
    if (!encoding)
        return POLYAD_OK;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAIL(POLYAD_ERROR_ARGUMENT, "iconv knows no --encoding %s", encoding);
    iconv_close(converter);
    return POLYAD_OK;
}

const char *edf_text(const char *text, size_t size, edf_file *file) {
    while (size >= 8 && memcmp(text + size - 8, "        ", 8) == 0) // most of a header is blank
        size -= 8;
    while (size > 0 && text[size - 1] == ' ')
        size--;
    for (; size > 0 && *text == ' '; size--)
        text++;
    if (size == 0)
        return "";
    if (is_plain(text, size))
        return keep_copy(text, size);
    json_auto_t *as_utf8 = json_stringn(text, size);
    const char *line = as_utf8 ? keep_copy(text, size) : line_of(file->encoding, text, size);
    bool has_controls = false;
    for (size_t i = 0; i < size; i++)
        has_controls |= (unsigned char)text[i] < ' ';
    if (!as_utf8)
        list_name(&file->recoded, line);
    else if (has_controls)
        line = line_of("UTF-8", text, size);
    file->flattened += has_controls;
    return line;
}

void edf_note_texts(const edf_file *file) {
    if (file->recoded.count > 0)
        NOTE("Text that is not UTF-8 is read as %s (--encoding overrides): %s.", file->encoding,
             listed_names(&file->recoded));
    if (file->flattened > 0)
        NOTE("Line ends and other control characters are read as blanks in %" PRId64 " texts.",
             file->flattened);
}

// iconv would spell a Greek mu as m, and so make millivolts of microvolts.
static const char *spelling_of(const char *character, size_t size) {
    static const char UNACCENTED[] =
        "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYTsaaaaaaaceeeeiiiidnooooo/ouuuuyty";
    static const char *const SIGNS[][2] = {{"\xc2\xb5", "u"},   {"\xce\xbc", "u"},
                                           {"\xc2\xb0", "deg"}, {"\xce\xa9", "Ohm"},
                                           {"\xc2\xb2", "^2"},  {"\xe2\x84\xa6", "Ohm"}};
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++)
        if (strncmp(character, SIGNS[i][0], strlen(SIGNS[i][0])) == 0)
            return SIGNS[i][1];
    if (*character == '\xc3' && size == 2)
        return keep_copy(&UNACCENTED[character[1] & 63], 1);
    const char *spelling = recode("UTF-8", "ASCII", character, &size);
    return is_plain(spelling, size) ? spelling : "?";
}

const char *edf_field(const char *text, size_t width, name_list *changes) {
    if (!text || (strlen(text) <= width && is_plain(text, strlen(text))))
        return text;
    char *field = KEPT(char, width + 1);
    size_t used = 0;
    for (const char *at = text; *at && used < width;) {
        size_t size = 1;
        while ((at[size] & 0xc0) == 0x80)
            size++;
        const char *spelling = is_plain(at, size) ? (char[]){*at, '\0'} : spelling_of(at, size);
        while (*spelling && used < width)
            field[used++] = *spelling++;
        at += size;
    }
    const char *change = keep_text("\"%s\" as \"%s\"", text, field);
    if (!changes->text || !strstr(changes->text, change))
        list_name(changes, change);
    return field;
}
