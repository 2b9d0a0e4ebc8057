// Real eigenpairs A x^(N-1) = value x, with unit x, of a real symmetric tensor of order 2 or more.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. NaN or infinity gives POLYAD_ERROR_DATA.
#ifndef POLYAD_DECOMP_EIGENPAIRS_H
#define POLYAD_DECOMP_EIGENPAIRS_H

#include <polyad/decomp/cp.h>

// What the vector is for A x^N on the unit sphere.
typedef enum {
    POLYAD_MAXIMUM,
    POLYAD_MINIMUM,
    POLYAD_SADDLE,
    POLYAD_DEGENERATE, // flat to second order in some direction; one stands for all of its value
} polyad_eigenpair_kind;

// "maximum", "minimum", "saddle" or "degenerate".
POLYAD_API const char *polyad_eigenpair_kind_name(polyad_eigenpair_kind kind);

// The residual is |A x^(N-1) - value x| over the tensor's norm. The defaults are 1e-13 and 100
// steps for each start. Progress is reported between batches of starts.
typedef struct {
    int64_t starts; // default: 600, and 100 for the best rank-1 approximation
    uint64_t seed;
    polyad_control control;
} polyad_eigenpairs_options;

// By falling value. x and -x count as one: at odd orders the value is at least 0, and at even
// orders the vector's largest entry is positive.
typedef struct {
    int64_t count;
    polyad_tensor values;
    polyad_tensor vectors; // dimension x count
    polyad_eigenpair_kind *kinds;
    int64_t *hits; // the starts that ended at each; low counts suggest that more pairs exist
    polyad_convergence convergence; // counts the starts as iterations
    polyad_notes notes;
} polyad_eigenpair_list;

// A third of the starts climb, a third descend, and a third take Newton steps to any pair. A step
// costs about order^2 times the distinct entries, and dimension^3.
POLYAD_API polyad_status polyad_eigenpairs(const polyad_symmetric *a,
                                           const polyad_eigenpairs_options *options,
                                           polyad_eigenpair_list *pairs);
POLYAD_API void polyad_eigenpair_list_free(polyad_eigenpair_list *pairs);

// The eigenpair of largest magnitude that the starts find, as a symmetric model of one term. Its
// starts climb and descend in turn, at the same cost.
POLYAD_API polyad_status polyad_best_rank_one(const polyad_symmetric *a,
                                              const polyad_eigenpairs_options *options,
                                              polyad_cp_model *model);

#endif
