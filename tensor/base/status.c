#include "tensor/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 1024
};

static _Thread_local char message[MESSAGE_SIZE];

const char *polyad_last_error(void) {
    return message;
}

polyad_status polyad_fail(polyad_status status, const char *format, ...) {
    char text[MESSAGE_SIZE] = ""; // an argument may be the previous message
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof text);
    return status;
}

static _Thread_local polyad_interrupter *interrupter;
static _Thread_local void *interrupter_context;

void polyad_interrupter_set(polyad_interrupter *interrupts, void *context) {
    interrupter = interrupts;
    interrupter_context = context;
}

polyad_status pd_check_interruption(void) {
    if (interrupter && interrupter(interrupter_context))
        return PD_FAIL(POLYAD_ERROR_INTERRUPTED, "interrupted");
    return POLYAD_OK;
}

const char *polyad_version(void) {
    return PD_VERSION;
}
