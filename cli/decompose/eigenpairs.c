#include "cli/decompose/method.h"
#include "cli/decompose/options.h"
#include "cli/decompose/stacks.h"
#include "cli/decompose/symmetric_input.h"

#include <math.h>

typedef struct {
    symmetric_input input;
    polyad_eigenpairs_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    add_option(spec, (option_spec){.name = "entrywise",
                                   .help = "H-eigenpairs, with each entry's power on the right",
                                   .flag = &own->options.entrywise});
    declare_symmetric_input(&own->input, spec);
    declare_stack(&own->input, spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_eigenpair_list) pairs = {0};
    TRY(symmetric_of(x, &own->input, &a));
    if (own->input.is_stack)
        return add_eigenpair_stack(&a, &own->options, result);
    TRY(polyad_eigenpairs(&a, &own->options, &pairs));
    json_t *kinds = json_array();
    json_t *hits = json_array();
    for (int64_t i = 0; i < pairs.count; i++) {
        json_array_append_new(kinds, json_string(polyad_eigenpair_kind_name(pairs.kinds[i])));
        json_array_append_new(hits, json_integer(pairs.hits[i]));
    }
    add_fit(result, NAN, &pairs.convergence, &pairs.notes);
    if (pairs.is_complete)
        result->fit = keep_text("%s The list is complete.", result->fit);
    json_object_set_new(result->summary, "complete", json_boolean(pairs.is_complete));
    json_object_set_new(result->summary, "kinds", kinds);
    json_object_set_new(result->summary, "hits", hits);
    add_array(result, "values", "Eigenvalues", &pairs.values);
    add_array(result, "vectors", "Eigenvectors", &pairs.vectors);
    return POLYAD_OK;
}

const decompose_method EIGENPAIRS = {
    .name = "eigenpairs",
    .help = "the real eigenpairs of a symmetric tensor",
    .example = "c4.npy",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
