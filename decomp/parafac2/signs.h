// The signs, or phases, of the slices' weights. Changing one moves the model through a worse one,
// so no local method mends them.
#pragma once

#include "decomp/parafac2/slices.h"

// Gives A, B and the weights from C alone, for the slices of a core. They are exact if C is. With
// `is_positive`, A has no signs.
polyad_status pd_complete_from_columns(const pd_slices *core, bool is_positive, pd_terms *terms);

// Changes the sign of each entry of A where that lowers the error, and sets the error. If none does
// and it `insists`, it makes the change that raises a slice's error by the least factor.
polyad_status pd_flip_signs(const pd_slices *slices, bool insists, pd_terms *terms);

// If the profiles of real slices are all peaks, gives A the signs for which those of a term point
// the same way in every slice. B and the error are then out of date.
polyad_status pd_sign_by_peaks(const pd_slices *slices, const pd_terms *terms, bool *has_changed);
