#include "cli/commands/commands.h"
#include "cli/workers/workers.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

static const char USAGE[] = "Usage: polyad COMMAND [ARGUMENT ...]\n"
                            "\n"
                            "  ica        separate a recording into independent components\n"
                            "  --version  print the version, the kernel set and the threads\n"
                            "\n"
                            "polyad COMMAND --help describes a command.\n";

static polyad_status dispatch(int count, char **words) {
    if (strcmp(words[0], "ica") == 0)
        return command_ica(count, words);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        fputs(USAGE, stdout);
    else if (strcmp(words[0], "--version") == 0)
        printf("polyad %s (%s kernels, %d threads)\n", polyad_version(), polyad_kernels(),
               polyad_threads());
    else
        return FAIL(POLYAD_ERROR_ARGUMENT, "there is no command \"%s\"; see polyad --help",
                    words[0]);
    return POLYAD_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs(USAGE, stderr);
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit fails a write, which is then cleaned up
    workers_start();
    const polyad_status status = dispatch(argc - 1, argv + 1);
    // A launcher ends all ranks when one exits with an error, so only the one that reports does.
    if (!workers_finish(status))
        return 0;
    fprintf(stderr, "polyad: %s\n", polyad_last_error());
    return status == POLYAD_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}
