#include "cli/commands/commands.h"
#include "cli/run/kept.h"
#include "cli/run/progress.h"
#include "cli/workers/workers.h"

#include <stdio.h>
#include <string.h>

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

static const struct {
    const char *name, *help;
    command *run;
} COMMANDS[] = {
    {.name = "ica", .help = "separate a recording into independent components", .run = command_ica},
    {.name = "apply", .help = "give a model's sources in a recording", .run = command_apply},
    {.name = "clean",
     .help = "write a recording without some of its components",
     .run = command_clean},
    {.name = "whiten",
     .help = "give a recording's principal components, or its white channels",
     .run = command_whiten},
    {.name = "decompose",
     .help = "fit a Tucker, CP or train model, diagonalize, or find eigenpairs",
     .run = command_decompose},
    {.name = "cumulant",
     .help = "give a recording's cumulant or moment tensor",
     .run = command_cumulant},
    {.name = "symmetric",
     .help = "build, add, scale or contract a symmetric tensor",
     .run = command_symmetric},
    {.name = "convert",
     .help = "write a recording, or a part of it, in another format",
     .run = command_convert},
    {.name = "info", .help = "describe a file or a model", .run = command_info},
};

static void print_usage(FILE *stream) {
    fputs("Usage: polyad COMMAND [ARGUMENT ...]\n\n", stream);
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        fprintf(stream, "  %-11s%s\n", COMMANDS[i].name, COMMANDS[i].help);
    fputs("  --version  print the version, the BLAS, the kernel set and the threads\n\n"
          "polyad COMMAND --help describes a command, with an example.\n",
          stream);
}

static polyad_status dispatch(int count, char **words) {
    // Ranks share an ICA fit, and leave all else to the first.
    if (workers_get().rank > 0 && strcmp(words[0], "ica") != 0)
        return POLYAD_OK;
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        if (strcmp(words[0], COMMANDS[i].name) == 0)
            return COMMANDS[i].run(count, words);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        print_usage(stdout);
    else if (strcmp(words[0], "--version") == 0)
        printf("polyad %s\nBLAS: %s\nkernels: %s\nthreads: %d\n", polyad_version(), polyad_blas(),
               polyad_kernels(), polyad_threads());
    else
        return FAIL(POLYAD_ERROR_ARGUMENT, "there is no command \"%s\"; see polyad --help",
                    words[0]);
    return POLYAD_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    polyad_blas_threads_end();
    workers_start();
    progress_start(workers_get().rank == 0);
    polyad_status status = dispatch(argc - 1, argv + 1);
    progress_finish();
    if (status != POLYAD_OK)
        obey_signals();
    else if (fflush(stdout) != 0 || ferror(stdout))
        status = FAIL(POLYAD_ERROR_IO, "cannot write to the standard output");
    // A launcher ends all ranks when one exits with an error, so only the one that reports does.
    const bool reports = workers_finish(status);
    if (reports)
        fprintf(stderr, "polyad: %s\n", polyad_last_error());
    release_kept();
    return !reports ? 0 : status == POLYAD_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}
