#include "cli/decompose/method.h"
#include "cli/decompose/options.h"
#include "cli/decompose/symmetric_input.h"

typedef struct {
    int route;
    symmetric_input input;
    polyad_diagonalize_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    declare_stack(&own->input, spec);
    add_option(spec, (option_spec){.name = "route",
                                   .value = "jacobi|quasi-newton",
                                   .help = "the solver (default: whichever is faster)",
                                   .choice = &own->route});
    add_option(spec, (option_spec){.name = "non-orthogonal",
                                   .help = "diagonalize matrices by any invertible matrix",
                                   .flag = &own->options.non_orthogonal});
    declare_symmetric_input(&own->input, spec);
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

// Equal extents may be one tensor or a stack of them, and only the first is symmetric throughout.
static polyad_status stack_of(const polyad_tensor *x, symmetric_input input, polyad_tensor *dense,
                              polyad_symmetric *packed) {
    *dense = *x;
    if (!is_dense(&input))
        return symmetric_of(x, &input, packed);
    if (is_complex_type(x->type) && !input.symmetrize)
        return x->order == 2
                   ? polyad_reshape(x, 3, (int64_t[]){1, x->extent[0], x->extent[1]}, dense)
                   : counted_first(x, dense);
    if (x->order < 3) {
        input.is_stack = false; // vectors have no diagonal
    } else if (!input.is_stack && !input.symmetrize) {
        if (polyad_symmetric_pack(x, packed) == POLYAD_OK) {
            NOTE("The array is symmetric, so it is one tensor (--stack overrides).");
            return POLYAD_OK;
        }
        input.is_stack = true;
    }
    return symmetric_of(x, &input, packed);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    settings *own = context;
    own->options.route = (polyad_route)own->route;
    own->options.numbering = FROM_ONE;
    own->input.is_stack |= own->options.non_orthogonal && x->order > 2;
    polyad_tensor dense;
    AUTO(polyad_symmetric) packed = {0};
    AUTO(polyad_diagonalization) found = {0};
    TRY(stack_of(x, own->input, &dense, &packed));
    TRY(packed.order ? polyad_diagonalize(&packed, &own->options, &found)
                     : polyad_joint_diagonalize(&dense, &own->options, &found));
    add_fit(result, found.relative_error, &found.convergence, &found.notes);
    json_object_set_new(result->summary, "criterion", json_figure(found.criterion));
    json_object_set_new(result->summary, "starts_at_best", json_integer(found.starts_at_best));
    add_array(result, "diagonals", "Each direction's diagonal entries, along the stack",
              &found.diagonals);
    if (own->options.non_orthogonal) {
        json_object_set_new(result->summary, "is_definite", json_boolean(found.is_definite));
        add_array(result, "mixing", "Mixing vectors", &found.mixing);
    }
    add_array(result, "rotation",
              own->options.non_orthogonal ? "Rows of the diagonalizer" : "Rows of the rotation",
              &found.rotation);
    result->arrays[result->count - 1].is_in_rows = true;
    return POLYAD_OK;
}

const decompose_method DIAGONALIZE = {
    .name = "diagonalize",
    .help = "the rotation that makes a symmetric tensor, or a stack, most diagonal",
    .example = "matrices.npy",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
