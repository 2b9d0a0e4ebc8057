#include "tests/support/signals.h"

#include <unistd.h>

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
        SAME(&loaded->scales, &model->scales, 0);
        CHECK(!loaded->channel_names == !named);
        for (int c = 0; loaded->channel_names && c < 3; c++)
            cr_assert_str_eq(loaded->channel_names[c], NAMES[c]);
    }
    CHECK(strstr(read_file(scratch("model/model.txt")), "polyad-ica 2\nname Fp1\nscales ") != NULL);
}

Test(storage, positions_and_projectors_are_saved_and_converted) {
    polyad_ica *model = saved_model(NULL);
    polyad_ica *loaded = empty_model();
    polyad_ica *converted = empty_model();
    OK(polyad_copy(independent_sources(3, 3), &model->positions));
    OK(polyad_copy(independent_sources(2, 3), &model->projectors));
    OK(polyad_ica_save(model, scratch("model")));
    OK(polyad_ica_load(scratch("model"), loaded));
    OK(polyad_ica_convert(loaded, NULL, 10, converted));
    SAME(&converted->positions, &model->positions, 0);
    SAME(&converted->projectors, &model->projectors, 0);
    write_file("model/model.txt", "polyad-ica 2\nprojector 1 -1\n", 28);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "for 3 numbers");
}

Test(storage, a_damaged_model_is_refused) {
    saved_model(NAMES);
    write_file("model/model.txt", "polyad-ica 3\n", 13);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "version 3");
    write_file("model/model.txt", "polyad-ica 2\nrate -1\n", 21);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "\"-1\"");
    write_file("model/model.txt", "polyad-ica 2\nunit V\n", 20);
    REFUSED(polyad_ica_load(scratch("model"), empty_model()), FORMAT, "units for 1 channels");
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

// As the command writes it, with a member's name also where it is none.
static const char SUMMARY[] =
    "{\"method\": \"jade\", \"input\": \"\\\"units\\\": [\", \"inner\": {\"rate\": 1},"
    "\"channels\": [\"rate\", \"b\", \"c\"], \"units\": [\"uV\", \"\", \"m\\/s\"], \"rate\": 250.5,"
    "\"highpass\": null, \"assumptions\": [], \"files\": [\"model.txt\", \"report.html\","
    "\"sources.npy\", \"notes.txt\", \"sources.old.npy\", \"../sources.csv\"]}";

Test(storage, version_1_takes_its_units_from_a_whole_summary) {
    saved_model(NULL);
    write_file("model/model.txt", "polyad-ica 1\nrate 5\nb\nc\n", 24);
    for (size_t length = 0; length < sizeof SUMMARY; length++) {
        polyad_ica *model = empty_model();
        write_file("model/summary.json", SUMMARY, length);
        OK(polyad_ica_load(scratch("model"), model));
        CHECK(!model->scales.data && !strcmp(model->channel_names[0], "rate 5"));
        CHECK(length > 150 || (!model->units && model->rate == 0));
        if (length == sizeof SUMMARY - 1)
            CHECK(!strcmp(model->units[0], "uV") && !strcmp(model->units[2], "m/s") &&
                  model->rate == 250.5 && model->highpass == 0);
    }
}

Test(storage, saving_removes_what_showed_another_model_and_nothing_else) {
    const char *files[] = {"model/summary.json", "model/report.html", "model/sources.npy",
                           "model/notes.txt",    "model/sources.csv", "model/sources.old.npy",
                           "sources.csv"};
    const polyad_ica *model = saved_model(NULL);
    for (int round = 0; round < 3; round++) { // the same model; a foreign summary; another model
        for (int i = 0; i < 7; i++)
            write_file(files[i], SUMMARY, round == 1 ? 40 : strlen(SUMMARY));
        OK(polyad_ica_save(round ? saved_model(NULL) : model, scratch("model")));
        for (int i = 0; i < 7; i++)
            CHECK((access(scratch(files[i]), F_OK) == 0) == (round < 2 || i > 2));
    }
}
