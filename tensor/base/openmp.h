// Polyad links no OpenMP runtime, but must get along with one that the program or OpenBLAS brings.
// These are NULL where there is none.
#pragma once

extern int omp_in_parallel(void) __attribute__((weak));
extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int count) __attribute__((weak));
extern int omp_get_num_places(void) __attribute__((weak));
extern int omp_get_place_num_procs(int place) __attribute__((weak));
extern void omp_get_place_proc_ids(int place, int *cores) __attribute__((weak));
