// The sections, keys and fields of headers and marker files.
#include "cli/formats/brainvision/brainvision.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LARGEST_BYTES = 1 << 28
};

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t size = strlen(text); size > 0 && strchr(" \t\r", text[size - 1]); size--)
        text[size - 1] = '\0';
    return text;
}

static int64_t count_of(char wanted, const char *text) {
    int64_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

// Keys and section names are ASCII, so the lines can be split before they are decoded.
static void split_lines(char *rest, vision_text *text) {
    const char *section = "";
    text->entries = KEPT(vision_entry, count_of('=', rest));
    while (rest) {
        char *line = trimmed(strsep(&rest, "\n"));
        if (strcasecmp(line, "[Comment]") == 0) {
            text->comment = rest;
            return;
        }
        if (*line == '[') {
            line++;
            section = strsep(&line, "]");
        } else if (*line != ';' && strchr(line, '=')) {
            const char *key = trimmed(strsep(&line, "="));
            text->entries[text->count++] =
                (vision_entry){.section = section, .key = key, .value = trimmed(line)};
        }
    }
}

static polyad_status decode(vision_text *text) {
    const bool is_ansi = strcasecmp(text->codepage, "ANSI") == 0;
    if (!is_ansi && strcasecmp(text->codepage, "UTF-8") != 0)
        return FAIL(POLYAD_ERROR_FORMAT, "its Codepage is neither UTF-8 nor ANSI");
    const char *encoding = is_ansi ? "WINDOWS-1252" : "UTF-8";
    for (vision_entry *entry = text->entries; entry < text->entries + text->count; entry++) {
        const char *stored = entry->value;
        entry->value = line_of(encoding, stored, strlen(stored));
        if (count_of('?', entry->value) > count_of('?', stored))
            return FAIL(POLYAD_ERROR_FORMAT, "%s is not text in its Codepage, %s",
                        line_of(encoding, entry->key, strlen(entry->key)), text->codepage);
    }
    if (text->comment)
        text->comment = recode(encoding, "UTF-8", text->comment, &(size_t){strlen(text->comment)});
    return POLYAD_OK;
}

polyad_status vision_read_text(const char *path, const char *kind, const char *codepage,
                               vision_text *text) {
    FILE *stream = NULL;
    int64_t size = 0;
    TRY(input_open(path, &stream, &size));
    if (size > LARGEST_BYTES)
        return FAIL(POLYAD_ERROR_FORMAT, "a BrainVision %s File may have at most 256 MiB", kind);
    char *rest = keep(size + 1, 1);
    TRY(input_read(stream, 0, size, rest));
    const char *first = strsep(&rest, "\n");
    if (!strstr(first, "Vision") || !strstr(first, kind) || !rest)
        return FAIL(POLYAD_ERROR_FORMAT, "its first line does not name a BrainVision %s File",
                    kind);
    *text = (vision_text){0};
    split_lines(rest, text);
    const char *stated = vision_value(text, "Common Infos", "Codepage");
    text->codepage = *stated ? stated : codepage;
    return decode(text);
}

const char *vision_value(const vision_text *text, const char *section, const char *key) {
    for (const vision_entry *entry = text->entries; entry < text->entries + text->count; entry++)
        if (strcasecmp(entry->key, key) == 0 && strcasecmp(entry->section, section) == 0)
            return entry->value;
    return "";
}

int64_t vision_entry_number(const vision_entry *entry, const char *section, const char *prefix) {
    if (strcasecmp(entry->section, section) != 0 ||
        strncasecmp(entry->key, prefix, strlen(prefix)) != 0)
        return -1;
    const char *digits = entry->key + strlen(prefix);
    return *digits && !digits[strspn(digits, "0123456789")] ? strtoll(digits, NULL, 10) : -1;
}

// A comma within a field is written as \1.
void vision_fields(const char *value, int count, const char **fields) {
    char *rest = keep_copy(value, strlen(value));
    for (int i = 0; i < count; i++) {
        char *end = strsep(&rest, ",");
        fields[i] = end ? end : "";
        for (const char *at = fields[i]; *at; at++) {
            const bool is_comma = at[0] == '\\' && at[1] == '1';
            *end++ = (char)(is_comma ? ',' : *at);
            at += is_comma;
        }
        if (end)
            *end = '\0';
    }
}

const char *vision_escaped(const char *field) {
    char *escaped = keep(2 * (int64_t)strlen(field) + 1, 1);
    for (char *end = escaped; *field; field++) {
        if (*field == ',')
            end = stpcpy(end, "\\1");
        else
            *end++ = (char)((unsigned char)*field < ' ' ? ' ' : *field);
    }
    return escaped;
}

double vision_number(const char *text) {
    char *end = NULL;
    const double value = strtod(text, &end);
    return end > text && !end[strspn(end, " ")] && isfinite(value) ? value : NAN;
}

const char *vision_beside(const char *path, const char *extension) {
    return keep_text("%.*s%s", (int)(extension_of(path) - path), path, extension);
}
