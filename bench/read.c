// Times the command's reader on a file, without the start of a process. Prints the seconds.
#include "bench/clock.h"
#include "cli/formats/formats.h"

#include <math.h>

int main(int argc, char **argv) {
    polyad_blas_threads_end();
    double best = INFINITY;
    const double start = now();
    for (int round = 0; argc == 2 && (round < 3 || now() - start < 0.5); round++) {
        recording data;
        const double before = now();
        if (recording_read(1, (const char *[]){argv[1]}, &(read_options){0}, &data) ||
            recording_hold(&data, INFINITY)) {
            fprintf(stderr, "%s\n", polyad_last_error());
            return 1;
        }
        best = fmin(best, now() - before);
        release_kept();
    }
    printf("%g\n", best);
    return 0;
}
