#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/symmetric_input.h"

typedef struct {
    symmetric_input input;
    polyad_symmetric_tucker_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_rank(&own->options.rank, "the directions to keep", spec);
    declare_error(&own->options.relative_error, spec);
    declare_symmetric_input(&own->input, spec);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_symmetric_tucker_model) model = {0};
    TRY(symmetric_of(x, &own->input, &a));
    TRY(polyad_hoevd(&a, &own->options, &model));
    return add_symmetric_tucker_model(&model, false, own->input.packed_order, result);
}

const decompose_method HOEVD = {
    .name = "hoevd",
    .help = "the higher-order EVD of a symmetric tensor",
    .example = "c4.npy --rank 3",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
