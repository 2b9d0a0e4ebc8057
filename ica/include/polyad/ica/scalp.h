// Electrodes' positions, and maps of the scalp.
//
// A position has x to the right, y to the nose and z up, in any unit; it is NaN if unknown. Outputs
// are float64 and follow dense.h.
#ifndef POLYAD_ICA_SCALP_H
#define POLYAD_ICA_SCALP_H

#include <polyad/tensor.h>

// count x 3, on the unit sphere, for names of the 10-20, 10-10 and 10-05 systems. Case, trailing
// dots, a prefix such as "EEG " and a reference such as "-REF" or "-A1" do not matter. Nor does an
// electrode that all pairs end in, as in "Fp1-Cz". Any other name or pair gives NaN, and so do all
// names of a cap that is merely numbered, as from C1 to C32.
POLYAD_API polyad_status polyad_electrode_positions(int64_t count, const char *const *names,
                                                    polyad_tensor *out);

// The head is seen from above, with the nose up. A place's distance from the middle is its angle
// from the vertex, and is 1 at the equator.
typedef struct {
    polyad_tensor places; // channels x 2: to the right, and to the nose
    double reach;         // at least 1; all places lie within it
    // maps x size x size, whose rows go from the back to the front. Each covers the square from
    // -reach to reach, and has meaning within that circle.
    polyad_tensor values;
} polyad_maps;

// A thin-plate spline through each column of the real `weights`, channels x maps, at the channels
// with known positions. Fewer than 4 of those, or all in one line, give POLYAD_ERROR_DATA.
POLYAD_API polyad_status polyad_scalp_maps(const polyad_tensor *positions,
                                           const polyad_tensor *weights, int64_t size,
                                           polyad_maps *maps);
POLYAD_API void polyad_maps_free(polyad_maps *maps);

#endif
