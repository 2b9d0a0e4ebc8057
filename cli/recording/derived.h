// Recordings that are computed from others. The result may be the argument itself.
#pragma once

#include "cli/recording/recording.h"

#include <polyad/ica.h>

typedef struct {
    int64_t count;
    int64_t *indices;
} index_list;

recording recording_columns(const recording *data, index_list columns);
recording recording_samples(const recording *data, int64_t first, int64_t length);

// With the channels of `part`, which has its type, in place of these.
recording recording_replaced(const recording *data, index_list columns, const recording *part);

// The channels of recordings of one length, side by side and in double precision.
recording recording_joined(int count, const recording *parts);

// Without what is slower than about half of `hertz`, and with no delay.
polyad_status recording_highpass(const recording *data, double hertz, recording *filtered);

// With all its runs at one level. If they are so already, it is `data`.
polyad_status recording_levelled(const recording *data, recording *levelled);

// For one that lacks the offsets from which rank detection would tell how coarse the values are:
// gives it channels of its own, whose steps say that.
polyad_status keep_rounding(const recording *data, recording *derived);

// Puts its channel's mean in place of each NaN within a bad stretch of real samples. The second
// gives a result of the same shape its NaN back.
polyad_status bridge_holes(recording *data);
recording with_holes_of(const recording *bridged, const recording *result);

// `data` has the model's channels, in its order.
recording recording_sources(const recording *data, const polyad_ica *model);

// The same samples, with the model's remaining components for a format that holds them.
recording recording_with_model(const recording *data, index_list columns, const polyad_ica *model,
                               index_list removed);

// `columns` are the model's channels. Others stay as they are.
recording recording_cleaned(const recording *data, index_list columns, const polyad_ica *model,
                            index_list removed);

// Starts such a recording: like `data`, but filled by this function.
recording recording_derived(const recording *data, sample_filler *fill, const void *state,
                            size_t state_size);

// Copies the listed columns of `wide` into `narrow`, or back.
polyad_status copy_columns(const polyad_tensor *wide, index_list columns, bool is_back,
                           const polyad_tensor *narrow);
