// Turns index labels written as text into labelled tensors.
#include "tensor/products/labelled.h"

#include <stdio.h>
#include <string.h>

// Letters take labels 0 to 51, capitals first as NumPy sorts them; the modes under "..." follow.
enum {
    LETTERS = 52,
    MOST_ELIDED = PD_LABEL_COUNT - LETTERS,
    LONGEST_SPEC = (POLYAD_MAX_OPERANDS + 1) * (POLYAD_MAX_ORDER + 5) // without spaces
};

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

typedef struct {
    int count;
    pd_labelled operands[POLYAD_MAX_OPERANDS], out;
    int64_t extent[PD_LABEL_COUNT];
    pd_labels seen, repeated;
    int elided;     // the most modes that a "..." stood for
    bool is_einsum; // which broadcasts letters too, and promotes types
    polyad_type type;
} expression;

// The labels of one operand or of the output.
typedef struct {
    const char *text;
    int length;
    int letters;
    bool has_ellipsis;
} term;

static polyad_status read_term(const char *text, size_t length, term *labels) {
    *labels = (term){.text = text, .length = (int)pd_min((int64_t)length, 999)};
    for (int i = 0; i < labels->length; i++) {
        if (!labels->has_ellipsis && i + 3 <= labels->length && strncmp(text + i, "...", 3) == 0) {
            labels->has_ellipsis = true;
            i += 2;
        } else if (text[i] != ' ') {
            PD_REQUIRE((unsigned)((text[i] | 32) - 'a') < 26,
                       "the labels \"%.*s\" may hold only letters and one \"...\"", labels->length,
                       text);
            labels->letters++;
        }
    }
    return POLYAD_OK;
}

// Lists a term's labels, with `elided` of them for its "...". Those line up from the right.
static void list_labels(const term *labels, int elided, uint8_t *list) {
    for (int i = 0; i < labels->length; i++) {
        const char letter = labels->text[i];
        if (letter == '.') {
            for (int n = elided - 1; n >= 0; n--)
                *list++ = (uint8_t)(LETTERS + n);
            i += 2;
        } else if (letter != ' ') {
            *list++ = (uint8_t)(letter >= 'a' ? letter - 'a' + 26 : letter - 'A');
        }
    }
}

// An extent of 1 gives way to any other, if the label may be broadcast.
static polyad_status note_extent(expression *e, int label, int64_t extent, bool may_broadcast) {
    const pd_labels bit = pd_label_bit(label);
    if (!(e->seen & bit) || (may_broadcast && e->extent[label] == 1))
        e->extent[label] = extent;
    PD_REQUIRE(e->extent[label] == extent || (may_broadcast && extent == 1),
               "the label %.*s has the extents %" PRId64 " and %" PRId64, label < LETTERS ? 1 : 3,
               label < LETTERS ? ALPHABET + label : "...", e->extent[label], extent);
    e->repeated |= e->seen & bit;
    e->seen |= bit;
    return POLYAD_OK;
}

// The least type that holds both.
static polyad_type promoted(polyad_type a, polyad_type b) {
    const polyad_type wider_kind = pd_is_complex(a) ? a : b;
    return pd_is_single(a) && pd_is_single(b) ? wider_kind : pd_double_type(wider_kind);
}

