#include "cli/recording/channels.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

index_list channels_with(const recording *data, channel_role role, bool has_it) {
    index_list found = {.count = 0, .indices = KEPT(int64_t, data->width)};
    for (int64_t c = 0; c < data->width; c++)
        if ((data->channels[c].role == role) == has_it)
            found.indices[found.count++] = c;
    return found;
}

// Recorders pad names with dots, and differ in case.
static bool names_match(const char *a, const char *b, bool is_exact) {
    if (is_exact)
        return strcmp(a, b) == 0;
    size_t lengths[] = {strlen(a), strlen(b)};
    for (int i = 0; i < 2; i++)
        while (lengths[i] > 0 && strchr(". ", (i ? b : a)[lengths[i] - 1]))
            lengths[i]--;
    return lengths[0] == lengths[1] && strncasecmp(a, b, lengths[0]) == 0;
}

static bool goes_by(const channel *about, const char *name, bool is_exact) {
    return names_match(about->name, name, is_exact) ||
           (about->heading && names_match(about->heading, name, is_exact));
}

// The place in `among` of the first channel of this name that is not taken, or -1.
static int64_t find_name(const recording *data, index_list among, const char *name,
                         const bool *is_taken) {
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        for (int64_t i = 0; i < among.count; i++)
            if (!(is_taken && is_taken[i]) &&
                goes_by(&data->channels[among.indices[i]], name, is_exact))
                return i;
    return -1;
}

channel *channel_named(const recording *data, index_list among, const char *name) {
    const int64_t found = find_name(data, among, name, NULL);
    return found < 0 ? NULL : &data->channels[among.indices[found]];
}

static int64_t find_name_or_number(const recording *data, index_list among, const char *word) {
    word += strspn(word, " ");
    const int64_t named = find_name(data, among, word, NULL);
    char *end = NULL;
    const long long number = strtoll(word, &end, 10);
    return named >= 0 || *end || number < 1 || number > among.count ? named : number - 1;
}

typedef enum {
    UNLISTED,
    AMONG_OTHERS,
    BY_ITSELF
} listing;

// A name may have dashes of its own, so each dash is tried as the one between two ends.
static bool mark_range(const recording *data, index_list among, char *item, listing *marks) {
    for (char *dash = strchr(item, '-'); dash; dash = strchr(dash + 1, '-')) {
        *dash = '\0';
        const int64_t first = find_name_or_number(data, among, item);
        const int64_t last = find_name_or_number(data, among, dash + 1);
        *dash = '-';
        if (first < 0 || first > last)
            continue;
        bool has_signal = false;
        for (int64_t i = first; i <= last; i++)
            has_signal |= data->channels[among.indices[i]].role == CHANNEL_SIGNAL;
        for (int64_t i = first; i <= last; i++)
            marks[i] = has_signal && marks[i] != BY_ITSELF ? AMONG_OTHERS : BY_ITSELF;
        return true;
    }
    return false;
}

static polyad_status mark_listed(const recording *data, index_list among, const char *list,
                                 listing *marks) {
    char *rest = keep_text("%s", list);
    for (char *item = strsep(&rest, ","); item; item = strsep(&rest, ",")) {
        const int64_t found = find_name_or_number(data, among, item);
        if (found < 0 && !mark_range(data, among, item, marks))
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "\"%s\" is no name, number or range of the %" PRId64
                        " channels; polyad info lists them",
                        item, among.count);
        if (found < 0)
            continue;
        // A name stands for every channel that has it, and a number for one.
        const channel *about = &data->channels[among.indices[found]];
        const bool is_name = names_match(about->name, item + strspn(item, " "), false);
        for (int64_t i = found; i < among.count; i++)
            if (i == found ||
                (is_name && strcmp(data->channels[among.indices[i]].name, about->name) == 0))
                marks[i] = BY_ITSELF;
    }
    return POLYAD_OK;
}

