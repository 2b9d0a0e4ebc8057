#include "tests/support/signals.h"

#include <sched.h>
#include <stdatomic.h>

SUITE(interruption);

static bool is_due(void *countdown) {
    return --*(int *)countdown < 0;
}

// Stops at the check of this number.
static void stop_at(int check) {
    static int countdown;
    countdown = check;
    polyad_interrupter_set(is_due, &countdown);
}

Test(interruption, one_block_and_the_conversion_to_cumulants_are_interrupted) {
    polyad_threads_set(1);
    const polyad_source block = polyad_source_of(gaussian(POLYAD_F32, SHAPE(256, 16)));
    const polyad_source few = polyad_source_of(gaussian(POLYAD_F64, SHAPE(3, 9)));
    stop_at(100);
    REFUSED(polyad_moment(&block, 10, empty_symmetric()), INTERRUPTED, "interrupted");
    stop_at(100);
    OK(polyad_moment(&few, 10, empty_symmetric()));
    stop_at(100);
    REFUSED(polyad_cumulant(&few, 10, empty_symmetric()), INTERRUPTED, "interrupted");
}

Test(interruption, means_and_spectra_of_endless_samples_are_interrupted) {
    const polyad_tensor endless =
        polyad_tensor_view(POLYAD_F64, gaussian(POLYAD_F64, SHAPE(16))->data,
                           SHAPE(INT64_C(1) << 40, 16), (int64_t[]){0, 1});
    const polyad_source source = polyad_source_of(&endless);
    stop_at(1);
    REFUSED(polyad_mean(&source, empty()), INTERRUPTED, "interrupted");
    stop_at(5);
    REFUSED(polyad_power_spectrum(&endless, 64, empty()), INTERRUPTED, "interrupted");
}

// The caller's task ends once the helper's has begun, which would never end.
static polyad_status leave_it_to_the_helper(void *has_begun, int64_t index, int worker) {
    (void)worker;
    if (index == 0) {
        while (!*(atomic_bool *)has_begun)
            sched_yield();
        return POLYAD_OK;
    }
    *(atomic_bool *)has_begun = true;
    const polyad_tensor endless =
        polyad_tensor_view(POLYAD_F64, &(double){1}, SHAPE(INT64_C(1) << 50, 1), (int64_t[]){0, 1});
    const polyad_source source = polyad_source_of(&endless);
    return polyad_covariance(&source, &(polyad_tensor){0});
}

Test(interruption, a_caller_that_only_waits_stops_its_helpers) {
    atomic_bool has_begun = false;
    polyad_threads_set(2);
    stop_at(0);
    REFUSED(polyad_parallel(2, leave_it_to_the_helper, &has_begun), INTERRUPTED, "interrupted");
}

Test(interruption, an_accumulator_takes_a_block_whole_or_not_at_all) {
    const polyad_tensor *x = independent_sources(3000, 3);
    polyad_tensor blocks[3] = {0};
    const int64_t ends[] = {0, 1500, 1600, 3000};
    polyad_accumulator *sums = NULL;
    OK(polyad_accumulator_new(POLYAD_F64, 3, 10, &sums));
    polyad_symmetric *cumulant = empty_symmetric();
    int interruptions = 0;
    for (int step = 0; step < 4; step++) {
        if (step < 3)
            OK(polyad_slice(x, 0, ends[step], ends[step + 1] - ends[step], 1, &blocks[step]));
        for (int check = 0;; check++, interruptions++) {
            CHECK(polyad_accumulator_samples(sums) == ends[step]);
            stop_at(check);
            const polyad_status status = step < 3 ? polyad_accumulator_add(sums, &blocks[step])
                                                  : polyad_accumulator_cumulant(sums, 10, cumulant);
            if (status == POLYAD_OK)
                break;
            CHECK(status == POLYAD_ERROR_INTERRUPTED);
        }
    }
    polyad_interrupter_set(NULL, NULL);
    CHECK(interruptions > 50);
    SAME(unpacked(cumulant), cumulant_of(x, 10), 1e-10);
    polyad_accumulator_free(sums);
}
