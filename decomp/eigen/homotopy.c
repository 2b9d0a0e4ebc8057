// All eigenpairs by homotopy continuation (Chen, Han and Zhou 2016), with one path for each class:
//
//     (1 - s) A x^(N-1) + s (the start system's left side) = value x^[power],   s from 1 to 0.
//
// If as many different simple roots are found as a generic tensor has, there is no other root, be
// it isolated or not. That argument does not rest on the paths, so one that jumps to its neighbour
// can spoil the proof but not falsify it.
#include "decomp/eigen/paths.h"
#include "tensor/dense/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    ATTEMPTS = 4,
    PATH_STEPS_PER_ITERATION = 20
};

static const double LAST_STRETCH = 1e-7; // a path that stalls before this has lost its way

typedef struct {
    pd_homotopy homotopy;
    pd_path *paths;
    int64_t *chosen;
} attempt;

typedef struct {
    double key;
    int64_t path;
} keyed_path;

static polyad_status follow_some(void *context, int64_t first, int64_t count) {
    const attempt *job = context;
    return pd_follow_paths(&job->homotopy, count, job->chosen + first, job->paths);
}

static int by_key(const void *a, const void *b) {
    const keyed_path *first = a;
    const keyed_path *second = b;
    return first->key != second->key ? (first->key < second->key ? -1 : 1)
                                     : (first->path < second->path ? -1 : 1);
}

// The sine of the angle between two unit vectors, in a form that keeps small ones.
static double distance(int64_t n, const double complex *x, const double complex *y) {
    const double complex overlap = pd_inner(n, x, y);
    double squares = 0;
    for (int64_t i = 0; i < n; i++) {
        const double complex rest = y[i] - pd_times(overlap, x[i]);
        squares += creal(pd_times(conj(rest), rest));
    }
    return sqrt(squares);
}

// Marks the paths whose roots cannot be told apart, and takes the proof from all but one of them.
// Ends that are near each other are also near in their angle to a random unit vector.
static void find_twins(int64_t n, int64_t count, pd_path *paths, const double complex *probe,
                       keyed_path *keys, bool *is_suspect) {
    int64_t proven = 0;
    double widest = 0;
    for (int64_t p = 0; p < count; p++) {
        if (isfinite(paths[p].radius)) {
            keys[proven++] = (keyed_path){.key = cabs(pd_inner(n, probe, paths[p].x)), .path = p};
            widest = fmax(widest, paths[p].radius);
        }
    }
    qsort(keys, (size_t)proven, sizeof *keys, by_key);
    for (int64_t k = 0; k < proven; k++) {
        const pd_path *path = &paths[keys[k].path];
        for (int64_t l = k + 1;
             isfinite(path->radius) && l < proven && keys[l].key - keys[k].key < 10 * widest; l++) {
            pd_path *other = &paths[keys[l].path];
            if (isfinite(other->radius) &&
                distance(n, path->x, other->x) <= 4 * (path->radius + other->radius)) {
                is_suspect[keys[k].path] = is_suspect[keys[l].path] = true;
                other->radius = INFINITY;
            }
        }
    }
}

polyad_status pd_solve_by_homotopy(pd_scope *scope, const pd_eigenproblem *problem, uint64_t seed,
                                   pd_monitor *monitor, pd_path **paths) {
    const pd_form *form = &problem->form;
    const int64_t n = form->dimension;
    const int64_t count = llround(pd_class_count(problem));
    attempt job = {.paths = *paths = pd_scope_array(scope, count, sizeof **paths),
                   .chosen = pd_scope_array(scope, count, sizeof *job.chosen)};
    double complex *points = pd_scope_zeros(scope, (count + 1) * n, sizeof *points);
    keyed_path *keys = pd_scope_array(scope, count, sizeof *keys);
    bool *is_suspect = pd_scope_array(scope, count, sizeof *is_suspect);
    PD_TRY(pd_homotopy_new(scope, problem, seed, &job.homotopy));
    job.homotopy.most_steps =
        PATH_STEPS_PER_ITERATION * pd_min(monitor->control.max_iterations, INT32_MAX);
    double complex *probe = points + count * n;
    const polyad_tensor view = pd_vector_view(POLYAD_C128, probe, n);
    pd_random_normal(seed, &view);
    const double norm = sqrt(creal(pd_inner(n, probe, probe)));
    for (int64_t i = 0; i < n; i++)
        probe[i] /= norm;
    for (int64_t p = 0; p < count; p++) {
        job.paths[p] = (pd_path){.x = points + p * n, .s = 1, .radius = INFINITY};
        job.chosen[p] = p;
    }
    const double cycles = 10.0 * (double)(form->rows * form->terms + 2 * n * n * n + 1000);
    pd_rounds rounds = {.count = count, .cycles = cycles, .run = follow_some, .context = &job};
    for (int k = 0; k < ATTEMPTS && rounds.count > 0; k++, job.homotopy.caution /= 8) {
        rounds.together = pd_min(pd_max(rounds.count / 32, 32), 128);
        PD_TRY(pd_run_rounds(&rounds, monitor));
        for (int64_t p = 0; p < count; p++)
            is_suspect[p] = job.paths[p].s > LAST_STRETCH && !job.paths[p].has_run_out;
        find_twins(n, count, job.paths, probe, keys, is_suspect);
        rounds.count = 0;
        for (int64_t p = 0; p < count; p++)
            if (is_suspect[p])
                job.chosen[rounds.count++] = p;
    }
    return POLYAD_OK;
}
