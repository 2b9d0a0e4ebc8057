// Checks that report to Criterion only when they fail, since each report crosses a process
// boundary.
#include "tests/support/support.h"

void expect_true(bool holds, const char *text, const char *file, int line) {
    if (!holds)
        cr_assert_fail("%s:%d: %s does not hold (%s kernels)", file, line, text, polyad_kernels());
}

void expect_status(polyad_status actual, polyad_status expected, const char *words,
                   const char *text, const char *file, int line) {
    if (actual != expected || !strstr(polyad_last_error(), words))
        cr_assert_fail("%s:%d: %s gave status %d, \"%s\"; expected %d, \"%s\"", file, line, text,
                       actual, polyad_last_error(), expected, words);
}

void expect_near(double complex actual, double complex expected, double tolerance, const char *text,
                 const char *file, int line) {
    if (!(cabs(actual - expected) <= tolerance))
        cr_assert_fail("%s:%d: %s is %.12g%+.3gi, not %.12g%+.3gi within %.2g (%s kernels)", file,
                       line, text, creal(actual), cimag(actual), creal(expected), cimag(expected),
                       tolerance, polyad_kernels());
}

void expect_same(const polyad_tensor *actual, const polyad_tensor *expected, double tolerance,
                 const char *text, const char *file, int line) {
    expect_true(
        actual->order == expected->order &&
            memcmp(actual->extent, expected->extent, (size_t)actual->order * sizeof(int64_t)) == 0,
        "an equal shape", file, line);
    double largest = 0;
    EACH_INDEX (index, expected)
        largest = fmax(largest, cabs(get(expected, index)));
    EACH_INDEX (index, expected)
        expect_near(get(actual, index), get(expected, index), tolerance * largest, text, file,
                    line);
}

void under_each_kernel_set(void (*check)(void)) {
    static const char *const SETS[] = {"baseline", "avx2", "avx512"};
    OK(polyad_kernels_select(SETS[0]));
    for (int i = 0; i < 3 && polyad_kernels_select(SETS[i]) == POLYAD_OK; i++) {
        check();
        release_all();
    }
}

void expect_note(const polyad_notes *notes, polyad_note_code code, const char *words,
                 const char *file, int line) {
    const polyad_note *note = polyad_notes_find(notes, code);
    cr_assert(note && strstr(note->text, words), "%s:%d: the note %s is \"%s\"", file, line,
              polyad_note_name(code), note ? note->text : "missing");
}
