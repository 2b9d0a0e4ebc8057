#include "tensor/linalg/scales.h"

#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

double pd_inverse_power(double size) {
    return size > 0 ? ldexp(1, -(int)pd_max(pd_min(ilogb(size), 1022), -1022)) : 1;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

// Four running maxima, since one would wait for itself.
static double largest_of(int64_t count, const double *x) {
    double largest[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int k = 0; k < 4; k++)
            largest[k] = larger(largest[k], fabs(x[i + k]));
    for (; i < count; i++)
        largest[0] = larger(largest[0], fabs(x[i]));
    return larger(larger(largest[0], largest[1]), larger(largest[2], largest[3]));
}

double pd_find_scales(const polyad_tensor *a, int mode, double *factors) {
    const int64_t m = a->extent[0];
    memset(factors, 0, (size_t)a->extent[mode] * sizeof *factors);
    for (int64_t j = 0; j < a->extent[1]; j++) {
        const double *x = pd_advance(a->type, a->data, j * a->stride[1]);
        if (mode == 1)
            factors[j] = largest_of(m * pd_parts(a->type), x);
        else if (pd_is_complex(a->type))
            for (int64_t i = 0; i < m; i++)
                factors[i] = larger(factors[i], larger(fabs(x[2 * i]), fabs(x[2 * i + 1])));
        else
            for (int64_t i = 0; i < m; i++)
                factors[i] = larger(factors[i], fabs(x[i]));
    }
    double lowest = INFINITY;
    double highest = 0;
    for (int64_t i = 0; i < a->extent[mode]; i++) {
        const double size = factors[i];
        factors[i] = pd_inverse_power(size);
        if (size > 0) {
            lowest = factors[i] < lowest ? factors[i] : lowest;
            highest = larger(highest, factors[i]);
        }
    }
    return highest > 0 ? highest / lowest : 1;
}

double pd_equilibrate(const polyad_tensor *a, int mode, double *factors) {
    const double spread = pd_find_scales(a, mode, factors);
    pd_scale_mode(a, mode, factors, a);
    return spread;
}

double pd_row_sums(const polyad_tensor *a, double *sums) {
    const int64_t m = a->extent[0];
    memset(sums, 0, (size_t)m * sizeof *sums);
    for (int64_t j = 0; j < a->extent[1]; j++) {
        const double *x = pd_advance(a->type, a->data, j * a->stride[1]);
        if (pd_is_complex(a->type))
            for (int64_t i = 0; i < m; i++)
                sums[i] += fabs(x[2 * i]) + fabs(x[2 * i + 1]);
        else
            for (int64_t i = 0; i < m; i++)
                sums[i] += fabs(x[i]);
    }
    return largest_of(m, sums);
}
