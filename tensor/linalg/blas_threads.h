// Keeps OpenBLAS on the calling thread, so that its pool never competes with ours, and lets no
// more threads in at once than it has buffers for.
#pragma once

// Declare `PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();` before calling LAPACK. It may
// wait for other threads. It nests, and may be held across pd_parallel.
typedef struct {
    int openmp_threads;
} pd_serial_blas;

pd_serial_blas pd_serial_blas_start(void);
void pd_serial_blas_free(pd_serial_blas *serial);
