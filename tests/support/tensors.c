// Random tensors, and linear algebra by plain loops.
#include "tests/support/support.h"

static uint64_t state = 20260101;

double uniform(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(state >> 11) + 0.5) * 0x1p-53;
}

double normal(void) {
    const double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

int64_t below(int64_t limit) {
    return (int64_t)(uniform() * (double)limit);
}

void shuffle(int count, int *values) {
    for (int i = 0; i < count; i++) {
        const int64_t j = below(i + 1);
        values[i] = i;
        values[i] = values[j];
        values[j] = i;
    }
}

polyad_type any_type(void) {
    return (polyad_type)(POLYAD_F32 + below(4));
}

bool is_complex(polyad_type type) {
    return type == POLYAD_C64 || type == POLYAD_C128;
}

double tolerance_of(polyad_type type) {
    return type == POLYAD_F32 || type == POLYAD_C64 ? 1e-4 : 1e-12;
}

double complex imaginary(double part) {
    return part * _Complex_I;
}

static void *address(const polyad_tensor *x, const int64_t *index) {
    int64_t offset = 0;
    for (int n = 0; n < x->order; n++)
        offset += index[n] * x->stride[n];
    return (char *)x->data + offset * (x->type == POLYAD_F32 ? 4 : x->type == POLYAD_C128 ? 16 : 8);
}

double complex get(const polyad_tensor *x, const int64_t *index) {
    const void *entry = address(x, index);
    if (is_complex(x->type))
        return x->type == POLYAD_C64 ? *(const float complex *)entry
                                     : *(const double complex *)entry;
    return x->type == POLYAD_F32 ? *(const float *)entry : *(const double *)entry;
}

void put(const polyad_tensor *x, const int64_t *index, double complex value) {
    void *entry = address(x, index);
    if (x->type == POLYAD_F32)
        *(float *)entry = (float)creal(value);
    else if (x->type == POLYAD_F64)
        *(double *)entry = creal(value);
    else if (x->type == POLYAD_C64)
        *(float complex *)entry = (float complex)value;
    else
        *(double complex *)entry = value;
}

double complex cell(const polyad_tensor *x, int64_t row, int64_t column) {
    return get(x, (int64_t[POLYAD_MAX_ORDER]){row, column});
}

double at(const polyad_tensor *x, int64_t row, int64_t column) {
    return creal(cell(x, row, column));
}

void set(const polyad_tensor *x, int64_t row, int64_t column, double complex value) {
    put(x, (int64_t[POLYAD_MAX_ORDER]){row, column}, value);
}

double item(const polyad_tensor *vector, int64_t index) {
    return at(vector, index, 0);
}

bool next_index(int order, const int64_t *extent, int64_t *index) {
    for (int n = order - 1; n >= 0; n--) {
        if (++index[n] < extent[n])
            return true;
        index[n] = 0;
    }
    return false;
}

polyad_tensor *zeros(polyad_type type, int order, const int64_t *extent) {
    polyad_tensor *x = empty();
    OK(polyad_tensor_new(type, order, extent, x));
    return x;
}

static polyad_tensor *randomized(polyad_tensor *x) {
    EACH_INDEX (index, x) {
        const double real = normal();
        put(x, index, is_complex(x->type) ? real + imaginary(normal()) : real);
    }
    return x;
}

polyad_tensor *gaussian(polyad_type type, int order, const int64_t *extent) {
    return randomized(zeros(type, order, extent));
}

static polyad_tensor *strided(polyad_type type, int order, const int64_t *extent, bool may_repeat) {
    int *modes = kept_memory(sizeof(int[POLYAD_MAX_ORDER]));
    shuffle(order, modes);
    const int64_t style = below(4); // row-major, permuted, or twice as likely anything
    int64_t stride[POLYAD_MAX_ORDER] = {0};
    int64_t span = style > 1 && below(4) == 0 ? 2 : 1;
    int64_t origin = 0;
    const polyad_tensor shape = polyad_tensor_view(type, NULL, order, extent, NULL);
    for (int i = order - 1; i >= 0; i--) {
        const int n = style == 0 ? i : modes[i];
        const int64_t twist = style > 1 ? below(order > 6 ? 24 : 8) : -1;
        if (twist == 0 && may_repeat)
            continue;
        stride[n] = twist == 1 ? -span : span;
        origin += twist == 1 && shape.extent[n] > 0 ? span * (shape.extent[n] - 1) : 0;
        span *= shape.extent[n] + (twist == 2 || shape.extent[n] == 0);
    }
    const size_t bytes = polyad_type_size(type);
    polyad_tensor *x = empty();
    *x =
        polyad_tensor_view(type, (char *)kept_memory((size_t)span * bytes) + (size_t)origin * bytes,
                           order, extent, stride);
    return randomized(x);
}

polyad_tensor *strided_input(polyad_type type, int order, const int64_t *extent) {
    polyad_tensor *x = strided(type, order, extent, true);
    x->read_only = true;
    return x;
}

polyad_tensor *strided_output(polyad_type type, int order, const int64_t *extent) {
    return strided(type, order, extent, false);
}

polyad_tensor *any_tensor(int lowest_order, double entries) {
    const int order = lowest_order + (int)below((below(6) ? 5 : 13) - lowest_order);
    int64_t extent[POLYAD_MAX_ORDER] = {0};
    for (int n = 0; n < order; n++) {
        extent[n] =
            below(60) ? (int64_t)fmax(1, pow(entries, 1.0 / (order - n)) * (0.2 + uniform()) + 0.5)
                      : 0;
        extent[n] = extent[n] > 300 && entries < 1e4 ? 300 : extent[n];
        entries /= fmax(1, (double)extent[n]);
    }
    return strided_input(any_type(), order, extent);
}

polyad_tensor *any_output(const polyad_tensor *like) {
    return below(3) ? strided_output(like->type, like->order, like->extent) : empty();
}

polyad_tensor *unpacked(const polyad_symmetric *a) {
    polyad_tensor *x = empty();
    OK(polyad_symmetric_unpack(a, x));
    return x;
}

polyad_symmetric *pack(const polyad_tensor *x) {
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetrize(x, a));
    return a;
}

