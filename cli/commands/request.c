#include "cli/commands/request.h"

#include "cli/commands/models.h"
#include "cli/recording/channels.h"
#include "cli/recording/marks.h"
#include "cli/run/progress.h"

#include <math.h>
#include <string.h>

static void add_selection(command_spec *spec, unsigned traits, request *job) {
    const option_spec channels[] = {
        {.name = "channels",
         .value = "LIST",
         .help = "use these: names, numbers from 1 and ranges, such as Fp1,5-12",
         .text = &job->wanted},
        {.name = "exclude",
         .value = "LIST",
         .help = "leave these channels out",
         .text = &job->unwanted},
        {.name = "highpass",
         .value = "HZ",
         .help = "remove drift below this frequency first",
         .number = &job->highpass},
        {0},
    };
    const option_spec times[] = {
        {.name = "from",
         .value = "SECONDS",
         .help = "start here, counting from the first sample",
         .number = &job->from,
         .allows_zero = true},
        {.name = "to", .value = "SECONDS", .help = "end here", .number = &job->to},
        {0},
    };
    if (traits & TAKES_CHANNELS)
        add_options(spec, channels);
    if (traits & TAKES_TIMES)
        add_options(spec, times);
}

static void add_reading(command_spec *spec, unsigned traits, read_options *reading) {
    const option_spec of_recordings[] = {
        {.name = "rate",
         .value = "HZ",
         .help = "the sample rate; in EDF, which channels to take",
         .number = &reading->rate},
        {.name = "samples",
         .value = "rows|columns",
         .help = "where the samples lie (default: the longer axis)",
         .choice = &reading->samples_axis},
        {.name = "epochs",
         .value = "first|last",
         .help = "their axis in a three-way array (default: first in .npy, last in .mat)",
         .choice = &reading->epochs_axis},
        {.name = "memory",
         .value = "MB",
         .help = "leave more samples than this on disk (default: 2000; .npy 128)",
         .number = &reading->megabytes},
        {0},
    };
    const option_spec of_all[] = {
        {.name = "variable",
         .value = "NAME",
         .help = "the array in a MAT file, such as X or study.runs{2}.eeg",
         .text = &reading->variable},
        {.name = "time-column",
         .value = "yes|no",
         .help = "whether the first column is time, or an axis (default: if it rises steadily)",
         .choice = &reading->time_column},
        {.name = "header",
         .value = "yes|no",
         .help = "whether a table's first full row holds names (default: if it looks so)",
         .choice = &reading->header},
        {.name = "decimal",
         .value = "point|comma",
         .help = "a table's decimal mark (default: whichever fits)",
         .choice = &reading->decimal_mark},
        {.name = "encoding",
         .value = "NAME",
         .help = "of a table, such as windows-1252 or utf-16 (default: utf-8)",
         .text = &reading->encoding},
        {0},
    };
    if (!(traits & TAKES_ARRAY))
        add_options(spec, of_recordings);
    add_options(spec, of_all);
}

static polyad_status take_operands(unsigned traits, const char *name, request *job) {
    operand_list *inputs = &job->inputs;
    for (int i = 0; i < inputs->count; i++) {
        const char *word = inputs->words[i];
        if (*word && !word[strspn(word, "0123456789,")] && stat(word, &(struct stat){0}) != 0)
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "%s is no file; a list takes commas and no blanks, as in 1,3", word);
    }
    if (traits & TAKES_MODEL && inputs->count > 0) {
        job->model = *inputs->words;
        const bool is_both = inputs->count == 1 && format_of(job->model) == &EEGLAB_FORMAT;
        inputs->words += !is_both;
        inputs->count -= !is_both;
    }
    if (inputs->count == 0 ||
        (traits & TAKES_ARRAY && !(traits & TAKES_SEVERAL) && inputs->count > 1))
        return FAIL(POLYAD_ERROR_ARGUMENT, "%s takes %s; see polyad %s --help", name,
                    traits & TAKES_MODEL ? "a model's folder and an input file" : "an input file",
                    name);
    for (int i = 0; i < inputs->count; i++)
        input_protect(inputs->words[i]);
    return POLYAD_OK;
}

// A pattern of names may match one run only, so a final slash names a folder too.
static polyad_status place_each(request *job) {
    const operand_list inputs = job->inputs;
    const char *folder = job->output.path;
    if (!are_runs(inputs.count, inputs.words) &&
        !(inputs.count == 1 && folder && *folder && !*name_of(folder)))
        return POLYAD_OK;
    struct stat about;
    if (!folder || !*folder ||
        (stat(folder, &about) == 0 ? !S_ISDIR(about.st_mode) : format_of(folder) != NULL))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "each run gets a file of its own; name a folder for them with --out DIR");
    if (inputs.count > 1 && (job->from > 0 || job->to > 0))
        return FAIL(POLYAD_ERROR_ARGUMENT, "with --from and --to, give one run at a time");
    job->each_output = KEPT(output_options, inputs.count);
    for (int i = 0; i < inputs.count; i++) {
        const char *name = name_of(inputs.words[i]);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(name, name_of(inputs.words[earlier])) == 0)
                return FAIL(POLYAD_ERROR_ARGUMENT, "%s and %s would both become %s",
                            inputs.words[earlier], inputs.words[i], path_in(folder, name));
        job->each_output[i] =
            (output_options){.path = path_in(folder, name), .force = job->output.force};
    }
    return POLYAD_OK;
}

