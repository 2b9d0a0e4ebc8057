// Polyad links no OpenMP runtime, but must get along with one that the program or OpenBLAS brings.
#pragma once

#include "tensor/base/optional.h"

extern int omp_in_parallel(void) PD_WEAK;
extern int omp_get_max_threads(void) PD_WEAK;
extern void omp_set_num_threads(int count) PD_WEAK;
extern int omp_get_num_places(void) PD_WEAK;
extern int omp_get_place_num_procs(int place) PD_WEAK;
extern void omp_get_place_proc_ids(int place, int *cores) PD_WEAK;
