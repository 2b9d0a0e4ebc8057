#include "tensor/engine/extremes.h"

#include "tensor/base/memory.h"
#include "tensor/base/threads.h"
#include "tensor/engine/map.h"

#include <math.h>

enum {
    SHORT_SEARCH = 16, // fewer candidates than this do not fill vectors
    FOLDED_ENTRIES = 512,
    FEW_OUTPUTS = 256 // for each thread; fewer would cut the runs of memory too short
};

typedef struct {
    const pd_extremes *whole;
    bool is_along;
    bool cuts_search; // then each piece has dense values and places of its own
    int cut_loop;
    int64_t pieces, outputs;
    void *values;
    int64_t *places;
} search_plan;

static void copy_values(polyad_type from_type, const void *from, int64_t from_step,
                        polyad_type type, void *to, int64_t to_step, int64_t count) {
    pd_kernels_for(type)->elementwise[pd_conversion_from(from_type)](&(pd_strip){
        .rows = 1, .count = count, .a = from, .c = to, .step = {from_step, 0, to_step}});
}

// Starts every output with an entry that none is worse than.
static void start_search(polyad_type type, const pd_search *search) {
    const double worst = search->greatest ? -INFINITY : INFINITY;
    copy_values(POLYAD_C128, &(pd_scalar){pd_complex(worst, worst)}, 0, type, search->values, 1,
                pd_round_up(search->outputs, PD_MAX_LANES));
    for (int64_t i = 0; search->places && i < search->outputs; i++)
        search->places[i] = search->first_place;
}

// Gives one output one more candidate.
static void offer(polyad_type type, const pd_search *search, int64_t output, const void *value,
                  int64_t place) {
    pd_kernels_for(type)->extremes_along(
        &(pd_search){.greatest = search->greatest,
                     .outputs = 1,
                     .count = 1,
                     .a = value,
                     .first_place = place,
                     .values = pd_advance(type, search->values, output),
                     .places = search->places ? search->places + output : NULL});
}

// Short rows that follow each other are searched several abreast, to fill the vectors.
static void search_across(polyad_type type, const pd_search *search) {
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t abreast =
        pd_min(FOLDED_ENTRIES / search->outputs, search->count / 64) / PD_MAX_LANES * PD_MAX_LANES;
    if (abreast == 0 || search->output_step != 1 || search->step != search->outputs) {
        kernels->extremes_across(search);
        return;
    }
    _Alignas(64) pd_scalar values[FOLDED_ENTRIES];
    _Alignas(64) int64_t places[FOLDED_ENTRIES] = {0};
    pd_search part = *search;
    part.outputs = part.step = abreast * search->outputs;
    part.count /= abreast;
    part.place_step *= abreast;
    part.values = values;
    part.places = search->places ? places : NULL;
    start_search(type, &part);
    kernels->extremes_across(&part);
    for (int64_t i = 0; i < part.outputs; i++)
        offer(type, search, i % search->outputs, pd_advance(type, values, i),
              part.places ? places[i] + i / search->outputs * search->place_step : 0);
    pd_search rest = *search;
    rest.a = pd_advance(type, search->a, part.count * part.step);
    rest.first_place += part.count * part.place_step;
    rest.count %= abreast;
    kernels->extremes_across(&rest);
}

// One block of the innermost kept loop, which starts at these offsets.
static void search_block(const pd_extremes *job, bool is_along, int64_t first_place,
                         int64_t outputs, const int64_t *offset) {
    const pd_loop kept = pd_nest_loop(&job->kept, 0);
    const pd_loop inner = pd_nest_loop(&job->searched, 0);
    _Alignas(64) pd_scalar values[PD_SEARCHED_OUTPUTS];
    _Alignas(64) int64_t places[PD_SEARCHED_OUTPUTS];
    pd_search search = {.greatest = job->greatest,
                        .outputs = outputs,
                        .count = inner.extent,
                        .output_step = kept.stride[PD_A],
                        .step = inner.stride[PD_A],
                        .first_place = first_place,
                        .place_step = inner.stride[PD_B],
                        .values = values,
                        .places = job->places ? places : NULL};
    start_search(job->type, &search);
    pd_nest outer;
    outer.count = 0;
    pd_nest_append(&outer, &job->searched, 1);
    pd_cursor at;
    pd_cursor_start(&at, &outer, 0);
    do {
        search.a = pd_advance(job->type, job->a, offset[PD_A] + at.offset[PD_A]);
        search.first_place = first_place + at.offset[PD_B];
        if (is_along)
            pd_kernels_for(job->type)->extremes_along(&search);
        else
            search_across(job->type, &search);
    } while (pd_cursor_next(&at));
    if (job->values)
        copy_values(job->type, values, 1, job->type,
                    pd_advance(job->type, job->values, offset[PD_C]), kept.stride[PD_C], outputs);
    for (int64_t i = 0; job->places && i < outputs; i++)
        job->places[offset[PD_B] + i * kept.stride[PD_B]] = places[i];
}

