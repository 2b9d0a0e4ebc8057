// In chanlocs X points to the nose and Y to the left ear, unless chaninfo.nosedir says otherwise.
// `theta` is clockwise from X in degrees, and `radius` is the angle from the vertex over 180.
#include "cli/formats/mat/mat.h"
#include "cli/recording/positions.h"

#include <math.h>
#include <string.h>
#include <strings.h>

void eeglab_take_positions(matvar_t *locations, matvar_t *about, recording *data) {
    const char *nose = mat_text(mat_field(about, "nosedir", 0));
    const int quarters = !strcasecmp(nose, "+Y")   ? 1
                         : !strcasecmp(nose, "-X") ? 2
                         : !strcasecmp(nose, "-Y") ? 3
                                                   : 0;
    for (int64_t c = 0; c < data->width; c++) {
        double *at = data->channels[c].position;
        at[0] = -mat_number(mat_field(locations, "Y", c));
        at[1] = mat_number(mat_field(locations, "X", c));
        at[2] = mat_number(mat_field(locations, "Z", c));
        if (!isfinite(at[0] + at[1] + at[2]))
            place_by_angles(180 * mat_number(mat_field(locations, "radius", c)),
                            mat_number(mat_field(locations, "theta", c)), &data->channels[c]);
        if (!isfinite(at[0] + at[1] + at[2]))
            memset(at, 0, 3 * sizeof *at);
        for (int turn = 0; turn < quarters; turn++) {
            const double right = at[1];
            at[1] = -at[0];
            at[0] = right;
        }
    }
}

polyad_status eeglab_put_positions(const recording *data, matvar_t *locations) {
    static const char *const FIELDS[] = {"X",      "Y",         "Z",       "theta",
                                         "radius", "sph_theta", "sph_phi", "sph_radius"};
    const double degree = M_PI / 180;
    polyad_tensor positions;
    bool has_any = false;
    TRY(recording_positions(data, &positions));
    double *lengths = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        const double *at = (const double *)positions.data + 3 * c;
        lengths[c] = hypot(hypot(at[0], at[1]), at[2]);
        has_any |= lengths[c] > 0;
    }
    for (int64_t c = 0; has_any && c < data->width; c++) {
        const double *at = (const double *)positions.data + 3 * c;
        const double theta = atan2(at[0], at[1]) / degree;
        const double elevation = atan2(at[2], hypot(at[0], at[1])) / degree;
        const double values[] = {at[1],  -at[0],    at[2],     theta, 0.5 - elevation / 180,
                                 -theta, elevation, lengths[c]};
        for (size_t f = 0; f < sizeof values / sizeof *values; f++)
            mat_set(locations, FIELDS[f], c,
                    lengths[c] > 0 ? mat_of_number(values[f]) : mat_of_nothing());
    }
    if (has_any && !has_positions(data))
        NOTE("The set's electrodes get the standard positions of their names.");
    return POLYAD_OK;
}