static polyad_status add_operand(expression *e, const polyad_tensor *x, const char *text,
                                 size_t length) {
    char name[] = "operand 00";
    name[8] = (char)(e->count < 10 ? '0' + e->count : '0' + e->count / 10);
    name[9] = (char)(e->count < 10 ? '\0' : '0' + e->count % 10);
    PD_TRY(e->count && !e->is_einsum ? pd_check_type(name, x, e->type) : pd_check_tensor(name, x));
    e->type = e->count ? promoted(e->type, x->type) : x->type;
    term labels;
    PD_TRY(read_term(text, length, &labels));
    const int elided = x->order - labels.letters;
    PD_REQUIRE(elided == 0 || (elided > 0 && labels.has_ellipsis),
               "%s has order %d, which the labels \"%.*s\" do not match", name, x->order,
               labels.length, text);
    PD_REQUIRE(elided <= MOST_ELIDED, "\"...\" stands for at most %d modes", MOST_ELIDED);
    e->elided = elided > e->elided ? elided : e->elided;
    uint8_t list[POLYAD_MAX_ORDER] = {0};
    list_labels(&labels, elided, list);
    pd_labelled *operand = &e->operands[e->count++];
    *operand = (pd_labelled){.tensor = {.data = x->data, .type = x->type}};
    for (int n = 0; n < x->order; n++) {
        for (int m = 0; m < n; m++)
            PD_REQUIRE(list[m] != list[n] || x->extent[m] == x->extent[n],
                       "the label %c has the extents %" PRId64 " and %" PRId64 " within %s",
                       ALPHABET[list[n]], x->extent[m], x->extent[n], name);
        PD_TRY(note_extent(e, list[n], x->extent[n], e->is_einsum || list[n] >= LETTERS));
        if (x->extent[n] == 1)
            continue; // without the label, the operand repeats along it
        int mode = 0;
        while (mode < operand->tensor.order && operand->label[mode] != list[n])
            mode++;
        if (mode == operand->tensor.order)
            pd_add_mode(operand, list[n], x->extent[n]);
        operand->tensor.stride[mode] += x->stride[n]; // a repeated label walks the diagonal
    }
    return POLYAD_OK;
}

// With no text, the output has the elided modes and then the letters that occur once. A text
// without "..." sums over the elided modes.
static polyad_status set_output(expression *e, const char *text) {
    char implicit[LETTERS + 4] = "...";
    for (int label = 0, used = 3; !text && label < LETTERS; label++)
        if (e->seen & ~e->repeated & pd_label_bit(label))
            implicit[used++] = ALPHABET[label];
    text = text ? text : implicit;
    term labels;
    PD_TRY(read_term(text, strlen(text), &labels));
    const int order = labels.letters + (labels.has_ellipsis ? e->elided : 0);
    PD_REQUIRE(order <= POLYAD_MAX_ORDER, "the output would have order %d, past the limit of %d",
               order, POLYAD_MAX_ORDER);
    uint8_t list[POLYAD_MAX_ORDER] = {0};
    list_labels(&labels, e->elided, list);
    e->out = (pd_labelled){.tensor.type = e->type};
    for (int n = 0; n < order; n++) {
        const pd_labels bit = pd_label_bit(list[n]);
        PD_REQUIRE(e->seen & bit, "the output's label %c is in no operand", ALPHABET[list[n]]);
        PD_REQUIRE(!(pd_labels_of(&e->out) & bit), "the output \"%s\" repeats a label", text);
        pd_add_mode(&e->out, list[n], e->extent[list[n]]);
    }
    return POLYAD_OK;
}

static void start(expression *e, bool is_einsum) {
    e->is_einsum = is_einsum;
    e->count = e->elided = 0;
    e->seen = e->repeated = 0;
}

static polyad_status parse(const char *spec, int count, const polyad_tensor *operands,
                           expression *e) {
    PD_REQUIRE_POINTER(spec);
    PD_REQUIRE_POINTER(operands);
    PD_REQUIRE(count >= 1 && count <= POLYAD_MAX_OPERANDS, "einsum takes 1 to %d operands, not %d",
               POLYAD_MAX_OPERANDS, count);
    start(e, true);
    char compact[LONGEST_SPEC + 1];
    int used = 0;
    for (const char *next = spec; *next; next++) {
        PD_REQUIRE(used < LONGEST_SPEC || *next == ' ', "\"%.40s...\" has too many labels", spec);
        if (*next != ' ')
            compact[used++] = *next;
    }
    compact[used] = '\0';
    const char *text = compact;
    for (int i = 0; i < count; i++) {
        const size_t length = strcspn(text, ",-");
        PD_REQUIRE((text[length] == ',') == (i < count - 1), "\"%s\" does not describe %d operands",
                   spec, count);
        PD_TRY(add_operand(e, &operands[i], text, length));
        text += length + (i < count - 1);
    }
    PD_REQUIRE(!*text || text[1] == '>', "\"%s\" has a \"-\" without a \">\"", spec);
    return set_output(e, *text ? text + 2 : NULL);
}

