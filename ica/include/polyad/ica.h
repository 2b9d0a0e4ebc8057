// Independent component analysis. The manual is docs/ica.md.
#ifndef POLYAD_ICA_H
#define POLYAD_ICA_H

#include <polyad/decomp.h>

typedef enum {
    POLYAD_ICA_DEFAULT,
    POLYAD_ICA_JADE,
} polyad_ica_method;

// "jade", and back. An unknown name is refused with the list of known ones.
POLYAD_API const char *polyad_ica_method_name(polyad_ica_method method);
POLYAD_API polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method);

typedef struct {
    polyad_ica_method method;
    // The default is the rank. Fewer keeps the strongest principal components; more also takes
    // directions that were judged to be rounding noise.
    int64_t components;
    // Weigh channels alike when reducing below the rank. This happens anyway when their
    // deviations differ by over 1e4.
    bool standardize;
    // For each channel, the step to which its values were rounded, such as 0.01; 0 if unknown.
    const double *rounding_steps;
    // One for each channel, copied into the model. A name is one line of text.
    const char *const *channel_names;
    polyad_control control; // as for polyad_diagonalize
} polyad_ica_options;

// What a fit found out. Its tensors are float64 vectors. Samples and channels count from 0.
typedef struct {
    polyad_ica_method method;
    int64_t samples;
    int64_t rank;            // the directions that are stronger than rounding noise
    polyad_tensor spectrum;  // the strength of each direction, in units of that noise
    polyad_tensor deviation; // of each channel; 0 marks a constant one, which is set aside
    bool standardized;       // whether a reduction weighed the channels alike
    int64_t spike_sample;    // a sample over 100 typical deviations out, or -1
    int64_t spike_channel;
    polyad_tensor kurtosis;       // the excess kurtosis of each component
    polyad_tensor variance_share; // of the channels' total variance, for each component
    double criterion;
    polyad_convergence convergence;
} polyad_ica_report;

// sources = (samples - mean) unmixing^T, and samples = sources mixing^T + mean, up to what was
// dropped. Sources have unit variance; mixing vectors come by falling norm, each with its largest
// entry positive. The model is float64 whatever the samples were.
typedef struct {
    polyad_tensor mean;
    polyad_tensor unmixing;   // components x channels
    polyad_tensor mixing;     // channels x components
    char **channel_names;     // NULL if none were given
    polyad_ica_report report; // all zero in a loaded model
} polyad_ica;

// Fits a model to real samples x channels. Free it with polyad_ica_free.
POLYAD_API polyad_status polyad_ica_fit(const polyad_tensor *samples,
                                        const polyad_ica_options *options, polyad_ica *model);
POLYAD_API polyad_status polyad_ica_fit_source(const polyad_source *source,
                                               const polyad_ica_options *options,
                                               polyad_ica *model);
POLYAD_API void polyad_ica_free(polyad_ica *model);

// Samples to sources (samples x components), and back. The output has the input's type.
POLYAD_API polyad_status polyad_ica_transform(const polyad_ica *model, const polyad_tensor *samples,
                                              polyad_tensor *out);
POLYAD_API polyad_status polyad_ica_inverse_transform(const polyad_ica *model,
                                                      const polyad_tensor *sources,
                                                      polyad_tensor *out);

// The model as a folder: unmixing.npy, mixing.npy, mean.npy and model.txt. Saving replaces those
// four files, as polyad_folder_write does.
POLYAD_API polyad_status polyad_ica_save(const polyad_ica *model, const char *folder);
POLYAD_API polyad_status polyad_ica_load(const char *folder, polyad_ica *model);

#endif