static void search_all(const pd_extremes *job, bool is_along, int64_t first_place) {
    const pd_loop kept = pd_nest_loop(&job->kept, 0);
    const int64_t block = pd_even_block(kept.extent, PD_SEARCHED_OUTPUTS, PD_MAX_LANES);
    pd_nest blocks;
    blocks.count = 1;
    blocks.loop[0] = pd_loop_of_blocks(kept, block);
    pd_nest_append(&blocks, &job->kept, 1);
    pd_cursor at;
    pd_cursor_start(&at, &blocks, 0);
    do
        search_block(job, is_along, first_place, pd_min(block, kept.extent - at.index[0] * block),
                     at.offset);
    while (pd_cursor_next(&at));
}

static polyad_status search_piece(void *context, int64_t index, int worker) {
    (void)worker;
    const search_plan *plan = context;
    pd_extremes piece = *plan->whole;
    pd_loop *loop = &(plan->cuts_search ? &piece.searched : &piece.kept)->loop[plan->cut_loop];
    const int64_t first = pd_piece_start(loop->extent, plan->pieces, index);
    loop->extent = pd_piece_start(loop->extent, plan->pieces, index + 1) - first;
    piece.a = pd_advance(piece.type, piece.a, first * loop->stride[PD_A]);
    if (plan->cuts_search) {
        piece.values = pd_advance(piece.type, plan->values, index * plan->outputs);
        piece.places = piece.places ? plan->places + index * plan->outputs : NULL;
        for (int i = 0; i < piece.kept.count; i++)
            piece.kept.loop[i].stride[PD_C] = piece.kept.loop[i].stride[PD_B];
    } else {
        if (piece.values)
            piece.values = pd_advance(piece.type, piece.values, first * loop->stride[PD_C]);
        if (piece.places)
            piece.places += first * loop->stride[PD_B];
    }
    search_all(&piece, plan->is_along, plan->cuts_search ? first * loop->stride[PD_B] : 0);
    return POLYAD_OK;
}

// Each later piece's extreme is one more candidate for the first piece.
static void merge_pieces(const search_plan *plan) {
    const pd_extremes *job = plan->whole;
    const pd_search first = {.greatest = job->greatest,
                             .values = plan->values,
                             .places = job->places ? plan->places : NULL};
    pd_cursor at;
    pd_cursor_start(&at, &job->kept, 0);
    do {
        const int64_t output = at.offset[PD_B];
        for (int64_t i = output + plan->outputs; i < plan->pieces * plan->outputs;
             i += plan->outputs)
            offer(job->type, &first, output, pd_advance(job->type, plan->values, i),
                  job->places ? plan->places[i] : 0);
        if (job->values)
            pd_set(job->type, job->values, at.offset[PD_C],
                   pd_get(job->type, plan->values, output));
        if (job->places)
            job->places[output] = plan->places[output];
    } while (pd_cursor_next(&at));
}

// The outermost loop that cuts evenly, or else the longest.
static int loop_to_cut(const pd_nest *nest, int64_t workers) {
    int best = 0;
    for (int i = 1; i < nest->count; i++)
        if (nest->loop[i].extent >= pd_min(8 * workers, nest->loop[best].extent))
            best = i;
    return best;
}

polyad_status pd_extremes_run(pd_extremes *extremes) {
    search_plan plan = {.whole = extremes, .outputs = pd_nest_size(&extremes->kept)};
    if (plan.outputs == 0)
        return POLYAD_OK;
    pd_nest_simplify(&extremes->kept, PD_A);
    pd_nest_simplify(&extremes->searched, PD_A);
    const pd_loop kept = pd_nest_loop(&extremes->kept, 0);
    const pd_loop inner = pd_nest_loop(&extremes->searched, 0);
    plan.is_along = kept.extent == 1 || ((inner.extent >= SHORT_SEARCH || kept.extent < 4) &&
                                         pd_abs(inner.stride[PD_A]) < pd_abs(kept.stride[PD_A]));
    if (!plan.is_along) // only a better entry wins, so the places have to rise
        pd_nest_simplify(&extremes->searched, PD_B);

    const int64_t candidates = pd_nest_size(&extremes->searched);
    const int64_t workers =
        pd_workers((double)(plan.outputs * candidates) * (double)pd_bytes(extremes->type) / 16);
    if (workers == 1) {
        search_all(extremes, plan.is_along, 0);
        return POLYAD_OK;
    }
    plan.cuts_search =
        plan.outputs < workers * (plan.is_along ? 8 : FEW_OUTPUTS) && candidates > plan.outputs;
    const pd_nest *cut = plan.cuts_search ? &extremes->searched : &extremes->kept;
    plan.cut_loop = loop_to_cut(cut, workers);
    plan.pieces = pd_min(workers, cut->loop[plan.cut_loop].extent);
    if (!plan.cuts_search)
        return pd_parallel((int)workers, plan.pieces, search_piece, &plan);
    PD_AUTO(pd_scope) scope = {0};
    plan.values =
        pd_scope_array(&scope, plan.pieces * plan.outputs, (size_t)pd_bytes(extremes->type));
    plan.places = pd_scope_array(&scope, plan.pieces * plan.outputs, sizeof(int64_t));
    PD_TRY(scope.status);
    PD_TRY(pd_parallel((int)workers, plan.pieces, search_piece, &plan));
    merge_pieces(&plan);
    return POLYAD_OK;
}
