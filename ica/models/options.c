#include "ica/models/options.h"

#include "tensor/dense/tensor.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    polyad_ica_options options;
    polyad_tensor noise;
    double values[]; // the noise covariance, the rounding steps and the lags
} kept_options;

polyad_status pd_keep_options(const polyad_ica_options *options, int64_t channels,
                              polyad_ica_options **kept) {
    const polyad_tensor *noise = options->noise_covariance;
    const int64_t entries = noise ? channels * channels * pd_parts(noise->type) : 0;
    const int64_t steps = options->rounding_steps ? channels : 0;
    kept_options *copy =
        malloc(sizeof *copy + (size_t)(entries + steps + options->lag_count) * sizeof(double));
    if (!copy)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate a copy of the options");
    *kept = &copy->options;
    copy->options = (polyad_ica_options){.eigenmatrices = options->eigenmatrices,
                                         .from_samples = options->from_samples,
                                         .lag_count = options->lag_count,
                                         .standardize = options->standardize,
                                         .white_noise = options->white_noise,
                                         .beamformer = options->beamformer,
                                         .starts = options->starts,
                                         .control.tolerance = options->control.tolerance};
    if (noise) {
        copy->noise =
            polyad_matrix_view(pd_double_type(noise->type), copy->values, channels, channels);
        pd_copy(noise, &copy->noise);
        copy->options.noise_covariance = &copy->noise;
    }
    if (steps)
        copy->options.rounding_steps =
            memcpy(copy->values + entries, options->rounding_steps, (size_t)steps * sizeof(double));
    if (options->lag_count)
        copy->options.lags = memcpy(copy->values + entries + steps, options->lags,
                                    (size_t)options->lag_count * sizeof(int64_t));
    return POLYAD_OK;
}
