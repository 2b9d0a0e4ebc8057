#include "cli/decompose/method.h"
#include "cli/decompose/options.h"

typedef struct {
    index_list ranks;
    double relative_error;
} settings;

static void declare(void *context, command_spec *spec) {
    settings *own = context;
    add_option(spec, (option_spec){.name = "rank",
                                   .value = "LIST",
                                   .help = "the rank between all neighbouring modes, or each two",
                                   .list = &own->ranks});
    declare_error(&own->relative_error, spec);
}

static void add_ranks(const polyad_tensor_train_model *model, decomposition *result) {
    double *ranks = keep(model->order + 1, sizeof *ranks);
    json_t *list = json_array();
    for (int n = 0; n <= model->order; n++) {
        const int64_t rank = n < model->order ? model->cores[n].extent[0] : 1;
        ranks[n] = (double)rank;
        json_array_append_new(list, json_integer(rank));
    }
    polyad_tensor vector =
        polyad_tensor_view(POLYAD_F64, ranks, 1, (int64_t[]){model->order + 1}, NULL);
    add_array(result, "ranks", "Ranks", &vector);
    json_object_set_new(result->summary, "ranks", list);
}

static polyad_status run(void *context, const polyad_tensor *x, decomposition *result) {
    const settings *own = context;
    const index_list listed = own->ranks;
    if (listed.count == 0 && own->relative_error == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "tensor-train needs --rank or --error");
    if (listed.count > 1 && listed.count != x->order - 1)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--rank takes one number, or one between each two of the %d modes", x->order);
    int64_t ranks[POLYAD_MAX_ORDER] = {0};
    for (int n = 0; listed.count && n < x->order - 1; n++)
        ranks[n] = listed.indices[listed.count > 1 ? n : 0];
    const polyad_tensor_train_options options = {.ranks = ranks,
                                                 .relative_error = own->relative_error};
    AUTO(polyad_tensor_train_model) model = {0};
    TRY(polyad_tensor_train(x, &options, &model));
    add_fit(result, model.relative_error, NULL, &model.notes);
    add_ranks(&model, result);
    for (int n = 0; n < x->order; n++)
        add_array(result, keep_text("core%d", n + 1), NULL, &model.cores[n]);
    return POLYAD_OK;
}

const decompose_method TENSOR_TRAIN = {
    .name = "tensor-train",
    .help = "a chain of cores of order 3",
    .example = "field.npy --error 1e-6",
    .settings_size = sizeof(settings),
    .declare = declare,
    .run = run,
};
