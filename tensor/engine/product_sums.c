// Products that use each entry of their larger operand about once. They are bound by memory, so
// keeping their sums in double precision costs nothing.
#include "tensor/engine/product.h"

#include <string.h>

enum {
    SUM_BYTES = 16 << 10,
    FOLDED_ENTRIES = 512
};

static void store_sums(const pd_product *product, pd_strip strip, bool conjugate) {
    const polyad_type type = product->type;
    const polyad_type wide = pd_double_type(type);
    if (!conjugate && !product->accumulate) {
        pd_kernels_for(type)->elementwise[wide == POLYAD_F64 ? PD_FROM_F64 : PD_FROM_C128](&strip);
        return;
    }
    for (int64_t i = 0; i < strip.count; i++) {
        const int64_t at = i * strip.step[PD_C];
        const pd_scalar sum = pd_get(wide, strip.a, i);
        const pd_scalar before = product->accumulate ? pd_get(type, strip.c, at) : 0;
        pd_set(type, strip.c, at, before + (conjugate ? conj(sum) : sum));
    }
}

// Short rows that follow each other, all times one number, are summed several abreast.
static void sum_across_rows(polyad_type type, const pd_strip *strip) {
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t abreast = pd_min(FOLDED_ENTRIES / strip->count, strip->rows / 16) / 8 * 8;
    if (abreast == 0 || strip->step[PD_A] != 1 || strip->row[PD_A] != strip->count ||
        strip->step[PD_B] || strip->row[PD_B]) {
        kernels->sum_across_rows(strip);
        return;
    }
    _Alignas(64) pd_scalar wide_sums[FOLDED_ENTRIES];
    pd_strip part = *strip;
    part.rows = strip->rows / abreast;
    part.count = part.row[PD_A] = abreast * strip->count;
    part.c = memset(wide_sums, 0, (size_t)(part.count * pd_bytes(pd_double_type(type))));
    kernels->sum_across_rows(&part);
    const int64_t reals = strip->count * pd_parts(type);
    pd_kernels_for(POLYAD_F64)
        ->sum_across_rows(&(pd_strip){.rows = abreast,
                                      .count = reals,
                                      .a = wide_sums,
                                      .b = &(double){1},
                                      .c = strip->c,
                                      .row = {reals},
                                      .step = {1}});
    pd_strip rest = *strip;
    rest.a = pd_advance(type, strip->a, part.rows * part.count);
    rest.rows %= abreast;
    kernels->sum_across_rows(&rest);
}

polyad_status pd_product_by_sums(const pd_product *product) {
    const polyad_type type = product->type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const pd_loop kept = pd_nest_loop(&product->group[PD_ROWS], 0);
    const pd_loop summed = pd_nest_loop(&product->group[PD_DEPTH], 0);
    pd_nest outer_kept;
    pd_nest outer_summed;
    outer_kept.count = outer_summed.count = 0;
    pd_nest_append(&outer_kept, &product->group[PD_ROWS], 1);
    pd_nest_append(&outer_summed, &product->group[PD_DEPTH], 1);

    const bool along = kept.extent == 1 || kept.stride[PD_A] == 0 ||
                       (summed.extent > (kept.extent < 16 ? 1 : 4) &&
                        pd_abs(summed.stride[PD_A]) < pd_abs(kept.stride[PD_A]));
    const pd_loop *row = along ? &kept : &summed;
    const pd_loop *step = along ? &summed : &kept;
    _Alignas(64) char sums[SUM_BYTES];
    // conj(a) b is the conjugate of a conj(b).
    pd_strip strip = {.c = sums,
                      .row = {row->stride[PD_A], row->stride[PD_B]},
                      .step = {step->stride[PD_A], step->stride[PD_B]},
                      .conjugate_b = product->conjugate_a != product->conjugate_b};
    const int64_t sum_bytes = pd_bytes(pd_double_type(type));
    const int64_t block = pd_even_block(kept.extent, SUM_BYTES / sum_bytes, PD_MAX_LANES);

    pd_cursor output;
    pd_cursor term;
    pd_cursor_start(&output, &outer_kept, 0);
    pd_cursor_start(&term, &outer_summed, 0);
    for (int64_t first = 0; first < kept.extent; first += block) {
        do {
            const int64_t count = pd_min(block, kept.extent - first);
            const int64_t a_start = output.offset[PD_A] + first * kept.stride[PD_A];
            const int64_t b_start = output.offset[PD_B] + first * kept.stride[PD_B];
            strip.rows = along ? count : summed.extent;
            strip.count = along ? summed.extent : count;
            memset(sums, 0, (size_t)(count * sum_bytes));
            do {
                strip.a = pd_advance(type, product->a, a_start + term.offset[PD_A]);
                strip.b = pd_advance(type, product->b, b_start + term.offset[PD_B]);
                if (along)
                    kernels->sum_along_rows(&strip);
                else
                    sum_across_rows(type, &strip);
            } while (pd_cursor_next(&term));
            void *c = pd_advance(type, product->c, output.offset[PD_C] + first * kept.stride[PD_C]);
            store_sums(product,
                       (pd_strip){.rows = 1,
                                  .count = count,
                                  .a = sums,
                                  .c = c,
                                  .step = {1, 0, kept.stride[PD_C]}},
                       product->conjugate_a);
        } while (pd_cursor_next(&output));
    }
    return POLYAD_OK;
}
