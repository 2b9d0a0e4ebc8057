#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/symmetric_input.h"

#include <math.h>

typedef struct {
    index_list ranks, whole;
    bool is_symmetric;
    symmetric_input input;
    polyad_tucker_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    own->options.numbering = FROM_ONE;
    declare_ranks(&own->ranks, spec);
    declare_error(&own->options.relative_error, spec);
    declare_whole(&own->whole, spec);
    add_option(spec, (option_spec){.name = "symmetric",
                                   .help = "one factor for all modes of a symmetric tensor",
                                   .flag = &own->is_symmetric});
    declare_symmetric_input(&own->input, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status run_symmetric(const settings *own, const polyad_tensor *x,
                                   decomposition *result) {
    if (own->ranks.count > 1)
        return FAIL(POLYAD_ERROR_ARGUMENT, "a symmetric model takes one number for --rank");
    if (own->whole.count > 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "a symmetric model cannot leave a mode --whole");
    const polyad_symmetric_tucker_options options = {.rank =
                                                         own->ranks.count ? *own->ranks.indices : 0,
                                                     .relative_error = own->options.relative_error,
                                                     .control = own->options.control};
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_symmetric_tucker_model) model = {0};
    TRY(symmetric_of(x, &own->input, &a));
    TRY(polyad_symmetric_tucker(&a, &options, &model));
    return add_symmetric_tucker_model(&model, true, own->input.packed_order, result);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    if (own->ranks.count == 0 && own->options.relative_error == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "tucker needs --rank or --error");
    if (own->is_symmetric || own->input.symmetrize || !is_dense(&own->input))
        return run_symmetric(own, x, result);
    int64_t ranks[POLYAD_MAX_ORDER];
    polyad_tucker_options options = own->options;
    options.ranks = ranks;
    AUTO(polyad_tucker_model) model = {0};
    TRY(ranks_for(x, own->ranks, ranks));
    TRY(whole_modes_for(x, own->whole, &options.whole));
    TRY(polyad_tucker(x, &options, &model));
    double norm = 0;
    TRY(polyad_norm(x, &norm));
    result->has_gaps = isnan(norm);
    add_tucker_model(&model, true, result);
    return POLYAD_OK;
}

const decompose_method TUCKER = {
    .name = "tucker",
    .help = "a locally best Tucker model; NaN marks a missing entry",
    .example = "claus.mat --rank 3,3,3",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
