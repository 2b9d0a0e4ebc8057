#include "tests/support/signals.h"

SUITE(ica_notes);

static const polyad_notes *assessed(const polyad_tensor *x, polyad_ica_options options) {
    const polyad_source source = polyad_source_of(x);
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_assess(fitted(x, options), &source, trust));
    return &trust->notes;
}

static polyad_tensor *mixture(int64_t channels, int64_t sources) {
    return mixed(independent_sources(3000, sources), mixing_of_condition(channels, sources, 3));
}

Test(ica_notes, a_clean_mixture_has_none) {
    const polyad_tensor *x = mixture(4, 4);
    CHECK(fitted(x, (polyad_ica_options){0})->report.notes.count == 0);
    CHECK(assessed(x, (polyad_ica_options){0})->count == 0);
}

Test(ica_notes, constant_channels_are_listed_by_name_or_number) {
    const polyad_tensor *x = mixture(4, 4);
    for (int64_t t = 0; t < x->extent[0]; t++)
        set(x, t, 1, 0.1);
    NOTED(&fitted(x, (polyad_ica_options){0})->report.notes, CONSTANT_CHANNEL, "Channel 1 is");
    for (int64_t t = 0; t < x->extent[0]; t++)
        set(x, t, 3, 0);
    const polyad_ica_options named = {.channel_names = (const char *[]){"a", "b", "c", "%s"}};
    NOTED(&fitted(x, named)->report.notes, CONSTANT_CHANNEL, "Channels b and %s are");
}

Test(ica_notes, a_long_list_ends_with_a_count) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(100, 500));
    for (int64_t t = 0; t < x->extent[0]; t++)
        set(x, t, 0, uniform());
    NOTED(&fitted(x, (polyad_ica_options){0})->report.notes, CONSTANT_CHANNEL,
          " more are constant");
}

Test(ica_notes, a_spike_is_named_in_the_callers_numbering) {
    const polyad_tensor *x = mixture(4, 4);
    set(x, 70, 2, 1e6);
    NOTED(&fitted(x, (polyad_ica_options){0})->report.notes, SPIKE, "Sample 70 of channel 2 ");
    const polyad_ica_options from_one = {.numbering = {.first_index = 1, .first_sample = 101}};
    NOTED(&fitted(x, from_one)->report.notes, SPIKE, "Sample 171 of channel 3 ");
}

Test(ica_notes, a_lower_rank_needs_no_action) {
    const polyad_notes *notes = &fitted(mixture(5, 3), (polyad_ica_options){0})->report.notes;
    NOTED(notes, LOWER_RANK, "Only 3 of 5");
    CHECK(notes->count == 1 && !notes->items->needs_action);
}

Test(ica_notes, a_standardized_reduction) {
    const polyad_ica_options options = {.components = 2, .standardize = true};
    NOTED(&fitted(mixture(4, 4), options)->report.notes, STANDARDIZED, "weighed alike");
}

Test(ica_notes, no_convergence) {
    const polyad_ica_options options = {.method = POLYAD_ICA_PICARD, .control.max_iterations = 1};
    NOTED(&fitted(mixture(4, 4), options)->report.notes, NOT_CONVERGED, "allow more iterations");
}

Test(ica_notes, gaussian_components_are_inseparable) {
    NOTED(assessed(gaussian(POLYAD_F64, SHAPE(5000, 3)), (polyad_ica_options){0}), INSEPARABLE,
          "Components 0, 1 and 2 cannot all be told apart");
}

Test(ica_notes, sobi_is_unassessed) {
    NOTED(assessed(mixture(3, 3), (polyad_ica_options){.method = POLYAD_ICA_SOBI}), UNASSESSED,
          "alike spectra");
}
