// Telling units of measurement from other words in a heading.
#pragma once

#include <stdbool.h>

// Whether this is a usual unit of a signal or of time, with or without a prefix.
bool is_known_unit(const char *unit);

// The seconds in the unit that a heading such as "Time (ms)" names, or 0 if it names none.
double seconds_in_heading(const char *heading);
