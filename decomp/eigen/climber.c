#include "decomp/eigen/climber.h"

#include "decomp/input.h"

#include <math.h>

static const double SAME_HEIGHT = 1e-11, ROUNDING = 1e-14;

void pd_summit_merge(int64_t dimension, const pd_summit *other, int64_t stride, pd_summit *summit) {
    const double gain = summit->starts ? fabs(other->value) - fabs(summit->value) : INFINITY;
    // Under a loose tolerance, starts stop at different heights on one peak.
    const double slack = SAME_HEIGHT + other->residual + summit->residual;
    summit->starts += other->starts;
    if (gain > -slack)
        summit->starts_at_best =
            other->starts_at_best + (gain < slack ? summit->starts_at_best : 0);
    if (gain > (other->residual < summit->residual ? -ROUNDING : ROUNDING)) {
        summit->value = other->value;
        summit->residual = other->residual;
        for (int64_t i = 0; i < dimension; i++)
            summit->vector[i] = other->vector[i * stride];
    }
}

polyad_status pd_climber_new(pd_scope *scope, const pd_form *form, const polyad_control *control,
                             pd_climber *climber) {
    double *room = pd_scope_lanes(scope, 3 + form->dimension + pd_climb_vectors(form));
    PD_TRY(scope->status);
    const int64_t lanes = PD_FORM_LANES;
    *climber = (pd_climber){.form = form,
                            .kernels = pd_kernels_for(POLYAD_F64),
                            .sign = room,
                            .climb = {.sign = room,
                                      .height = room + lanes,
                                      .residual = room + 2 * lanes,
                                      .x = room + 3 * lanes,
                                      .work = room + (3 + form->dimension) * lanes,
                                      .tolerance = control->tolerance,
                                      .most_steps = control->max_iterations}};
    return POLYAD_OK;
}

void pd_climber_add(pd_climber *climber, const double *x, double sign, pd_summit *summit) {
    const int64_t lanes = climber->kernels->lanes;
    for (int64_t i = 0; i < climber->form->dimension; i++)
        climber->climb.x[i * lanes + climber->waiting] = x[i];
    climber->sign[climber->waiting] = sign;
    if (++climber->waiting == lanes)
        pd_climber_finish(climber, summit);
}

void pd_climber_finish(pd_climber *climber, pd_summit *summit) {
    const pd_climb *climb = &climber->climb;
    const int64_t lanes = climber->kernels->lanes;
    if (climber->waiting == 0)
        return;
    for (int64_t lane = climber->waiting; lane < lanes; lane++)
        climber->sign[lane] = 0; // which has no slope to climb
    climber->kernels->climb(climber->form, climb);
    for (int64_t lane = 0; lane < climber->waiting; lane++)
        pd_summit_merge(climber->form->dimension,
                        &(pd_summit){.vector = climb->x + lane,
                                     .value = climber->sign[lane] * climb->height[lane],
                                     .residual = climb->residual[lane],
                                     .starts = 1,
                                     .starts_at_best = 1},
                        lanes, summit);
    climber->waiting = 0;
}

double pd_summit_error(int order, int64_t dimension, const double *entries,
                       const pd_summit *summit) {
    const double error = pd_error_from_squares(POLYAD_F64, 1 - summit->value * summit->value, 1);
    if (error >= 0)
        return error;
    int64_t index[POLYAD_MAX_ORDER] = {0};
    double squares = 0;
    do {
        double term = summit->value;
        for (int m = 0; m < order; m++)
            term *= summit->vector[index[m]];
        term -= *entries++;
        squares += pd_multiset_multiplicity(order, index) * term * term;
    } while (pd_multiset_next(order, dimension, index));
    return sqrt(squares);
}
