// Inputs that stay on disk, and runs that ranks share.
#include "tests/cli/command.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(large_inputs);

static const char *const METHODS[] = {"hoevd",  "md",       "jade",    "stotd",
                                      "picard", "picard-o", "fastica", "sobi"};

// A time column, then three channels.
static polyad_tensor *timed_recording(int64_t samples) {
    const polyad_tensor *x = mixed(independent_sources(samples, 3), mixing_of_condition(3, 3, 5));
    polyad_tensor *timed = zeros(POLYAD_F64, SHAPE(samples, 4));
    EACH_INDEX (i, timed)
        put(timed, i, i[1] ? at(x, i[0], i[1] - 1) : (double)i[0] / 100);
    return timed;
}

static void expect_same_results(double tolerance) {
    CHECK(load("held/mixing.npy")->extent[0] == 3);
    SAME(load("out/unmixing.npy"), load("held/unmixing.npy"), tolerance);
    SAME(load("out/sources.npy"), load("held/sources.npy"), tolerance);
}

Test(large_inputs, a_file_on_disk_gives_what_it_gives_in_memory) {
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
        const polyad_tensor *x = timed_recording(i < 2 ? 300000 : 3000);
        OK(polyad_npy_save(i % 2 ? adjoint(x) : x, scratch("x.npy")));
        expect_success(RUN("ica", "x.npy", "--out", "held", "--force", "--method", METHODS[i]));
        expect_success(RUN("ica", "x.npy", "--out", "out", "--force", "--method", METHODS[i],
                           "--memory", "0.01"));
        expect_same_results(1e-6);
        release_all();
    }
}

Test(large_inputs, lags_come_as_numbers_and_ranges) {
    const polyad_tensor *x = mixed(independent_sources(500, 3), mixing_of_condition(3, 3, 5));
    polyad_ica *expected = empty_model();
    OK(polyad_ica_fit(x,
                      &(polyad_ica_options){.method = POLYAD_ICA_SOBI,
                                            .lags = (int64_t[]){2, 3, 4, 9},
                                            .lag_count = 4},
                      expected));
    OK(polyad_npy_save(x, scratch("x.npy")));
    static const char *const WRONG[] = {"", "0", "3-2", "1,", "1;2", "2-"};
    for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; i++)
        expect_failure(RUN("ica", "x.npy", "--out", "out", "--lags", WRONG[i]),
                       "numbers and ranges");
    expect_failure(RUN("ica", "x.npy", "--out", "out", "--lags", "1-99999999999"), "at most");
    expect_success(RUN("ica", "x.npy", "--out", "out", "--method", "sobi", "--lags", "2-4,9"));
    SAME(load("out/unmixing.npy"), &expected->unmixing, 1e-12);
}

#ifdef MPI_LAUNCHER
// Two ranks on this machine, which talk through shared memory and loopback only.
#define LAUNCH                                                                                     \
    "mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:2", "--mca", "pml",   \
        "ob1", "--mca", "btl", "^tcp,ofi,openib,uct", "--mca", "oob_tcp_if_include", "lo"
#define RUN_ON_TWO_RANKS(...)                                                                      \
    run_program(MPI_LAUNCHER,                                                                      \
                (const char *const[]){LAUNCH, "-np", "2", POLYAD_COMMAND, __VA_ARGS__, NULL})

Test(large_inputs, two_ranks_give_what_one_gives) {
    const polyad_tensor *x = timed_recording(5001);
    OK(polyad_npy_save(x, scratch("x.npy")));
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
        expect_success(RUN("ica", "x.npy", "--out", "held", "--force", "--method", METHODS[i]));
        const outcome shared =
            RUN_ON_TWO_RANKS("ica", "x.npy", "--out", "out", "--force", "--method", METHODS[i],
                             "--memory", i % 2 ? "0.01" : "100");
        cr_assert(shared.exit_code == 0, "%s", shared.errors);
        const char *report = strstr(shared.output, "5001 samples");
        CHECK(report && !strstr(report + 1, "5001 samples"));
        expect_same_results(1e-6);
    }
}

Test(large_inputs, a_fault_in_one_rank_s_part_ends_both_with_one_message) {
    const polyad_tensor *x = timed_recording(5000);
    set(x, 4321, 2, NAN);
    OK(polyad_npy_save(x, scratch("x.npy")));
    const outcome result = RUN_ON_TWO_RANKS("ica", "x.npy", "--out", "out");
    CHECK(result.exit_code == 1 && strstr(result.errors, "sample 4322 of channel ch2"));
    CHECK(!strstr(result.errors, "out of step") && access("out", F_OK) != 0);
}

Test(large_inputs, ranks_that_see_different_files_at_one_path_are_refused) {
    const polyad_tensor *x = timed_recording(5000);
    CHECK(mkdir(scratch("other"), 0700) == 0);
    OK(polyad_npy_save(x, scratch("x.npy")));
    set(x, 1234, 2, 0.5);
    OK(polyad_npy_save(x, scratch("other/x.npy")));
    const outcome result =
        run_program(MPI_LAUNCHER, (const char *const[]){LAUNCH, "-np", "1", POLYAD_COMMAND, "ica",
                                                        "x.npy", "--out", "out", ":", "-np", "1",
                                                        "--wdir", scratch("other"), POLYAD_COMMAND,
                                                        "ica", "x.npy", "--out", "out", NULL});
    CHECK(result.exit_code == 1 && strstr(result.errors, "ranks 0 and 1 see different files"));
    CHECK(access("out", F_OK) != 0);
}
#endif
