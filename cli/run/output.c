#include "cli/run/output.h"

#include "cli/run/earlier.h"
#include "cli/run/progress.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const output_options *output;
    polyad_folder_writer *write;
    void *context;
    json_t *summary;
} output_job;

typedef struct {
    int count;
    const output_options *outputs;
    polyad_folder_writer *write;
    void *const *contexts;
} files_job;

static polyad_status check_room(const char *path, bool force) {
    struct stat existing;
    if (stat(path, &existing) == 0 && is_input(&existing))
        return FAIL(POLYAD_ERROR_IO, "writing %s would replace the input; choose another --out",
                    path);
    if (lstat(path, &existing) != 0)
        return POLYAD_OK;
    if (!S_ISREG(existing.st_mode) && !S_ISLNK(existing.st_mode))
        return FAIL(POLYAD_ERROR_IO, "%s exists and is not a file", path);
    return force ? POLYAD_OK : FAIL(POLYAD_ERROR_IO, "%s exists; pass --force to replace it", path);
}

polyad_status output_check_file(const output_options *output) {
    if (!output->path || !*name_of(output->path))
        return FAIL(POLYAD_ERROR_ARGUMENT, "name a file for the result with --out FILE");
    return check_room(output->path, output->force);
}

polyad_status output_check_folder(const output_options *output) {
    struct stat existing;
    if (!output->path || !*output->path)
        return FAIL(POLYAD_ERROR_ARGUMENT, "name a folder for the results with --out DIR");
    if (stat(output->path, &existing) == 0 && !S_ISDIR(existing.st_mode))
        return FAIL(POLYAD_ERROR_IO, "%s exists and is not a folder", output->path);
    if (!output->force && has_foreign_summary(output->path))
        return FAIL(
            POLYAD_ERROR_IO,
            "%s is not one of Polyad's; choose another --out, or pass --force to replace it",
            path_in(output->path, SUMMARY_FILE));
    for (const char **name = earlier_results(output->path); *name; name++)
        TRY(check_room(path_in(output->path, *name), true));
    return check_room(path_in(output->path, SUMMARY_FILE), output->force);
}

static polyad_status list_files(const char *stage, json_t *files) {
    struct dirent **entries = NULL;
    const int count = scandir(stage, &entries, NULL, alphasort);
    if (count < 0)
        return system_failure();
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            json_array_append_new(files, json_text(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return POLYAD_OK;
}

// Lists the staged files, and checks that each may take its place in the folder.
static polyad_status check_staged(const char *stage, const char *folder, bool force,
                                  json_t *files) {
    TRY(list_files(stage, files));
    for (size_t i = 0; i < json_array_size(files); i++)
        TRY(check_room(path_in(folder, json_string_value(json_array_get(files, i))), force));
    return POLYAD_OK;
}

static polyad_status stage_files(void *context, const char *stage) {
    const files_job *job = context;
    for (int i = 0; i < job->count; i++) {
        const char *path = job->outputs[i].path;
        TRY(about_file(path, job->write(job->contexts[i], path_in(stage, name_of(path)))));
        TRY(output_check_file(&job->outputs[i]));
    }
    json_auto_t *files = json_array(); // a format may write companions
    TRY(check_staged(stage, folder_of(job->outputs->path), job->outputs->force, files));
    return check_signals();
}

polyad_status output_files(int count, const output_options *outputs, polyad_folder_writer *write,
                           void *const *contexts) {
    progress_stage("writing");
    defer_signals();
    return polyad_folder_write(
        folder_of(outputs->path), NULL, stage_files,
        &(files_job){.count = count, .outputs = outputs, .write = write, .contexts = contexts});
}

polyad_status output_file(const output_options *output, polyad_folder_writer *write,
                          void *context) {
    return output_files(1, output, write, &context);
}

static polyad_status write_json(const void *summary, FILE *file) {
    json_dumpf(summary, file, JSON_INDENT(2));
    fputc('\n', file);
    return POLYAD_OK;
}

static polyad_status stage_folder(void *context, const char *stage) {
    const output_job *job = context;
    const output_options *output = job->output;
    json_auto_t *files = json_array();
    TRY(about_file(output->path, job->write(job->context, stage)));
    TRY(check_staged(stage, output->path, output->force, files));
    json_object_set(job->summary, "files", files);
    json_object_set(job->summary, "assumptions", notes());
    TRY(about_file(output->path,
                   stream_write(path_in(stage, SUMMARY_FILE), write_json, job->summary)));
    TRY(output_check_folder(output));
    return check_signals();
}

polyad_status output_folder(const output_options *output, polyad_folder_writer *write,
                            void *context, json_t *summary) {
    progress_stage("writing");
    defer_signals();
    return polyad_folder_write(
        output->path, earlier_results(output->path), stage_folder,
        &(output_job){.output = output, .write = write, .context = context, .summary = summary});
}

static void print_lines(const char *prefix, const json_t *lines) {
    for (size_t i = 0; i < json_array_size(lines); i++)
        printf("%s%s\n", prefix, json_string_value(json_array_get(lines, i)));
}

json_t *library_sentences(const json_t *summary, bool need_action) {
    const json_t *found = json_object_get(summary, "notes");
    json_t *sentences = json_array();
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *note = json_array_get(found, i);
        if (json_is_true(json_object_get(note, "needs_action")) == need_action)
            json_array_append(sentences, json_object_get(note, "text"));
    }
    return sentences;
}

bool output_summary(json_t *summary, bool as_json) {
    progress_finish();
    json_object_set(summary, "assumptions", notes());
    if (as_json) {
        write_json(summary, stdout);
        return false;
    }
    json_auto_t *remarks = library_sentences(summary, false);
    json_auto_t *warnings = library_sentences(summary, true);
    print_lines("Note: ", notes());
    print_lines("Note: ", remarks);
    print_lines("Warning: ", warnings);
    return true;
}
