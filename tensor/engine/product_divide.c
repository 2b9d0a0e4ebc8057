// Divides a product among threads by cutting its loops. Each piece is itself a product.
#include "tensor/base/memory.h"
#include "tensor/base/threads.h"
#include "tensor/engine/map.h"
#include "tensor/engine/product.h"

#include <string.h>

// Pieces of columns start on whole vectors, where the loop is long enough.
enum {
    ALIGNED_CUT = PD_MAX_LANES,
    SMALLEST_SHARE = 48, // positions, without the second loop, which packing may take apart

    MOST_PARTIAL_SUMS = 1 << 22,
    LONGEST_SINGLE_SUM = 1 << 16
};

typedef struct {
    const pd_product *whole;
    pd_product_route *route;
    int64_t cuts[PD_GROUPS][PD_MAX_LOOPS]; // how many pieces each loop is cut into
    int64_t shares[PD_GROUPS];             // and each of those into equal shares of its positions
    int64_t pieces[PD_GROUPS];
    char *partial_sums; // a dense c for each piece of the depth, or NULL
    int64_t outputs;
} division;

// The loops of c, as they lie in `c` and in a dense copy `a` of it.
static void make_dense(pd_product *product, pd_nest *outputs) {
    static const int INNERMOST_FIRST[] = {PD_COLUMNS, PD_ROWS, PD_BATCH};
    int64_t stride = 1;
    outputs->count = 0;
    for (int g = 0; g < 3; g++) {
        pd_nest *nest = &product->group[INNERMOST_FIRST[g]];
        for (int i = 0; i < nest->count; i++) {
            pd_loop *loop = &nest->loop[i];
            pd_nest_add(outputs,
                        (pd_loop){.extent = loop->extent,
                                  .stride = {stride, loop->stride[PD_C], loop->stride[PD_C]}});
            loop->stride[PD_C] = stride;
            stride *= loop->extent;
        }
    }
    product->accumulate = false;
}

static void narrow(pd_product *product, pd_loop *loop, int64_t cuts, int64_t index) {
    const int64_t unit = loop->extent >= cuts * ALIGNED_CUT * 8 ? ALIGNED_CUT : 1;
    const int64_t units = pd_divide_up(loop->extent, unit);
    const int64_t first = unit * pd_piece_start(units, cuts, index);
    loop->extent = pd_min(loop->extent, unit * pd_piece_start(units, cuts, index + 1)) - first;
    product->a = pd_advance(product->type, product->a, first * loop->stride[PD_A]);
    product->b = pd_advance(product->type, product->b, first * loop->stride[PD_B]);
    product->c = pd_advance(product->type, product->c, first * loop->stride[PD_C]);
}

static polyad_status run_piece(void *context, int64_t index, int worker) {
    (void)worker;
    const division *plan = context;
    pd_product piece = *plan->whole;
    for (int group = 0; group < PD_GROUPS; group++) {
        int64_t position = index % plan->pieces[group];
        index /= plan->pieces[group];
        if (group == PD_DEPTH && plan->partial_sums)
            piece.c = pd_advance(piece.type, piece.c, position * plan->outputs);
        if (plan->shares[group] > 1)
            piece.share[group] = (pd_fraction){.index = position % plan->shares[group],
                                               .count = plan->shares[group]};
        position /= plan->shares[group];
        for (int i = 0; i < piece.group[group].count; i++) {
            const int64_t cuts = plan->cuts[group][i];
            narrow(&piece, &piece.group[group].loop[i], cuts, position % cuts);
            position /= cuts;
        }
    }
    if (plan->pieces[PD_ROWS] * plan->pieces[PD_COLUMNS] > 1)
        piece.triangle = 0;
    return plan->route(&piece);
}

// Cuts the group's outermost loop that can take it into `factor` times as many pieces. Returns
// how much larger than the mean its largest piece is, or 0 if no loop is long enough.
static double cut(division *plan, int group, int64_t factor) {
    const pd_nest *nest = &plan->whole->group[group];
    if (plan->route == pd_product_by_packing && group <= PD_COLUMNS && nest->count > 1 &&
        pd_nest_size(nest) / nest->loop[1].extent >=
            SMALLEST_SHARE * plan->pieces[group] * factor) {
        plan->shares[group] *= factor;
        plan->pieces[group] *= factor;
        return 1;
    }
    for (int i = nest->count - 1; i >= 0; i--) {
        const int64_t cuts = plan->cuts[group][i] * factor;
        const int64_t extent = nest->loop[i].extent;
        if (cuts <= extent) {
            plan->cuts[group][i] = cuts;
            plan->pieces[group] *= factor;
            return (double)(pd_divide_up(extent, cuts) * cuts) / (double)extent;
        }
    }
    return 0;
}

