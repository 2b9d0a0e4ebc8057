// Just enough JSON to find the members of the outermost object, and to read lists of strings.
#include "ica/models/summary.h"

#include "tensor/files/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

// The closing quote of the string that opens here, or the end of the text.
static char *string_end(char *text) {
    for (text++; *text && *text != '"'; text++)
        text += text[0] == '\\' && text[1];
    return text;
}

// The member's value, if it starts with one of these characters; otherwise NULL.
static char *find_member(char *text, const char *name, const char *starts) {
    const size_t length = strlen(name);
    for (int64_t depth = 0; *text; text += *text != '\0') {
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
        if (*text != '"')
            continue;
        const char *key = text + 1;
        text = string_end(text);
        if (!*text || depth != 1 || text != key + length || memcmp(key, name, length) != 0)
            continue;
        char *value = text + 1 + strspn(text + 1, BLANKS);
        if (*value == ':') {
            value += 1 + strspn(value + 1, BLANKS);
            return *value && strchr(starts, *value) ? value : NULL;
        }
    }
    return NULL;
}

// Undoes the escapes in place. One of a control character, or by number, empties the string.
static const char *unescaped(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && !strchr("\"\\/", *++from))
            return "";
        *to++ = *from;
    }
    *to = '\0';
    return text;
}

// Cuts up the list that opens here.
static const char **take_strings(pd_scope *scope, char *list, int64_t *count) {
    const char **strings = pd_scope_zeros(scope, (int64_t)strlen(list) / 2 + 1, sizeof *strings);
    for (*count = 0; strings; ++*count) {
        char *start = list + 1 + strspn(list + 1, ", \t\r\n");
        if (*start != '"' || !*(list = string_end(start)))
            break;
        *list = '\0';
        strings[*count] = unescaped(start + 1);
    }
    return strings;
}

static double positive_member(char *text, const char *name) {
    const char *value = find_member(text, name, "0123456789");
    const double number = value ? strtod(value, NULL) : 0;
    return isfinite(number) ? number : 0;
}

polyad_status pd_read_model_summary(pd_scope *scope, const char *folder,
                                    pd_model_summary *summary) {
    *summary = (pd_model_summary){0};
    pd_path path;
    char *text = NULL;
    PD_TRY(pd_path_join(folder, PD_SUMMARY_FILE, &path));
    if (pd_file_read_text(scope, path.text, &text) != POLYAD_OK)
        return scope->status;
    char *files = find_member(text, "files", "[");
    char *units = find_member(text, "units", "[");
    if (!files || !units || !find_member(text, "method", "\"") ||
        !find_member(text, "input", "\"") || !find_member(text, "assumptions", "["))
        return POLYAD_OK;
    int64_t file_count = 0;
    summary->rate = positive_member(text, "rate");
    summary->highpass = positive_member(text, "highpass");
    summary->units = take_strings(scope, units, &summary->unit_count);
    summary->files = take_strings(scope, files, &file_count);
    return scope->status;
}
