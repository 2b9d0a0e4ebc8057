// Following eigenvectors from a tensor whose own are known, at s = 1, to the problem's at s = 0.
#pragma once

#include "decomp/eigen/problem.h"

typedef struct {
    double complex *x; // of unit norm
    double s;          // where the path ended
    bool has_run_out;  // of steps
    double radius;     // a simple root lies within this of x; infinite if that is not proven
} pd_path;

typedef struct {
    const pd_eigenproblem *problem;
    double complex *d, *base; // the start system, and its solution from which the others follow
    double caution;           // 1, or less for shorter steps
    int64_t most_steps;
} pd_homotopy;

// The number of classes of complex eigenpairs of a generic tensor, which is that of the paths.
double pd_class_count(const pd_eigenproblem *problem);

polyad_status pd_homotopy_new(pd_scope *scope, const pd_eigenproblem *problem, uint64_t seed,
                              pd_homotopy *homotopy);

// The solution of the start system at which a path begins.
void pd_path_start(const pd_homotopy *homotopy, int64_t index, double complex *x);

// Follows paths[chosen[k]] for k below `count`, each from its start.
polyad_status pd_follow_paths(const pd_homotopy *homotopy, int64_t count, const int64_t *chosen,
                              pd_path *paths);

// Follows all paths, and leaves a finite radius only to those that end at different roots.
polyad_status pd_solve_by_homotopy(pd_scope *scope, const pd_eigenproblem *problem, uint64_t seed,
                                   pd_monitor *monitor, pd_path **paths);

// C's own product of complex numbers is slowed by its care for infinities.
static inline double complex pd_times(double complex a, double complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

// a' b
static inline double complex pd_inner(int64_t n, const double complex *a, const double complex *b) {
    double complex sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += pd_times(conj(a[i]), b[i]);
    return sum;
}
