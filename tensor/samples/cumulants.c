// From central moments to cumulants (McCullagh 1987, Tensor Methods in Statistics). A
// moment is the sum, over all partitions of its indices S, of the products of the parts' cumulants.
// Grouping them by the part B that holds the last index gives the recursion (Smith 1995)
//     cumulant(S) = moment(S) - sum over such B other than S of cumulant(B) moment(S - B).
#include "tensor/samples/moments.h"

polyad_status pd_add_splits(const pd_packing *packing, int order, double sign,
                            const pd_series *with_last, const pd_series *others, double *out) {
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    int64_t cycles = 0;
    do { // the last index runs over contiguous entries, here and in `with_last`
        const int64_t first = order > 1 ? prefix[order - 2] : 0;
        const int64_t length = packing->dimension - first;
        for (unsigned joining = 0; joining < 1U << (order - 1); joining++) {
            const int joined_order = __builtin_popcount(joining) + 1;
            const double *run = with_last->of_order[joined_order];
            const double *other = others->of_order[order - joined_order];
            if (!run || !other)
                continue;
            int64_t parts[2][POLYAD_MAX_ORDER];
            int counts[2] = {0};
            for (int m = 0; m < order - 1; m++) {
                const unsigned part = joining >> m & 1;
                parts[part][counts[part]++] = prefix[m];
            }
            parts[1][counts[1]++] = first;
            run += pd_packing_position(packing, counts[1], parts[1]);
            const double factor = sign * other[pd_packing_position(packing, counts[0], parts[0])];
            for (int64_t i = 0; i < length; i++)
                out[i] += factor * run[i];
        }
        out += length;
        PD_TRY(pd_check_after((8 * (int64_t)order + length) << (order - 1), &cycles));
    } while (pd_multiset_next(order - 1, packing->dimension, prefix));
    return POLYAD_OK;
}

polyad_status pd_cumulant_from_moments(int order, int64_t dimension, const pd_series *moments) {
    PD_AUTO(pd_scope) scope = {0};
    const pd_packing packing = pd_packing_new(&scope, order, dimension);
    PD_TRY(scope.status);
    pd_series cumulants = {0};
    for (int n = 2; n <= order - 2; n++) {
        const int64_t size = pd_packing_size(&packing, n);
        double *cumulant = pd_scope_array(&scope, size, sizeof *cumulant);
        PD_TRY(scope.status);
        PD_TRY(pd_copy_entries(moments->of_order[n], size, cumulant));
        PD_TRY(pd_add_splits(&packing, n, -1, &cumulants, moments, cumulant));
        cumulants.of_order[n] = cumulant;
    }
    if (order >= 4)
        PD_TRY(pd_add_splits(&packing, order, -1, &cumulants, moments, moments->of_order[order]));
    return POLYAD_OK;
}

polyad_status pd_cumulant(const pd_sample_view *view, int order, polyad_symmetric *out) {
    const int64_t channels = pd_view_width(view);
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, POLYAD_F64, PD_NOT_A_STACK, order, channels, &result));
    PD_AUTO(pd_scope) scope = {0};
    pd_series moments = {0};
    for (int n = 2; n <= order - 2; n++)
        moments.of_order[n] =
            pd_scope_array(&scope, polyad_symmetric_size(n, channels), sizeof(double));
    moments.of_order[order] = result.entries.data;
    PD_TRY(scope.status);
    PD_TRY(pd_moments(view, &moments));
    PD_TRY(pd_cumulant_from_moments(order, channels, &moments));
    return pd_symmetric_close(&result, out);
}
