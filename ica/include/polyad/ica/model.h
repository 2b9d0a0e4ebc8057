// Fitting, applying and storing a model.
//
// A model owns its tensors until its free function, which empties it and also takes an empty one; a
// call that fails leaves it untouched. Tensor outputs follow dense.h. Costs are for T samples, I
// channels and J components.
#ifndef POLYAD_ICA_MODEL_H
#define POLYAD_ICA_MODEL_H

#include <polyad/ica/methods.h>

// How sources are filtered out of the samples, once their mixing vectors are known.
typedef enum {
    POLYAD_LCMV, // cancels the other sources
    POLYAD_MVDR, // minimizes other sources and noise together
} polyad_beamformer;

// How to fit a model. Zero means the default.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): released fields keep their places
typedef struct {
    polyad_ica_method method;
    int cumulant_order; // 4 by default; 3 suits skewed real sources, with HOEVD or MD
    bool eigenmatrices; // JADE on the dominant eigenmatrices rather than all slices
    bool from_samples;  // MD or STOTD without the cumulant, even for few components
    polyad_score score;
    const int64_t *lags; // SOBI's, in samples; the default is 1 to 12
    int64_t lag_count;

    // At most one of these three sets the number of components; the default is the rank, or with
    // more channels than samples as many as stand above the noise. The automatic method also drops
    // a plain floor of noise from a short recording. Fewer keeps the strongest principal
    // components. More `components` than the rank also takes directions that were judged to be
    // rounding noise. OVERCOMPLETE instead finds so many sources within the rank, and by default
    // counts them itself.
    int64_t components;
    double variance_share; // the fewest that hold this share of the variance
    bool count_by_mdl;     // Wax and Kailath's test
    // Weigh channels alike when reducing below the rank. This happens anyway when their
    // deviations differ by over 1e4. Otherwise types of sensors are weighed alike.
    bool standardize;
    // For each channel, the step to which its values were rounded, such as 0.01; 0 if unknown.
    const double *rounding_steps;

    // At most one of these two corrects the whitening for noise. White noise has the variance of
    // the directions that are left out, so it needs a count of components below the channels'.
    bool white_noise;
    const polyad_tensor *noise_covariance; // channels x channels

    polyad_beamformer beamformer;
    const polyad_tensor *start; // an unmixing matrix to start from; HOEVD needs none
    int64_t starts;             // as for polyad_diagonalize, like the next two
    uint64_t seed;
    polyad_control control;
    // One for each channel, copied into the model. A name is one line of text.
    const char *const *channel_names;
    polyad_numbering numbering; // for the notes of the fit and of its assessment
    // Copied into the model too. A unit, such as "uV", is one line of text, and empty if unknown.
    const char *const *units;
    double rate, highpass; // in Hz: of the samples, and of a filter that they went through; or 0
} polyad_ica_options;

// What a fit found out. Its tensors are float64 vectors. Samples and channels count from 0.
typedef struct {
    polyad_ica_method method; // never POLYAD_ICA_AUTO
    int cumulant_order;
    int64_t samples;         // without those that were left out
    int64_t rank;            // the directions that are stronger than rounding noise
    polyad_tensor spectrum;  // the strength of each direction, in units of that noise
    polyad_tensor deviation; // of each channel; 0 marks a constant one, which is set aside
    bool standardized;       // whether a reduction weighed the channels, or their types, alike
    double noise_variance;   // with `white_noise`; of a standardized channel if they were
    int64_t spike_sample;    // a sample over 100 typical deviations out, or -1
    int64_t spike_channel;
    polyad_tensor cumulants;      // each source's excess kurtosis, or at order 3 its skewness
    polyad_tensor variance_share; // of the channels' total variance, for each component
    double criterion;             // HOEVD has none of its own and reports MD's
    // The share of the cumulant's squared norm on its diagonal, or for SOBI the covariances'. It is
    // NaN for a method that works from the samples.
    double diagonality;
    int64_t starts_at_best;
    polyad_convergence convergence;
    polyad_score score;
    // Picard only: the factor at which each source meets its density; negative if sub-Gaussian.
    polyad_tensor score_scales;
    polyad_numbering numbering; // as in the options
    polyad_notes notes;
    // The padding and bursts that POLYAD_ICA_AUTO left out, beyond what the source does.
    polyad_span *left_out;
    int64_t left_out_count;
    polyad_ica_options *options; // what the assessment needs of them to repeat the fit
} polyad_ica_report;

