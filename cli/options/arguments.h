// Parses a command's words by a table of its options, which also prints its help.
#pragma once

#include "cli/recording/derived.h"

#include <polyad/decomp.h>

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
    index_list *list;       // of positive numbers and ranges, such as "1-5,10,20"
    polyad_mode_set *modes; // "all", or such a list, from 1
    bool allows_zero;       // for a count or a number
    bool is_share;          // for a number below 1
    bool is_signed;         // for a number that may be anything finite
} option_spec;

enum {
    MOST_OPTIONS = 64
};

typedef struct {
    const char *usage; // what the help prints above the options
    int count;
    option_spec options[MOST_OPTIONS];
} command_spec;

void add_option(command_spec *spec, option_spec option);
// The options end with one that has no name.
void add_options(command_spec *spec, const option_spec *options);

// Adds to a list as an option of this name would.
polyad_status add_to_list(const char *name, const char *text, index_list *list);

// The words that are no options. Their count is -1 if the help was printed instead.
typedef struct {
    int count;
    const char *const *words;
} operand_list;

polyad_status parse_arguments(const command_spec *spec, int count, char **words,
                              operand_list *rest);
