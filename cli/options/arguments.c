#include "cli/options/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED_NUMBERS = 4096,
    FIRST_OPTION = 256
};

void add_option(command_spec *spec, option_spec option) {
    if (spec->count < MOST_OPTIONS)
        spec->options[spec->count++] = option;
}

void add_options(command_spec *spec, const option_spec *options) {
    while (options->name)
        add_option(spec, *options++);
}

static void print_help(const command_spec *spec) {
    printf("%s\nOptions:\n", spec->usage);
    for (const option_spec *option = spec->options; option < spec->options + spec->count;
         option++) {
        const int used = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", used < 28 ? 28 - used : 2, "", option->help);
    }
}

polyad_status add_to_list(const char *name, const char *text, index_list *list) {
    char *end = NULL;
    // An option that is given twice adds to its list.
    list->indices = list->indices ? list->indices : KEPT(int64_t, MOST_LISTED_NUMBERS);
    for (const char *at = text; !end || *end; at = end + 1) {
        const int64_t first = strtoll(at, &end, 10);
        const int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (first < 1 || last < first || (*end && *end != ','))
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "--%s takes positive numbers and ranges such as 1-5,10, not \"%s\"", name,
                        text);
        if (last - first >= MOST_LISTED_NUMBERS - list->count)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes at most %d numbers", name,
                        MOST_LISTED_NUMBERS);
        for (int64_t step = 0; step <= last - first; step++)
            list->indices[list->count++] = first + step;
    }
    return POLYAD_OK;
}

static polyad_status set_modes(const option_spec *option, const char *text) {
    index_list list = {0};
    if (strcmp(text, "all") == 0)
        *option->modes = POLYAD_ALL_MODES;
    else if (add_to_list(option->name, text, &list) != POLYAD_OK)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--%s takes all, or modes from 1 such as 1,3, not \"%s\"", option->name, text);
    for (int64_t i = 0; i < list.count; i++) {
        if (list.indices[i] > POLYAD_MAX_ORDER)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s: a tensor has no mode %" PRId64, option->name,
                        list.indices[i]);
        *option->modes |= POLYAD_MODE(list.indices[i] - 1);
    }
    return POLYAD_OK;
}

static polyad_status set_choice(const option_spec *option, const char *word) {
    const char *choice = option->value;
    for (int place = 1; *choice; place++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(word) && strncmp(choice, word, length) == 0) {
            *option->choice = place;
            return POLYAD_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes %s, not \"%s\"", option->name, option->value,
                word);
}

static polyad_status set_option(const option_spec *option, const char *word) {
    char *end = NULL;
    errno = 0;
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        const bool adds = *option->text && strcmp(option->value, "LIST") == 0;
        *option->text = adds ? keep_text("%s,%s", *option->text, word) : word;
    } else if (option->count) {
        *option->count = strtoll(word, &end, 10);
        if (*end || !*word || errno || *option->count < !option->allows_zero)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes a whole number from %d, not \"%s\"",
                        option->name, !option->allows_zero, word);
    } else if (option->number) {
        *option->number = strtod(word, &end);
        const bool is_low = *option->number < 0 || (*option->number == 0 && !option->allows_zero);
        if (*end || !*word || (is_low && !option->is_signed) || !isfinite(*option->number))
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes a %snumber, not \"%s\"", option->name,
                        option->is_signed ? "" : "positive ", word);
        if (option->is_share && *option->number >= 1)
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "--%s takes a share below 1, such as 0.05 for 5%%, not \"%s\"",
                        option->name, word);
    } else if (option->modes) {
        return set_modes(option, word);
    } else {
        return option->list ? add_to_list(option->name, word, option->list)
                            : set_choice(option, word);
    }
    return POLYAD_OK;
}

polyad_status parse_arguments(const command_spec *spec, int count, char **words,
                              operand_list *rest) {
    struct option table[MOST_OPTIONS + 2] = {
        {.name = "help", .has_arg = no_argument, .flag = NULL, .val = 'h'}};
    for (int i = 0; i < spec->count; i++)
        table[i + 1] =
            (struct option){.name = spec->options[i].name,
                            .has_arg = spec->options[i].flag ? no_argument : required_argument,
                            .flag = NULL,
                            .val = FIRST_OPTION + i};
    opterr = 0;
    for (int found = 0; (found = getopt_long(count, words, ":h", table, NULL)) != -1;) {
        if (found == 'h') {
            print_help(spec);
            rest->count = -1;
            return POLYAD_OK;
        }
        if (found == ':')
            return FAIL(POLYAD_ERROR_ARGUMENT, "%s needs a value", words[optind - 1]);
        if (found < FIRST_OPTION && optopt > 0 && optopt < FIRST_OPTION)
            return FAIL(POLYAD_ERROR_ARGUMENT, "unknown option -%c; see polyad %s --help", optopt,
                        words[0]);
        if (found < FIRST_OPTION)
            return FAIL(POLYAD_ERROR_ARGUMENT, "unknown option %s; see polyad %s --help",
                        words[optind - 1], words[0]);
        TRY(set_option(&spec->options[found - FIRST_OPTION], optarg));
    }
    *rest = (operand_list){.count = count - optind, .words = (const char *const *)words + optind};
    return POLYAD_OK;
}
