// The Hungarian method (Kuhn 1955) maximizes the sum of gains[r, partner[r]] in cubic time: each
// row in turn enters along a shortest augmenting path.
#include "decomp/assignment.h"

#include <math.h>

enum {
    NONE = -1
};

typedef struct {
    double price;     // makes every reduced cost non-negative, and zero on the assignment
    double distance;  // from the entering row
    int64_t owner;    // the row that has this column
    int64_t previous; // the column through whose owner the path arrives
    bool is_settled;
} column_state;

// Returns the nearest free column.
static int64_t find_path(const polyad_tensor *gains, int64_t entering, column_state *columns) {
    const int64_t count = gains->extent[1];
    for (int64_t j = 0; j < count; j++)
        columns[j] = (column_state){.price = columns[j].price,
                                    .distance = INFINITY,
                                    .owner = columns[j].owner,
                                    .previous = NONE,
                                    .is_settled = false};
    for (int64_t row = entering, through = NONE;; row = columns[through].owner) {
        const double base =
            through == NONE
                ? 0
                : columns[through].distance + *pd_at(gains, row, through) - columns[through].price;
        int64_t nearest = NONE;
        for (int64_t j = 0; j < count; j++) {
            const double distance = base + columns[j].price - *pd_at(gains, row, j);
            if (columns[j].is_settled)
                continue;
            if (distance < columns[j].distance) {
                columns[j].distance = distance;
                columns[j].previous = through;
            }
            nearest =
                nearest == NONE || columns[j].distance < columns[nearest].distance ? j : nearest;
        }
        columns[nearest].is_settled = true;
        through = nearest;
        if (columns[nearest].owner == NONE)
            return nearest;
    }
}

polyad_status pd_assign(const polyad_tensor *gains, int64_t *column_of_row) {
    const int64_t count = gains->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    column_state *columns = pd_scope_array(&scope, count, sizeof *columns);
    PD_TRY(scope.status);
    for (int64_t j = 0; j < count; j++)
        columns[j] = (column_state){.owner = NONE};
    for (int64_t row = 0; row < gains->extent[0]; row++) {
        const int64_t end = find_path(gains, row, columns);
        for (int64_t j = 0; j < count; j++)
            columns[j].price +=
                columns[j].is_settled ? columns[end].distance - columns[j].distance : 0;
        for (int64_t j = end; j != NONE; j = columns[j].previous) {
            columns[j].owner =
                columns[j].previous == NONE ? row : columns[columns[j].previous].owner;
            column_of_row[columns[j].owner] = j;
        }
    }
    return POLYAD_OK;
}
