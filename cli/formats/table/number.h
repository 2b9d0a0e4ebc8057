// Numbers as tables spell them.
#pragma once

#include <stdbool.h>

typedef struct {
    double value;
    int digits;     // the significant ones that were written
    int last_place; // the power of ten of the last of them
    bool has_mark;  // a decimal mark was written
} number;

// `decimal` is '.' or ','; the other, a space or an apostrophe may group thousands.
// NaN and infinity are not numbers. No digit may follow `end`.
bool number_parse(const char *start, const char *end, char decimal, number *result);

// Takes a number without groups from text that ends with a NUL, and returns its end, or NULL.
const char *number_take(const char *start, char decimal, number *result);

enum {
    NUMBER_BYTES = 32
};

// Writes 15 significant digits or fewer if they read back exactly, and otherwise 17. Returns the
// end, where no NUL is written.
char *number_print(double value, char decimal, char *text);
