#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"
#include "cli/decompose/stacks.h"
#include "cli/decompose/symmetric_input.h"

#include <limits.h>
#include <sys/param.h>

typedef struct {
    int64_t rank, cumulant_order, moment_order;
    const char *start_file;
    symmetric_input input;
    polyad_symmetric_cp_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_rank(&own->rank, "the number of terms (default: chosen)", spec);
    declare_error(&own->options.relative_error, spec);
    add_option(spec, (option_spec){.name = "orthogonal",
                                   .help = "with orthonormal vectors",
                                   .flag = &own->options.orthogonal});
    add_option(spec, (option_spec){.name = "ridge",
                                   .value = "X",
                                   .help = "add X times the squared weights to the squared error",
                                   .number = &own->options.ridge,
                                   .allows_zero = true});
    add_option(spec, (option_spec){.name = "start",
                                   .value = "FILE",
                                   .help = "start from the columns of this matrix",
                                   .text = &own->start_file});
    add_option(spec,
               (option_spec){.name = "cumulant",
                             .value = "3|4",
                             .help = "the input is samples x channels; decompose their cumulant",
                             .count = &own->cumulant_order});
    add_option(spec, (option_spec){.name = "moment",
                                   .value = "3|4",
                                   .help = "or their moment",
                                   .count = &own->moment_order});
    declare_symmetric_input(&own->input, spec);
    declare_stack(&own->input, spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status fit_samples(const settings *own, const polyad_symmetric_cp_options *options,
                                 const polyad_tensor *x, polyad_cp_model *model) {
    if ((own->cumulant_order && own->moment_order) || !is_dense(&own->input) ||
        own->input.symmetrize || own->input.is_stack)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "the input is either samples, for one of --cumulant and --moment, or a tensor");
    const polyad_statistic statistic = own->moment_order ? POLYAD_MOMENT : POLYAD_CUMULANT;
    const int order = (int)MIN(own->cumulant_order + own->moment_order, INT_MAX);
    polyad_source source = polyad_source_of(x);
    const polyad_status status =
        polyad_symmetric_cp_of_samples(&source, statistic, order, own->rank, options, model);
    if (status != POLYAD_ERROR_DATA || x->type != POLYAD_F32)
        return status;
    AUTO(polyad_tensor) widened = {0};
    TRY(polyad_convert(x, POLYAD_F64, &widened));
    source = polyad_source_of(&widened);
    TRY(polyad_symmetric_cp_of_samples(&source, statistic, order, own->rank, options, model));
    NOTE("The weights are beyond the range of float32, so the model is in double precision.");
    return POLYAD_OK;
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    polyad_symmetric_cp_options options = own->options;
    polyad_tensor start;
    if (own->start_file) {
        read_options reading = {0};
        read_as_numbers(&reading);
        TRY(array_read(own->start_file, &reading, &start));
        options.start = &start;
    }
    AUTO(polyad_symmetric) a = {0};
    AUTO(polyad_cp_model) model = {0};
    if (own->cumulant_order || own->moment_order) {
        TRY(fit_samples(own, &options, x, &model));
    } else {
        TRY(symmetric_of(x, &own->input, &a));
        if (own->input.is_stack)
            return add_symmetric_cp_stack(&a, own->rank, &options, result);
        TRY(polyad_symmetric_cp(&a, own->rank, &options, &model));
    }
    add_cp_terms(&model, result);
    json_object_set_new(result->summary, "rank_choice",
                        json_string(polyad_rank_choice_name(model.rank_choice)));
    add_array(result, "spectrum", "Singular values of the flattening", &model.spectrum);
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
