#include "tests/support/signals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(runtime);

typedef struct {
    const polyad_tensor *samples;
    polyad_ica *model;
    polyad_status status;
} fit_job;

static void *fit(void *context) {
    fit_job *job = context;
    job->status = polyad_ica_fit(job->samples, NULL, job->model);
    return NULL;
}

Test(runtime, kernel_sets_are_selected_by_name) {
    OK(polyad_kernels_select("baseline"));
    REFUSED(polyad_kernels_select("mmx"), ARGUMENT, "mmx");
#ifdef __aarch64__
    cr_assert_str_eq(polyad_kernels(), "neon");
    OK(polyad_kernels_select("neon"));
#else
    cr_assert_str_eq(polyad_kernels(), "baseline");
    REFUSED(polyad_kernels_select("neon"), ARGUMENT, "neon");
#endif
}

Test(runtime, calls_from_many_threads_give_the_same_bits) {
    const polyad_tensor *x = mixed(independent_sources(6000, 8), mixing_of_condition(8, 8, 10));
    fit_job jobs[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        jobs[i] = (fit_job){.samples = x, .model = empty_model()};
        CHECK(pthread_create(&threads[i], NULL, fit, &jobs[i]) == 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        OK(jobs[i].status);
        SAME(&jobs[i].model->unmixing, &jobs[0].model->unmixing, 0);
    }
}

Test(runtime, a_forked_child_can_use_threads) {
#ifdef EMULATOR
    cr_skip_test("qemu 7.2 aborts when the child of a threaded process starts a thread");
#endif
    polyad_threads_set(2);
    fit_job job = {.samples = mixed(independent_sources(30000, 8), mixing_of_condition(8, 8, 10)),
                   .model = empty_model()};
    fit(&job);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        fit(&job);
        _exit(job.status);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static polyad_status add_index(void *sums, int64_t index, int worker) {
    ((int64_t *)sums)[worker] += index;
    return index % 1000 == 999 ? polyad_fail(POLYAD_ERROR_DATA, "task %" PRId64, index) : POLYAD_OK;
}

static void *run_many_jobs(void *total) {
    for (int round = 0; round < 3000; round++) {
        int64_t sums[5] = {0};
        polyad_parallel(round % 20, add_index, sums);
        *(int64_t *)total += sums[0] + sums[1] + sums[2] + sums[3] + sums[4];
        if (round % 1000 == 0)
            usleep(2000); // so that the helpers fall asleep
    }
    return NULL;
}

Test(runtime, each_task_runs_once_though_threads_outnumber_the_cores) {
    polyad_threads_set(5);
    pthread_t threads[6];
    int64_t totals[6] = {0};
    for (int i = 0; i < 6; i++)
        CHECK(pthread_create(&threads[i], NULL, run_many_jobs, &totals[i]) == 0);
    for (int i = 0; i < 6; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 &&
              totals[i] == INT64_C(150) * (20 * 19 * 18 / 6));
    REFUSED(polyad_parallel(5000, add_index, (int64_t[5]){0}), DATA, "task 999");
}

static bool is_due(void *countdown) {
    return --*(int *)countdown < 0;
}

Test(runtime, an_interrupter_ends_passes_and_solvers) {
    const polyad_tensor *row = gaussian(POLYAD_F64, SHAPE(4));
    const polyad_tensor endless =
        polyad_tensor_view(POLYAD_F64, row->data, SHAPE(INT64_C(1) << 40, 4), (int64_t[]){0, 1});
    const polyad_source source = polyad_source_of(&endless);
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    polyad_interrupter_set(is_due, &(int){10});
    REFUSED(polyad_cumulant(&source, 4, empty_symmetric()), INTERRUPTED, "interrupted");
    OK(polyad_cp(gaussian(POLYAD_F64, SHAPE(5, 5, 5)), 3, NULL, model));
    CHECK(model->convergence.stop == POLYAD_CANCELLED);
}

Test(runtime, openblas_gets_its_thread_count_back) {
    int (*const blas_threads)(void) =
        (int (*)(void))dlsym(dlopen(NULL, RTLD_NOW), "openblas_get_num_threads");
    // Only OpenBLAS's OpenMP build brings this.
    int (*const openmp_threads)(void) =
        (int (*)(void))dlsym(dlopen(NULL, RTLD_NOW), "omp_get_max_threads") ?: blas_threads;
    const int counts[] = {blas_threads(), polyad_threads(), openmp_threads()};
    OK(polyad_hosvd(gaussian(POLYAD_F64, SHAPE(90, 90, 9)), NULL, EMPTY(polyad_tucker_model)));
    CHECK(blas_threads() == counts[0] && polyad_threads() == counts[1] &&
          openmp_threads() == counts[2]);
}

// LAPACK would loop for ever on some of these.
Test(runtime, an_infinity_is_refused_before_any_factorization) {
    const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, 3, 4);
    const polyad_tensor *matrix = identity(4);
    const polyad_symmetric *a = pack(x);
    put(x, (int64_t[]){1, 1, 1}, INFINITY);
    put(&a->entries, (int64_t[]){1}, INFINITY);
    set(matrix, 2, 1, INFINITY);
    REFUSED(polyad_hosvd(x, NULL, EMPTY(polyad_tucker_model)), DATA, "infinit");
    REFUSED(polyad_cp(x, 2, NULL, EMPTY(polyad_cp_model)), DATA, "infinit");
    REFUSED(polyad_hoevd(a, NULL, EMPTY(polyad_symmetric_tucker_model)), DATA, "infinit");
    REFUSED(polyad_symmetric_cp(a, 2, NULL, EMPTY(polyad_cp_model)), DATA, "infinit");
    REFUSED(polyad_beamform(POLYAD_LCMV, matrix, NULL, empty()), DATA, "infinit");
    REFUSED(polyad_beamform(POLYAD_MVDR, identity(4), matrix, empty()), DATA, "infinit");
}
