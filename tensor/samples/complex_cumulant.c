// The cumulant of complex channels z (Cardoso and Souloumiac 1993).
// At row (i, k) and column (j, l) it is
//     cum(z_i, z_k, z_j*, z_l*) = E[z_i z_k z_j* z_l*] - E[z_i z_j*] E[z_k z_l*]
//                                 - E[z_i z_l*] E[z_k z_j*] - E[z_i z_k] E[z_j* z_l*].
// It is linear in each argument, so it is a sum of 16 entries of the real cumulant of the channels'
// real and imaginary parts, each times a power of the imaginary unit.
#include "tensor/base/threads.h"
#include "tensor/samples/moments.h"

typedef struct {
    pd_packing packing;
    const double *of_parts;
    const polyad_tensor *out;
    int64_t *positions; // eight fibres for each worker
} assembly;

// Fills the row of the pair (i, k), from the diagonal on, and the column that mirrors it.
static polyad_status assemble_row(void *context, int64_t row, int worker) {
    static const double TURN[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}; // the powers of i
    const assembly *job = context;
    const int64_t parts = job->packing.dimension;
    const int64_t channels = parts / 2;
    int64_t *positions = job->positions + 8 * parts * worker;
    PD_TRY(pd_check_interruption());
    int64_t i = 0;
    int64_t k = row;
    while (k >= channels)
        k -= channels - ++i;
    for (int64_t j = i, column = row; j < channels; j++) {
        for (int choice = 0; choice < 8; choice++) {
            int64_t multiset[] = {2 * i + (choice & 1), 2 * k + (choice >> 1 & 1),
                                  2 * j + (choice >> 2)};
            pd_multiset_sort(3, multiset);
            pd_packing_insertions(&job->packing, 4, multiset, 2 * j, positions + choice * parts);
        }
        for (int64_t l = j == i ? k : j; l < channels; l++, column++) {
            double re = 0;
            double im = 0;
            for (int choice = 0; choice < 8; choice++) {
                const double *turn =
                    TURN[((choice & 1) + (choice >> 1 & 1) + 3 * (choice >> 2)) % 4];
                const double x = job->of_parts[positions[choice * parts + 2 * l]];
                const double y = job->of_parts[positions[choice * parts + 2 * l + 1]];
                re += turn[0] * x + turn[1] * y;
                im += turn[1] * x - turn[0] * y;
            }
            pd_set_entry(job->out, column, row, pd_complex(re, -im));
            pd_set_entry(job->out, row, column, pd_complex(re, row == column ? 0 : im));
        }
    }
    return POLYAD_OK;
}

polyad_status pd_complex_cumulant_from_parts(const polyad_symmetric *of_parts,
                                             const polyad_tensor *out) {
    const int workers = pd_workers(20 * (double)polyad_tensor_size(out));
    PD_AUTO(pd_scope) scope = {0};
    assembly job = {.packing = pd_packing_new(&scope, 4, of_parts->dimension),
                    .of_parts = of_parts->entries.data,
                    .out = out,
                    .positions =
                        pd_scope_array(&scope, 8 * of_parts->dimension * workers, sizeof(int64_t))};
    PD_TRY(scope.status);
    return pd_parallel(workers, out->extent[0], assemble_row, &job);
}
