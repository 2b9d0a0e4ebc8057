#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"

#include <math.h>

typedef struct {
    int64_t rank;
    polyad_cp_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    own->options.numbering = FROM_ONE;
    declare_rank(&own->rank, "the number of terms", spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    if (own->rank == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "cp needs --rank");
    AUTO(polyad_cp_model) model = {0};
    TRY(polyad_cp(x, own->rank, &own->options, &model));
    double norm = 0;
    TRY(polyad_norm(x, &norm));
    result->has_gaps = isnan(norm);
    add_cp_terms(&model, result);
    for (int n = 0; n < x->order; n++)
        add_array(result, keep_text("factor%d", n + 1), keep_text("Loadings of mode %d", n + 1),
                  &model.factors[n]);
    return POLYAD_OK;
}

const decompose_method CP = {
    .name = "cp",
    .help = "a sum of outer products; NaN marks a missing entry",
    .example = "claus.mat --rank 3",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
