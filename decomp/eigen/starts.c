// Start systems with as many simple solutions as a generic tensor has classes of eigenpairs
// (Cartwright and Sturmfels 2013; Qi 2005 for H-eigenpairs):
//
//     d[i] x[i]^(N-1)   = value x[i],        ((N-1)^J - 1) / (N-2) solutions;
//     d[i] x[i+1]^(N-1) = value x[i]^(N-1),  J (N-1)^(J-1) solutions, with i + 1 taken modulo J.
//
// The d[i] have random phases, so that with probability 1 no two paths meet before their ends.
#include "decomp/eigen/paths.h"
#include "tensor/dense/random.h"

#include <math.h>

double pd_class_count(const pd_eigenproblem *problem) {
    const double degree = problem->form.order - 1;
    const double n = (double)problem->form.dimension;
    return problem->power > 1 ? n * pow(degree, n - 1) : (pow(degree, n) - 1) / (degree - 1);
}

static double complex turn(double share) {
    return __builtin_complex(cos(2 * M_PI * share), sin(2 * M_PI * share));
}

static double random_share(uint64_t seed, int64_t index) {
    return ldexp((double)pd_random_stream(~seed, (uint64_t)index), -64);
}

polyad_status pd_homotopy_new(pd_scope *scope, const pd_eigenproblem *problem, uint64_t seed,
                              pd_homotopy *homotopy) {
    const int64_t n = problem->form.dimension;
    const int degree = problem->form.order - 1;
    double complex *d = pd_scope_array(scope, 2 * n, sizeof *d);
    PD_TRY(scope->status);
    *homotopy = (pd_homotopy){.problem = problem, .d = d, .base = d + n, .caution = 1};
    for (int64_t i = 0; i < n; i++) {
        const double own = random_share(seed, i);
        const double other = problem->power > 1 ? random_share(seed, (i + 1) % n) : own;
        homotopy->base[i] = turn(own);
        d[i] =
            turn(random_share(seed, n) + problem->power * own - degree * other) / sqrt((double)n);
    }
    return POLYAD_OK;
}

// The index's digits choose a root of unity for each entry.
static void start_entrywise(const pd_homotopy *homotopy, int64_t index, double complex *x) {
    const int64_t n = homotopy->problem->form.dimension;
    const int degree = homotopy->problem->power;
    const double advance = (double)(index % n) / (double)n;
    index = index / n * degree;
    for (int64_t i = 0; i < n; i++, index /= degree)
        x[i] = pd_times(homotopy->base[i],
                        turn(((double)(index % degree) + advance * (double)i) / degree));
}

// The last entry that is not 0 is the base's. The digits choose 0 or a root for those before it.
static void start_plain(const pd_homotopy *homotopy, int64_t index, double complex *x) {
    const int degree = homotopy->problem->form.order - 1;
    int64_t last = 0;
    for (int64_t ways = 1; index >= ways; ways *= degree, last++)
        index -= ways;
    for (int64_t i = 0; i < homotopy->problem->form.dimension; i++, index /= degree) {
        const int64_t digit = i == last ? 1 : index % degree;
        x[i] = digit ? pd_times(homotopy->base[i], turn((double)(digit - 1) / (degree - 1))) : 0;
    }
}

void pd_path_start(const pd_homotopy *homotopy, int64_t index, double complex *x) {
    const int64_t n = homotopy->problem->form.dimension;
    (homotopy->problem->power > 1 ? start_entrywise : start_plain)(homotopy, index, x);
    const double norm = sqrt(creal(pd_inner(n, x, x)));
    for (int64_t i = 0; i < n; i++)
        x[i] /= norm;
}
