// Checks of dense CP models: outlying slices, agreement between halves, and the choice of a rank.
// The manual is docs/cp_checks.md. Results are owned and freed as in <polyad/decomp/cp.h>.
#ifndef POLYAD_DECOMP_CP_CHECKS_H
#define POLYAD_DECOMP_CP_CHECKS_H

#include <polyad/decomp/cp.h>

// For each mode, float64 vectors with an entry for each slice. An unknown row of a factor gives NaN
// in both, and a slice with no observed entry a residual of NaN.
typedef struct {
    int order;
    polyad_tensor leverages[POLYAD_MAX_ORDER]; // the diagonal of A (A' A)^+ A', from 0 to 1
    polyad_tensor residuals[POLYAD_MAX_ORDER]; // the root of the mean of w |x - model|^2
} polyad_cp_influence;

// x has the model's shape. `weights` is as in polyad_cp_options, or NULL. The mean is over the
// observed entries. Cost: the size of x times the rank.
POLYAD_API polyad_status polyad_cp_slice_influence(const polyad_cp_model *model,
                                                   const polyad_tensor *x,
                                                   const polyad_tensor *weights,
                                                   polyad_cp_influence *influence);
POLYAD_API void polyad_cp_influence_free(polyad_cp_influence *influence);

// In place of a mode to halve: the one with the most slices.
enum {
    POLYAD_LONGEST_MODE = -1
};

// Slice i goes to the half that the parity of its bits names: 0 1 1 0 1 0 0 1 and so on.
typedef struct {
    int mode;
    polyad_cp_model models[2];
    // In float64, for each term of the first model: the product over the other modes of the
    // absolute cosines with its partner in the second. A term of weight 0 has 0.
    polyad_tensor congruences;
    double agreement; // the least of those
    polyad_notes notes;
} polyad_cp_halves;

// Fits the two halves of x along a mode, each by itself: of a start, only the fixed modes are used.
POLYAD_API polyad_status polyad_cp_split_half(const polyad_tensor *x, int64_t rank, int mode,
                                              const polyad_cp_options *options,
                                              polyad_cp_halves *halves);
POLYAD_API void polyad_cp_halves_free(polyad_cp_halves *halves);

// What a suggested rank rests on.
typedef enum {
    POLYAD_SCAN_EXACT,  // it is the lowest that fits exactly
    POLYAD_SCAN_NOISE,  // further terms gain no more than they would from noise
    POLYAD_SCAN_CHECKS, // further terms gain more, but their models fail the checks
    POLYAD_SCAN_FALL,   // further terms gain far less, though it fails the checks itself
    POLYAD_SCAN_NONE,   // nothing supports any rank
} polyad_scan_criterion;

// "exact", "noise", "checks", "fall" or "none".
POLYAD_API const char *polyad_scan_criterion_name(polyad_scan_criterion criterion);

// The ranks that polyad_cp_scan tries, and how it fits them.
typedef struct {
    polyad_cp_options cp; // with no start and no fixed modes, since those have one rank
    int64_t first_rank;   // by default 1
    int64_t last_rank;    // by default the scan ends by itself
    const int *mode;      // to halve; by default the longest
} polyad_cp_scan_options;

// One rank of a scan, with its checks.
typedef struct {
    int64_t rank;
    polyad_cp_model model; // with its error, core consistency and degeneracy
    double agreement;      // NaN if x has no two halves with entries
    double gain; // the fall of the error from the rank below, over the most that noise would give
} polyad_cp_candidate;

// The result of polyad_cp_scan.
typedef struct {
    int64_t count;
    polyad_cp_candidate *candidates; // by rising rank
    int mode;                        // that was halved
    int64_t suggested;               // its place among the candidates
    polyad_scan_criterion criterion;
    char reason[256];   // a sentence
    polyad_notes notes; // doubts about the suggestion; each model has its own notes
} polyad_cp_ranks;

// Fits x and its halves at each rank, and suggests one. If it is cancelled, it holds the ranks so
// far.
POLYAD_API polyad_status polyad_cp_scan(const polyad_tensor *x,
                                        const polyad_cp_scan_options *options,
                                        polyad_cp_ranks *scan);
POLYAD_API void polyad_cp_ranks_free(polyad_cp_ranks *scan);

#endif
