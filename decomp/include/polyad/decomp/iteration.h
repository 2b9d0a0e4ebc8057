// What all iterative solvers share. In every options struct zero means the default, and a NULL
// struct means all defaults. Stopping short of convergence is not an error: the result holds the
// best iterate, says why, and carries a note.
#ifndef POLYAD_DECOMP_ITERATION_H
#define POLYAD_DECOMP_ITERATION_H

#include <polyad/decomp/notes.h>
#include <polyad/tensor.h>

// A set of modes has bit n for mode n.
typedef uint32_t polyad_mode_set;
#define POLYAD_MODE(n) ((polyad_mode_set)1 << (n))
#define POLYAD_ALL_MODES (~(polyad_mode_set)0)

// Called on the caller's thread at each iteration. Returning false cancels the solver.
typedef bool polyad_progress(void *context, int64_t iteration, double residual);

// When a solver stops, and whom it tells of each iteration.
typedef struct {
    double tolerance; // on the residual, which each solver defines
    int64_t max_iterations;
    polyad_progress *progress;
    void *context;
} polyad_control;

// Why a solver stopped.
typedef enum {
    POLYAD_CONVERGED,
    POLYAD_STALLED, // no step improves the criterion, yet the residual is above the tolerance
    POLYAD_LIMIT,   // max_iterations was reached
    POLYAD_CANCELLED,
} polyad_stop;

// How a solver ended.
typedef struct {
    polyad_stop stop;
    int64_t iterations;
    double residual;
} polyad_convergence;

// "converged", "stalled", "limit" or "cancelled".
POLYAD_API const char *polyad_stop_name(polyad_stop stop);

#endif
