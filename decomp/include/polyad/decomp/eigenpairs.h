// Real eigenpairs A x^(N-1) = value x, with unit x, of a real symmetric tensor of order 2 or more.
// The manual is docs/eigenpairs.md.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. NaN or infinity gives POLYAD_ERROR_DATA.
#ifndef POLYAD_DECOMP_EIGENPAIRS_H
#define POLYAD_DECOMP_EIGENPAIRS_H

#include <polyad/decomp/cp_stack.h>

// What the vector is for A x^N on the unit sphere; of an H-eigenpair, for A x^N / sum x[i]^N.
typedef enum {
    POLYAD_MAXIMUM,
    POLYAD_MINIMUM,
    POLYAD_SADDLE,
    POLYAD_DEGENERATE, // flat to second order in some direction; one stands for a whole continuum
} polyad_eigenpair_kind;

// "maximum", "minimum", "saddle" or "degenerate".
POLYAD_API const char *polyad_eigenpair_kind_name(polyad_eigenpair_kind kind);

// The residual is |A x^(N-1) - value x| over the tensor's norm. The defaults are 1e-13, and 100
// steps for each start; a path may take 20 times as many. Progress is reported between batches.
typedef struct {
    // Random ones. Eigenpairs need them only where the list is not complete, and the default is up
    // to 600. The best rank-1 approximation by default takes as many as it needs, within a budget.
    int64_t starts;
    uint64_t seed;
    polyad_control control;
    bool entrywise; // H-eigenpairs: (A x^(N-1))[i] = value x[i]^(N-1)
} polyad_eigenpairs_options;

// By falling value. x and -x count as one: at odd orders the value is at least 0, and at even
// orders and for H-eigenpairs the vector's largest entry is positive.
typedef struct {
    int64_t count;
    polyad_tensor values;
    polyad_tensor vectors; // dimension x count
    polyad_eigenpair_kind *kinds;
    // The paths and starts that ended at each. In a list that is not complete, low counts suggest
    // that more pairs exist.
    int64_t *hits;
    polyad_convergence convergence; // counts the paths and starts as iterations
    polyad_notes notes;
    bool is_complete; // there is no other real eigenpair; if that is not certain, a note says why
} polyad_eigenpair_list;

// Follows a path to each class of complex eigenpairs, if there are at most 100,000. Dimension J has
// ((N-1)^J - 1) / (N-2), and J (N-1)^(J-1) of H-eigenpairs. A path takes some tens of steps, each
// of about order^2 times the distinct entries, and dimension^3.
POLYAD_API polyad_status polyad_eigenpairs(const polyad_symmetric *a,
                                           const polyad_eigenpairs_options *options,
                                           polyad_eigenpair_list *pairs);
POLYAD_API void polyad_eigenpair_list_free(polyad_eigenpair_list *pairs);

// The eigenpair of largest magnitude, as a symmetric model of one term. Up to dimension 3 it climbs
// from a grid on the sphere; beyond, from random starts until the best has been met 16 times. A
// start costs about as much as a path.
POLYAD_API polyad_status polyad_best_rank_one(const polyad_symmetric *a,
                                              const polyad_eigenpairs_options *options,
                                              polyad_cp_model *model);

// The lists of `count` tensors, one after another. A tensor that a cancelled call did not reach has
// no pairs. The convergence and notes are as in polyad_cp_stack.
typedef struct {
    int64_t count;
    int64_t *offsets; // tensor k has the pairs from offsets[k] to before offsets[k + 1]
    polyad_tensor values;
    polyad_tensor vectors; // dimension x all pairs
    polyad_eigenpair_kind *kinds;
    int64_t *hits;
    bool *is_complete; // for each tensor
    polyad_convergence convergence;
    polyad_notes notes;
} polyad_eigenpair_stack;

// The same for each tensor of a stack, as <polyad/decomp/cp_stack.h> describes.
POLYAD_API polyad_status polyad_eigenpairs_stack(const polyad_symmetric *stack,
                                                 const polyad_eigenpairs_options *options,
                                                 const polyad_numbering *numbering,
                                                 polyad_eigenpair_stack *lists);
POLYAD_API void polyad_eigenpair_stack_free(polyad_eigenpair_stack *lists);
POLYAD_API polyad_status polyad_best_rank_one_stack(const polyad_symmetric *stack,
                                                    const polyad_eigenpairs_options *options,
                                                    const polyad_numbering *numbering,
                                                    polyad_cp_stack *models);

#endif
