#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/symmetric_input.h"

typedef struct {
    int64_t rank;
    symmetric_input input;
    polyad_symmetric_cp_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_rank(&own->rank, "the number of terms", spec);
    add_option(spec, (option_spec){.name = "orthogonal",
                                   .help = "with orthonormal vectors",
                                   .flag = &own->options.orthogonal});
    declare_symmetric_input(&own->input, spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_cp_model) model = {0};
    TRY(symmetric_of(x, &own->input, &a));
    TRY(polyad_symmetric_cp(&a, own->rank, &own->options, &model));
    add_cp_terms(&model, result);
    add_array(result, "factor", "Loadings", &model.factors[0]);
    return POLYAD_OK;
}

const decompose_method SYMCP = {
    .name = "symcp",
    .help = "a sum of outer powers; without --rank it is estimated",
    .example = "c4.npy --rank 5",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
