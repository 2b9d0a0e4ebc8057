#include "tests/support/support.h"

SUITE(whiten);
DECLARE_RELEASE(polyad_whitening)

Test(whiten, samples_become_white_and_come_back) {
    for (int attempt = 0; attempt < 16; attempt++) {
        const polyad_type type = any_type();
        const polyad_whitening_options options = {.kind = attempt % 2};
        const polyad_tensor *x =
            copy_as(type, product(gaussian(type, SHAPE(300, 8)), gaussian(type, SHAPE(8, 4))));
        const polyad_source source = polyad_source_of(x);
        polyad_whitening *found = EMPTY(polyad_whitening);
        polyad_tensor *white = empty(), *back = empty();
        OK(polyad_whiten(&source, &options, found));
        OK(polyad_whitening_transform(found, x, white));
        OK(polyad_whitening_inverse_transform(found, white, back));
        SAME(back, x, 10 * tolerance_of(type));
        const polyad_tensor *sums = product(adjoint(white), white);
        const polyad_tensor *gram = product(adjoint(&found->colouring), &found->colouring);
        EACH_INDEX (i, sums) {
            NEAR(get(sums, i) / 300, i[0] == i[1], 10 * tolerance_of(type));
            if (options.kind == POLYAD_WHITEN_PCA)
                NEAR(get(gram, i), i[0] == i[1] ? item(&found->variances, i[0]) : 0, 1e-10);
        }
        if (options.kind == POLYAD_WHITEN_ZCA)
            SAME(adjoint(&found->whitening), &found->whitening, 1e-14);
    }
}

Test(whiten, wrong_options_are_refused) {
    const polyad_source source = polyad_source_of(gaussian(POLYAD_F64, SHAPE(50, 3)));
    polyad_whitening *found = EMPTY(polyad_whitening);
    REFUSED(polyad_whiten(&source, &(polyad_whitening_options){.kind = 2}, found), ARGUMENT,
            "no kind");
    REFUSED(polyad_whiten(&source, &(polyad_whitening_options){.variance_share = 2}, found),
            ARGUMENT, "share");
    REFUSED(polyad_whiten(NULL, NULL, found), ARGUMENT, "NULL");
    REFUSED(polyad_whitening_inverse_transform(found, &source.samples, empty()), ARGUMENT, "type");
}
