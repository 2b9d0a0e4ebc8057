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
// NaN and infinity are not numbers.
bool number_parse(const char *start, const char *end, char decimal, number *result);
