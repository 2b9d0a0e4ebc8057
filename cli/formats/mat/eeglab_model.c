// A set's ICA: sources = icaweights icasphere data(icachansind, :), with no mean, and icawinv is
// the mixing matrix.
#include "cli/formats/mat/mat.h"
#include "cli/recording/channels.h"

#include <math.h>
#include <string.h>

static polyad_status take_matrix(const mat_file *file, const char *field, polyad_tensor *matrix) {
    matvar_t *value = NULL;
    TRY(mat_find_beside(file, field, &value));
    if (!mat_is_real(value) || value->rank != 2)
        return FAIL(POLYAD_ERROR_FORMAT, "it has icaweights, but its %s is no real matrix", field);
    polyad_tensor stored;
    TRY(mat_take_array(value, &stored));
    TRY(keep_matrix(POLYAD_F64, stored.extent[0], stored.extent[1], matrix));
    return polyad_convert(&stored, POLYAD_F64, matrix);
}

// Old sets have no icachansind, and mean all channels.
static polyad_status take_channels(const recording *data, index_list *used) {
    matvar_t *value = NULL;
    TRY(mat_find_beside(data->file, "icachansind", &value));
    *used = index_range(0, mat_size(value) > 0 ? mat_size(value) : data->width);
    bool *is_taken = KEPT(bool, data->width);
    for (int64_t c = 0; c < mat_size(value); c++) {
        const double number = mat_number_at(value, c);
        if (!(number >= 1 && number <= (double)data->width) || number != floor(number) ||
            is_taken[(int64_t)number - 1] ||
            data->channels[(int64_t)number - 1].role == CHANNEL_TIME)
            return FAIL(POLYAD_ERROR_FORMAT,
                        "its icachansind are not distinct channels from 1 to %" PRId64,
                        data->width);
        used->indices[c] = (int64_t)number - 1;
        is_taken[used->indices[c]] = true;
    }
    return POLYAD_OK;
}

polyad_status eeglab_take_model(const recording *data, polyad_ica *model) {
    matvar_t *value = NULL;
    TRY(mat_find_beside(data->file, "icaweights", &value));
    if (mat_size(value) == 0)
        return POLYAD_OK;
    polyad_tensor weights;
    polyad_tensor sphere;
    index_list used;
    // With no mean, removal suits samples of any size, and their offsets are no sign of a mistake.
    polyad_ica view = {.rate = data->rate, .takes_any_size = true};
    TRY(take_matrix(data->file, "icaweights", &weights));
    TRY(take_matrix(data->file, "icasphere", &sphere));
    TRY(take_matrix(data->file, "icawinv", &view.mixing));
    TRY(take_channels(data, &used));
    if (weights.extent[1] != sphere.extent[0] || sphere.extent[1] != used.count ||
        view.mixing.extent[0] != used.count || view.mixing.extent[1] != weights.extent[0])
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its icaweights (%s), icasphere (%s) and icawinv (%s) do not fit each other "
                    "and %" PRId64 " channels",
                    shape_text(2, weights.extent), shape_text(2, sphere.extent),
                    shape_text(2, view.mixing.extent), used.count);
    TRY(keep_matrix(POLYAD_F64, weights.extent[0], used.count, &view.unmixing));
    TRY(polyad_contract(&weights, "jk", &sphere, "ki", "ji", &view.unmixing));
    view.mean =
        polyad_tensor_view(POLYAD_F64, KEPT(double, used.count), 1, &used.count, (int64_t[]){1});
    const recording columns = recording_columns(data, used);
    view.channel_names = (char **)names_for_model(data, used);
    view.units = (char **)recording_units(&columns);
    return polyad_ica_convert(&view, NULL, 0, model);
}

static void empty_members(matvar_t *structure, const char *part) {
    for (int64_t f = 0; mat_size(structure) == 1 && structure->class_type == MAT_C_STRUCT &&
                        f < mat_member_count(structure);
         f++) {
        const char *field = Mat_VarGetStructFieldnames(structure)[f];
        if (strncmp(field, part, strlen(part)) == 0)
            mat_set(structure, field, 0, mat_of_nothing());
    }
}

// Marks, classes and dipoles belong to the components that they were made for.
static void forget_components(mat_file *file, int64_t count) {
    matvar_t *reject = mat_beside(file, "reject");
    empty_members(reject, "ica");
    empty_members(mat_beside(file, "stats"), "ica");
    empty_members(mat_beside(file, "stats"), "comp");
    empty_members(mat_beside(file, "etc"), "ic_classification");
    empty_members(mat_beside(file, "dipfit"), "model");
    if (mat_field(reject, "gcompreject", 0))
        mat_set(reject, "gcompreject", 0, mat_of_numbers(1, count, KEPT(double, count)));
}

void eeglab_put_model(const recording *data, mat_file *file) {
    const polyad_ica *model = data->model;
    const int64_t width = model->unmixing.extent[1];
    int64_t count = 0;
    int64_t *kept = KEPT(int64_t, model->unmixing.extent[0]);
    for (int64_t j = 0; j < model->unmixing.extent[0]; j++)
        if (!data->is_removed[j])
            kept[count++] = j;
    // All are column-major. MNE-Python takes the channels in the set's order, whatever it lists.
    double *weights = KEPT(double, count *width);
    double *inverse = KEPT(double, count *width);
    double *sphere = KEPT(double, width *width);
    double *numbers = KEPT(double, width);
    for (int64_t c = 0, i = 0; c < data->width; c++) {
        const int64_t own = data->channels[c].in_model - 1;
        if (own < 0)
            continue;
        for (int64_t j = 0; j < count; j++) {
            weights[i * count + j] = value_at(&model->unmixing, kept[j], own);
            inverse[j * width + i] = value_at(&model->mixing, own, kept[j]);
        }
        sphere[i * width + i] = 1;
        numbers[i++] = (double)(c + 1);
    }
    const int64_t written = count > 0 ? width : 0;
    mat_put_beside(file, "icaweights", mat_of_numbers(count, written, weights));
    mat_put_beside(file, "icasphere", mat_of_numbers(written, written, sphere));
    mat_put_beside(file, "icawinv", mat_of_numbers(written, count, inverse));
    mat_put_beside(file, "icachansind", mat_of_numbers(count > 0, written, numbers));
    forget_components(file, count);
    if (count < model->unmixing.extent[0])
        NOTE("The set holds the %" PRId64 " remaining components, numbered anew.", count);
    if (model->unmixing.extent[0] < width)
        NOTE("The model has fewer components than channels. Removing one in EEGLAB or MNE also "
             "drops whatever lies outside them all, which polyad clean leaves.");
}
