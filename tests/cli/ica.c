#include "tests/cli/command.h"

#include <jansson.h>

SUITE(ica_command);

Test(ica_command, separates_the_foetal_ecg_as_r_does) {
    static const double KURTOSES[] = {27.225518, 25.353444, 15.887195, 6.987202,
                                      3.547069,  2.309403,  -0.005487, -0.412950};
    const polyad_tensor *expected =
        load_text(shared_file("ecg/foetal_ecg_jade_unmixing.csv"), 8, 8);
    const outcome result =
        RUN("ica", shared_file("ecg/foetal_ecg.dat"), "--method", "jade", "--out", "out");
    expect_success(result);
    CHECK(strstr(result.output, "2500 samples of 8 channels") &&
          strstr(result.output, "equal steps of 0.004"));
    const polyad_tensor *unmixing = load("out/unmixing.npy");
    json_auto_t *summary = json_load_file("out/summary.json", 0, NULL);
    NEAR(json_real_value(json_object_get(summary, "criterion")), 1871.251855, 1e-5);
    int matched = 0;
    for (int j = 0; j < 8; j++) {
        const double kurtosis = json_real_value(
            json_object_get(json_array_get(json_object_get(summary, "components"), j), "kurtosis"));
        for (int i = 0; i < 8; i++) {
            if (fabs(kurtosis - KURTOSES[i]) > 2e-6)
                continue;
            matched |= 1 << i;
            const double sign = copysign(1, at(unmixing, j, 0) * at(expected, i, 0));
            for (int c = 0; c < 8; c++)
                NEAR(sign * at(unmixing, j, c), at(expected, i, c), 1e-6);
        }
    }
    CHECK(matched == 255);
}

Test(ica_command, writes_what_the_library_fits_whichever_axis_is_time) {
    const polyad_tensor *x = mixed(independent_sources(600, 4), mixing_of_condition(4, 4, 5));
    polyad_ica *expected = empty_model();
    polyad_tensor *sources = empty();
    OK(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_JADE, .components = 3},
                      expected));
    OK(polyad_ica_transform(expected, x, sources));
    for (int transposed = 0; transposed < 2; transposed++) {
        OK(polyad_npy_save(transposed ? adjoint(x) : x, scratch("x.npy")));
        const outcome result =
            RUN("ica", "x.npy", "--out", "out", "--components", "3", "--method", "jade", "--force");
        expect_success(result);
        CHECK(strstr(result.output, transposed ? "Samples are columns" : "Samples are rows"));
        polyad_ica *model = empty_model();
        OK(polyad_ica_load("out", model));
        SAME(&model->mixing, &expected->mixing, 1e-12);
        SAME(load("out/sources.npy"), sources, 1e-12);
    }
}

Test(ica_command, flags_override_what_it_assumes) {
    const polyad_tensor *x = independent_sources(100, 3);
    for (int t = 0; t < 100; t++)
        set(x, t, 0, t / 250.0);
    OK(polyad_npy_save(x, scratch("x.npy")));
    OK(polyad_npy_save(independent_sources(100, 3), scratch("y.npy")));
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--samples", "columns"),
                   "3 samples are too few");
    CHECK(strstr(RUN("ica", "x.npy", "--out", "a").output, "of 2 channels"));
    CHECK(strstr(RUN("ica", "x.npy", "--out", "b", "--time-column", "no").output, "of 3 channels"));
    CHECK(
        strstr(RUN("ica", "y.npy", "--out", "c", "--time-column", "yes").output, "of 2 channels"));
}

Test(ica_command, replaces_results_only_when_forced_and_never_its_input) {
    OK(polyad_npy_save(independent_sources(100, 3), scratch("x.npy")));
    expect_success(RUN("ica", "x.npy", "--out", "kept"));
    expect_failure(RUN("ica", "x.npy", "--out", "kept", "--components", "2"), "--force");
    expect_failure(RUN("ica", "kept/sources.npy", "--out", "kept", "--force"),
                   "would replace the input");
    CHECK(load("kept/sources.npy")->extent[1] == 3);
}

Test(ica_command, bad_input_gets_one_line_and_no_output) {
    const polyad_tensor *x = independent_sources(100, 3);
    set(x, 40, 1, NAN);
    OK(polyad_npy_save(x, scratch("x.npy")));
    OK(polyad_npy_save(zeros(POLYAD_F64, SHAPE(2, 2, 2, 2)), scratch("cube.npy")));
    expect_failure(RUN("ica", "x.npy", "--out", "out"), "x.npy: sample 41 of channel ch2 is NaN");
    expect_failure(RUN("ica", "cube.npy", "--out", "out"), "this array has 4");
    expect_failure(RUN("ica", "none.csv", "--out", "out"), "none.csv: No such file");
    expect_failure(RUN("ica", "x.npy"), "--out");
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--components", "two"), "whole number");
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--method", "magic"), "jade");
    expect_failure(RUN("ica", "x.npy", "--fast"), "--fast");
    expect_failure(RUN("separate"), "no command");
}

Test(ica_command, passes_on_the_method_and_the_noise_model_and_warns_of_gaussian_sources) {
    const polyad_tensor *sources = independent_sources(4000, 4);
    for (int t = 0; t < 8000; t++)
        set(sources, t / 2, 2 + t % 2, normal());
    const polyad_tensor *x = noisy(mixed(sources, mixing_of_condition(7, 4, 2)), 0.1);
    OK(polyad_npy_save(x, scratch("x.npy")));
    for (polyad_ica_method method = POLYAD_ICA_HOEVD; method <= POLYAD_ICA_STOTD; method++) {
        const outcome result = RUN("ica", "x.npy", "--out", "kept", "--force", "--method",
                                   polyad_ica_method_name(method), "--mdl", "--white-noise",
                                   "--beamformer", "mvdr", "--starts", "2", "--seed", "0");
        expect_success(result);
        CHECK(strstr(result.output, "cannot be told apart: they are too close to Gaussian"));
        polyad_ica *expected = empty_model();
        OK(polyad_ica_fit(x,
                          &(polyad_ica_options){.method = method,
                                                .count_by_mdl = true,
                                                .white_noise = true,
                                                .beamformer = POLYAD_MVDR,
                                                .starts = 2},
                          expected));
        SAME(load("kept/unmixing.npy"), &expected->unmixing, 1e-9);
    }
    CHECK(strstr(
        RUN("ica", "x.npy", "--out", "a", "--method", "md", "--order", "3", "--variance", "0.9")
            .output,
        "skewness"));
    expect_success(RUN("ica", "x.npy", "--out", "warm", "--start", "kept"));
    CHECK(load("warm/unmixing.npy")->extent[0] == 4);
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--start", "kept", "--method", "jade"),
                   "must be 7 x 7");
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--noise-covariance", "x.npy"),
                   "must be 7 x 7");
}