// Cutting a group makes every piece read the operand that lacks it, so the largest group is
// cut. Cutting the batch repeats nothing; cutting the depth also costs a sum.
static int best_group(const division *plan, int64_t factor) {
    int best = PD_ROWS;
    double best_size = 0;
    for (int group = 0; group < PD_GROUPS; group++) {
        double size =
            (double)pd_nest_size(&plan->whole->group[group]) / (double)plan->pieces[group];
        if (group == PD_BATCH && size >= (double)factor)
            return group;
        if (group == PD_DEPTH)
            size = plan->outputs * plan->pieces[group] > MOST_PARTIAL_SUMS ? 0
                   : plan->whole->triangle                                 ? size
                                                                           : size / 4;
        if (size > best_size) {
            best = group;
            best_size = size;
        }
    }
    return best;
}

static void plan_cuts(division *plan, int workers) {
    for (int group = 0; group < PD_GROUPS; group++) {
        plan->pieces[group] = plan->shares[group] = 1;
        for (int i = 0; i < plan->whole->group[group].count; i++)
            plan->cuts[group][i] = 1;
    }
    bool is_even = true;
    for (int64_t rest = workers, factor = 2; rest > 1;) {
        if (rest % factor) {
            factor++;
            continue;
        }
        const double excess = cut(plan, best_group(plan, factor), factor);
        is_even &= excess >= 1 && excess < 1.07;
        rest /= factor;
    }
    // Short loops cut unevenly; more and smaller pieces even that out.
    for (int more = 0; more < 3 && !is_even; more++)
        cut(plan, best_group(plan, 2), 2);
}

// Tiles add in their own precision, so a long float32 sum is cut into pieces that stay accurate.
static bool has_long_single_sum(const pd_product *product, pd_product_route *route,
                                int64_t pieces) {
    return pd_is_single(product->type) && route != pd_product_by_sums &&
           pd_nest_size(&product->group[PD_DEPTH]) / pieces >
               pd_max(LONGEST_SINGLE_SUM, 32 * pieces);
}

polyad_status pd_product_divide(const pd_product *product, pd_product_route *route, double cycles) {
    const int workers = pd_workers(cycles);
    const bool copies_c =
        route == pd_product_in_place && product->group[PD_COLUMNS].loop[0].stride[PD_C] != 1;
    if (workers == 1 && !copies_c && !has_long_single_sum(product, route, 1))
        return route(product);
    const polyad_type type = product->type;
    division plan = {.whole = product, .route = route};
    plan.outputs = pd_nest_size(&product->group[PD_ROWS]) *
                   pd_nest_size(&product->group[PD_COLUMNS]) *
                   pd_nest_size(&product->group[PD_BATCH]);
    plan_cuts(&plan, workers);
    bool can_cut = true;
    while (can_cut && has_long_single_sum(product, route, plan.pieces[PD_DEPTH]))
        can_cut = plan.outputs * plan.pieces[PD_DEPTH] <= MOST_PARTIAL_SUMS &&
                  cut(&plan, PD_DEPTH, 2) > 0;
    const int64_t sums = plan.pieces[PD_DEPTH];
    const int64_t count =
        plan.pieces[PD_ROWS] * plan.pieces[PD_COLUMNS] * plan.pieces[PD_BATCH] * sums;
    if (sums == 1 && !copies_c)
        return pd_parallel(workers, count, run_piece, &plan);

    PD_AUTO(pd_scope) scope = {0};
    plan.partial_sums = (product->triangle ? pd_scope_zeros : pd_scope_array)(
        &scope, sums * plan.outputs, (size_t)pd_bytes(type));
    PD_TRY(scope.status);
    pd_product dense = *product;
    pd_nest outputs;
    make_dense(&dense, &outputs);
    dense.c = plan.partial_sums;
    plan.whole = &dense;
    PD_TRY(pd_parallel(workers, count, run_piece, &plan));
    for (int64_t i = 0; i < sums; i++) {
        const pd_elementwise operation =
            i > 0 || product->accumulate ? PD_COMBINE : pd_conversion_from(type);
        const void *partial = pd_advance(type, plan.partial_sums, i * plan.outputs);
        pd_map_run(&(pd_map){.operation = operation,
                             .a_type = type,
                             .type = type,
                             .a = partial,
                             .b = product->c,
                             .c = product->c,
                             .alpha = 1,
                             .beta = 1},
                   &outputs);
    }
    return POLYAD_OK;
}
