#include "tests/cli/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

outcome run_program(const char *path, const char *const *words) {
    CHECK(chdir(scratch(".")) == 0);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child = 0;
    int status = 0;
    CHECK(posix_spawn(&child, path, &files, NULL, (char *const *)words, environ) == 0);
    CHECK(waitpid(child, &status, 0) == child);
    posix_spawn_file_actions_destroy(&files);
    return (outcome){.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                     .output = read_file("stdout"),
                     .errors = read_file("stderr")};
}

void expect_success(outcome result) {
    cr_assert(result.exit_code == 0 && !*result.errors, "exit code %d: %s", result.exit_code,
              result.errors);
}

void expect_failure(outcome result, const char *words) {
    cr_assert(result.exit_code > 0 && strstr(result.errors, words),
              "expected \"%s\", got exit code %d: %s", words, result.exit_code, result.errors);
    CHECK(strchr(result.errors, '\n')[1] == '\0' && !*result.output && access("out", F_OK) != 0);
}
