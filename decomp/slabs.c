#include "decomp/slabs.h"

enum {

    FEWEST_SLABS = 12, // of a large tensor, where its extents allow
    SHORTEST_RUN = 32  // of neighbours in memory
};

// The slowest mode reads memory in the longest runs.
pd_slabs pd_slabs_among(const polyad_tensor *x, unsigned modes, int64_t entries) {
    int mode = -1;
    for (int n = 0; n < x->order; n++) {
        if (!(modes >> n & 1))
            continue;
        const int64_t cuts = pd_min(x->extent[n], FEWEST_SLABS);
        const int64_t most = mode < 0 ? 0 : pd_min(x->extent[mode], FEWEST_SLABS);
        if (cuts > most || (cuts == most && pd_abs(x->stride[n]) > pd_abs(x->stride[mode])))
            mode = n;
    }
    if (mode < 0)
        return (pd_slabs){.extent = x->extent[0], .thickness = x->extent[0]};
    const int64_t extent = pd_max(x->extent[mode], 1);
    const int64_t slice = polyad_tensor_size(x) / extent;
    const int64_t least = pd_abs(x->stride[mode]) == 1 ? pd_min(SHORTEST_RUN, extent / 8) : 1;
    const int64_t most = pd_max(entries / slice, pd_max(least, 1));
    return (pd_slabs){.mode = mode,
                      .extent = extent,
                      .thickness = pd_divide_up(extent, pd_divide_up(extent, most))};
}
