// The order in which many operands are multiplied.
#include "tensor/products/labelled.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SEARCHED = 8
}; // the search takes 3^count steps

// Moving an entry through memory takes about as long as this many multiplications.
static const double MEMORY_COST = 24;

typedef uint32_t operand_set;

typedef struct {
    int count;
    pd_labels labels[POLYAD_MAX_OPERANDS], kept;
    double extent[PD_LABEL_COUNT];
    operand_set list[POLYAD_MAX_OPERANDS]; // what each remaining product was made from
    int remaining;
    int *next_pair;
} planner;

static double size_of(const planner *plan, pd_labels labels) {
    double size = 1;
    for (; labels; labels &= labels - 1)
        size *= plan->extent[__builtin_ctzll(labels)];
    return size;
}

// The labels of the product of some operands: theirs that are still needed elsewhere.
static pd_labels labels_of(const planner *plan, operand_set operands) {
    pd_labels inside = 0;
    pd_labels outside = plan->kept;
    for (int i = 0; i < plan->count; i++)
        *(operands >> i & 1 ? &inside : &outside) |= plan->labels[i];
    return inside & outside;
}

static double memory_cost(const planner *plan, pd_labels labels) {
    return __builtin_popcountll(labels) > POLYAD_MAX_ORDER ? 1e100
                                                           : MEMORY_COST * size_of(plan, labels);
}

static void join(planner *plan, operand_set first, operand_set second) {
    int count = 0;
    for (int i = 0; i < plan->remaining; i++) {
        if (plan->list[i] == first || plan->list[i] == second)
            *plan->next_pair++ = i;
        else
            plan->list[count++] = plan->list[i];
    }
    plan->list[count] = first | second;
    plan->remaining = count + 1;
}

static void follow_splits(planner *plan, const uint8_t *split, operand_set operands) {
    if (!(operands & (operands - 1)))
        return;
    follow_splits(plan, split, split[operands]);
    follow_splits(plan, split, operands ^ split[operands]);
    join(plan, split[operands], operands ^ split[operands]);
}

// Dynamic programming over subsets of the operands, smaller ones first (the breadth-first search of
// Pfeifer, Haegeman and Verstraete 2014, without its pruning):
//     cost[set] = memory_cost(set) + min over part of
//                 cost[part] + cost[set - part] + size_of(the labels of both).
static void search(planner *plan) {
    double cost[1 << MOST_SEARCHED] = {0};
    pd_labels labels[1 << MOST_SEARCHED] = {0};
    uint8_t split[1 << MOST_SEARCHED] = {0};
    const operand_set all = (1U << plan->count) - 1;
    for (operand_set set = 1; set <= all; set++) {
        labels[set] = labels_of(plan, set);
        for (operand_set part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
            const double total =
                cost[part] + cost[set ^ part] + size_of(plan, labels[part] | labels[set ^ part]);
            if (!split[set] || total < cost[set]) {
                cost[set] = total;
                split[set] = (uint8_t)part;
            }
        }
        cost[set] += split[set] ? memory_cost(plan, labels[set]) : 0;
    }
    follow_splits(plan, split, all);
}

// Joins the pair that frees the most memory for the least work; one that shares a label if any
// does. This is like the greedy path of opt_einsum (Smith and Gray 2018).
static void join_greedily(planner *plan) {
    pd_labels labels[POLYAD_MAX_OPERANDS] = {0};
    for (int i = 0; i < plan->remaining; i++)
        labels[i] = labels_of(plan, plan->list[i]);
    int best[2] = {0, 1};
    double lowest = INFINITY;
    bool best_shares = false;
    for (int i = 0; i < plan->remaining; i++) {
        for (int j = i + 1; j < plan->remaining; j++) {
            const bool shares = labels[i] & labels[j];
            const double growth =
                size_of(plan, labels[i] | labels[j]) +
                memory_cost(plan, labels_of(plan, plan->list[i] | plan->list[j])) -
                memory_cost(plan, labels[i]) - memory_cost(plan, labels[j]);
            if (shares > best_shares || (shares == best_shares && growth < lowest)) {
                best[0] = i;
                best[1] = j;
                lowest = growth;
                best_shares = shares;
            }
        }
    }
    join(plan, plan->list[best[0]], plan->list[best[1]]);
}

static void start(planner *plan, int count, const pd_labelled *operands, pd_labels kept,
                  int *path) {
    *plan = (planner){.count = count, .kept = kept, .remaining = count};
    plan->next_pair = path;
    for (int i = 0; i < count; i++) {
        plan->labels[i] = pd_labels_of(&operands[i]);
        plan->list[i] = 1U << i;
        for (int n = 0; n < operands[i].tensor.order; n++)
            plan->extent[operands[i].label[n]] = (double)operands[i].tensor.extent[n];
    }
}

static void join_all(planner *plan) {
    if (plan->count <= MOST_SEARCHED)
        search(plan);
    while (plan->remaining > 1)
        join_greedily(plan);
}

void pd_choose_path(int count, const pd_labelled *operands, pd_labels kept, int *path) {
    planner plan;
    start(&plan, count, operands, kept, path);
    join_all(&plan);
}

// Moves the products at some places of a list to its end, as one. Returns the list's new length.
static int merge(operand_set *list, int length, int taken, const int *places) {
    operand_set product = 0;
    for (int i = 0; i < taken; i++)
        product |= list[places[i]];
    int left = 0;
    for (int i = 0; i < length; i++)
        if (!(list[i] & product))
            list[left++] = list[i];
    list[left] = product;
    return left + 1;
}

// Joins some of the remaining products in their own cheapest order.
static void join_group(planner *plan, int count, operand_set *members) {
    int pairs[2 * POLYAD_MAX_OPERANDS] = {0};
    planner group = *plan;
    group.count = group.remaining = count;
    group.next_pair = pairs;
    operand_set all = 0;
    for (int i = 0; i < count; i++) {
        group.labels[i] = labels_of(plan, members[i]);
        group.list[i] = 1U << i;
        all |= members[i];
    }
    group.kept = labels_of(plan, all);
    join_all(&group);
    for (const int *pair = pairs; count > 1; pair += 2) {
        join(plan, members[pair[0]], members[pair[1]]);
        count = merge(members, count, 2, pair);
    }
}

void pd_path_of_steps(int count, const pd_labelled *operands, pd_labels kept, int length,
                      const int *steps, int *path) {
    planner plan;
    start(&plan, count, operands, kept, path);
    // The steps' own list differs from that of the pairs, since a step of one moves its operand.
    operand_set list[POLYAD_MAX_OPERANDS];
    memcpy(list, plan.list, sizeof list);
    for (int at = 0; at < length; at += 1 + steps[at]) {
        operand_set members[POLYAD_MAX_OPERANDS] = {0};
        for (int i = 0; i < steps[at]; i++)
            members[i] = list[steps[at + 1 + i]];
        join_group(&plan, steps[at], members);
        count = merge(list, count, steps[at], steps + at + 1);
    }
}
