#include "cli/report/trust_summary.h"

#include <inttypes.h>
#include <math.h>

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

double stability_of(const json_t *component) {
    return json_number_value(json_object_get(component, "stability"));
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
