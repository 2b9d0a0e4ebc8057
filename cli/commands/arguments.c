#include "cli/commands/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 64,
    FIRST_OPTION = 256
};

static void print_help(const command_spec *command) {
    printf("%s\nOptions:\n", command->usage);
    for (const option_spec *option = command->options; option->name; option++) {
        const int used = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", used < 30 ? 30 - used : 2, "", option->help);
    }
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
        *option->text = word;
    } else if (option->count) {
        *option->count = strtoll(word, &end, 10);
        if (*end || !*word || errno || *option->count < !option->allows_zero)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes a whole number from %d, not \"%s\"",
                        option->name, !option->allows_zero, word);
    } else if (option->number) {
        *option->number = strtod(word, &end);
        if (*end || !(*option->number > 0) || !isfinite(*option->number))
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes a positive number, not \"%s\"",
                        option->name, word);
    } else {
        return set_choice(option, word);
    }
    return POLYAD_OK;
}

polyad_status parse_arguments(const command_spec *command, int count, char **words,
                              const char **input) {
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MOST_OPTIONS && command->options[i].name; i++)
        table[i + 1] = (struct option){command->options[i].name,
                                       command->options[i].flag ? no_argument : required_argument,
                                       NULL, FIRST_OPTION + i};
    opterr = 0;
    for (int found = 0; (found = getopt_long(count, words, ":h", table, NULL)) != -1;) {
        if (found == 'h') {
            print_help(command);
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
        TRY(set_option(&command->options[found - FIRST_OPTION], optarg));
    }
    if (count - optind != 1)
        return FAIL(POLYAD_ERROR_ARGUMENT, "%s takes one input file, not %d; see polyad %s --help",
                    words[0], count - optind, words[0]);
    *input = words[optind];
    return POLYAD_OK;
}

polyad_status parse_number_list(const char *option, const char *text, number_list *list) {
    char *end = NULL;
    list->count = 0;
    for (const char *at = text; !end || *end; at = end + 1) {
        const int64_t first = strtoll(at, &end, 10);
        const int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (first < 1 || last < first || (*end && *end != ','))
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "--%s takes positive numbers and ranges such as 1-5,10, not \"%s\"", option,
                        text);
        if (last - first >= MOST_LISTED_NUMBERS - list->count)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--%s takes at most %d numbers", option,
                        MOST_LISTED_NUMBERS);
        for (int64_t step = 0; step <= last - first; step++)
            list->numbers[list->count++] = first + step;
    }
    return POLYAD_OK;
}
