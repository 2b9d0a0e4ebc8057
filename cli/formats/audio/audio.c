// Sound files, through libsndfile.
#include "cli/formats/audio/audio.h"

#include "cli/recording/marks.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const double PLAYED_PEAK = 0.9;

typedef struct {
    const char *path;
    SNDFILE *file;
    int64_t position;
} sound;

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    sound *input = data->state;
    const int64_t count = block->extent[0];
    if ((first != input->position && sf_seek(input->file, first, SEEK_SET) != first) ||
        sf_readf_double(input->file, block->data, count) != count)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "%s is cut short or damaged: its header promises %" PRId64 " samples",
                    input->path, data->length);
    input->position = first + count;
    return POLYAD_OK;
}

static double step_of(int format) {
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 0x1p-7;
    case SF_FORMAT_PCM_16:
        return 0x1p-15;
    case SF_FORMAT_PCM_24:
        return 0x1p-23;
    default:
        return 0;
    }
}

static polyad_status check_length(FILE *stream, int64_t size, const SF_INFO *about) {
    TRY(audio_check_container(stream, size, about));
    // Silence in FLAC comes closest to this.
    if ((double)about->frames * about->channels > 1e4 * (double)size)
        return FAIL(POLYAD_ERROR_FORMAT, "its header gives no length, or more than it can hold");
    return about->frames > 0 ? POLYAD_OK : FAIL(POLYAD_ERROR_FORMAT, "there are no samples");
}

static void take_cues(SNDFILE *file, recording *data) {
    uint32_t count = 0;
    if (!sf_command(file, SFC_GET_CUE_COUNT, &count, sizeof count) || count > UINT16_MAX)
        return;
    const size_t bytes = offsetof(SF_CUES, cue_points) + count * sizeof(SF_CUE_POINT);
    char *cues = keep(1, bytes);
    const SF_CUE_POINT *cue = (const void *)(cues + offsetof(SF_CUES, cue_points));
    if (!sf_command(file, SFC_GET_CUE, cues, (int)bytes))
        return;
    for (uint32_t i = 0; i < count; i++, cue++) {
        const size_t length = strnlen(cue->name, sizeof cue->name);
        json_auto_t *as_utf8 = json_stringn(cue->name, length);
        if (!as_utf8)
            NOTE("The name of cue %d is not UTF-8, and is left out.", cue->indx);
        add_annotation(data,
                       (annotation){.onset = cue->sample_offset / data->rate,
                                    .duration = 0,
                                    .text = as_utf8 && length ? line_of("UTF-8", cue->name, length)
                                                              : keep_text("cue %d", cue->indx)});
    }
}

// The software that wrote the input did not write the output.
static const char *tag_of(const void *file, int kind) {
    return file && kind != SF_STR_SOFTWARE ? sf_get_string((SNDFILE *)file, kind) : NULL;
}

static void close_sound(void *file) {
    sf_close(file);
}

static polyad_status read_audio(const char *path, const read_options *options, recording *data) {
    (void)options;
    FILE *stream = NULL;
    int64_t size = 0;
    SF_INFO about = {0};
    TRY(input_open(path, &stream, &size));
    sound input = {.path = path, .file = sf_open(path, SFM_READ, &about)};
    if (!input.file)
        return FAIL(POLYAD_ERROR_FORMAT, "not readable as audio: %s", sf_strerror(NULL));
    release_later(input.file, close_sound);
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++)
        data->extras = tag_of(input.file, kind) ? "tags" : data->extras;
    data->file = input.file;
    if ((about.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG) {
        TRY(mpeg_find_length(stream, size, &input.file, &about));
        if (input.file != data->file)
            release_later(input.file, close_sound);
    }
    TRY(check_length(stream, size, &about));
    data->type = POLYAD_F64;
    data->length = about.frames;
    data->width = about.channels;
    data->rate = about.samplerate;
    data->channels = KEPT(channel, data->width);
    for (int64_t c = 0; c < data->width; c++)
        data->channels[c].step = step_of(about.format);
    take_cues(input.file, data);
    *data = recording_derived(data, fill, &input, sizeof input);
    return POLYAD_OK;
}

