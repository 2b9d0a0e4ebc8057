#include "ica/measures/measures.h"

polyad_status pd_matrices_of(pd_scope *scope, pd_given_matrices given, pd_matrices *matrices) {
    PD_TRY(pd_check_order("mixing", given.mixing, 2));
    const int64_t channels = given.mixing->extent[0];
    const int64_t sources = given.mixing->extent[1];
    PD_REQUIRE(sources > 0 && sources <= channels,
               "mixing must be channels x sources, with no more sources, but is %s",
               PD_SHAPE(given.mixing));
    *matrices = (pd_matrices){.type = POLYAD_F64, .channels = channels, .sources = sources};
    const struct {
        const char *name;
        const polyad_tensor *from;
        polyad_tensor *to;
        int64_t extent[2];
    } all[] = {{.name = "mixing",
                .from = given.mixing,
                .to = &matrices->mixing,
                .extent = {channels, sources}},
               {.name = "estimate",
                .from = given.estimate,
                .to = &matrices->estimate,
                .extent = {channels, sources}},
               {.name = "unmixing",
                .from = given.unmixing,
                .to = &matrices->unmixing,
                .extent = {sources, channels}},
               {.name = "covariance",
                .from = given.covariance,
                .to = &matrices->covariance,
                .extent = {channels, channels}}};
    for (int i = 0; i < 4; i++) {
        if (!all[i].from)
            continue;
        PD_TRY(pd_check_like(all[i].name, all[i].from, all[i].from->type, 2, all[i].extent));
        PD_TRY(pd_check_finite(all[i].name, all[i].from));
        matrices->type = pd_is_complex(all[i].from->type) ? POLYAD_C128 : matrices->type;
    }
    for (int i = 0; i < 4; i++)
        if (all[i].from)
            *all[i].to = pd_scope_copy(scope, matrices->type, all[i].from);
    return scope->status;
}