// sources = (samples - mean) unmixing^T, and samples = sources mixing^T + mean, up to what was
// dropped. Sources have unit variance, noise aside; mixing vectors come by falling norm, each with
// its largest entry real and positive. The model is float64, or complex128 for complex samples.
typedef struct {
    polyad_tensor mean;
    polyad_tensor unmixing;   // components x channels
    polyad_tensor mixing;     // channels x components
    char **channel_names;     // NULL if none were given
    polyad_ica_report report; // all zero in a loaded model
    char **units;             // of the channels; NULL if none were given
    double rate, highpass;    // as in the options
    // channels x 5, float64: the typical deviation; the narrowest and the widest range of 32
    // consecutive samples; and how many such windows were quiet, and loud. A model that was saved
    // in format version 1 has none.
    polyad_tensor scales;
    bool takes_any_size; // set this, and no samples are refused for their size; it is not saved
    // A fit leaves these two empty. What a caller puts here is in float64, and is saved, converted
    // and freed with the model: channels x 3, as in scalp.h; and count x channels, the directions
    // that were projected out of the samples before the fit.
    polyad_tensor positions, projectors;
} polyad_ica;

// Fits a model to samples x channels. Free it with polyad_ica_free. Whitening costs T I^2, the
// fourth cumulant T J^4 / 24, and an iteration J^5, or 2 T I J for a method that works from
// samples. Memory does not grow with T. Samples that are not finite, constant or too few give
// POLYAD_ERROR_DATA, and too many components for the method POLYAD_ERROR_MEMORY.
POLYAD_API polyad_status polyad_ica_fit(const polyad_tensor *samples,
                                        const polyad_ica_options *options, polyad_ica *model);
POLYAD_API polyad_status polyad_ica_fit_source(const polyad_source *source,
                                               const polyad_ica_options *options,
                                               polyad_ica *model);
POLYAD_API void polyad_ica_free(polyad_ica *model);

// Samples to sources (samples x components), and back. The output has the input's type. Cost: T I
// J. NaN or infinity gives POLYAD_ERROR_DATA, and so do samples that fail polyad_ica_check.
POLYAD_API polyad_status polyad_ica_transform(const polyad_ica *model, const polyad_tensor *samples,
                                              polyad_tensor *out);
POLYAD_API polyad_status polyad_ica_inverse_transform(const polyad_ica *model,
                                                      const polyad_tensor *sources,
                                                      polyad_tensor *out);

// With more components than directions, each estimate also holds the others. The inverse transform
// still undoes the transform, and the next function subtracts least-squares estimates.

// Subtracts the listed components from the samples and leaves all else, even what the model
// dropped. `out` may be `samples`. It costs 2 T I for each, and fails as above.
POLYAD_API polyad_status polyad_ica_remove(const polyad_ica *model, const polyad_tensor *samples,
                                           int64_t count, const int64_t *components,
                                           polyad_tensor *out);

// Gives POLYAD_ERROR_DATA for 64 or more samples that are hundreds of times larger or smaller than
// any of the fit's, or whose sources would be far too large; or, with a `count`, the parts that are
// `removed`. Transforming and removing ask this of each call. A caller who streams can instead ask
// once, about a long stretch, and then set `takes_any_size`.
POLYAD_API polyad_status polyad_ica_check(const polyad_ica *model, const polyad_tensor *samples,
                                          int64_t count, const int64_t *removed);

// A new model, without a report, for samples in these units; NULL or "" leaves the model's. Units
// that cannot be converted give POLYAD_ERROR_DATA. A `scale` other than 0 says how many of the
// model's units make one of the samples': for such channels if there are any, and otherwise for
// all. It also sets `takes_any_size`.
POLYAD_API polyad_status polyad_ica_convert(const polyad_ica *model, const char *const *units,
                                            double scale, polyad_ica *converted);

// How many of the second unit make one of the first: 1000 for "mV" and "uV". NaN for unlike units.
POLYAD_API double polyad_unit_ratio(const char *unit, const char *other);

// The model as a folder: unmixing.npy, mixing.npy, mean.npy and model.txt. Saving replaces those
// four files, as polyad_folder_write does, and removes the summary, report and sources that the
// command wrote there for another model. They fail as the functions of files.h do.
POLYAD_API polyad_status polyad_ica_save(const polyad_ica *model, const char *folder);
POLYAD_API polyad_status polyad_ica_load(const char *folder, polyad_ica *model);

#endif
