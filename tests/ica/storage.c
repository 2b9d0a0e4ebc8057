#include "tests/support/signals.h"

SUITE(storage);

static const char *const NAMES[] = {"Fp1", "", "\xc2\xb5V, \"left\""};

static polyad_ica *saved_model(const char *const *names) {
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(independent_sources(500, 3),
                      &(polyad_ica_options){.components = 2, .channel_names = names}, model));
    OK(polyad_ica_save(model, scratch("model")));
    return model;
}

Test(storage, a_model_loads_as_it_was_saved) {
    for (int named = 0; named < 2; named++) {
        const polyad_ica *model = saved_model(named ? NAMES : NULL);
        polyad_ica *loaded = empty_model();
        OK(polyad_ica_load(scratch("model"), loaded));
        SAME(&loaded->unmixing, &model->unmixing, 0);
        SAME(&loaded->mixing, &model->mixing, 0);
        SAME(&loaded->mean, &model->mean, 0);
        CHECK(!loaded->channel_names == !named);
        for (int c = 0; loaded->channel_names && c < 3; c++)
            cr_assert_str_eq(loaded->channel_names[c], NAMES[c]);
    }
    cr_assert_str_eq(read_file(scratch("model/model.txt")),
                     "polyad-ica 1\nFp1\n\n\xc2\xb5V, \"left\"\n");
}

Test(storage, a_damaged_model_is_refused) {
    saved_model(NAMES);
    write_file("model/model.txt", "polyad-ica 2\n", 13);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "version 2");
    write_file("model/model.txt", "polyad-ica 1\r\na\r\nb\r\n", 20);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "names 2 channels");
    OK(polyad_npy_save(identity(3), scratch("model/mixing.npy")));
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "must be 3 x 2");
    REFUSED(polyad_ica_load(scratch("elsewhere"), empty_model()), IO, "model.txt");
}

Test(storage, a_model_refuses_samples_that_do_not_fit) {
    const polyad_ica *model = saved_model(NULL);
    const polyad_tensor *x = zeros(POLYAD_F32, SHAPE(4, 3));
    REFUSED(polyad_ica_inverse_transform(model, x, empty()), ARGUMENT, "2 columns");
    set(x, 3, 1, INFINITY);
    REFUSED(polyad_ica_transform(model, x, empty()), DATA, "samples[3, 1] is infinite");
}
