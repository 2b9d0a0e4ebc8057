// Electrodes by their names.
#pragma once

// For a bipolar name such as "Fp1-F7", the direction of its first electrode. Others change nothing.
void pd_place_pair(const char *name, double *direction);
