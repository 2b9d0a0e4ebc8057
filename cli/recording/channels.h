// Finding channels: by role, by a user's list, and by a model's names.
#pragma once

#include "cli/recording/derived.h"

// The channels that have this role, or those that have any other.
index_list channels_with(const recording *data, channel_role role, bool has_it);

// The signals that `wanted` lists, or all if it is NULL, less those that `unwanted` lists. A list
// has names, numbers from 1 and ranges of either, between commas. Channels of other roles go to
// `others`. If that is NULL, they count as signals where they are listed singly, or in a range
// without signals.
polyad_status choose_channels(const recording *data, const char *wanted, const char *unwanted,
                              index_list *chosen, index_list *others);

// The first channel of this name, or NULL.
channel *channel_named(const recording *data, index_list among, const char *name);

// What a model should call these channels, so that it can find them again; and finding them.
const char **names_for_model(const recording *data, index_list chosen);
polyad_status match_channels(const recording *data, const polyad_ica *model, index_list *matched);
