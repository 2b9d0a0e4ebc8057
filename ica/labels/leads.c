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

// The crown from Fz on, and the back of the head.
bool pd_is_far_from_eyes(const double *direction) {
    return direction[2] > 0.75 || direction[1] < -0.2;
}

static bool is_on_forehead(const double *p) {
    return pd_is_near_eyes(p) && p[1] > 0.8 && p[2] > -0.3;
}

static bool is_at_left_temple(const double *p) {
    return pd_is_near_eyes(p) && p[0] < -0.5;
}

static bool is_at_right_temple(const double *p) {
    return pd_is_near_eyes(p) && p[0] > 0.5;
}

static bool is_known(const double *p) {
    return !isnan(*p);
}

typedef bool region(const double *direction);

static int64_t count_in(region *holds, const polyad_tensor *directions) {
    int64_t count = 0;
    for (int64_t c = 0; c < directions->extent[0]; c++)
        count += holds(pd_at(directions, c, 0));
    return count;
}

static void add_mean(region *holds, double sign, const polyad_tensor *directions, double *lead) {
    const int64_t count = count_in(holds, directions);
    for (int64_t c = 0; c < directions->extent[0]; c++)
        lead[c] += holds(pd_at(directions, c, 0)) ? sign / (double)count : 0;
}

// The forehead against the mean of all, and the left temple against the right. A headband may have
// nothing on the forehead, or nothing else.
void pd_frontal_leads(const polyad_tensor *directions, const polyad_tensor *leads) {
    region *front = count_in(is_on_forehead, directions) ? is_on_forehead : pd_is_near_eyes;
    const int64_t in_front = count_in(front, directions);
    pd_fill(0, leads);
    add_mean(front, 1, directions, pd_at(leads, 0, 0));
    if (in_front > 0 && in_front < count_in(is_known, directions))
        add_mean(is_known, -1, directions, pd_at(leads, 0, 0));
    if (count_in(is_at_left_temple, directions) && count_in(is_at_right_temple, directions)) {
        add_mean(is_at_left_temple, 1, directions, pd_at(leads, 1, 0));
        add_mean(is_at_right_temple, -1, directions, pd_at(leads, 1, 0));
    }
}
