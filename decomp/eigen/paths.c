// Each step predicts by the cubic through the last two points and tangents, and corrects by two
// Newton steps. x is a point of projective space, so no path runs off to infinity, and a value of 0
// or an x with x^T x = 0 is nothing special. Each lane of the kernel follows a path of its own.
#include "decomp/eigen/paths.h"

#include <math.h>

// What a step aims at: the first correction, and the second as a share of the first. The share
// grows as another path comes near.
static const double AIMED_ERROR = 0.03, AIMED_SHARE = 0.04;
static const double FIRST_STRIDE = 0.05, SHORTEST_STRIDE = 1e-9;
static const double NEAREST_END =
    1e-13; // a path that has not settled by then ends at no simple root

typedef struct {
    pd_path *path; // NULL in an idle lane
    double complex *tangent, *earlier, *earlier_tangent;
    double earlier_s;
    double stride; // the next step, as a share of s
    int64_t steps;
} follower;

typedef struct {
    const pd_homotopy *homotopy;
    const pd_kernels *kernels;
    int64_t n, lanes;
    double s[PD_FORM_LANES], moved[PD_FORM_LANES], magnitude[PD_FORM_LANES];
    double residual[PD_FORM_LANES], condition[PD_FORM_LANES];
    pd_correction correction;
} tracker;

static void put(const tracker *job, int64_t lane, int64_t i, double complex value) {
    job->correction.x[2 * i * job->lanes + lane] = creal(value);
    job->correction.x[(2 * i + 1) * job->lanes + lane] = cimag(value);
}

static void take(const tracker *job, const double *from, int64_t lane, double complex *to) {
    for (int64_t i = 0; i < job->n; i++, from += 2 * job->lanes)
        to[i] = __builtin_complex(from[lane], from[job->lanes + lane]);
}

static void correct(const tracker *job) {
    job->kernels->correct(&job->homotopy->problem->form, &job->correction);
}

// The earlier point and tangent are first brought to the plane that touches the sphere at x. Step 0
// stays at the start, and finds its tangent.
static void predict(tracker *job, int64_t lane, const follower *own) {
    const double complex *x = own->path->x;
    const double s = own->path->s;
    job->s[lane] = own->steps == 0 ? s : own->stride > 0.9 ? 0 : s - own->stride * s;
    if (s == 1) {
        for (int64_t i = 0; i < job->n; i++)
            put(job, lane, i, own->steps ? x[i] + (job->s[lane] - s) * own->tangent[i] : x[i]);
        return;
    }
    const double last = s - own->earlier_s;
    const double t = (job->s[lane] - s) / last;
    const double complex overlap = pd_inner(job->n, x, own->earlier);
    const double complex scale = conj(overlap) / creal(pd_times(conj(overlap), overlap));
    const double complex drift = pd_inner(job->n, x, own->earlier_tangent);
    for (int64_t i = 0; i < job->n; i++) {
        const double complex point = pd_times(scale, own->earlier[i]);
        const double complex slope = last * own->tangent[i];
        const double complex gap = point - x[i] + slope;
        const double complex bend =
            last * pd_times(scale, own->earlier_tangent[i] - pd_times(drift, point)) - slope;
        put(job, lane, i, x[i] + t * (slope + t * (bend + 3 * gap + t * (bend + 2 * gap))));
    }
}

// Takes or refuses the step, given its two corrections, and says whether the path goes on.
static bool judge(const tracker *job, int64_t lane, double first, follower *own) {
    pd_path *path = own->path;
    const double second = job->moved[lane];
    const bool is_rounding = job->residual[lane] < 4 * DBL_EPSILON || second < 1e-13;
    const double share = is_rounding ? 0 : second / first;
    const double excess = fmax(first / AIMED_ERROR, share / AIMED_SHARE) / job->homotopy->caution;
    if (isfinite(second) && excess < 5) {
        for (int64_t i = 0; i < job->n; i++) {
            own->earlier[i] = path->x[i];
            own->earlier_tangent[i] = own->tangent[i];
        }
        take(job, job->correction.x, lane, path->x);
        take(job, job->correction.tangent, lane, own->tangent);
        own->earlier_s = path->s;
        path->s = job->s[lane];
        own->stride = fmin(1, own->stride * fmin(2, 1 / sqrt(sqrt(excess))));
    } else {
        own->stride *= 0.5;
    }
    const bool goes_on = path->s > NEAREST_END && own->stride > SHORTEST_STRIDE;
    path->has_run_out = goes_on && ++own->steps > job->homotopy->most_steps;
    return goes_on && !path->has_run_out;
}

