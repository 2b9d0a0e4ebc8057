#include "cli/decompose/options.h"

#include "cli/run/progress.h"

void declare_rank(int64_t *rank, const char *help, command_spec *spec) {
    add_option(spec, (option_spec){.name = "rank", .value = "N", .help = help, .count = rank});
}

void declare_ranks(index_list *ranks, command_spec *spec) {
    add_option(spec, (option_spec){.name = "rank",
                                   .value = "LIST",
                                   .help = "the directions to keep, in all modes or in each",
                                   .list = ranks});
}

void declare_error(double *relative_error, command_spec *spec) {
    add_option(spec,
               (option_spec){.name = "error",
                             .value = "SHARE",
                             .help = "the smallest ranks that keep the relative error below this",
                             .number = relative_error,
                             .is_share = true});
}

void declare_restarts(int64_t *starts, uint64_t *seed, command_spec *spec) {
    add_option(
        spec, (option_spec){
                  .name = "starts", .value = "N", .help = "try this many starts", .count = starts});
    add_option(spec, (option_spec){.name = "seed",
                                   .value = "N",
                                   .help = "for the random starts",
                                   .count = (int64_t *)seed,
                                   .allows_zero = true});
}

void declare_control(polyad_control *control, command_spec *spec) {
    control->progress = progress_iteration;
    add_option(spec, (option_spec){.name = "tolerance",
                                   .value = "X",
                                   .help = "stop at this residual",
                                   .number = &control->tolerance});
    add_option(spec, (option_spec){.name = "max-iterations",
                                   .value = "N",
                                   .help = "stop after this many",
                                   .count = &control->max_iterations});
}