static polyad_status check_outputs(const request *job) {
    if (!job->each_output)
        return (job->writes_folder ? output_check_folder : output_check_file)(&job->output);
    for (int i = 0; i < job->inputs.count; i++)
        TRY(output_check_file(&job->each_output[i]));
    return POLYAD_OK;
}

polyad_status request_parse(const char *usage, const option_spec *own, unsigned traits, int count,
                            char **words, request *job) {
    command_spec spec = {.usage = usage};
    const bool is_folder = job->writes_folder = traits & WRITES_FOLDER;
    const option_spec output[] = {
        {.name = "out",
         .value = is_folder ? "DIR" : "FILE",
         .help = is_folder ? "the folder for the results"
                 : traits & WRITES_EACH
                     ? "the result, in the format of its extension; or for runs, a folder"
                     : "the result, in the format of its extension",
         .text = &job->output.path},
        {.name = "force",
         .value = NULL,
         .help = "replace earlier results",
         .flag = &job->output.force},
        {0},
    };
    if (traits & (WRITES_FILE | WRITES_FOLDER))
        add_options(&spec, output);
    add_options(&spec, own);
    add_selection(&spec, traits, job);
    add_reading(&spec, traits, &job->reading);
    add_options(&spec, (option_spec[]){{.name = "json",
                                        .value = NULL,
                                        .help = "print JSON, for scripts",
                                        .flag = &job->as_json},
                                       {0}});
    TRY(parse_arguments(&spec, count, words, &job->inputs));
    if (job->inputs.count < 0)
        return POLYAD_OK;
    TRY(take_operands(traits, words[0], job));
    if (traits & WRITES_EACH)
        TRY(place_each(job));
    return traits & (WRITES_FILE | WRITES_FOLDER) ? check_outputs(job) : POLYAD_OK;
}

polyad_status request_model(const request *job, const char *path, polyad_ica *model) {
    TRY(model_read(path, model));
    return check_outputs(job);
}

polyad_status request_read(const request *job, recording *data) {
    TRY(recording_read(job->inputs.count, job->inputs.words, &job->reading, data));
    if (job->from == 0 && job->to == 0)
        return POLYAD_OK;
    if (data->rate == 0)
        return FAIL(
            POLYAD_ERROR_ARGUMENT,
            "%s has no sample rate for --from and --to; give --rate, or --rate 1 to count samples",
            data->path);
    const double length = (double)data->length;
    const double first = round(job->from * data->rate);
    const double end = job->to > 0 ? fmin(round(job->to * data->rate), length) : length;
    if (first >= end)
        return FAIL(POLYAD_ERROR_ARGUMENT, "no sample lies between --from and --to; %s lasts %g s",
                    data->path, length / data->rate);
    *data = recording_samples(data, (int64_t)first, (int64_t)(end - first));
    return POLYAD_OK;
}

polyad_status request_signals(const request *job, const recording *data, recording *plain,
                              recording *filtered) {
    index_list chosen;
    TRY(about_file(data->path, choose_channels(data, job->wanted, job->unwanted, &chosen, NULL)));
    *filtered = *plain = recording_columns(data, chosen);
    plain->names_for_model = filtered->names_for_model = names_for_model(data, chosen);
    if (job->highpass == 0)
        return POLYAD_OK;
    const recording parted = apart_from_bad_spans(plain);
    TRY(about_file(data->path, recording_highpass(&parted, job->highpass, filtered)));
    filtered->breaks = plain->breaks;
    filtered->break_count = filtered->break_room = plain->break_count;
    return POLYAD_OK;
}

polyad_status request_hold(const request *job, recording *data) {
    const bool is_plain = data->format == &NPY_FORMAT && job->highpass == 0;
    return recording_hold(data, memory_allowed(&job->reading, is_plain));
}

static polyad_status write_recording(void *data, const char *path) {
    return recording_write(data, path);
}

static json_t *json_written(const char *path, const recording *data) {
    return json_pack("{so sI so so}", "file", json_text(path), "samples", (json_int_t)data->length,
                     "rate", json_positive(data->rate), "channels", json_channels(data));
}

static void print_written(const char *path, const recording *data, const char *what) {
    printf("Wrote %s: %" PRId64 " samples of %" PRId64 " %s\n", path, data->length,
           channels_with(data, CHANNEL_TIME, false).count, what);
}

polyad_status request_write(const request *job, const recording *data, const char *what) {
    TRY(check_output_format(job->output.path, data));
    TRY(output_file(&job->output, write_recording, (void *)data));
    json_auto_t *summary = json_written(job->output.path, data);
    if (output_summary(summary, job->as_json))
        print_written(job->output.path, data, what);
    return POLYAD_OK;
}

polyad_status request_write_each(const request *job, recording *runs, const char *what) {
    const int count = job->inputs.count;
    void **contexts = KEPT(void *, count);
    json_t *written = json_array();
    json_auto_t *summary = json_pack("{so}", "runs", written);
    for (int i = 0; i < count; i++) {
        TRY(check_output_format(job->each_output[i].path, &runs[i]));
        json_array_append_new(written, json_written(job->each_output[i].path, &runs[i]));
        contexts[i] = &runs[i];
    }
    TRY(output_files(count, job->each_output, write_recording, contexts));
    drop_repeated_notes();
    if (output_summary(summary, job->as_json))
        for (int i = 0; i < count; i++)
            print_written(job->each_output[i].path, &runs[i], what);
    return POLYAD_OK;
}

static polyad_status write_array(void *x, const char *path) {
    return array_write(x, path);
}

polyad_status request_write_array(const request *job, const polyad_tensor *x) {
    return output_file(&job->output, write_array, (void *)x);
}
