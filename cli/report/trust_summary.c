#include "cli/report/trust_summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LISTED = 6
};

json_t *interference_of(const polyad_ica_trust *trust, int64_t component) {
    const int64_t n = trust->interference.extent[0];
    json_t *list = json_array();
    for (int64_t q = 0; q < n; q++) {
        const double figure = ((const double *)trust->interference.data)[component * n + q];
        json_array_append_new(list, isnan(figure) ? json_null() : json_real(figure));
    }
    return list;
}

json_t *verdicts_of(const polyad_ica_trust *trust, int64_t component) {
    const int64_t n = trust->interference.extent[0];
    json_t *list = json_array();
    for (int64_t q = 0; q < n; q++)
        json_array_append_new(
            list, json_string(polyad_pair_verdict_name(trust->verdicts[component * n + q])));
    return list;
}

static int by_number(const void *a, const void *b) {
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

// Lists, in `members`, all that are linked to `first` by pairs with this verdict.
static int64_t collect_group(const polyad_ica_trust *trust, polyad_pair_verdict verdict,
                             int64_t first, bool *is_taken, int64_t *members) {
    const int64_t n = trust->interference.extent[0];
    int64_t count = 0;
    members[count++] = first;
    is_taken[first] = true;
    for (int64_t i = 0; i < count; i++) {
        for (int64_t q = first; q < n; q++) {
            if (!is_taken[q] && trust->verdicts[members[i] * n + q] == verdict) {
                is_taken[q] = true;
                members[count++] = q;
            }
        }
    }
    qsort(members, (size_t)count, sizeof *members, by_number);
    return count;
}

static json_t *sentence_for(const int64_t *members, int64_t count, const char *reason) {
    json_t *text = json_sprintf("Components %" PRId64, members[0] + 1);
    for (int64_t i = 1; text && i < count; i++) {
        json_auto_t *start = text;
        text = json_sprintf("%s%s%" PRId64, json_string_value(start),
                            i < count - 1 ? ", " : " and ", members[i] + 1);
    }
    json_auto_t *list = text;
    return list ? json_sprintf("%s cannot %sbe told apart: %s.", json_string_value(list),
                               count > 2 ? "all " : "", reason)
                : NULL;
}

void warn_of_inseparable(const polyad_ica_trust *trust, int order, json_t *warnings) {
    const char *const reasons[] = {
        [POLYAD_PAIR_GAUSSIAN] =
            order == 3 ? "they are not skewed, so try --order 4" : "they are too close to Gaussian",
        [POLYAD_PAIR_EQUAL_CUMULANTS] = "their cumulants are too alike for hoevd",
        [POLYAD_PAIR_TOO_MIXED] = "the samples determine them too loosely",
    };
    const int64_t n = trust->interference.extent[0];
    for (polyad_pair_verdict verdict = POLYAD_PAIR_GAUSSIAN; verdict <= POLYAD_PAIR_TOO_MIXED;
         verdict++) {
        bool *is_taken = calloc((size_t)n, sizeof *is_taken);
        int64_t *members = calloc((size_t)n, sizeof *members);
        for (int64_t first = 0; is_taken && members && first < n; first++) {
            const int64_t count =
                is_taken[first] ? 0 : collect_group(trust, verdict, first, is_taken, members);
            if (count > 1)
                json_array_append_new(warnings, sentence_for(members, count, reasons[verdict]));
        }
        free(is_taken);
        free(members);
    }
}

void print_interference(const json_t *interference, size_t component) {
    double worst = 0;
    size_t missing = 0;
    for (size_t q = 0; q < json_array_size(interference); q++) {
        worst = fmax(worst, json_number_value(json_array_get(interference, q)));
        missing += json_is_null(json_array_get(interference, q));
    }
    if (worst > 0)
        printf("  %15.0f dB", 10 * log10(worst));
    else
        printf("  %18s", "-");
    if (missing > MOST_LISTED)
        printf("  %zu others", missing);
    for (size_t q = 0, listed = 0; missing <= MOST_LISTED && q < json_array_size(interference); q++)
        if (q != component && json_is_null(json_array_get(interference, q)))
            printf(listed++ ? ", %zu" : "  %zu", q + 1);
    putchar('\n');
}
