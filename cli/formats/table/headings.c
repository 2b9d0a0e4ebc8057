#include "cli/formats/table/headings.h"

#include "cli/formats/table/number.h"
#include "cli/recording/units.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

enum {
    SEARCHED_BYTES = 1 << 14
};

// Parentheses hold much else, so there it must be a known unit, and no letter that could count.
static bool is_unit(const char *text, char opening, bool is_spaced) {
    if (opening == '[' && is_spaced)
        return !isdigit((unsigned char)*text);
    return is_known_unit(text) && (text[1] || strchr("Vsg%", *text));
}

void take_heading(cell text, channel *about) {
    const char *heading = about->name = cell_text(text);
    const size_t length = strlen(heading);
    const char *closing = length > 3 ? strchr("])", heading[length - 1]) : NULL;
    const char *opening = closing ? strrchr(heading, *closing == ']' ? '[' : '(') : NULL;
    if (!opening || opening == heading)
        return;
    const bool is_spaced = opening[-1] == ' ';
    const char *unit = keep_text("%.*s", (int)(heading + length - opening - 2), opening + 1);
    if (!is_unit(unit, *opening, is_spaced))
        return;
    about->name = keep_text("%.*s", (int)(opening - heading - is_spaced), heading);
    about->unit = unit;
    about->heading = heading;
}

bool name_channels_apart(const channel *columns, int64_t count) {
    const char *ends[] = {columns[count > 2].name, columns[count - 1].name};
    if (!ends[0] || !ends[1])
        return false;
    const size_t stem = strcspn(ends[1], "-0123456789");
    const bool count_up = ends[1][stem] && strcspn(ends[0], "-0123456789") == stem &&
                          strncmp(ends[0], ends[1], stem) == 0;
    return !count_up || strncasecmp(ends[1], "ch", 2) == 0 || strncasecmp(ends[1], "EEG", 3) == 0;
}

double stated_rate(const char *text, int64_t first_line) {
    static const char PATTERN[] =
        "(^|[^a-z])(sampl[a-z]*[ _-]*(rate|freq[a-z]*)|fs|srate|sfreq) *([[(]Hz[])])?[ \t:=,;\"]+"
        "([0-9]+([.,][0-9]{1,2})?) *(k?)";
    size_t length = 0;
    for (int64_t line = 1; line < first_line && text[length] && length < SEARCHED_BYTES; length++)
        line += text[length] == '\n' || (text[length] == '\r' && text[length + 1] != '\n');
    const char *above = keep_text("%.*s", (int)length, text);
    regex_t pattern;
    regmatch_t parts[8];
    if (!strpbrk(above, "123456789") ||
        regcomp(&pattern, PATTERN, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        return 0;
    const bool is_found = regexec(&pattern, above, 8, parts, 0) == 0;
    regfree(&pattern);
    number rate = {0};
    if (is_found)
        number_take(above + parts[5].rm_so,
                    parts[6].rm_so >= 0 && above[parts[6].rm_so] == ',' ? ',' : '.', &rate);
    return is_found && parts[7].rm_eo > parts[7].rm_so ? 1e3 * rate.value : rate.value;
}
