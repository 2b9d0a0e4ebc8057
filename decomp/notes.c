#include "decomp/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool needs_action;
} KINDS[] = {
    [POLYAD_NOTE_NOT_CONVERGED] = {.name = "not_converged", .needs_action = true},
    [POLYAD_NOTE_DEGENERATE] = {.name = "degenerate", .needs_action = true},
    [POLYAD_NOTE_CONSTANT_CHANNEL] = {.name = "constant_channel", .needs_action = true},
    [POLYAD_NOTE_SPIKE] = {.name = "spike", .needs_action = true},
    [POLYAD_NOTE_LOWER_RANK] = {.name = "lower_rank"},
    [POLYAD_NOTE_STANDARDIZED] = {.name = "standardized"},
    [POLYAD_NOTE_PADDING] = {.name = "padding"},
    [POLYAD_NOTE_BURSTS] = {.name = "bursts"},
    [POLYAD_NOTE_INSEPARABLE] = {.name = "inseparable", .needs_action = true},
    [POLYAD_NOTE_UNSTABLE] = {.name = "unstable", .needs_action = true},
    [POLYAD_NOTE_FALSE_OPTIMUM] = {.name = "false_optimum", .needs_action = true},
    [POLYAD_NOTE_CLIPPED] = {.name = "clipped", .needs_action = true},
    [POLYAD_NOTE_DROWNED] = {.name = "drowned", .needs_action = true},
    [POLYAD_NOTE_UNASSESSED] = {.name = "unassessed"},
    [POLYAD_NOTE_LOOSE] = {.name = "loose", .needs_action = true},
    [POLYAD_NOTE_INEXACT] = {.name = "inexact"},
    [POLYAD_NOTE_NOT_UNIQUE] = {.name = "not_unique", .needs_action = true},
    [POLYAD_NOTE_ESTIMATED_RANK] = {.name = "estimated_rank"},
    [POLYAD_NOTE_DOUBTFUL_RANK] = {.name = "doubtful_rank", .needs_action = true},
    [POLYAD_NOTE_ESTIMATED_ERROR] = {.name = "estimated_error"},
    [POLYAD_NOTE_INCOMPLETE] = {.name = "incomplete", .needs_action = true},
    [POLYAD_NOTE_UNCONFIRMED] = {.name = "unconfirmed", .needs_action = true},
    [POLYAD_NOTE_UNDETERMINED] = {.name = "undetermined", .needs_action = true},
    [POLYAD_NOTE_DAMPED] = {.name = "damped"},
    [POLYAD_NOTE_ERROR_NOT_MET] = {.name = "error_not_met", .needs_action = true},
};

const char *polyad_note_name(polyad_note_code code) {
    return (unsigned)code < sizeof KINDS / sizeof *KINDS ? KINDS[code].name : "unknown";
}

const polyad_note *polyad_notes_find(const polyad_notes *notes, polyad_note_code code) {
    for (int64_t i = 0; notes && i < notes->count; i++)
        if (notes->items[i].code == code)
            return &notes->items[i];
    return NULL;
}

polyad_status pd_note(polyad_notes *notes, polyad_note_code code, const char *format, ...) {
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    const size_t bytes = strlen(sentence) + 1;
    char *text = malloc(bytes);
    polyad_note *items = text ? malloc((size_t)(notes->count + 1) * sizeof *items) : NULL;
    if (!items) {
        free(text);
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate a note");
    }
    for (int64_t i = 0; i < notes->count; i++)
        items[i] = notes->items[i];
    items[notes->count++] = (polyad_note){.code = code,
                                          .needs_action = KINDS[code].needs_action,
                                          .text = memcpy(text, sentence, bytes)};
    free(notes->items);
    notes->items = items;
    return POLYAD_OK;
}

void pd_notes_remove(polyad_notes *notes, polyad_note_code code) {
    int64_t kept = 0;
    for (int64_t i = 0; i < notes->count; i++) {
        if (notes->items[i].code == code)
            free(notes->items[i].text);
        else
            notes->items[kept++] = notes->items[i];
    }
    notes->count = kept;
}

polyad_status pd_note_convergence(polyad_notes *notes, const polyad_convergence *convergence) {
    if (convergence->stop == POLYAD_CONVERGED || convergence->stop == POLYAD_CANCELLED)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_NOT_CONVERGED,
                   "The fit did not converge in %" PRId64 " iterations (residual %.2g): %s.",
                   convergence->iterations, convergence->residual,
                   convergence->stop == POLYAD_LIMIT ? "allow more iterations"
                                                     : "no step improves it further");
}

void pd_notes_free(polyad_notes *notes) {
    for (int64_t i = 0; i < notes->count; i++)
        free(notes->items[i].text);
    free(notes->items);
    *notes = (polyad_notes){0};
}

pd_list_text pd_describe_list(int64_t count, const int64_t *indices, const char *const *names,
                              int64_t first) {
    enum {
        LONGEST_NAME = 100,
        LONGEST_TAIL = 40
    };
    pd_list_text list = {.text = ""};
    char *end = list.text;
    int64_t i = 0;
    for (; i < count && end + LONGEST_NAME + LONGEST_TAIL < list.text + sizeof list.text; i++) {
        end = stpcpy(end, i == 0 ? "" : i < count - 1 ? ", " : " and ");
        const char *name = names ? names[indices[i]] : "";
        if (*name && strlen(name) <= LONGEST_NAME)
            end = stpcpy(end, name);
        else
            end += snprintf(end, LONGEST_NAME, "%" PRId64, first + indices[i]);
    }
    if (i < count)
        snprintf(end, LONGEST_TAIL - 5, " and %" PRId64 " more", count - i);
    return list;
}

polyad_status pd_note_missed_error(polyad_notes *notes, double error, double asked) {
    if (!(asked > 0 && error > asked))
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_ERROR_NOT_MET,
                   "The relative error is %.3g, since the ranks given or rounding do not allow "
                   "%.3g.",
                   error, asked);
}
