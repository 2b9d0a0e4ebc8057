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
        json_array_append_new(list, json_figure(figure));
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
        bool *is_taken = KEPT(bool, n);
        int64_t *members = KEPT(int64_t, n);
        for (int64_t first = 0; first < n; first++) {
            const int64_t count =
                is_taken[first] ? 0 : collect_group(trust, verdict, first, is_taken, members);
            if (count > 1)
                json_array_append_new(warnings, sentence_for(members, count, reasons[verdict]));
        }
    }
}

const char *worst_interference(const json_t *component) {
    const json_t *figures = json_object_get(component, "interference");
    double worst = 0;
    for (size_t q = 0; q < json_array_size(figures); q++)
        worst = fmax(worst, json_number_value(json_array_get(figures, q)));
    return worst > 0 ? keep_text("%.0f dB", 10 * log10(worst)) : "unknown";
}

const char *unassessed_partners(const json_t *component) {
    const json_t *figures = json_object_get(component, "interference");
    name_list partners = {0};
    for (size_t q = 0; q < json_array_size(figures); q++)
        if (json_is_null(json_array_get(figures, q)) && partners.count++ < MOST_LISTED)
            partners.text = keep_text("%s%s%zu", partners.text ? partners.text : "",
                                      partners.text ? ", " : "", q + 1);
    return partners.count > MOST_LISTED ? keep_text("%" PRId64 " others", partners.count)
           : partners.text              ? partners.text
                                        : "";
}