// Floats where the container has them, since they neither clip nor wrap.
static int encoding_for(const char *extension, double bytes) {
    static const struct {
        const char *extension;
        int format;
    } ENCODINGS[] = {
        {.extension = "flac", .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_24},
        {.extension = "ogg", .format = SF_FORMAT_OGG | SF_FORMAT_VORBIS},
        {.extension = "opus", .format = SF_FORMAT_OGG | SF_FORMAT_OPUS},
        {.extension = "mp3", .format = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
        {.extension = "aif", .format = SF_FORMAT_AIFF | SF_FORMAT_FLOAT},
        {.extension = "aiff", .format = SF_FORMAT_AIFF | SF_FORMAT_FLOAT},
        {.extension = "au", .format = SF_FORMAT_AU | SF_FORMAT_FLOAT},
        {.extension = "caf", .format = SF_FORMAT_CAF | SF_FORMAT_FLOAT},
        {.extension = "w64", .format = SF_FORMAT_W64 | SF_FORMAT_FLOAT},
        {.extension = "rf64", .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT},
    };
    for (size_t i = 0; i < sizeof ENCODINGS / sizeof *ENCODINGS; i++)
        if (strcasecmp(extension, ENCODINGS[i].extension) == 0)
            return ENCODINGS[i].format;
    return (bytes < 0x1p32 - 0x1p16 ? SF_FORMAT_WAV : SF_FORMAT_RF64) | SF_FORMAT_FLOAT;
}

// Each source is made loud enough to play. Other channels keep their scale unless they would clip.
static polyad_status find_gains(const recording *data, bool can_clip, double *gains) {
    channel_range *ranges = NULL;
    TRY(recording_ranges(data, &ranges));
    double loudest = 0;
    name_list inexact = {0};
    for (int64_t c = 0; c < data->width; c++) {
        if (ranges[c].missing > 0)
            return recording_check_finite(data);
        const double peak = fmax(-ranges[c].low, ranges[c].high);
        if (data->channels[c].role != CHANNEL_SIGNAL && (can_clip || peak > 0x1p24))
            list_name(&inexact, data->channels[c].name);
        gains[c] = data->is_sources && peak > 0 ? PLAYED_PEAK / peak : 1;
        loudest = fmax(loudest, gains[c] * peak);
    }
    if (inexact.count > 0)
        NOTE("These are no signals, but this format cannot hold their exact values: %s.",
             listed_names(&inexact));
    if (loudest <= (can_clip ? 1 : 0x1p127))
        return POLYAD_OK;
    NOTE("The samples are divided by %.9g, so that they do not clip.", loudest / PLAYED_PEAK);
    for (int64_t c = 0; c < data->width; c++)
        gains[c] = PLAYED_PEAK / loudest;
    return POLYAD_OK;
}

static polyad_status write_frames(const recording *data, const double *gains, SNDFILE *file) {
    AUTO(polyad_tensor) room = {0};
    AUTO(block_walk) walk = {.data = data};
    while (block_walk_next(&walk)) {
        polyad_tensor scaled;
        TRY(matrix_in_room(POLYAD_F64, walk.count, data->width, &room, &scaled));
        for (int64_t t = 0, i = 0; t < walk.count; t++)
            for (int64_t c = 0; c < data->width; c++, i++)
                ((double *)scaled.data)[i] = walk.values[i] * gains[c];
        if (sf_writef_double(file, scaled.data, walk.count) != walk.count)
            return FAIL(POLYAD_ERROR_IO, "%s", sf_strerror(file));
    }
    return walk.status;
}

// The encoders take so many channels for surround sound, whose last one feeds a subwoofer.
static void note_bass_channel(const recording *data, const SF_INFO *about) {
    const int codec = about->format & SF_FORMAT_SUBMASK;
    if ((codec == SF_FORMAT_OPUS && about->channels >= 6 && about->channels <= 8) ||
        (codec == SF_FORMAT_VORBIS && about->channels == 6 && about->samplerate >= 40000 &&
         about->samplerate <= 70000))
        NOTE("Channel %d (%s) is coded as the bass of surround sound, and loses all but its lowest "
             "frequencies. FLAC and WAV keep it.",
             about->channels, data->channels[data->width - 1].name);
}

static void copy_tags(const recording *data, int format, SNDFILE *file) {
    const int container = format & SF_FORMAT_TYPEMASK;
    int lost = 0;
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST && !data->is_sources; kind++) {
        const char *tag = tag_of(data->file, kind);
        lost += tag && *tag &&
                (container == SF_FORMAT_AU || container == SF_FORMAT_W64 ||
                 sf_set_string(file, kind, tag) != 0);
    }
    if (lost > 0)
        NOTE("%d of the input's tags are not written, since this format cannot hold them.", lost);
}

static polyad_status write_audio(const recording *data, const char *path) {
    const double bytes = 4.0 * (double)data->length * (double)data->width;
    SF_INFO about = {.samplerate = (int)fmin(round(data->rate), INT_MAX),
                     .channels = (int)data->width,
                     .format = encoding_for(extension_of(path), bytes)};
    if (about.samplerate != data->rate)
        NOTE("The rate is rounded to %d Hz, since audio holds whole rates.", about.samplerate);
    if (!sf_format_check(&about) || about.samplerate == 0 ||
        ((about.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_AIFF && bytes >= 0x1p31))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    ".%s cannot hold %" PRId64 " samples of %" PRId64 " channels at %g Hz",
                    extension_of(path), data->length, data->width, data->rate);
    double *gains = KEPT(double, data->width);
    TRY(find_gains(data, (about.format & SF_FORMAT_SUBMASK) != SF_FORMAT_FLOAT, gains));
    SNDFILE *file = sf_open(path, SFM_WRITE, &about);
    if (!file)
        return FAIL(POLYAD_ERROR_IO, "%s", sf_strerror(NULL));
    sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); // it would hold the time of writing
    sf_command(file, SFC_SET_CLIPPING, NULL, SF_TRUE);        // 1 itself would wrap
    note_bass_channel(data, &about);
    copy_tags(data, about.format, file);
    watch_writes();
    const polyad_status status = write_frames(data, gains, file);
    sf_close(file);
    return status ? status : check_writes();
}

const file_format AUDIO_FORMAT = {.name = "audio",
                                  .extensions = " wav flac ogg opus mp3 aif aiff au caf w64 rf64 ",
                                  .read = read_audio,
                                  .write = write_audio,
                                  .needs_rate = true};
