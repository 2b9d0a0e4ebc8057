#include "tensor/linalg/real_form.h"

void pd_real_form(const polyad_tensor *matrix, const polyad_tensor *real) {
    for (int64_t i = 0; i < matrix->extent[0]; i++) {
        for (int64_t j = 0; j < matrix->extent[1]; j++) {
            const pd_scalar entry = pd_entry(matrix, i, j);
            *pd_at(real, 2 * i, 2 * j) = *pd_at(real, 2 * i + 1, 2 * j + 1) = creal(entry);
            *pd_at(real, 2 * i + 1, 2 * j) = cimag(entry);
            *pd_at(real, 2 * i, 2 * j + 1) = -cimag(entry);
        }
    }
}

// Of any real matrix it gives the nearest. So the parts' products E[f y^T] give E[f y'] / 2.
void pd_complex_form(const polyad_tensor *real, const polyad_tensor *matrix) {
    for (int64_t i = 0; i < 2 * matrix->extent[0]; i += 2)
        for (int64_t j = 0; j < 2 * matrix->extent[1]; j += 2)
            pd_set_entry(matrix, i / 2, j / 2,
                         pd_complex(*pd_at(real, i, j) + *pd_at(real, i + 1, j + 1),
                                    *pd_at(real, i + 1, j) - *pd_at(real, i, j + 1)) /
                             2);
}
