#include "cli/formats/table/margins.h"

#include "cli/recording/clock.h"

#include <math.h>
#include <sys/param.h>

// A few numbers are in order by chance, or by design.
enum {
    FEWEST_EVEN = 4,
    FEWEST_RISING = 10,
    FEWEST_UNDER_HEADING = 12,
    MANY_ROWS = 33
};

// 2 if a row rises or falls in equal steps, 1 if it only rises or falls, and otherwise 0.
static int order_of(const polyad_tensor *matrix, int64_t row, int64_t fewest_rising) {
    const int64_t count = matrix->extent[1];
    const double step =
        (value_at(matrix, row, count - 1) - value_at(matrix, row, 0)) / (double)(count - 1);
    bool is_even = count >= FEWEST_EVEN;
    for (int64_t c = 1; c < count; c++) {
        const double change = value_at(matrix, row, c) - value_at(matrix, row, c - 1);
        if (!(change * step > 0))
            return 0;
        is_even &= fabs(change - step) <= fabs(step) / 100;
    }
    return is_even ? 2 : count >= fewest_rising;
}

static int lead_of(const polyad_tensor *matrix, int64_t fewest_rising) {
    if (matrix->extent[0] < 2 || matrix->extent[1] < 3)
        return 0;
    const int own = order_of(matrix, 0, fewest_rising);
    return own > MAX(order_of(matrix, 1, fewest_rising),
                     order_of(matrix, matrix->extent[0] - 1, fewest_rising))
               ? own
               : 0;
}

static bool is_whole(const polyad_tensor *matrix, int64_t row) {
    bool answer = true;
    for (int64_t c = 0; c < matrix->extent[1]; c++)
        answer &= !(value_at(matrix, row, c) != round(value_at(matrix, row, c)));
    return answer;
}

bool first_row_is_axis(const polyad_tensor *matrix) {
    if (matrix->extent[0] < 3 || matrix->extent[1] < 3)
        return false;
    // Between two axes the corner is empty or 0.
    const double corner = value_at(matrix, 0, 0);
    const polyad_tensor right = range_of(matrix, 1, 1, matrix->extent[1] - 1);
    const polyad_tensor below = range_of(matrix, 0, 1, matrix->extent[0] - 1);
    const polyad_tensor turned = transposed(&below);
    if (isnan(corner)
            ? lead_of(&right, FEWEST_EVEN) || (lead_of(&right, 3) && lead_of(&turned, 3))
            : corner == 0 && lead_of(&right, FEWEST_RISING) && lead_of(&turned, FEWEST_RISING))
        return true;
    return lead_of(matrix, FEWEST_RISING) &&
           (matrix->extent[1] >= FEWEST_RISING || matrix->extent[0] >= MANY_ROWS ||
            (is_whole(matrix, 0) && !is_whole(matrix, 1)));
}

bool first_column_is_axis(const polyad_tensor *matrix, bool has_headings, bool has_row_axis) {
    const polyad_tensor turned = transposed(matrix);
    const int64_t rows = matrix->extent[0];
    if (has_row_axis)
        return lead_of(&turned, FEWEST_EVEN);
    if (rows >= MANY_ROWS && matrix->extent[1] > 1 && runs_like_clock(matrix, 0) &&
        !runs_like_clock(matrix, matrix->extent[1] - 1))
        return true;
    return rows >= (has_headings ? FEWEST_UNDER_HEADING : MANY_ROWS) && lead_of(&turned, rows) == 2;
}
