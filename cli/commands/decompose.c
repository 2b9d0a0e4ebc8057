// polyad decompose: chooses a method, and writes its arrays, a summary and a report.
#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/decompose/method.h"
#include "cli/decompose/symmetric_input.h"
#include "cli/run/progress.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const decomposition *result;
    const char *extension;
} results;

static polyad_status list_methods(const char *word) {
    const bool wants_help = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    const char *list = "";
    for (const decompose_method *const *method = DECOMPOSE_METHODS; *method; method++)
        list = wants_help ? keep_text("%s  %-13s%s\n", list, (*method)->name, (*method)->help)
                          : keep_text("%s%s%s", list, *list ? ", " : "", (*method)->name);
    if (!wants_help)
        return FAIL(POLYAD_ERROR_ARGUMENT, "decompose takes a method first: %s", list);
    printf("Usage: polyad decompose METHOD INPUT --out DIR [OPTION ...]\n\n%s\n"
           "polyad decompose METHOD --help lists a method's options.\n\n"
           "Example: polyad decompose cp claus.mat --rank 3 --out amino\n",
           list);
    return POLYAD_OK;
}

static const decompose_method *method_named(const char *name) {
    const decompose_method *const *method = DECOMPOSE_METHODS;
    while (*method && strcmp((*method)->name, name) != 0)
        method++;
    return *method;
}

static polyad_status parse(const decompose_method *chosen, int count, char **words, request *job,
                           void *settings, const char **extension) {
    command_spec own = {0};
    add_option(&own,
               (option_spec){.name = "format",
                             .value = "npy|mat|csv",
                             .help = "of the results; csv holds real matrices only (default: npy)",
                             .text = extension});
    add_option(
        &own,
        (option_spec){
            .name = "exclude",
            .value = "LIST",
            .help = "leave out these columns of a matrix, or channels: names, numbers and ranges",
            .text = &job->reading.excluded});
    chosen->declare(settings, &own);
    const char *usage =
        keep_text("Usage: polyad decompose %s INPUT --out DIR [OPTION ...]\n\n"
                  "Writes %s.\nDIR gets its arrays, summary.json and report.html.\n\n"
                  "Example: polyad decompose %s %s --out result\n",
                  chosen->name, chosen->help, chosen->name, chosen->example);
    words[0] = keep_text("decompose %s", chosen->name);
    const unsigned traits = WRITES_FOLDER | TAKES_ARRAY | (chosen->run_several ? TAKES_SEVERAL : 0);
    TRY(request_parse(usage, own.options, traits, count, words, job));
    prepare_reading(&own, &job->reading);
    return POLYAD_OK;
}

static polyad_status write_results(void *context, const char *folder) {
    const results *found = context;
    for (int i = 0; i < found->result->count; i++) {
        const named_array *array = &found->result->arrays[i];
        const bool needs_npy = strcmp(found->extension, "mat") != 0 &&
                               (array->values->order > 2 || is_complex_type(array->values->type));
        TRY(array_write(array->values,
                        path_in(folder, keep_text("%s.%s", array->name,
                                                  needs_npy ? "npy" : found->extension))));
    }
    return stream_write(path_in(folder, "report.html"), decomposition_page_write, found->result);
}

// `first` is the array of the first file, which the summary describes so far.
static polyad_status run_on_several(const decompose_method *chosen, void *settings,
                                    const request *job, const polyad_tensor *first,
                                    decomposition *result) {
    const operand_list *inputs = &job->inputs;
    if (inputs->count == 1)
        return about_file(*inputs->words, chosen->run_several(settings, 1, first, result));
    polyad_tensor *arrays = keep(inputs->count, sizeof *arrays);
    json_t *names = json_array();
    json_object_set_new(result->summary, "inputs", names);
    *arrays = *first;
    for (int i = 0; i < inputs->count; i++) {
        json_array_append_new(names, json_text(inputs->words[i]));
        if (i > 0)
            TRY(array_read(inputs->words[i], &job->reading, &arrays[i]));
    }
    result->title = keep_text("%s of %d files, %s to %s", chosen->name, inputs->count,
                              name_of(*inputs->words), name_of(inputs->words[inputs->count - 1]));
    return chosen->run_several(settings, inputs->count, arrays, result);
}

// The library names an entry as "x[0, 2]", and the command counts from 1.
static polyad_status about_entry(polyad_status status) {
    char *at = keep_text("%s", polyad_last_error());
    if (status != POLYAD_ERROR_DATA || strncmp(at, "x[", 2) != 0 || !strchr(at, ']'))
        return status;
    const char *place = "";
    for (at++; *at == '[' || *at == ',';)
        place = keep_text("%s%s%lld", place, *place ? ", " : "", strtoll(at + 1, &at, 10) + 1);
    return FAIL(status, "entry (%s)%s", place, at + 1);
}

polyad_status command_decompose(int count, char **words) {
    const char *name = count < 2 ? "" : words[1];
    const decompose_method *chosen = method_named(name);
    if (!chosen)
        return list_methods(name);
    request job = {0};
    void *settings = keep(1, chosen->settings_size);
    decomposition result = {0};
    results found = {.result = &result, .extension = "npy"};
    TRY(parse(chosen, count - 1, words + 1, &job, settings, &found.extension));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    const char *input = *job.inputs.words;
    polyad_tensor x;
    TRY(check_output_format(keep_text("the results.%s", found.extension), NULL));
    TRY(array_read_with_axes(input, &job.reading, &x, result.axes));
    json_auto_t *summary = result.summary =
        json_pack("{ss so so ss s[] s[]}", "method", chosen->name, "input", json_text(input),
                  "shape", json_shape(&x), "type", polyad_type_name(x.type), "warnings", "notes");
    json_object_set_new(summary, "axes", json_axes(&x, result.axes));
    result.title =
        keep_text("%s of %s, %s", chosen->name, name_of(input), shape_text(x.order, x.extent));
    progress_stage("fitting");
    TRY(chosen->run ? about_file(input, about_entry(chosen->run(settings, &x, &result)))
                    : run_on_several(chosen, settings, &job, &x, &result));
    TRY(output_folder(&job.output, write_results, &found, summary));
    if (output_summary(summary, job.as_json)) {
        decomposition_print(&result);
        printf("\nWrote the arrays and report.html to %s\n", job.output.path);
    }
    return POLYAD_OK;
}
