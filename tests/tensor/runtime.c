#include "tests/support/signals.h"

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
    cr_assert_str_eq(polyad_kernels(), "baseline");
}

Test(runtime, calls_from_many_threads_give_the_same_bits) {
    const polyad_tensor *x = mixed(independent_sources(6000, 8), mixing_of_condition(8, 8, 10));
    fit_job jobs[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        jobs[i] = (fit_job){x, empty_model()};
        CHECK(pthread_create(&threads[i], NULL, fit, &jobs[i]) == 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        OK(jobs[i].status);
        SAME(&jobs[i].model->unmixing, &jobs[0].model->unmixing, 0);
    }
}

Test(runtime, a_forked_child_can_use_threads) {
    polyad_threads_set(2);
    fit_job job = {mixed(independent_sources(30000, 8), mixing_of_condition(8, 8, 10)),
                   empty_model()};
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
