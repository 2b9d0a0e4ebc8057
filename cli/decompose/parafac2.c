#include "cli/decompose/method.h"
#include "cli/decompose/models.h"
#include "cli/decompose/options.h"

#include <math.h>
#include <sys/param.h>

typedef struct {
    int64_t rank, slice_mode;
    polyad_parafac2_options options;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    own->options.numbering = FROM_ONE;
    declare_rank(&own->rank, "the number of terms", spec);
    add_option(spec, (option_spec){.name = "slice-mode",
                                   .value = "N",
                                   .help = "the mode of one array that counts slices (default: 1)",
                                   .count = &own->slice_mode});
    add_option(spec, (option_spec){.name = "nonnegative",
                                   .value = "MODES",
                                   .help = "hold so the slices' weights (1), the columns' loadings "
                                           "(3), or all",
                                   .modes = &own->options.nonnegative});
    declare_restarts(&own->options.starts, &own->options.seed, spec);
    declare_control(&own->options.control, spec);
}

static polyad_status slices_of_array(const settings *own, const polyad_tensor *x, int64_t *count,
                                     polyad_tensor **slices) {
    if (x->order != 3)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "parafac2 takes an array of slices x rows x columns, or a file for each slice, "
                    "but this array is %s",
                    shape_text(x->order, x->extent));
    if (own->slice_mode > x->order)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--slice-mode takes 1, 2 or 3");
    const int mode = (int)MAX(own->slice_mode - 1, 0);
    *count = x->extent[mode];
    *slices = keep(*count, sizeof **slices);
    for (int64_t k = 0; k < *count; k++)
        TRY(polyad_select(x, mode, k, &(*slices)[k]));
    return POLYAD_OK;
}

// Files may differ in their types, so all get the widest.
static polyad_status slices_of_files(const settings *own, int count, const polyad_tensor *arrays,
                                     polyad_tensor **slices) {
    if (own->slice_mode)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--slice-mode is for one array, not for several files");
    polyad_type type = arrays->type;
    for (int k = 0; k < count; k++)
        if (arrays[k].type != type)
            type =
                is_complex_type(type) || is_complex_type(arrays[k].type) ? POLYAD_C128 : POLYAD_F64;
    *slices = keep(count, sizeof **slices);
    for (int k = 0; k < count; k++) {
        polyad_tensor *converted = keep_tensor();
        if (arrays[k].type != type)
            TRY(polyad_convert(&arrays[k], type, converted));
        (*slices)[k] = arrays[k].type == type ? arrays[k] : *converted;
    }
    return POLYAD_OK;
}

// As slices x rows x terms, padded with NaN.
static polyad_status add_profiles(const polyad_parafac2_model *model, decomposition *result) {
    int64_t extent[] = {model->count, 0, model->cp.weights.extent[0]};
    json_t *lengths = json_array();
    json_object_set_new(result->summary, "lengths", lengths);
    for (int64_t k = 0; k < model->count; k++) {
        extent[1] = MAX(extent[1], model->projections[k].extent[0]);
        json_array_append_new(lengths, json_integer(model->projections[k].extent[0]));
    }
    AUTO(polyad_tensor) all = {0};
    TRY(polyad_tensor_new(model->cp.weights.type, 3, extent, &all));
    TRY(polyad_fill((polyad_scalar){NAN}, &all));
    for (int64_t k = 0; k < model->count; k++) {
        polyad_tensor padded;
        TRY(polyad_select(&all, 0, k, &padded));
        polyad_tensor own = range_of(&padded, 0, 0, model->projections[k].extent[0]);
        TRY(polyad_parafac2_profiles(model, k, &own));
    }
    add_array(result, "profiles", NULL, &all);
    return POLYAD_OK;
}

static polyad_status run_several(void *context, int count, const polyad_tensor *arrays,
                                 decomposition *result) {
    const settings *own = context;
    if (own->rank == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "parafac2 needs --rank");
    int64_t slice_count = count;
    polyad_tensor *slices = NULL;
    TRY(count == 1 ? slices_of_array(own, arrays, &slice_count, &slices)
                   : slices_of_files(own, count, arrays, &slices));
    AUTO(polyad_parafac2_model) model = {0};
    TRY(polyad_parafac2(slice_count, slices, own->rank, &own->options, &model));
    TRY(add_profiles(&model, result));
    add_cp_terms(&model.cp, result);
    // The file's axes, in the model's order.
    const array_axis of_columns = result->axes[count > 1 || own->slice_mode == 3 ? 1 : 2];
    result->axes[0] = count > 1 ? (array_axis){0} : result->axes[MAX(own->slice_mode - 1, 0)];
    result->axes[2] = of_columns;
    add_loadings(result, 0, &model.cp.factors[0]);
    add_loadings(result, 2, &model.cp.factors[2]);
    return POLYAD_OK;
}

const decompose_method PARAFAC2 = {
    .name = "parafac2",
    .help = "CP of slices of unequal length: a file for each, or one array padded with NaN rows",
    .example = "run1.csv run2.csv run3.csv run4.csv --rank 3",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run_several = run_several,
};