polyad_status choose_channels(const recording *data, const char *wanted, const char *unwanted,
                              index_list *chosen, index_list *others) {
    const index_list among = channels_with(data, CHANNEL_TIME, false);
    listing *is_wanted = KEPT(listing, among.count);
    listing *is_unwanted = KEPT(listing, among.count);
    if (wanted)
        TRY(mark_listed(data, among, wanted, is_wanted));
    if (unwanted)
        TRY(mark_listed(data, among, unwanted, is_unwanted));
    *chosen = (index_list){.count = 0, .indices = KEPT(int64_t, among.count)};
    if (others)
        *others = (index_list){.count = 0, .indices = KEPT(int64_t, among.count)};
    for (int64_t i = 0; i < among.count; i++) {
        const channel_role role = data->channels[among.indices[i]].role;
        index_list *list =
            role == CHANNEL_SIGNAL || (is_wanted[i] == BY_ITSELF && !others) ? chosen : others;
        if (list && (!wanted || is_wanted[i]) && !is_unwanted[i])
            list->indices[list->count++] = among.indices[i];
    }
    return chosen->count > 0 || (others && others->count > 0)
               ? POLYAD_OK
               : FAIL(POLYAD_ERROR_DATA,
                      "no signal channel is left; polyad info gives each one's role");
}

// A name that only some of its bearers go by, or a mere number, would not say which one is meant.
const char **names_for_model(const recording *data, index_list chosen) {
    const index_list among = channels_with(data, CHANNEL_TIME, false);
    const char **names = KEPT(const char *, chosen.count);
    for (int64_t c = 0, place = 0; c < chosen.count; c++) {
        names[c] = data->channels[chosen.indices[c]].name;
        if (chosen.count == among.count)
            continue;
        int64_t left_out = 0;
        for (place = 0; among.indices[place] != chosen.indices[c]; place++)
            left_out += strcmp(data->channels[among.indices[place]].name, names[c]) == 0;
        for (int64_t earlier = 0; left_out > 0 && earlier < c; earlier++)
            left_out -= strcmp(data->channels[chosen.indices[earlier]].name, names[c]) == 0;
        if (left_out > 0 || (!data->has_names && chosen.count < among.count))
            names[c] = keep_text("ch%" PRId64 " of %" PRId64, place + 1, among.count);
    }
    return names;
}

// The place that a name such as "ch3 of 8" gives, if there are that many channels; otherwise -1.
static int64_t find_place(const char *name, int64_t count) {
    const long long number = strncmp(name, "ch", 2) == 0 ? strtoll(name + 2, NULL, 10) : 0;
    const bool fits = number >= 1 && number <= count &&
                      strcmp(name, keep_text("ch%lld of %" PRId64, number, count)) == 0;
    return fits ? number - 1 : -1;
}

static bool has_own_names(const polyad_ica *model) {
    for (int64_t c = 0; model->channel_names && c < model->mean.extent[0]; c++)
        if (strcmp(model->channel_names[c], keep_text("ch%" PRId64, c + 1)) != 0)
            return true;
    return false;
}

polyad_status match_channels(const recording *data, const polyad_ica *model, index_list *matched) {
    const index_list among = channels_with(data, CHANNEL_TIME, false);
    const int64_t count = model->mean.extent[0];
    bool *is_taken = KEPT(bool, among.count);
    name_list missing = {0};
    *matched = (index_list){.count = 0, .indices = KEPT(int64_t, count)};
    for (int64_t c = 0, first_free = 0; model->channel_names && c < count; c++) {
        const char *name = model->channel_names[c];
        while (first_free < among.count && is_taken[first_free])
            first_free++;
        // Starting there keeps the search short where many channels come in the model's order.
        const index_list rest = {.count = among.count - first_free,
                                 .indices = among.indices + first_free};
        int64_t found = data->has_names ? find_name(data, rest, name, is_taken + first_free) : -1;
        found = found < 0 ? find_place(name, among.count) : first_free + found;
        if (found < 0) {
            list_name(&missing, name);
            continue;
        }
        is_taken[found] = true;
        matched->indices[matched->count++] = among.indices[found];
    }
    if (matched->count == count)
        return POLYAD_OK;
    if (data->has_names && has_own_names(model))
        return FAIL(POLYAD_ERROR_DATA, "the model's channels %s are not among its channels",
                    listed_names(&missing));
    *matched = among.count == count ? among : channels_with(data, CHANNEL_SIGNAL, true);
    if (matched->count != count)
        return FAIL(POLYAD_ERROR_DATA,
                    "it has %" PRId64 " channels and the model %" PRId64
                    ", with no names to match them by",
                    matched->count, count);
    if (data->has_names || has_own_names(model))
        NOTE("Channels are matched by their order, since the %s has no names.",
             data->has_names ? "model" : "input");
    return POLYAD_OK;
}
