// Runs the polyad command in the test's scratch folder.
#pragma once

#include "tests/support/signals.h"

typedef struct {
    int exit_code;
    const char *output, *errors;
} outcome;

outcome run_program(const char *path, const char *const *words);

#define RUN(...) run_program(POLYAD_COMMAND, (const char *const[]){"polyad", __VA_ARGS__, NULL})

// The command succeeds; or fails with one line that has these words, and writes no folder "out".
void expect_success(outcome result);
void expect_failure(outcome result, const char *words);
