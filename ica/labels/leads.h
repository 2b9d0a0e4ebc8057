// The channels and electrodes that watch the eyes and the heart.
#pragma once

#include "tensor/dense/tensor.h"

typedef enum {
    PD_NO_LEAD,
    PD_EYE_LEAD,
    PD_HEART_LEAD
} pd_lead_kind;

pd_lead_kind pd_lead_kind_of(const char *name);

// Directions are unit vectors from the middle of the head; a NaN one is neither.
bool pd_is_near_eyes(const double *direction);
bool pd_is_far_from_eyes(const double *direction);

// Weights for the channels that give the eyes' vertical and sideways leads: two rows, of zeros
// where there is no such electrode.
void pd_frontal_leads(const polyad_tensor *directions, const polyad_tensor *leads);
