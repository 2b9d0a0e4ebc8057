#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/stacks.h"
#include "cli/decompose/symmetric_input.h"

typedef struct {
    symmetric_input input;
    polyad_eigenpairs_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_symmetric_input(&own->input, spec);
    declare_stack(&own->input, spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_cp_model) model = {0};
    TRY(symmetric_of(x, &own->input, &a));
    if (own->input.is_stack)
        return add_rank_one_stack(&a, &own->options, result);
    TRY(polyad_best_rank_one(&a, &own->options, &model));
    add_cp_terms(&model, result);
    add_array(result, "factor", "Loadings", &model.factors[0]);
    return POLYAD_OK;
}

const decompose_method RANK1 = {
    .name = "rank1",
    .help = "the outer power that is nearest to a symmetric tensor",
    .example = "voxels.npy --stack --packed 4",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
