// Which channels are signals, and what the others are. It is decided once, for every format.
#pragma once

#include "cli/recording/recording.h"

typedef struct {
    bool sets_aside;     // or else all stay as the reader left them
    bool takes_counters; // or else what counts up is a signal
} role_options;

// Numbers the unnamed channels, and gives each its role, with a note on those that are set aside.
polyad_status settle_channels(role_options options, recording *data);

const char *role_name(channel_role role);
