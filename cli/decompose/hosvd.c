#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"

typedef struct {
    index_list ranks, whole;
    polyad_tucker_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_ranks(&own->ranks, spec);
    declare_error(&own->options.relative_error, spec);
    declare_whole(&own->whole, spec);
    add_option(spec, (option_spec){.name = "sequential",
                                   .help = "truncate each mode before the next, which is faster",
                                   .flag = &own->options.sequential});
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    int64_t ranks[POLYAD_MAX_ORDER];
    polyad_tucker_options options = own->options;
    options.ranks = ranks;
    AUTO(polyad_tucker_model) model = {0};
    TRY(ranks_for(x, own->ranks, ranks));
    TRY(whole_modes_for(x, own->whole, &options.whole));
    TRY(polyad_hosvd(x, &options, &model));
    add_tucker_model(&model, false, result);
    return POLYAD_OK;
}

const decompose_method HOSVD = {
    .name = "hosvd",
    .help = "the higher-order SVD, whole or truncated",
    .example = "claus.mat --error 0.05",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
