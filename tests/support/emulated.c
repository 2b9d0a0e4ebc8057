// Criterion starts the program anew for each test. The kernel cannot run a foreign program by
// itself, so this execve, which takes the place of libc's, puts the emulator in front.
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_WORDS = 64
};

int execve(const char *path, char *const argv[], char *const envp[]) {
    const char *emulated[MOST_WORDS + 1] = {EMULATOR, "-0", argv[0], path};
    for (int from = 1, to = 4; argv[0] && argv[from] && to < MOST_WORDS; from++, to++)
        emulated[to] = argv[from];
    return (int)syscall(SYS_execve, EMULATOR, emulated, envp);
}
