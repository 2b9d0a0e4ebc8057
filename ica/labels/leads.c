#include "ica/labels/leads.h"

#include <math.h>
#include <strings.h>

pd_lead_kind pd_lead_kind_of(const char *name) {
    for (const char *at = name; at && *at; at++) {
        if (strncasecmp(at, "EOG", 3) == 0)
            return PD_EYE_LEAD;
        if (strncasecmp(at, "ECG", 3) == 0 || strncasecmp(at, "EKG", 3) == 0)
            return PD_HEART_LEAD;
    }
    return PD_NO_LEAD;
}

// From F7 round to F8, and up to the row of AFz.
bool pd_is_near_eyes(const double *direction) {
    return direction[1] > 0.5 && direction[2] < (direction[1] > 0.75 ? 0.62 : 0.5);
}

// The forehead against the mean of all, and the left temple against the right.
void pd_frontal_leads(const polyad_tensor *directions, const polyad_tensor *leads) {
    const int64_t channels = directions->extent[0];
    int64_t counts[4] = {0};
    for (int round = 0; round < 2; round++) {
        for (int64_t c = 0; c < channels; c++) {
            const double *p = pd_at(directions, c, 0);
            const bool is_near = pd_is_near_eyes(p);
            const bool groups[] = {is_near && p[1] > 0.8 && p[2] > -0.3, !isnan(*p),
                                   is_near && p[0] < -0.5, is_near && p[0] > 0.5};
            for (int g = 0; g < 4 && round == 0; g++)
                counts[g] += groups[g];
            for (int lead = 0, g = 0; lead < 2 && round == 1; lead++, g += 2)
                *pd_at(leads, lead, c) =
                    counts[g] && counts[g + 1]
                        ? groups[g] / (double)counts[g] - groups[g + 1] / (double)counts[g + 1]
                        : 0;
        }
    }
}
