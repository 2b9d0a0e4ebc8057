from libc.stdint cimport int64_t, uint64_t

from libpolyad.decomp cimport *
from libpolyad.tensor cimport *

cdef extern from "<polyad/ica.h>" nogil:
    # methods.h

    ctypedef enum polyad_ica_method:
        POLYAD_ICA_AUTO

    ctypedef enum polyad_score:
        POLYAD_SCORE_LOG_COSH
        POLYAD_SCORE_EXP
        POLYAD_SCORE_CUBE

    ctypedef enum polyad_ica_feature:
        pass

    ctypedef struct polyad_ica_method_info:
        const char *name
        const char *summary
        unsigned accepts
        int64_t most_components
        double tolerance
        int64_t max_iterations
        int64_t most_complex_components

    const polyad_ica_method_info *polyad_ica_method_describe(polyad_ica_method method)
    const char *polyad_ica_method_name(polyad_ica_method method)
    polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method)
    const char *polyad_ica_feature_name(polyad_ica_feature feature)

    # model.h

    ctypedef enum polyad_beamformer:
        POLYAD_LCMV
        POLYAD_MVDR

    ctypedef struct polyad_ica_options:
        polyad_ica_method method
        int cumulant_order
        c_bool eigenmatrices
        c_bool from_samples
        polyad_score score
        const int64_t *lags
        int64_t lag_count
        int64_t components
        double variance_share
        c_bool count_by_mdl
        c_bool standardize
        const double *rounding_steps
        c_bool white_noise
        const polyad_tensor *noise_covariance
        polyad_beamformer beamformer
        const polyad_tensor *start
        int64_t starts
        uint64_t seed
        polyad_control control
        const char *const *channel_names
        const char *const *units
        double rate
        double highpass

    ctypedef struct polyad_ica_report:
        polyad_ica_method method
        int cumulant_order
        int64_t samples
        int64_t rank
        polyad_tensor spectrum
        polyad_tensor deviation
        c_bool standardized
        double noise_variance
        int64_t spike_sample
        int64_t spike_channel
        polyad_span *left_out
        int64_t left_out_count
        polyad_ica_options *options
        polyad_tensor cumulants
        polyad_tensor variance_share
        double criterion
        double diagonality
        int64_t starts_at_best
        polyad_convergence convergence
        polyad_score score
        polyad_tensor score_scales
        polyad_notes notes

    ctypedef struct polyad_ica:
        polyad_tensor mean
        polyad_tensor unmixing
        polyad_tensor mixing
        char **channel_names
        polyad_ica_report report
        char **units
        double rate
        double highpass
        polyad_tensor scales
        c_bool takes_any_size
        polyad_tensor positions
        polyad_tensor projectors

    polyad_status polyad_ica_fit_source(
        const polyad_source *source, const polyad_ica_options *options, polyad_ica *model)
    void polyad_ica_free(polyad_ica *model)
    polyad_status polyad_ica_transform(
        const polyad_ica *model, const polyad_tensor *samples, polyad_tensor *out)
    polyad_status polyad_ica_inverse_transform(
        const polyad_ica *model, const polyad_tensor *sources, polyad_tensor *out)
    polyad_status polyad_ica_remove(
        const polyad_ica *model, const polyad_tensor *samples, int64_t count,
        const int64_t *components, polyad_tensor *out)
    polyad_status polyad_ica_convert(
        const polyad_ica *model, const char *const *units, double scale, polyad_ica *converted)
    polyad_status polyad_ica_save(const polyad_ica *model, const char *folder)
    polyad_status polyad_ica_load(const char *folder, polyad_ica *model)

    # trust.h

    ctypedef enum polyad_pair_verdict:
        POLYAD_PAIR_DROWNED

    ctypedef struct polyad_ica_trust:
        polyad_tensor interference
        polyad_pair_verdict *verdicts
        polyad_tensor stability
        polyad_notes notes

    const char *polyad_pair_verdict_name(polyad_pair_verdict verdict)
    polyad_status polyad_ica_assess(
        const polyad_ica *model, const polyad_source *source, polyad_ica_trust *trust)
    void polyad_ica_trust_free(polyad_ica_trust *trust)

    # measures.h

    ctypedef struct polyad_separation_quality:
        polyad_tensor isr, sir, snr, sinr

    polyad_status polyad_beamform(
        polyad_beamformer kind, const polyad_tensor *mixing, const polyad_tensor *covariance,
        polyad_tensor *out)
    polyad_status polyad_mixing_error(
        const polyad_tensor *estimate, const polyad_tensor *mixing, c_bool unit_norm,
        polyad_tensor *aligned, double *error)
    polyad_status polyad_minimum_distance_index(
        const polyad_tensor *unmixing, const polyad_tensor *mixing, double *index)
    polyad_status polyad_amari_index(
        const polyad_tensor *unmixing, const polyad_tensor *mixing, double *index)
    polyad_status polyad_separation_measure(
        const polyad_tensor *unmixing, const polyad_tensor *mixing,
        const polyad_tensor *noise_covariance, polyad_separation_quality *quality)
    void polyad_separation_quality_free(polyad_separation_quality *quality)
    polyad_status polyad_rejection_rates(
        const polyad_tensor *estimate, const polyad_tensor *mixing, polyad_tensor *out)
    polyad_status polyad_interference_bound(
        const polyad_tensor *estimate, const polyad_tensor *mixing, polyad_tensor *out)
    polyad_status polyad_mixing_error_bound(
        const polyad_tensor *estimate, const polyad_tensor *mixing, c_bool unit_norm, double *bound)
    polyad_status polyad_hardness(
        const polyad_tensor *mixing, double noise_variance, polyad_tensor *out)
    polyad_status polyad_pairwise_bound(
        const polyad_tensor *mixing, double noise_variance, polyad_tensor *out)
    polyad_status polyad_jade_rates(
        const polyad_tensor *mixing, double noise_variance, const double *k, const double *l,
        polyad_tensor *out)

    # scalp.h

    polyad_status polyad_electrode_positions(
        int64_t count, const char *const *names, polyad_tensor *out)

    ctypedef struct polyad_maps:
        polyad_tensor places, values
        double reach

    polyad_status polyad_run_offsets(
        const polyad_source *source, int64_t count, const int64_t *lengths, polyad_tensor *out)
    polyad_status polyad_samples_mode(const polyad_tensor *epochs, int *mode)

    polyad_status polyad_scalp_maps(
        const polyad_tensor *positions, const polyad_tensor *weights, int64_t size,
        polyad_maps *maps)
    void polyad_maps_free(polyad_maps *maps)

    # labels.h

    ctypedef enum polyad_label:
        pass

    const char *polyad_label_name(polyad_label label)

    ctypedef struct polyad_component_label:
        polyad_label label
        double eye_correlation, heart_correlation, periodicity
        double slow_share, fast_ratio, line_share, focality
        char reason[160]

    ctypedef struct polyad_label_options:
        double rate
        const polyad_tensor *positions
        const polyad_source *leads
        const char *const *lead_names

    polyad_status polyad_ica_label(
        const polyad_ica *model, const polyad_source *source, const polyad_label_options *options,
        polyad_component_label *labels)

    # whitening.h

    ctypedef enum polyad_whitening_kind:
        POLYAD_WHITEN_PCA
        POLYAD_WHITEN_ZCA

    ctypedef struct polyad_whitening_options:
        polyad_whitening_kind kind
        int64_t components
        double variance_share
        c_bool count_by_mdl
        c_bool standardize
        const double *rounding_steps

    ctypedef struct polyad_whitening:
        polyad_tensor mean, whitening, colouring, variances
        int64_t samples, rank
        polyad_notes notes

    polyad_status polyad_whiten(
        const polyad_source *source, const polyad_whitening_options *options,
        polyad_whitening *result)
    void polyad_whitening_free(polyad_whitening *whitening)
    polyad_status polyad_whitening_transform(
        const polyad_whitening *whitening, const polyad_tensor *samples, polyad_tensor *out)
    polyad_status polyad_whitening_inverse_transform(
        const polyad_whitening *whitening, const polyad_tensor *white, polyad_tensor *out)