double relative_distance(const polyad_tensor *actual, const polyad_tensor *expected) {
    double sum = 0;
    const double norm = norm_of(expected);
    EACH_INDEX (i, expected)
        sum += pow(cabs(get(actual, i) - get(expected, i)) / norm, 2);
    return sqrt(sum);
}

polyad_tensor *noisy(polyad_tensor *x, double share) {
    const polyad_tensor *noise = gaussian(x->type, x->order, x->extent);
    const double factor = share * norm_of(x) / norm_of(noise);
    EACH_INDEX (i, x)
        put(x, i, get(x, i) + factor * get(noise, i));
    return x;
}

polyad_tensor *copy_as(polyad_type type, const polyad_tensor *x) {
    polyad_tensor *copy = zeros(type, x->order, x->extent);
    EACH_INDEX (index, x)
        put(copy, index, get(x, index));
    return copy;
}

polyad_tensor *times_mode(const polyad_tensor *x, const polyad_tensor *u, int mode) {
    polyad_tensor shape = *x;
    shape.extent[mode] = u->extent[0];
    polyad_tensor *y = zeros(is_complex(x->type) || is_complex(u->type) ? POLYAD_C128 : POLYAD_F64,
                             x->order, shape.extent);
    EACH_INDEX (index, y) {
        const int64_t j = index[mode];
        double complex sum = 0;
        for (index[mode] = 0; index[mode] < x->extent[mode]; index[mode]++)
            sum += get(x, index) * cell(u, j, index[mode]);
        index[mode] = j;
        put(y, index, sum);
    }
    return y;
}

polyad_tensor *product(const polyad_tensor *a, const polyad_tensor *b) {
    CHECK(a->extent[1] == b->extent[0]);
    return times_mode(b, a, 0);
}

polyad_tensor *adjoint(const polyad_tensor *a) {
    polyad_tensor *b = zeros(a->type, SHAPE(a->extent[1], a->extent[0]));
    EACH_INDEX (index, b)
        put(b, index, conj(cell(a, index[1], index[0])));
    return b;
}

polyad_tensor *identity(int64_t size) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(size, size));
    for (int64_t i = 0; i < size; i++)
        set(x, i, i, 1);
    return x;
}

polyad_tensor *pair_rotation(int64_t size, double largest_angle) {
    const int64_t p = below(size);
    const int64_t q = (p + 1 + below(size - 1)) % size;
    const double angle = (2 * uniform() - 1) * largest_angle;
    polyad_tensor *turn = identity(size);
    set(turn, p, p, cos(angle));
    set(turn, q, q, cos(angle));
    set(turn, p, q, sin(angle));
    set(turn, q, p, -sin(angle));
    return turn;
}

// Gram-Schmidt, twice over for accuracy.
polyad_tensor *orthonormal(polyad_type type, int64_t rows, int64_t columns) {
    polyad_tensor *q = gaussian(is_complex(type) ? POLYAD_C128 : POLYAD_F64, SHAPE(rows, columns));
    for (int64_t step = 0; step < 2 * columns; step++) {
        const int64_t j = step / 2;
        for (int64_t k = 0; k <= j; k++) {
            double complex overlap = 0;
            for (int64_t i = 0; i < rows; i++)
                overlap += conj(cell(q, i, k)) * cell(q, i, j);
            for (int64_t i = 0; i < rows; i++)
                set(q, i, j,
                    k < j ? cell(q, i, j) - overlap * cell(q, i, k)
                          : cell(q, i, j) / sqrt(creal(overlap)));
        }
    }
    return copy_as(type, q);
}

polyad_tensor *symmetric_gaussian(polyad_type type, int order, int64_t dimension) {
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < order; n++)
        extent[n] = dimension;
    polyad_tensor *x = strided_output(type, order, extent);
    EACH_INDEX (index, x) {
        int64_t sorted[POLYAD_MAX_ORDER] = {0};
        for (int64_t value = 0, count = 0; value < dimension; value++)
            for (int n = 0; n < order; n++)
                if (index[n] == value)
                    sorted[count++] = value;
        put(x, index, get(x, sorted));
    }
    return x;
}

double norm_of(const polyad_tensor *x) {
    double sum = 0;
    EACH_INDEX (index, x)
        sum += pow(cabs(get(x, index)), 2);
    return sqrt(sum);
}

double crosstalk(const polyad_tensor *g) {
    bool *is_found = kept_memory((size_t)g->extent[1]);
    double worst = 0;
    for (int64_t i = 0; i < g->extent[0]; i++) {
        int64_t strongest = 0;
        for (int64_t j = 0; j < g->extent[1]; j++)
            strongest = cabs(cell(g, i, j)) > cabs(cell(g, i, strongest)) ? j : strongest;
        for (int64_t j = 0; j < g->extent[1]; j++) {
            const double ratio =
                j == strongest ? is_found[j] : cabs(cell(g, i, j) / cell(g, i, strongest));
            worst = isnan(ratio) ? INFINITY : fmax(worst, ratio);
        }
        is_found[strongest] = true;
    }
    return worst;
}
