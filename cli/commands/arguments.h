// Parses a command's words by a table of its options, which also prints its help.
#pragma once

#include "cli/failure.h"

// Exactly one target is set. A choice's target gets the place of the word, from 1, in `value`.
typedef struct {
    const char *name;
    const char *value; // a placeholder such as "N", or choices such as "rows|columns"
    const char *help;
    bool *flag;
    const char **text;
    int64_t *count;
    double *number;
    int *choice;
    bool allows_zero; // for a count
} option_spec;

typedef struct {
    const char *usage;          // what the help prints above the options
    const option_spec *options; // ended by one without a name
} command_spec;

// `*input` is the one word that is no option; it stays NULL if the help was printed instead.
polyad_status parse_arguments(const command_spec *command, int count, char **words,
                              const char **input);

enum {
    MOST_LISTED_NUMBERS = 4096
};

typedef struct {
    int64_t count, numbers[MOST_LISTED_NUMBERS];
} number_list;

// Positive numbers and ranges, such as "1-5,10,20".
polyad_status parse_number_list(const char *option, const char *text, number_list *list);
