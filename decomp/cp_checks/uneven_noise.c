// A spare term settles where the noise is strongest, and gains more there than white noise would
// give. So the errors are compared again with each entry divided by a variance
//
//     v = f(the model's size there) a_i b_j c_k ...
//
// The first factor is for noise that follows the signal, as in counts, and has one value for each
// octave. The others are for slices of unlike noise. Each factor in turn is the mean of the squared
// residuals over the factors before it, which is one round of iterative proportional fitting.
#include "decomp/cp_checks/uneven_noise.h"

#include "decomp/cp_checks/squares.h"

#include <math.h>

enum {
    OCTAVES = 5, // on either side of the model's root mean square
    LEVELS = 2 * OCTAVES + 1,
    SLAB_ENTRIES = 1 << 14 // so that the squares stay in the cache
};

// Of the mean variance. Entries without noise, such as empty counts, must not weigh without bound.
static const double FLOOR = 0.2;
// The share of the lower model's residuals in a variance. A term hides the noise that it fits.
static const double HIDDEN = 0.15;

// The squared errors of a level or a slice, over the factors so far.
typedef struct {
    double below, above, floor;
    double count;
} tally;

// Grouping 0 is by level, and grouping n + 1 by the slices of mode n.
typedef struct {
    const pd_observed *data;
    const polyad_cp_model *below, *model;
    double floor;
    double lowest; // the square at which level 0 begins; it also takes all below
    double *inverses[POLYAD_MAX_ORDER + 1]; // of the factors
    tally *tallies;                         // of the grouping in hand
} profile;

static int level_of(const profile *p, double square) {
    int level = 0;
    for (int i = 1; i < LEVELS; i++)
        level += square >= p->lowest * (double)(1 << 2 * i);
    return level;
}

// Along the last mode, at these indices of the others.
static void add_line(const profile *p, int grouping, const int64_t *index, int64_t length,
                     const double *below, pd_slab_squares above) {
    const int last = p->data->input.tensor.order - 1;
    double shared = 1;
    for (int n = 0; n < grouping - 1; n++)
        shared *= p->inverses[n + 1][index[n]];
    for (int64_t i = 0; i < length; i++) {
        if (isnan(below[i] + above.errors[i]))
            continue;
        const int level = level_of(p, above.fitted[i]);
        const double weight = grouping ? shared * p->inverses[0][level] : 1;
        tally *sums =
            &p->tallies[grouping ? index[grouping - 1] + (grouping > last ? i : 0) : level];
        sums->below += weight * below[i];
        sums->above += weight * above.errors[i];
        sums->floor += weight * p->floor;
        sums->count++;
    }
}

static polyad_status add_slab(const profile *p, int grouping, pd_slabs cut, int64_t first) {
    const polyad_tensor x = pd_slab_of(&p->data->input.tensor, cut, first);
    const int64_t length = x.extent[x.order - 1];
    const int64_t lines = polyad_tensor_size(&x) / length;
    PD_AUTO(pd_scope) scope = {0};
    pd_slab_squares below, above;
    PD_TRY(pd_slab_squares_of(&scope, p->data, p->below, cut, first, &below));
    PD_TRY(pd_slab_squares_of(&scope, p->data, p->model, cut, first, &above));
    for (int64_t line = 0, at = 0; line < lines; line++, at += length) {
        int64_t index[POLYAD_MAX_ORDER] = {0};
        int64_t rest = line;
        for (int n = x.order - 2; n >= 0; rest /= x.extent[n--])
            index[n] = rest % x.extent[n];
        index[cut.mode] += first;
        add_line(p, grouping, index, length, below.errors + at,
                 (pd_slab_squares){above.errors + at, above.fitted + at});
    }
    return POLYAD_OK;
}

static double noise_of(const tally *sums) {
    return HIDDEN * sums->below + (1 - HIDDEN) * sums->above;
}

// Sets one factor, and the sums over all entries with it.
static polyad_status fit_factor(pd_scope *scope, profile *p, int grouping, tally *total) {
    const polyad_tensor *x = &p->data->input.tensor;
    const int64_t groups = grouping ? x->extent[grouping - 1] : LEVELS;
    p->inverses[grouping] = pd_scope_array(scope, groups, sizeof(double));
    p->tallies = pd_scope_zeros(scope, groups, sizeof *p->tallies);
    PD_TRY(scope->status);
    const pd_slabs cut = pd_slabs_among(x, ~0U, SLAB_ENTRIES);
    for (int64_t first = 0; first < cut.extent; first += cut.thickness) {
        PD_TRY(pd_check_interruption());
        PD_TRY(add_slab(p, grouping, cut, first));
    }
    *total = (tally){0};
    for (int64_t i = 0; i < groups; i++) {
        const tally *sums = &p->tallies[i];
        const double inverse = sums->count > 0 ? sums->count / (noise_of(sums) + sums->floor) : 0;
        p->inverses[grouping][i] = inverse;
        total->below += inverse * sums->below;
        total->above += inverse * sums->above;
        total->count += sums->count;
    }
    return POLYAD_OK;
}

polyad_status pd_fall_in_uneven_noise(const pd_observed *data, double entries,
                                      const polyad_cp_model *below, const polyad_cp_model *model,
                                      double *fall) {
    PD_AUTO(pd_scope) scope = {0};
    profile p = {.data = data, .below = below, .model = model};
    const double mean_square = pow(data->input.norm, 2) / entries;
    p.lowest = ldexp(mean_square, -2 * OCTAVES);
    p.floor = FLOOR * mean_square * pow(model->relative_error, 2);
    tally total = {0};
    for (int grouping = 0; grouping <= data->input.tensor.order; grouping++)
        PD_TRY(fit_factor(&scope, &p, grouping, &total));
    // Entries far below the floor hold no noise, and so add no degrees of freedom.
    const double noisy_share = (1 + FLOOR) * noise_of(&total) / total.count;
    *fall = noisy_share * log(total.below / total.above);
    return POLYAD_OK;
}
