// Statuses, threads and kernel sets.
//
// Every function that returns a status may fail with POLYAD_ERROR_ARGUMENT, for a wrong shape,
// type, mode or option, and with POLYAD_ERROR_MEMORY. Each header names any other failure. Inputs
// are never changed, and no pointer to one is kept.
#ifndef POLYAD_TENSOR_RUNTIME_H
#define POLYAD_TENSOR_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define POLYAD_API extern "C" __attribute__((visibility("default")))
#else
#define POLYAD_API extern __attribute__((visibility("default")))
#endif

// What a call returns. polyad_last_error has a failure's message.
typedef enum {
    POLYAD_OK = 0,
    POLYAD_ERROR_ARGUMENT,    // a wrong shape, type, mode or option, or overlapping memory
    POLYAD_ERROR_DATA,        // values that the method cannot use, such as NaN
    POLYAD_ERROR_MEMORY,      // an allocation failed, or a size is past a limit
    POLYAD_ERROR_IO,          // the system refused a file operation
    POLYAD_ERROR_FORMAT,      // a file's content is not what it should be
    POLYAD_ERROR_NUMERIC,     // LAPACK did not converge
    POLYAD_ERROR_INTERRUPTED, // see polyad_interrupter_set
} polyad_status;

// The message of this thread's latest failure. It is valid until the thread's next failure.
POLYAD_API const char *polyad_last_error(void);

// The system's error number behind this thread's latest failure, such as ENOENT, or 0 if the system
// refused no file operation. Unlike errno, it changes only with the message.
POLYAD_API int polyad_last_errno(void);

// Sets this thread's message and returns `status`: how a callback reports its own failure. A
// message that quotes the previous one keeps its error number; any other has none.
POLYAD_API polyad_status polyad_fail(polyad_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Long calls on this thread ask `interrupts` every so often, on this thread. Once it says true, and
// keeps saying so, a solver stops as cancelled and other work fails. NULL ends the asking.
typedef bool polyad_interrupter(void *context);
POLYAD_API void polyad_interrupter_set(polyad_interrupter *interrupts, void *context);

// Polyad's version, and the name and build of the BLAS that serves LAPACK.
POLYAD_API const char *polyad_version(void);
POLYAD_API const char *polyad_blas(void);

// The most threads that a call uses. The default is OMP_NUM_THREADS, or else the cores that the
// affinity mask and the cgroup's CPU quota allow, and at most OMP_THREAD_LIMIT. It is found when
// first needed, and again after a fork and after setting 0, which restores it.
POLYAD_API int polyad_threads(void);
POLYAD_API void polyad_threads_set(int count);

// Runs tasks 0 to count - 1 on the library's threads, so that a reader which works in parallel
// needs no others to compete with them. `worker` is below polyad_threads(), and no two running
// tasks share one. A failure gives the status and message of the first task that failed.
typedef polyad_status polyad_task(void *context, int64_t index, int worker);
POLYAD_API polyad_status polyad_parallel(int64_t count, polyad_task *task, void *context);

// Ends OpenBLAS's own threads, which Polyad never uses, and which spin for a tenth of a second
// after a program starts. For a program with no other use of OpenBLAS, before its first call.
POLYAD_API void polyad_blas_threads_end(void);

// The kernel set in use: "avx512", "avx2", "neon" or "baseline". The default is the best that the
// processor runs; NULL selects it again. "baseline" can be selected anywhere, and on 64-bit Arm is
// "neon". Select only while no other call is running.
POLYAD_API const char *polyad_kernels(void);
POLYAD_API polyad_status polyad_kernels_select(const char *name);

#endif
