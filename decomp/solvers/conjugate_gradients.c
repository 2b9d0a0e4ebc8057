#include "decomp/solvers/conjugate_gradients.h"

#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

polyad_status pd_conjugate_gradients(const pd_linear_system *system, double *remainder, double *x) {
    const int64_t size = system->size;
    double *direction = memset(system->spare, 0, (size_t)size * sizeof *direction);
    double *image = direction + size;
    const double *guess = system->precondition ? image : remainder;
    memset(x, 0, (size_t)size * sizeof *x);
    double before = INFINITY;
    double enough = 0;
    for (int64_t i = 0; i < system->most_steps; i++) {
        if (system->precondition)
            PD_TRY(system->precondition(system->context, remainder, image));
        const double squares = pd_real_dot(size, remainder, guess);
        enough = i == 0 ? squares * system->reduction : enough;
        if (squares <= enough)
            break;
        pd_real_combine(size, 1, guess, squares / before, direction, direction);
        PD_TRY(system->apply(system->context, direction, image));
        const double bend = pd_real_dot(size, direction, image);
        if (!(bend > 0))
            break;
        pd_real_combine(size, 1, x, squares / bend, direction, x);
        pd_real_combine(size, 1, remainder, -squares / bend, image, remainder);
        before = squares;
    }
    return POLYAD_OK;
}
