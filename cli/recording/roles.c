// A column is judged beside the others, so where all are discrete, as in a mixture of binary
// sources, all are signals.
#include "cli/recording/roles.h"

#include "cli/recording/names.h"
#include "cli/recording/profile.h"

#include <sys/param.h>

enum {
    FEW_LEVELS = 10,
    FEWEST_STEPS = 30
};

static const double HELD = 0.15; // of the changes that signals show

// What at least two of the columns reach.
typedef struct {
    double changes;
    bool are_continuous, are_eeg;
} neighbours;

const char *role_name(channel_role role) {
    return (const char *[]){
        "signal", "time", "counter", "status", "reading", "motion", "dummy"}[role];
}

static bool is_electrode(const channel *about) {
    return is_electrode_name(about->name) ||
           (*about->unit && polyad_unit_ratio(about->unit, "uV") == 1);
}

static neighbours neighbours_of(const recording *data, const profile *profiles) {
    double most[2] = {0, 0};
    int64_t continuous = 0;
    int64_t electrodes = 0;
    for (int64_t c = 0; c < data->width; c++) {
        const profile *own = &profiles[c];

        if (data->channels[c].role != CHANNEL_SIGNAL || own->counts)
            continue;
        most[1] = MAX(most[1], MIN(most[0], own->changes));
        most[0] = MAX(most[0], own->changes);
        continuous += own->steps >= FEWEST_STEPS &&
                      own->levels >= MIN(MANY_LEVELS, own->steps / 4 + 2 * (int64_t)FEW_LEVELS);
        electrodes += is_electrode(&data->channels[c]) &&
                      role_in_name(data->channels[c].name) == CHANNEL_SIGNAL;
    }
    return (neighbours){
        .changes = most[1], .are_continuous = continuous >= 2, .are_eeg = electrodes >= 2};
}

static void set_role(channel *about, channel_role role, const char *reason) {
    about->role = role;
    about->reason = reason;
}

// An electrode stays a signal even if it is flat, so that the fit warns of it.
static void judge(const profile *own, neighbours others, bool takes_counters, channel *about) {

    const channel_role named = role_in_name(about->name);
    const channel_role discrete = named != CHANNEL_SIGNAL ? named
                                  : own->is_whole         ? CHANNEL_STATUS
                                                          : CHANNEL_READING;
    const bool varies = own->levels > 1;
    if (named == CHANNEL_SIGNAL && (is_bare_electrode_name(about->name) || own->is_balanced) &&
        !(own->counts && own->is_whole))
        return;
    if (own->counts && takes_counters)
        set_role(about, CHANNEL_COUNTER, "counts up");
    else if (varies && others.are_continuous && own->moves_once &&
             own->changes <= HELD * others.changes)
        set_role(about, discrete, "holds its value while the signals vary");
    else if (varies && others.are_continuous && own->is_whole && own->levels <= FEW_LEVELS &&
             !own->has_tails)
        set_role(about, discrete, "takes a few whole values beside continuous signals");
    else if (named != CHANNEL_SIGNAL && others.are_eeg)
        set_role(about, named, "is named so, beside EEG");
    else if (named != CHANNEL_SIGNAL && named != CHANNEL_MOTION && own->levels <= FEW_LEVELS)
        set_role(about, named, "is named so, and takes few values");
    else if (own->levels == 1 && others.are_eeg && !is_electrode(about))
        set_role(about, CHANNEL_READING, "is constant beside EEG, and no electrode");
}

static void note_roles(const recording *data) {
    for (channel_role role = CHANNEL_COUNTER; role <= CHANNEL_DUMMY; role++) {
        name_list aside = {0};
        for (int64_t c = 0; c < data->width; c++)
            if (data->channels[c].role == role)
                list_name(&aside, data->channels[c].name);
        if (aside.count > 0)
            NOTE("Not mixed in, as a %s channel: %s%s.", role_name(role), listed_names(&aside),
                 role == CHANNEL_DUMMY ? "" : " (--channels overrides)");
    }
}

static void name_channels(recording *data) {
    for (int64_t c = 0, number = 0; c < data->width; c++) {
        channel *about = &data->channels[c];
        number += about->role != CHANNEL_TIME;
        about->unit = about->unit ? about->unit : "";
        if (about->name && *about->name)
            data->has_names |= about->role != CHANNEL_TIME;
        else
            about->name = about->role == CHANNEL_TIME ? "time" : keep_text("ch%" PRId64, number);
        if (about->role != CHANNEL_SIGNAL && !about->reason)
            about->reason = "is marked so in the file";
    }
}

polyad_status settle_channels(role_options options, recording *data) {
    name_channels(data);
    if (!options.sets_aside)
        return POLYAD_OK;
    for (channel *about = data->channels; about < data->channels + data->width; about++) {
        if (about->role == CHANNEL_SIGNAL && is_status_name(about->name))
            set_role(about, CHANNEL_STATUS, "is named so"); // even an analog trigger
    }
    if (!is_complex_type(data->type) && data->length > 0) {
        profile *profiles = NULL;
        TRY(recording_profiles(data, &profiles));
        const neighbours others = neighbours_of(data, profiles);
        for (int64_t c = 0; c < data->width; c++)
            if (data->channels[c].role == CHANNEL_SIGNAL)
                judge(&profiles[c], others, options.takes_counters, &data->channels[c]);
    }
    note_roles(data);
    return POLYAD_OK;
}
