#include "tests/support/signals.h"

SUITE(sobi);

Test(sobi, gives_the_published_indices_on_the_cocktail_mix) {
    const polyad_tensor *mixing = load_text(shared_file("audio/cocktail_mixing.csv"), 4, 4);
    const polyad_tensor *audio = load(shared_file("audio/cocktail_mix.npy"));
    for (int trial = 0; trial < 2; trial++) {
        polyad_ica *model = empty_model();
        double index = 0;
        OK(polyad_ica_fit(audio,
                          &(polyad_ica_options){.method = POLYAD_ICA_SOBI,
                                                .lags = (int64_t[]){1, 2, 5, 10, 20},
                                                .lag_count = trial ? 5 : 0},
                          model));
        OK(polyad_minimum_distance_index(&model->unmixing, mixing, &index));
        NEAR(index, trial ? 0.03372 : 0.06072, 1e-5);
    }
}

// The complex poles differ only in phase, two of them only in its sign.
Test(sobi, separates_gaussian_sources_of_different_spectra) {
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        const polyad_type wide = is_complex(type) ? POLYAD_C128 : POLYAD_F64;
        const polyad_tensor *sources = gaussian(wide, SHAPE(20000, 3));
        EACH_INDEX (i, sources) {
            const double step = (double)i[1] - 1;
            const double complex pole = 0.8 * (is_complex(type) ? cexp(imaginary(step)) : step);
            if (i[0] > 0)
                put(sources, i, get(sources, i) + pole * cell(sources, i[0] - 1, i[1]));
        }
        const polyad_tensor *mixing = gaussian(wide, SHAPE(3, 3));
        const polyad_tensor *x = copy_as(type, mixed(sources, mixing));
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_SOBI}, model));
        CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.06);
        CHECK(model->report.diagonality > 0.99);
        NEAR(norm_of(&model->report.cumulants), 0, 0.25);
        const polyad_source source = polyad_source_of(x);
        polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
        OK(polyad_ica_assess(model, &source, trust));
        CHECK(trust->verdicts[1] == POLYAD_PAIR_UNASSESSED &&
              isnan(at(&trust->interference, 0, 1)));
    }
}
