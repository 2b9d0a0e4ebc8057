#include "tensor/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local pd_failure latest;

const char *polyad_last_error(void) {
    return latest.message;
}

int polyad_last_errno(void) {
    return latest.system_error;
}

polyad_status polyad_fail(polyad_status status, const char *format, ...) {
    pd_failure failure = {0}; // an argument may be the previous message
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    if (latest.system_error && strstr(failure.message, latest.message))
        failure.system_error = latest.system_error;
    latest = failure;
    return status;
}

void pd_failure_get(pd_failure *failure) {
    *failure = latest;
}

void pd_failure_set(const pd_failure *failure) {
    latest = *failure;
}

void pd_failure_set_errno(int number) {
    latest.system_error = number;
}

static _Thread_local polyad_interrupter *interrupter;
static _Thread_local void *interrupter_context;

void polyad_interrupter_set(polyad_interrupter *interrupts, void *context) {
    interrupter = interrupts;
    interrupter_context = context;
}

static _Thread_local atomic_bool *shared_flag;

void pd_share_interruption(atomic_bool *is_interrupted) {
    shared_flag = is_interrupted;
}

polyad_status pd_check_interruption(void) {
    if (!(shared_flag && *shared_flag) && !(interrupter && interrupter(interrupter_context)))
        return POLYAD_OK;
    if (shared_flag)
        *shared_flag = true;
    return PD_FAIL(POLYAD_ERROR_INTERRUPTED, "interrupted");
}

const char *polyad_version(void) {
    return PD_VERSION;
}
