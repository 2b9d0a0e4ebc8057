// Finding channels: by role, by a user's list, and by a model's names.
#pragma once

#include "cli/recording/derived.h"

// Numbers the unnamed channels, and sets aside those whose names mark them as status channels.
void settle_channels(recording *data);
bool is_status_name(const char *name);

const char *role_name(channel_role role);

// The channels that have this role, or those that have any other.
index_list channels_with(const recording *data, channel_role role, bool has_it);

// The signals that `wanted` lists, or all if it is NULL, less those that `unwanted` lists. A list
// has names, numbers from 1 and ranges of either, between commas. Status and dummy channels
// go to `others`; if that is NULL, they may not be named.
polyad_status choose_channels(const recording *data, const char *wanted, const char *unwanted,
                              index_list *chosen, index_list *others);

// What a model should call these channels, so that it can find them again; and finding them.
const char **names_for_model(const recording *data, index_list chosen);
polyad_status match_channels(const recording *data, const polyad_ica *model, index_list *matched);
