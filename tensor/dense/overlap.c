// Whether two views share a byte. Interleaved views, such as two columns of a matrix, do not.
#include "tensor/dense/check.h"

// The exact question is a knapsack problem; past this many steps the answer is "they may".
enum {
    SEARCH_STEPS = 1 << 16
};

// The bytes that x covers begin at `lowest`, plus any count below each loop's extent times its
// stride. Returns how far the last byte lies from `lowest`.
static int64_t add_terms(const polyad_tensor *x, pd_nest *terms, int64_t *lowest) {
    int64_t span = pd_bytes(x->type) - 1;
    *lowest = (int64_t)(uintptr_t)x->data;
    for (int n = 0; n < x->order; n++) {
        const int64_t stride = x->stride[n] * pd_bytes(x->type);
        *lowest += pd_min(stride, 0) * (x->extent[n] - 1);
        span += pd_abs(stride) * (x->extent[n] - 1);
        if (stride != 0)
            pd_nest_add(terms, (pd_loop){.extent = x->extent[n], .stride = {pd_abs(stride)}});
    }
    return span;
}

// Whether counts of the first `used` terms can sum to between `target - slack` and `target`.
// `span` is their largest sum.
static bool can_reach(const pd_nest *terms, int used, int64_t span, int64_t target, int64_t slack,
                      int *steps) {
    if (used == 0 || ++*steps > SEARCH_STEPS)
        return used > 0 || (target >= 0 && target <= slack);
    const pd_loop *term = &terms->loop[used - 1];
    const int64_t stride = term->stride[PD_A];
    const int64_t rest = span - stride * (term->extent - 1);
    for (int64_t count = pd_min(term->extent - 1, target / stride);
         count >= 0 && target - count * stride <= rest + slack; count--)
        if (can_reach(terms, used - 1, rest, target - count * stride, slack, steps))
            return true;
    return false;
}

// Two terms with one stride act as one.
static void merge_equal_terms(pd_nest *terms) {
    pd_nest_simplify(terms, PD_A);
    int last = 0;
    for (int i = 1; i < terms->count; i++) {
        if (terms->loop[i].stride[PD_A] == terms->loop[last].stride[PD_A])
            terms->loop[last].extent += terms->loop[i].extent - 1;
        else
            terms->loop[++last] = terms->loop[i];
    }
    terms->count = terms->count ? last + 1 : 0;
}

bool pd_overlap(const polyad_tensor *x, const polyad_tensor *y) {
    if (polyad_tensor_size(x) == 0 || polyad_tensor_size(y) == 0)
        return false;
    pd_nest terms;
    terms.count = 0;
    int64_t x_lowest = 0;
    int64_t y_lowest = 0;
    const int64_t x_span = add_terms(x, &terms, &x_lowest);
    const int64_t y_span = add_terms(y, &terms, &y_lowest);
    // Counting up from the bottom of x must meet counting down from the top of y.
    const int64_t distance = y_lowest + y_span - x_lowest;
    if (distance < 0 || distance > x_span + y_span)
        return false;
    merge_equal_terms(&terms);
    const int64_t slack = pd_bytes(x->type) + pd_bytes(y->type) - 2;
    int steps = 0;
    return can_reach(&terms, terms.count, x_span + y_span - slack, distance, slack, &steps);
}
