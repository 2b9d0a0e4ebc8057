// A tensor as text for people, in nested brackets.
#include "tensor/dense/check.h"
#include "tensor/files/file.h"

#include <polyad/tensor/files.h>

#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    DEFAULT_DIGITS = 6,
    DEFAULT_ENTRIES = 1000,
    EDGE = 3,
    LINE_WIDTH = 100
};

typedef struct {
    const polyad_tensor *x;
    FILE *file; // NULL while the widest entry is sought
    int digits, width;
    int64_t edge; // the indices shown at each end of a mode
    int column;
    int error;
} printer;

static void put(printer *p, int width, const char *text) {
    if (p->file && !p->error && fprintf(p->file, "%*s", width, text) < 0)
        p->error = errno ? errno : EIO;
    p->column = *text == '\n' ? 0 : p->column + (int)pd_max(width, (int64_t)strlen(text));
}

static double without_signed_nan(double value) {
    return isnan(value) ? fabs(value) : value;
}

static void put_entry(printer *p, int64_t offset) {
    const pd_scalar value = pd_get(p->x->type, p->x->data, offset);
    char text[64];
    int length = snprintf(text, sizeof text, "%.*g", p->digits, without_signed_nan(creal(value)));
    if (pd_is_complex(p->x->type))
        length += snprintf(text + length, sizeof text - (size_t)length, "%+.*gi", p->digits,
                           without_signed_nan(cimag(value)));
    p->width = length > p->width ? length : p->width;
    put(p, p->width, text);
}

// Entries share a line while they fit, rows have one each, and larger slices a blank one between.
static void separate(printer *p, int mode) {
    const int inner_modes = p->x->order - 1 - mode;
    if (inner_modes == 0 && p->column + 2 + p->width + p->x->order <= LINE_WIDTH) {
        put(p, 2, "");
        return;
    }
    put(p, 0, inner_modes > 1 ? "\n\n" : "\n");
    put(p, mode + 1, "");
}

static void put_slice(printer *p, int mode, int64_t offset) {
    if (mode == p->x->order) {
        put_entry(p, offset);
        return;
    }
    const int64_t extent = p->x->extent[mode];
    put(p, 0, "[");
    for (int64_t i = 0; i < extent && !p->error; i++) {
        if (i > 0)
            separate(p, mode);
        if (i == p->edge && extent > 2 * p->edge) {
            put(p, 0, "...");
            separate(p, mode);
            i = extent - p->edge;
        }
        put_slice(p, mode + 1, offset + i * p->x->stride[mode]);
    }
    put(p, 0, "]");
}

static int64_t shown_entries(const polyad_tensor *x, int64_t edge) {
    int64_t count = 1;
    for (int n = 0; n < x->order; n++)
        count *= pd_min(x->extent[n], 2 * edge);
    return count;
}

polyad_status polyad_print(FILE *file, const polyad_tensor *x,
                           const polyad_print_options *options) {
    PD_REQUIRE_POINTER(file);
    PD_TRY(pd_check_tensor("x", x));
    const polyad_print_options given = options ? *options : (polyad_print_options){0};
    PD_REQUIRE(given.digits >= 0 && given.digits <= DBL_DECIMAL_DIG,
               "digits must be 1 to %d, or 0 for the default, not %d", DBL_DECIMAL_DIG,
               given.digits);
    PD_REQUIRE(given.most_entries >= 0, "most_entries is negative");
    const int64_t most = given.most_entries ? given.most_entries : DEFAULT_ENTRIES;
    const int64_t size = polyad_tensor_size(x);
    printer p = {.x = x,
                 .digits = given.digits ? given.digits : DEFAULT_DIGITS,
                 .edge = size <= most ? size : EDGE};
    while (p.edge > 1 && shown_entries(x, p.edge) > most)
        p.edge--;
    if (size > 0)
        put_slice(&p, 0, 0);
    p.file = file;
    put(&p, 0, polyad_type_name(x->type));
    put(&p, 0, ", ");
    put(&p, 0, PD_SHAPE(x));
    put(&p, 0, "\n");
    if (size > 0)
        put_slice(&p, 0, 0);
    put(&p, 0, size > 0 ? "\n" : "[]\n");
    if (!p.error && fflush(file) != 0)
        p.error = errno;
    errno = p.error;
    return p.error ? pd_file_error("print", "the tensor") : POLYAD_OK;
}
