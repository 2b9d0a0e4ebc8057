// The header: the channels, and the two files that it names.
#include "cli/formats/brainvision/brainvision.h"
#include "cli/recording/positions.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *common(const vision_file *file, const char *key) {
    return vision_value(&file->header, "Common Infos", key);
}

// "$b" is the header's own name. People rename all three files, which leaves the old names in it.
static const char *companion(const char *path, const char *name) {
    name = name_of(strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name);
    const char *beside = vision_beside(path, extension_of(name));
    const char *stated = keep_text("%.*s%s", (int)(name_of(path) - path), path, name);
    if (strncmp(name, "$b.", 3) == 0)
        return beside;
    if (access(stated, F_OK) == 0 || access(beside, F_OK) != 0)
        return stated;
    NOTE("%s names %s, which is missing, so %s is read.", name_of(path), name, name_of(beside));
    return beside;
}

// Ch<number>=<name>,<reference>,<resolution>,<unit>
static polyad_status take_channel(const vision_entry *entry, vision_channel *stored,
                                  channel *about) {
    const char *fields[4];
    vision_fields(entry->value, 4, fields);
    *stored = (vision_channel){.reference = fields[1],
                               .resolution = *fields[2] ? vision_number(fields[2]) : 1};
    if (!(fabs(stored->resolution) > 0))
        return FAIL(POLYAD_ERROR_FORMAT, "the resolution of %s is 0 or no number", entry->key);
    const char *unit = fields[3];
    about->name = fields[0];
    about->unit = !*unit || polyad_unit_ratio(unit, "uV") == 1 ? "uV"
                  : strcmp(unit, "n/a") == 0                   ? ""
                                                               : unit;
    return POLYAD_OK;
}

// Ch<number>=<radius>,<theta>,<phi>: theta is from the vertex, and phi from the right ear towards
// the nose. The radius is in millimetres, or 1 on an ideal head, or 0 if the place is unknown.
static polyad_status take_position(const vision_entry *entry, channel *about) {
    const char *fields[3];
    vision_fields(entry->value, 3, fields);
    const double radius = vision_number(fields[0]);
    const double theta = vision_number(fields[1]);
    const double phi = vision_number(fields[2]);
    if (!isfinite(radius + theta + phi))
        return FAIL(POLYAD_ERROR_FORMAT, "the coordinates of %s are not three numbers", entry->key);
    place_by_angles(theta, 90 - phi, about);
    for (int n = 0; n < 3; n++)
        about->position[n] *= radius;
    return POLYAD_OK;
}

static polyad_status take_channels(vision_file *file, recording *data) {
    const double count = vision_number(common(file, "NumberOfChannels"));
    if (!(count >= 1 && count <= MOST_CHANNELS) || count != floor(count))
        return FAIL(POLYAD_ERROR_FORMAT, "its NumberOfChannels is not a whole number from 1 to %d",
                    MOST_CHANNELS);
    data->width = (int64_t)count;
    data->channels = KEPT(channel, data->width);
    file->channels = KEPT(vision_channel, data->width);
    for (int64_t i = 0; i < file->header.count; i++) {
        const vision_entry *entry = &file->header.entries[i];
        const int64_t listed = vision_entry_number(entry, "Channel Infos", "Ch");
        const int64_t placed = vision_entry_number(entry, "Coordinates", "Ch");
        if (listed == 0 || listed > data->width)
            return FAIL(POLYAD_ERROR_FORMAT, "it lists %s, but its NumberOfChannels is %" PRId64,
                        entry->key, data->width);
        if (listed > 0)
            TRY(take_channel(entry, &file->channels[listed - 1], &data->channels[listed - 1]));
        if (placed > 0 && placed <= data->width)
            TRY(take_position(entry, &data->channels[placed - 1]));
    }
    for (int64_t c = 0; c < data->width; c++) {
        if (!data->channels[c].name)
            return FAIL(POLYAD_ERROR_FORMAT, "its [Channel Infos] lack Ch%" PRId64, c + 1);
        data->channels[c].number = c + 1;
    }
    return POLYAD_OK;
}

static const char *extras_of(const vision_file *file, int64_t width) {
    name_list extras = {0};
    bool has_references = false;
    for (int64_t c = 0; c < width; c++)
        has_references |= *file->channels[c].reference != '\0';
    if (*file->date)
        list_name(&extras, "date");
    if (has_references)
        list_name(&extras, "references");
    if (file->header.comment)
        list_name(&extras, "comments");
    return extras.count > 0 ? keep_text("other details (%s)", listed_names(&extras)) : NULL;
}

static polyad_status read_vision(const char *path, const read_options *options, recording *data) {
    if (strcasecmp(extension_of(path), "vhdr") != 0) {
        if (access(vision_beside(path, "vhdr"), F_OK) == 0)
            return FAIL(POLYAD_ERROR_ARGUMENT, "it has no header; give the .vhdr beside it");
        data->format = &TABLE_FORMAT; // as for any unknown extension
        return TABLE_FORMAT.read(path, options, data);
    }
    vision_file *file = KEPT(vision_file, 1);
    file->date = "";
    TRY(vision_read_text(path, "Header", "ANSI", &file->header));
    TRY(take_channels(file, data));
    data->rate = 1e6 / vision_number(common(file, "SamplingInterval"));
    if (!(data->rate > 1e-12 && data->rate < 1e18))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its SamplingInterval is no usable number of microseconds");
    if (!*common(file, "DataFile"))
        return FAIL(POLYAD_ERROR_FORMAT, "it names no DataFile");
    TRY(vision_open_samples(companion(path, common(file, "DataFile")), file, data));
    for (int64_t c = 0; !file->is_float && c < data->width; c++)
        data->channels[c].step = fabs(file->channels[c].resolution);
    if (*common(file, "MarkerFile")) {
        const char *markers = companion(path, common(file, "MarkerFile"));
        TRY(about_file(markers, vision_read_markers(markers, file, data)));
    }
    data->file = file;
    data->extras = extras_of(file, data->width);
    return POLYAD_OK;
}

const file_format BRAINVISION_FORMAT = {.name = "BrainVision",
                                        .extensions = " vhdr vmrk eeg ",
                                        .read = read_vision,
                                        .write = vision_write,
                                        .needs_rate = true,
                                        .holds_names = true,
                                        .holds_annotations = true,
                                        .holds_positions = true};
