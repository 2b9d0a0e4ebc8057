// A program that loads the library named in its argument, uses its threads, and unloads it.
#include <polyad/tensor/runtime.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static polyad_status rest(void *context, int64_t index, int worker) {
    (void)context, (void)index, (void)worker;
    return usleep(1000) == 0 ? POLYAD_OK : POLYAD_ERROR_IO;
}

// The end of a thread also runs the library's code, which stops the thread's helpers.
static void *use_and_unload(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return dlerror();
    void (*threads_set)(int) = NULL;
    polyad_status (*parallel)(int64_t, polyad_task *, void *) = NULL;
    *(void **)&threads_set = dlsym(library, "polyad_threads_set");
    *(void **)&parallel = dlsym(library, "polyad_parallel");
    threads_set(3);
    return parallel(9, rest, NULL) == POLYAD_OK && dlclose(library) == 0 ? NULL : "a call failed";
}

int main(int count, char **words) {
    for (int round = 0; round < 5; round++) {
        pthread_t thread;
        void *failure = "no thread ran";
        if (count == 2 && pthread_create(&thread, NULL, use_and_unload, words[1]) == 0)
            pthread_join(thread, &failure);
        if (failure) {
            puts(failure);
            return 1;
        }
    }
    return 0;
}
