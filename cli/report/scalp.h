// Scalp maps in a page. Each is defined once, and can then be shown many times.
#pragma once

#include "cli/recording/derived.h"

#include <stdio.h>

// Of the mixing matrix's first `count` columns. They stay empty if too few electrodes have a
// position.
polyad_status maps_make(const recording *data, const polyad_ica *model, int64_t count,
                        polyad_maps *maps);

void maps_define(FILE *page, const polyad_maps *maps);
void map_show(FILE *page, int64_t index, int pixels);
