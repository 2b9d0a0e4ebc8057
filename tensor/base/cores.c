#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for the affinity of threads
#include "tensor/base/cores.h"

#include "tensor/base/openmp.h"
#include "tensor/base/system.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static int online_cores(void) {
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

#if PD_HAS_AFFINITY
// Under OMP_PROC_BIND an OpenMP runtime narrows each thread's mask to one place, though the program
// has them all. If it starts after this library, the mask at loading shows them; if before, it
// does.
static bool binds_threads;
static cpu_set_t unbound_cores;

__attribute__((constructor)) static void note_binding(void) {
    const char *binding = getenv("OMP_PROC_BIND");
    binds_threads =
        binding ? strcasecmp(binding, "false") != 0
                : getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
    if (binds_threads)
        sched_getaffinity(0, sizeof unbound_cores, &unbound_cores);
}

static void add_places(void) {
    int (*places)(void) = PD_OPTIONAL(omp_get_num_places);
    int (*size_of)(int) = PD_OPTIONAL(omp_get_place_num_procs);
    void (*cores_of)(int, int *) = PD_OPTIONAL(omp_get_place_proc_ids);
    // A runtime that came with a plug-in, such as a Python extension, is not among the global
    // names.
    void *runtime = places ? NULL : dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (runtime) {
        *(void **)&places = dlsym(runtime, "omp_get_num_places");
        *(void **)&size_of = dlsym(runtime, "omp_get_place_num_procs");
        *(void **)&cores_of = dlsym(runtime, "omp_get_place_proc_ids");
    }
    for (int place = 0; places && size_of && cores_of && place < places(); place++) {
        int cores[CPU_SETSIZE];
        const int count = size_of(place);
        if (count > CPU_SETSIZE)
            continue;
        cores_of(place, cores);
        for (int i = 0; i < count; i++)
            CPU_SET(cores[i], &unbound_cores);
    }
    if (runtime)
        dlclose(runtime);
}

static bool get_allowed(cpu_set_t *allowed) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return false;
    if (binds_threads) {
        pthread_once(&once, add_places);
        CPU_OR(allowed, allowed, &unbound_cores);
    }
    return true;
}

int pd_core_count(void) {
    cpu_set_t allowed;
    cpu_set_t of_main;
    if (!get_allowed(&allowed))
        return online_cores();
    if (sched_getaffinity(getpid(), sizeof of_main, &of_main) == 0)
        CPU_OR(&allowed, &allowed, &of_main);
    return CPU_COUNT(&allowed);
}

void pd_keep_apart(pthread_t helper) {
    cpu_set_t allowed;
    const int present = sched_getcpu();
    if (present < 0 || !get_allowed(&allowed))
        return;
    if (CPU_COUNT(&allowed) > 1)
        CPU_CLR(present, &allowed);
    pthread_setaffinity_np(helper, sizeof allowed, &allowed);
}
#else
int pd_core_count(void) {
    return online_cores();
}

void pd_keep_apart(pthread_t helper) {
    (void)helper;
}
#endif
