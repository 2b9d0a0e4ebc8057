#include "decomp/stack/each.h"

#include "decomp/solvers/rounds.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    CODES = 64,
    LONGEST_QUOTE = 440
};

typedef struct {
    const pd_stack_job *job;
    int64_t first_number;
    atomic_bool is_cancelled;
    uint64_t *codes; // of each tensor's notes, as bits
    pthread_mutex_t lock;
    // Under the lock:
    pd_monitor monitor;
    polyad_convergence worst;
    struct quote {
        int64_t tensor; // the first with this code, plus 1
        char text[LONGEST_QUOTE];
    } * quotes;
} stack_run;

static bool goes_on(void *context, int64_t iteration, double residual) {
    (void)iteration, (void)residual;
    return !((stack_run *)context)->is_cancelled;
}

static void add_convergence(polyad_convergence *worst, polyad_convergence other, int64_t tensors) {
    worst->stop = other.stop > worst->stop ? other.stop : worst->stop;
    worst->residual = other.residual > worst->residual ? other.residual : worst->residual;
    worst->iterations += tensors;
}

static void record_notes(stack_run *run, pd_turn *turn) {
    pthread_mutex_lock(&run->lock);
    for (int64_t k = 0; k < turn->notes.count; k++) {
        const polyad_note *note = &turn->notes.items[k];
        struct quote *quote = &run->quotes[note->code];
        run->codes[turn->index] |= UINT64_C(1) << note->code;
        if (quote->tensor == 0 || quote->tensor > turn->index + 1) {
            quote->tensor = turn->index + 1;
            snprintf(quote->text, sizeof quote->text, "%s", note->text);
        }
    }
    pthread_mutex_unlock(&run->lock);
    pd_notes_free(&turn->notes);
}

static polyad_status solve_some(void *context, int64_t first, int64_t count) {
    stack_run *run = context;
    const pd_stack_job *job = run->job;
    const polyad_tensor rows = pd_stack_rows(job->stack);
    PD_AUTO(pd_scope) scope = {0};
    pd_turn turn = {.tensor = *job->stack, .control = *job->control};
    turn.tensor.entries = pd_select(&rows, 0, first);
    turn.control.progress = goes_on;
    turn.control.context = run;
    if (job->prepare)
        PD_TRY(job->prepare(job->context, &scope, &turn.room));
    polyad_convergence worst = {0};
    for (turn.index = first; turn.index < first + count && !run->is_cancelled; turn.index++) {
        turn.tensor.entries.data = pd_advance(rows.type, rows.data, turn.index * rows.stride[0]);
        turn.convergence = (polyad_convergence){0};
        const polyad_status status = job->solve(job->context, &turn);
        if (turn.notes.count > 0)
            record_notes(run, &turn);
        // Only the caller's thread learns of an interruption, and has to tell the others.
        if (status == POLYAD_ERROR_INTERRUPTED || turn.convergence.stop == POLYAD_CANCELLED)
            run->is_cancelled = true;
        else if (status != POLYAD_OK && status != POLYAD_ERROR_ARGUMENT)
            return PD_FAIL(status, "tensor %" PRId64 ": %s", run->first_number + turn.index,
                           polyad_last_error());
        else
            PD_TRY(status);
        add_convergence(&worst, turn.convergence, status == POLYAD_OK);
    }
    pthread_mutex_lock(&run->lock);
    add_convergence(&run->worst, worst, worst.iterations);
    run->monitor.convergence.residual = run->worst.residual;
    pthread_mutex_unlock(&run->lock);
    return POLYAD_OK;
}

static polyad_status merge_notes(const stack_run *run, int code, polyad_notes *notes) {
    const int64_t count = pd_tensors_in(run->job->stack);
    PD_AUTO(pd_scope) scope = {0};
    int64_t *tensors = pd_scope_array(&scope, count, sizeof *tensors);
    PD_TRY(scope.status);
    int64_t noted = 0;
    for (int64_t k = 0; k < count; k++)
        if (run->codes[k] >> code & 1)
            tensors[noted++] = k;
    const pd_list_text list = pd_describe_list(noted, tensors, NULL, run->first_number);
    return pd_note(notes, (polyad_note_code)code,
                   noted == 1 ? "Tensor %s: %s" : "Tensors %s have a note like the first one's: %s",
                   list.text, run->quotes[code].text);
}

polyad_status pd_solve_each(const pd_stack_job *job, polyad_convergence *convergence,
                            polyad_notes *notes) {
    const int64_t count = pd_tensors_in(job->stack);
    PD_AUTO(pd_scope) scope = {0};
    stack_run run = {.job = job,
                     .first_number = job->numbering ? job->numbering->first_index : 0,
                     .codes = pd_scope_zeros(&scope, count, sizeof *run.codes),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .monitor = {.control = *job->control},
                     .quotes = pd_scope_zeros(&scope, CODES, sizeof *run.quotes)};
    PD_TRY(scope.status);
    PD_TRY(pd_check_control(job->control));
    PD_TRY(pd_run_rounds(&(pd_rounds){.count = count,
                                      .together = job->together,
                                      .cycles = 1e5 / (double)job->together,
                                      .run = solve_some,
                                      .context = &run},
                         &run.monitor));
    *convergence = run.worst;
    if (pd_is_cancelled(&run.monitor) || run.is_cancelled)
        convergence->stop = POLYAD_CANCELLED;
    for (int code = 0; code < CODES; code++)
        if (run.quotes[code].tensor)
            PD_TRY(merge_notes(&run, code, notes));
    return POLYAD_OK;
}
