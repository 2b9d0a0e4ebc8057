#include "decomp/symmetric_cp/options.h"

#include "tensor/dense/check.h"

#include <math.h>

enum {
    DEFAULT_STEPS = 500
};

static const double DEFAULT_TOLERANCE = 1e-10;

static polyad_status check_start(const polyad_symmetric_cp_options *options, polyad_type type,
                                 int64_t dimension, int64_t *rank) {
    const polyad_tensor *start = options->start;
    PD_TRY(pd_check_order("the start", start, 2));
    *rank = *rank ? *rank : pd_max(start->extent[1], 1);
    PD_TRY(pd_check_like("the start", start, start->type, 2, (int64_t[]){dimension, *rank}));
    PD_REQUIRE(pd_is_complex(type) || !pd_is_complex(start->type),
               "a real tensor cannot start from complex vectors");
    PD_REQUIRE(options->relative_error == 0, "a start sets the rank, so no relative error can");
    PD_REQUIRE(!options->orthogonal, "an orthogonal fit takes no start; diagonalize does");
    return pd_check_finite("start", start);
}

polyad_status pd_take_symmetric_cp_options(const polyad_symmetric_cp_options *options,
                                           polyad_type type, int64_t dimension, int64_t *rank,
                                           pd_monitor *monitor) {
    if (options->start)
        PD_TRY(check_start(options, type, dimension, rank));
    PD_REQUIRE(*rank >= 0 && *rank <= PD_MOST_TERMS, "the rank must be 0 to %d, not %" PRId64,
               PD_MOST_TERMS, *rank);
    PD_REQUIRE(options->starts >= 0, "the number of starts is %" PRId64, options->starts);
    PD_REQUIRE(options->relative_error >= 0, "the relative error must be at least 0, not %g",
               options->relative_error);
    PD_REQUIRE(options->ridge >= 0 && isfinite(options->ridge),
               "the ridge must be at least 0, not %g", options->ridge);
    PD_REQUIRE(!options->orthogonal || *rank <= dimension,
               "%" PRId64 " vectors of dimension %" PRId64 " cannot be orthogonal", *rank,
               dimension);
    return pd_monitor_start(&options->control, DEFAULT_TOLERANCE, DEFAULT_STEPS, monitor);
}
