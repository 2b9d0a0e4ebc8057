#include "ica/trust/groups.h"

#include "decomp/notes.h"

#include <stdlib.h>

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

polyad_status pd_note_inseparable_groups(const polyad_ica_report *report, polyad_ica_trust *trust) {
    const char *const reasons[] = {
        [POLYAD_PAIR_GAUSSIAN] = report->cumulant_order == 3 ? "they are not skewed, so try order 4"
                                                             : "they are too close to Gaussian",
        [POLYAD_PAIR_EQUAL_CUMULANTS] = "their cumulants are too alike for this method",
        [POLYAD_PAIR_TOO_MIXED] = "the samples determine them too loosely",
    };
    const int64_t n = trust->interference.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    int64_t *members = pd_scope_array(&scope, n, sizeof *members);
    for (polyad_pair_verdict verdict = POLYAD_PAIR_GAUSSIAN; verdict <= POLYAD_PAIR_TOO_MIXED;
         verdict++) {
        bool *is_taken = pd_scope_zeros(&scope, n, sizeof *is_taken);
        PD_TRY(scope.status);
        for (int64_t first = 0; first < n; first++) {
            const int64_t count =
                is_taken[first] ? 0 : collect_group(trust, verdict, first, is_taken, members);
            if (count > 1)
                PD_TRY(pd_note(
                    &trust->notes, POLYAD_NOTE_INSEPARABLE,
                    "Components %s cannot %sbe told apart: %s.",
                    pd_describe_list(count, members, NULL, report->numbering.first_index).text,
                    count > 2 ? "all " : "", reasons[verdict]));
        }
    }
    return POLYAD_OK;
}

polyad_status pd_note_components(const polyad_ica_report *report, polyad_note_code code,
                                 const bool *is_listed, const char *predicate,
                                 polyad_ica_trust *trust) {
    const int64_t n = trust->interference.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    int64_t *members = pd_scope_array(&scope, n, sizeof *members);
    PD_TRY(scope.status);
    int64_t count = 0;
    for (int64_t p = 0; p < n; p++)
        if (is_listed[p])
            members[count++] = p;
    if (count == 0)
        return POLYAD_OK;
    return pd_note(&trust->notes, code, "Component%s %s %s.", count > 1 ? "s" : "",
                   pd_describe_list(count, members, NULL, report->numbering.first_index).text,
                   predicate);
}
