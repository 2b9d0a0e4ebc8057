// What channels' names suggest.
#pragma once

#include "cli/recording/recording.h"

// The role that some word of the name stands for, or a signal's.
channel_role role_in_name(const char *name);

// A name of the 10-05 system, or one that starts with EEG or EXG.
bool is_bare_electrode_name(const char *name);

// Also after another word, which may make it a signal (RAW_TP9) or a measure of one (Delta_TP9).
bool is_electrode_name(const char *name);

// Such as Status, Marker0 or STI 014, with no other word.
bool is_status_name(const char *name);
