#include "tensor/engine/nest.h"

void pd_nest_of(const polyad_tensor *a, const polyad_tensor *b, const polyad_tensor *c,
                pd_nest *nest) {
    nest->count = 0;
    for (int n = c->order - 1; n >= 0; n--)
        pd_nest_add(nest, (pd_loop){.extent = c->extent[n],
                                    .stride = {a->stride[n], b ? b->stride[n] : 0, c->stride[n]}});
}

// A repeated operand gains nothing from being innermost, so a zero stride sorts last.
static int64_t distance(const pd_loop *loop, int operand) {
    return loop->stride[operand] ? pd_abs(loop->stride[operand]) : INT64_MAX;
}

static bool continues(const pd_loop *inner, const pd_loop *outer) {
    for (int operand = 0; operand < PD_OPERANDS; operand++)
        if (outer->stride[operand] != inner->stride[operand] * inner->extent)
            return false;
    return true;
}

void pd_nest_move(pd_nest *nest, int from, int to) {
    const pd_loop moved = nest->loop[from];
    for (int i = from; i > to; i--)
        nest->loop[i] = nest->loop[i - 1];
    nest->loop[to] = moved;
}

void pd_nest_simplify(pd_nest *nest, int operand) {
    if (nest->count < 2)
        return;
    for (int i = 1; i < nest->count; i++) {
        int place = i;
        while (place > 0 &&
               distance(&nest->loop[place - 1], operand) > distance(&nest->loop[i], operand))
            place--;
        if (place < i)
            pd_nest_move(nest, i, place);
    }
    int last = 0;
    for (int i = 1; i < nest->count; i++) {
        if (continues(&nest->loop[last], &nest->loop[i]))
            nest->loop[last].extent *= nest->loop[i].extent;
        else
            nest->loop[++last] = nest->loop[i];
    }
    nest->count = last + 1;
}

int pd_nest_fastest(const pd_nest *nest, int operand, int first) {
    int fastest = -1;
    int64_t shortest = INT64_MAX;
    for (int i = first; i < nest->count; i++) {
        if (distance(&nest->loop[i], operand) < shortest) {
            shortest = distance(&nest->loop[i], operand);
            fastest = i;
        }
    }
    return fastest;
}

void pd_nest_offsets(const pd_nest *nest, int operand, int64_t first, int64_t count,
                     int64_t *offsets) {
    const pd_loop inner = pd_nest_loop(nest, 0);
    pd_nest outer;
    outer.count = 0;
    pd_nest_append(&outer, nest, 1);
    pd_cursor cursor;
    pd_cursor_start(&cursor, &outer, first / inner.extent);
    for (int64_t done = 0, start = first % inner.extent; done < count; start = 0) {
        const int64_t run = pd_min(inner.extent - start, count - done);
        int64_t offset = cursor.offset[operand] + start * inner.stride[operand];
        for (int64_t i = 0; i < run; i++, offset += inner.stride[operand])
            offsets[done + i] = offset;
        done += run;
        pd_cursor_next(&cursor);
    }
}
