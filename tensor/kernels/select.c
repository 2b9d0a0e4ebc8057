// Chooses the kernel set at run time.
#include "tensor/base/status.h"
#include "tensor/kernels/kernels.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    const char *name;
    bool (*is_supported)(void);
    const pd_kernels *by_type[4];
} kernel_set;

#define TABLES(set, prefix)                                                                        \
    prefix PD_KERNEL_TABLE(set, f32), prefix PD_KERNEL_TABLE(set, f64),                            \
        prefix PD_KERNEL_TABLE(set, c64), prefix PD_KERNEL_TABLE(set, c128)

extern const pd_kernels TABLES(baseline, );

static bool always(void) {
    return true;
}

#ifdef PD_X86_KERNELS
extern const pd_kernels TABLES(avx2, ), TABLES(avx512, );

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}
#endif

// Every 64-bit Arm processor has NEON, so there it is the baseline.
#ifdef __aarch64__
#define BASELINE_NAME "neon"
#else
#define BASELINE_NAME "baseline"
#endif

// The best comes first.
static const kernel_set SETS[] = {
#ifdef PD_X86_KERNELS
    {.name = "avx512", .is_supported = has_avx512, .by_type = {TABLES(avx512, &)}},
    {.name = "avx2", .is_supported = has_avx2, .by_type = {TABLES(avx2, &)}},
#endif
    {.name = BASELINE_NAME, .is_supported = always, .by_type = {TABLES(baseline, &)}},
};

static const kernel_set *_Atomic selected;

polyad_status polyad_kernels_select(const char *name) {
    if (name && strcmp(name, "baseline") == 0)
        name = BASELINE_NAME;
    for (size_t i = 0; i < sizeof SETS / sizeof *SETS; i++) {
        if ((!name || strcmp(name, SETS[i].name) == 0) && SETS[i].is_supported()) {
            selected = &SETS[i];
            return POLYAD_OK;
        }
    }
    return PD_FAIL(POLYAD_ERROR_ARGUMENT, "no kernel set named \"%s\" runs on this processor",
                   name ? name : "");
}

static const kernel_set *current(void) {
    if (!selected)
        polyad_kernels_select(NULL);
    return selected;
}

const char *polyad_kernels(void) {
    return current()->name;
}

const pd_kernels *pd_kernels_for(polyad_type type) {
    return current()->by_type[type - POLYAD_F32];
}
