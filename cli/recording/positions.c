#include "cli/recording/positions.h"

#include <polyad/ica.h>

#include <math.h>

void place_by_angles(double from_vertex, double from_nose, channel *about) {
    const double degree = M_PI / 180;
    about->position[0] = sin(from_vertex * degree) * sin(from_nose * degree);
    about->position[1] = sin(from_vertex * degree) * cos(from_nose * degree);
    about->position[2] = cos(from_vertex * degree);
}

const char **recording_names(const recording *data) {
    const char **names = KEPT(const char *, data->width);
    for (int64_t c = 0; c < data->width; c++)
        names[c] = data->channels[c].name;
    return names;
}

static bool has_position(const channel *about) {
    return fabs(about->position[0]) + fabs(about->position[1]) + fabs(about->position[2]) > 0;
}

bool has_positions(const recording *data) {
    for (int64_t c = 0; c < data->width; c++)
        if (has_position(&data->channels[c]))
            return true;
    return false;
}

polyad_status recording_positions(const recording *data, polyad_tensor *positions) {
    TRY(keep_matrix(POLYAD_F64, data->width, 3, positions));
    for (int64_t i = 0; i < 3 * data->width; i++) {
        const channel *about = &data->channels[i / 3];
        ((double *)positions->data)[i] = has_position(about) ? about->position[i % 3] : NAN;
    }
    return has_positions(data)
               ? POLYAD_OK
               : polyad_electrode_positions(data->width, recording_names(data), positions);
}
