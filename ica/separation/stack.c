#include "ica/separation/stack.h"

#include "decomp/solvers/monitor.h"

static polyad_diagonalize_options solver_options(const pd_ica_problem *problem) {
    const polyad_ica_options *options = problem->options;
    return (polyad_diagonalize_options){
        .start = problem->start,
        .starts = options->starts,
        .seed = options->seed,
        .control = pd_control_with_defaults(&options->control, problem->method->tolerance,
                                            problem->method->max_iterations)};
}

static void take_result(const polyad_diagonalization *diagonal, const pd_separation *separation) {
    pd_copy(&diagonal->rotation, &separation->w);
    separation->report->criterion = diagonal->criterion;
    separation->report->starts_at_best = diagonal->starts_at_best;
    separation->report->convergence = diagonal->convergence;
}

polyad_status pd_separate_by_tensors(const pd_ica_problem *problem, const polyad_symmetric *stack,
                                     const pd_separation *separation,
                                     polyad_diagonalization *diagonal) {
    const polyad_diagonalize_options options = solver_options(problem);
    PD_TRY(polyad_diagonalize(stack, &options, diagonal));
    take_result(diagonal, separation);
    return POLYAD_OK;
}

polyad_status pd_separate_by_matrices(const pd_ica_problem *problem, const polyad_tensor *stack,
                                      const pd_separation *separation,
                                      polyad_diagonalization *diagonal) {
    const polyad_diagonalize_options options = solver_options(problem);
    PD_TRY(polyad_joint_diagonalize(stack, &options, diagonal));
    take_result(diagonal, separation);
    return POLYAD_OK;
}
