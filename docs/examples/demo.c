// Mixes four signals, separates them without knowing the mixture, and prints how well that went.
#include <polyad/ica.h>

#include <math.h>
#include <stdio.h>

enum {
    SOURCES = 4,
    SAMPLES = 20000
};

static const char *const NAMES[SOURCES] = {"sine", "square wave", "sawtooth", "pulses"};
static const double MIXING[SOURCES][SOURCES] = {
    {1.0, 0.8, -0.6, 0.9}, {-0.7, 1.0, 0.5, 0.8}, {0.6, -0.9, 1.0, 0.7}, {0.9, 0.5, 0.8, -1.0}};

static double signals[SAMPLES][SOURCES];
static double mixed[SAMPLES][SOURCES];
static double separated[SAMPLES][SOURCES];

static void generate(void) {
    for (int t = 0; t < SAMPLES; t++) {
        signals[t][0] = sqrt(2) * sin(0.05 * t);
        signals[t][1] = t % 202 < 101 ? 1 : -1;
        signals[t][2] = (t % 77 - 38) / 22.2;
        signals[t][3] = t % 331 < 3 ? 10.4 : -0.095;
        for (int channel = 0; channel < SOURCES; channel++)
            for (int source = 0; source < SOURCES; source++)
                mixed[t][channel] += MIXING[channel][source] * signals[t][source];
    }
}

// The ratio of signal to interference, in decibels, in the column that is most like the signal.
static double best_decibels(double (*columns)[SOURCES], int source) {
    double best = 0;
    for (int column = 0; column < SOURCES; column++) {
        double product = 0;
        double own = 0;
        double other = 0;
        for (int t = 0; t < SAMPLES; t++) {
            product += signals[t][source] * columns[t][column];
            own += signals[t][source] * signals[t][source];
            other += columns[t][column] * columns[t][column];
        }
        best = fmax(best, product * product / (own * other));
    }
    return 10 * log10(best / (1 - best));
}

int main(void) {
    generate();
    const polyad_tensor x = polyad_matrix_view(POLYAD_F64, mixed, SAMPLES, SOURCES);
    polyad_tensor y = polyad_matrix_view(POLYAD_F64, separated, SAMPLES, SOURCES);
    polyad_ica model = {0};
    if (polyad_ica_fit(&x, NULL, &model) != POLYAD_OK ||
        polyad_ica_transform(&model, &x, &y) != POLYAD_OK) {
        fprintf(stderr, "%s\n", polyad_last_error());
        polyad_ica_free(&model);
        return 1;
    }
    polyad_ica_free(&model);

    double worst = INFINITY;
    printf("Signal to interference, for %d signals mixed into %d channels:\n\n", SOURCES, SOURCES);
    printf("%-12s  %12s  %10s\n", "signal", "best channel", "after ICA");
    for (int source = 0; source < SOURCES; source++) {
        const double after = best_decibels(separated, source);
        printf("%-12s  %9.1f dB  %7.1f dB\n", NAMES[source], best_decibels(mixed, source), after);
        worst = fmin(worst, after);
    }
    return worst > 25 ? 0 : 1;
}