static polyad_status evaluate(expression *e, const int *path, polyad_tensor *out) {
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, e->out.tensor.type, e->out.tensor.order, e->out.tensor.extent,
                          &result));
    for (int i = 0; i < e->count; i++)
        PD_TRY(pd_check_apart(&result, "an operand", &e->operands[i].tensor));
    e->out.tensor = pd_view(&result);
    PD_TRY(pd_contract_all(e->count, e->operands, path, &e->out));
    return pd_output_close(&result, out);
}

polyad_status polyad_einsum(const char *spec, int count, const polyad_tensor *operands,
                            const int *path, polyad_tensor *out) {
    expression e;
    PD_TRY(parse(spec, count, operands, &e));
    const int *pair = path;
    for (int left = count; path && left > 1; left--, pair += 2)
        PD_REQUIRE(pair[0] != pair[1] && (unsigned)pair[0] < (unsigned)left &&
                       (unsigned)pair[1] < (unsigned)left,
                   "the path joins %d and %d when %d operands are left", pair[0], pair[1], left);
    return evaluate(&e, path, out);
}

static polyad_status check_steps(int count, int length, const int *steps) {
    PD_REQUIRE(length == 0 || (length > 0 && steps), "steps is NULL, or its length is negative");
    int left = count;
    for (int at = 0; at < length;) {
        const int taken = steps[at++];
        PD_REQUIRE(taken >= 1 && taken <= left,
                   "a step of the path takes %d operands when %d are left", taken, left);
        PD_REQUIRE(taken <= length - at, "the path ends within a step");
        uint32_t seen = 0;
        for (const int end = at + taken; at < end; at++) {
            PD_REQUIRE(steps[at] >= 0 && steps[at] < left,
                       "the path names operand %d when %d are left", steps[at], left);
            PD_REQUIRE(!(seen >> steps[at] & 1), "a step of the path names operand %d twice",
                       steps[at]);
            seen |= 1U << steps[at];
        }
        left -= taken - 1;
    }
    PD_REQUIRE(left == 1, "the path leaves %d operands, not one", left);
    return POLYAD_OK;
}

polyad_status polyad_einsum_steps(const char *spec, int count, const polyad_tensor *operands,
                                  int length, const int *steps, polyad_tensor *out) {
    expression e;
    PD_TRY(parse(spec, count, operands, &e));
    PD_TRY(check_steps(count, length, steps));
    int path[2 * POLYAD_MAX_OPERANDS];
    pd_path_of_steps(count, e.operands, pd_labels_of(&e.out), length, steps, path);
    return evaluate(&e, path, out);
}

polyad_status polyad_einsum_path(const char *spec, int count, const polyad_tensor *operands,
                                 int *path) {
    expression e;
    PD_TRY(parse(spec, count, operands, &e));
    PD_REQUIRE_POINTER(path);
    pd_choose_path(count, e.operands, pd_labels_of(&e.out), path);
    return POLYAD_OK;
}

polyad_status polyad_contract(const polyad_tensor *a, const char *a_labels, const polyad_tensor *b,
                              const char *b_labels, const char *out_labels, polyad_tensor *out) {
    PD_REQUIRE(a_labels && b_labels && out_labels, "a list of labels is NULL");
    expression e;
    start(&e, false);
    PD_TRY(add_operand(&e, a, a_labels, strlen(a_labels)));
    PD_TRY(add_operand(&e, b, b_labels, strlen(b_labels)));
    PD_TRY(set_output(&e, out_labels));
    return evaluate(&e, NULL, out);
}