// Kantorovich's theorem: where Newton's step is at most `step` long, the inverse Jacobian at most
// K in norm and its change at most L, and K L step < 1/2, a simple root lies within 2 step.
static void prove(tracker *job, int64_t count, const int64_t *chosen, pd_path *paths) {
    const pd_eigenproblem *problem = job->homotopy->problem;
    for (int64_t lane = 0; lane < job->lanes; lane++) {
        job->s[lane] = 0;
        for (int64_t i = 0; i < job->n; i++)
            put(job, lane, i, paths[chosen[lane % count]].x[i]);
    }
    for (int steps = 4; steps > 0; steps--) {
        job->correction.condition = steps == 1 ? job->condition : NULL;
        correct(job);
    }
    for (int64_t lane = 0; lane < count; lane++) {
        pd_path *path = &paths[chosen[lane]];
        const double step = job->condition[lane] * (job->residual[lane] + problem->noise);
        if (path->s == 0 &&
            job->condition[lane] * pd_lipschitz_bound(problem, job->magnitude[lane]) * step <
                0.25) {
            path->radius = 2 * step;
            take(job, job->correction.x, lane, path->x);
        }
    }
}

static void follow(tracker *job, follower *followers, int64_t count, const int64_t *chosen,
                   pd_path *paths) {
    for (int64_t begun = 0, ended = 0; ended < count;) {
        for (int64_t lane = 0; lane < job->lanes; lane++) {
            follower *own = &followers[lane];
            if (!own->path && begun < count) {
                own->path = &paths[chosen[begun]];
                *own->path = (pd_path){.x = own->path->x, .s = 1, .radius = INFINITY};
                pd_path_start(job->homotopy, chosen[begun++], own->path->x);
                own->stride = FIRST_STRIDE * job->homotopy->caution;
                own->steps = 0;
            }
            if (own->path)
                predict(job, lane, own);
        }
        double first[PD_FORM_LANES];
        correct(job);
        for (int64_t lane = 0; lane < PD_FORM_LANES; lane++)
            first[lane] = job->moved[lane];
        correct(job);
        for (int64_t lane = 0; lane < job->lanes; lane++) {
            if (followers[lane].path && !judge(job, lane, first[lane], &followers[lane])) {
                followers[lane].path = NULL;
                ended++;
            }
        }
    }
}

polyad_status pd_follow_paths(const pd_homotopy *homotopy, int64_t count, const int64_t *chosen,
                              pd_path *paths) {
    const pd_eigenproblem *problem = homotopy->problem;
    const int64_t n = problem->form.dimension;
    const pd_kernels *kernels = pd_kernels_for(POLYAD_F64);
    PD_AUTO(pd_scope) scope = {0};
    tracker job = {.homotopy = homotopy, .kernels = kernels, .n = n, .lanes = kernels->lanes};
    job.correction =
        (pd_correction){.power = problem->power,
                        .shift = problem->power > 1,
                        .d = (const double *)homotopy->d,
                        .s = job.s,
                        .x = pd_scope_lanes(&scope, 2 * n),
                        .tangent = pd_scope_lanes(&scope, 2 * n),
                        .moved = job.moved,
                        .magnitude = job.magnitude,
                        .residual = job.residual,
                        .work = pd_scope_lanes(&scope, pd_correction_vectors(&problem->form))};
    double complex *room = pd_scope_zeros(&scope, 3 * n * PD_FORM_LANES, sizeof *room);
    PD_TRY(scope.status);
    follower followers[PD_FORM_LANES];
    for (int64_t lane = 0; lane < PD_FORM_LANES; lane++, room += 3 * n)
        followers[lane] =
            (follower){.tangent = room, .earlier = room + n, .earlier_tangent = room + 2 * n};
    follow(&job, followers, count, chosen, paths);
    for (int64_t first = 0; first < count; first += job.lanes)
        prove(&job, pd_min(job.lanes, count - first), chosen + first, paths);
    return POLYAD_OK;
}
