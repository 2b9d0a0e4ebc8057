#include "cli/recording/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_WORD = 15
};

static const char *const WORDS[] = {
    [CHANNEL_STATUS] = " status trig trigger dtrig marker event epoch sti stim label class ",
    [CHANNEL_READING] = " cq eq hsi quality battery impedance ",
    [CHANNEL_MOTION] =
        " acc accel acceleration accelerometer gyro gyroscope mot motion magnetometer "};

// Words end where letters do, or before a capital that follows a small letter.
static const char *take_word(const char *at, char *word) {
    while (*at && !isalpha((unsigned char)*at))
        at++;
    int length = 0;
    for (bool was_small = false;
         isalpha((unsigned char)*at) && !(was_small && isupper((unsigned char)*at)); at++) {
        was_small = islower((unsigned char)*at);
        if (length < LONGEST_WORD)
            word[length++] = (char)tolower((unsigned char)*at);
    }
    word[length] = '\0';
    return at;
}

// A plural's s or an axis may follow, as in MARKERS and GYROX.
static bool is_listed(const char *word, const char *list) {
    const size_t length = strlen(word);
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1) {
        const size_t listed = strcspn(at, " ");
        if (strncmp(at, word, listed) == 0 &&
            (length == listed || (length == listed + 1 && strchr("sxyz", word[listed]))))
            return true;
    }
    return false;
}

// `is_whole` says whether the name has no other word.
static channel_role find_role(const char *name, bool *is_whole) {
    channel_role found = CHANNEL_SIGNAL;
    char word[LONGEST_WORD + 1];
    *is_whole = true;
    for (const char *at = take_word(name, word); *word; at = take_word(at, word)) {
        channel_role role = CHANNEL_STATUS;
        while (role <= CHANNEL_MOTION && !is_listed(word, WORDS[role]))
            role++;
        found = found == CHANNEL_SIGNAL && role <= CHANNEL_MOTION ? role : found;
        *is_whole &= role <= CHANNEL_MOTION || strcmp(word, "dig") == 0;
    }
    return found;
}

channel_role role_in_name(const char *name) {
    return find_role(name, &(bool){false});
}

bool is_status_name(const char *name) {
    bool is_whole = false;
    return find_role(name, &is_whole) == CHANNEL_STATUS && is_whole;
}

// A region, and then a number or z.
static bool is_place(const char *name) {
    static const char *const REGIONS[] = {"Fp", "AF", "F",  "FT", "FC", "T",
                                          "C",  "TP", "CP", "P",  "PO", "O"};
    for (size_t i = 0; i < sizeof REGIONS / sizeof *REGIONS; i++) {
        if (strncasecmp(name, REGIONS[i], strlen(REGIONS[i])) != 0)
            continue;
        const char *side = name + strlen(REGIONS[i]);
        const size_t length = tolower((unsigned char)*side) == 'z' ? 1 : strspn(side, "0123456789");
        if (length > 0 && length <= 2 && !isalnum((unsigned char)side[length]))
            return true;
    }
    return false;
}

// Emotiv writes "EEG." before every heading, as in EEG.Interpolated.
bool is_bare_electrode_name(const char *name) {
    if (strncasecmp(name, "EEG.", 4) == 0 && isalpha((unsigned char)name[4]))
        return is_place(name + 4);
    return strncasecmp(name, "EEG", 3) == 0 || strncasecmp(name, "EXG", 3) == 0 || is_place(name);
}

bool is_electrode_name(const char *name) {
    const char *last_word = name;
    for (const char *at = name; *at; at++)
        last_word = strchr("_. ", *at) && isalpha((unsigned char)at[1]) ? at + 1 : last_word;
    return is_bare_electrode_name(name) || is_place(last_word);
}
