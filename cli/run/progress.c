#include "cli/run/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char CLEAR_LINE[] = "\r\033[K";
static const double SECONDS_PER_TICK = 0.25;

static pthread_mutex_t terminal = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_running, is_shown, is_deferring;
static atomic_int deferred_signal;
static const char *_Atomic stage_name = "reading";
static atomic_llong iterations = -1, percent = -1;
static _Atomic double latest_residual;

// A thread of its own keeps the line moving while the library is in a long call.
static void *show_line(void *unused) {
    for (int tick = 1; is_running; tick++) {
        nanosleep(&(struct timespec){.tv_sec = 0, .tv_nsec = (long)(SECONDS_PER_TICK * 1e9)}, NULL);
        char detail[80] = "";
        if (iterations >= 0)
            snprintf(detail, sizeof detail, ", iteration %lld, residual %.1e", iterations,
                     latest_residual);
        else if (percent >= 0)
            snprintf(detail, sizeof detail, ", %lld%%", percent);
        pthread_mutex_lock(&terminal);
        if (is_running && tick > 1) {
            is_shown = true;
            fprintf(stderr, "%s%s%s, %.0f s", CLEAR_LINE, stage_name, detail,
                    tick * SECONDS_PER_TICK);
        }
        pthread_mutex_unlock(&terminal);
    }
    return unused;
}

static void stop_by(int number) {
    static const char MESSAGE[] = "polyad: stopped; nothing was written\n";
    if (is_shown)
        (void)!write(STDERR_FILENO, CLEAR_LINE, sizeof CLEAR_LINE - 1);
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number) {
    if (is_deferring)
        deferred_signal = number;
    else
        stop_by(number);
}

void progress_start(bool shows_line) {
    const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++)
        if (signal(stops[i], on_signal) == SIG_IGN) // as under nohup
            signal(stops[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit fails a write, which is then cleaned up
    pthread_t thread;
    is_running = shows_line && isatty(STDERR_FILENO);
    if (is_running && pthread_create(&thread, NULL, show_line, NULL) == 0)
        pthread_detach(thread);
}

void progress_finish(void) {
    pthread_mutex_lock(&terminal);
    if (is_shown)
        fputs(CLEAR_LINE, stderr);
    is_running = is_shown = false;
    pthread_mutex_unlock(&terminal);
}

void progress_stage(const char *stage) {
    stage_name = stage;
    iterations = percent = -1;
}

void progress_share(int64_t done, int64_t total) {
    percent = 100 * done / total;
}

bool progress_iteration(void *context, int64_t iteration, double residual) {
    (void)context;
    latest_residual = residual;
    iterations = iteration;
    return true;
}

void defer_signals(void) {
    is_deferring = true;
}

polyad_status check_signals(void) {
    return deferred_signal ? FAIL(POLYAD_ERROR_IO, "stopped") : POLYAD_OK;
}

void obey_signals(void) {
    if (deferred_signal)
        stop_by(deferred_signal);
}
