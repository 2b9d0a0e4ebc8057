// Units of measurement, as far as their prefixes go.
#pragma once

#include <stdbool.h>

// How many of the second unit make one of the first: 1000 for mV and uV. NaN for unlike units.
double unit_ratio(const char *unit, const char *other);

// Whether this is a usual unit of a signal or of time, with or without a prefix.
bool is_known_unit(const char *unit);

// The seconds in the unit that a heading such as "Time (ms)" names, or 0 if it names none.
double seconds_in_heading(const char *heading);
