// polyad decompose: chooses a method, and writes its arrays, a summary and a report.
#include "cli/commands/commands.h"
#include "cli/commands/decompositions.h"
#include "cli/commands/request.h"
#include "cli/run/progress.h"

#include <string.h>

typedef struct {
    const char *name, *help, *example;
    const char *options; // the names of those that it takes, each between spaces
    decomposer *run;
} method;

#define ITERATING " tolerance max-iterations "
#define SEARCHING " starts seed" ITERATING
#define SYMMETRIC " symmetrize packed "

static const method METHODS[] = {
    {.name = "hosvd",
     .help = "the higher-order SVD, whole or truncated",
     .example = "claus.mat --error 0.05",
     .options = " rank error sequential ",
     .run = decompose_hosvd},
    {.name = "hoevd",
     .help = "the same for a symmetric tensor",
     .example = "c4.npy --rank 3",
     .options = " rank error" SYMMETRIC,
     .run = decompose_hoevd},
    {.name = "tucker",
     .help = "a locally best Tucker model",
     .example = "claus.mat --rank 3,3,3",
     .options = " rank error symmetric" SYMMETRIC ITERATING,
     .run = decompose_tucker},
    {.name = "cp",
     .help = "a sum of outer products; NaN marks a missing entry",
     .example = "claus.mat --rank 3",
     .options = " rank" SEARCHING,
     .run = decompose_cp},
    {.name = "symcp",
     .help = "a sum of outer powers; without --rank it is estimated",
     .example = "c4.npy --rank 5",
     .options = " rank orthogonal" SYMMETRIC SEARCHING,
     .run = decompose_symcp},
    {.name = "diagonalize",
     .help = "the rotation that makes a symmetric tensor, or a stack, most diagonal",
     .example = "matrices.npy",
     .options = " stack route" SYMMETRIC SEARCHING,
     .run = decompose_diagonalize},
    {.name = "eigenpairs",
     .help = "the real eigenpairs of a symmetric tensor",
     .example = "c4.npy",
     .options = SYMMETRIC SEARCHING,
     .run = decompose_eigenpairs},
};

enum {
    METHOD_COUNT = sizeof METHODS / sizeof *METHODS
};

typedef struct {
    const decomposition *result;
    const char *extension;
} results;

static polyad_status list_methods(const char *word) {
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "decompose takes a method first: hosvd, hoevd, tucker, "
                                           "cp, symcp, diagonalize or eigenpairs");
    puts("Usage: polyad decompose METHOD INPUT --out DIR [OPTION ...]\n");
    for (int i = 0; i < METHOD_COUNT; i++)
        printf("  %-13s%s\n", METHODS[i].name, METHODS[i].help);
    puts("\npolyad decompose METHOD --help lists a method's options.\n\n"
         "Example: polyad decompose cp claus.mat --rank 3 --out amino");
    return POLYAD_OK;
}

static polyad_status parse(const method *chosen, int count, char **words, request *job,
                           decompose_options *options, const char **extension) {
    const option_spec all[] = {
        {.name = "format",
         .value = "npy|mat|csv",
         .help = "of the results; csv holds real matrices only (default: npy)",
         .text = extension},
        {.name = "rank",
         .value = "LIST",
         .help = "the number of terms or directions; for Tucker also one for each mode",
         .list = &options->ranks},
        {.name = "error",
         .value = "SHARE",
         .help = "the smallest ranks that keep the relative error below this",
         .number = &options->relative_error},
        {.name = "sequential",
         .value = NULL,
         .help = "truncate each mode before the next, which is faster",
         .flag = &options->sequential},
        {.name = "symmetric",
         .value = NULL,
         .help = "one factor for all modes of a symmetric tensor",
         .flag = &options->symmetric},
        {.name = "orthogonal",
         .value = NULL,
         .help = "with orthonormal vectors",
         .flag = &options->orthogonal},
        {.name = "stack",
         .value = NULL,
         .help = "the first mode counts tensors, even if the array is symmetric",
         .flag = &options->is_stack},
        {.name = "route",
         .value = "jacobi|quasi-newton",
         .help = "the solver (default: whichever is faster)",
         .choice = &options->route},
        {.name = "symmetrize",
         .value = NULL,
         .help = "average the input over all orders of its modes",
         .flag = &options->symmetrize},
        {.name = "packed",
         .value = "ORDER",
         .help = "the input is the distinct entries of a tensor of this order",
         .count = &options->packed_order},
        {.name = "starts", .value = "N", .help = "try this many starts", .count = &options->starts},
        {.name = "seed",
         .value = "N",
         .help = "for the random starts",
         .count = &options->seed,
         .allows_zero = true},
        {.name = "tolerance",
         .value = "X",
         .help = "stop at this residual",
         .number = &options->control.tolerance},
        {.name = "max-iterations",
         .value = "N",
         .help = "stop after this many",
         .count = &options->control.max_iterations},
    };
    option_spec own[sizeof all / sizeof *all + 1] = {all[0]};
    for (size_t i = 1, taken = 1; i < sizeof all / sizeof *all; i++)
        if (strstr(chosen->options, keep_text(" %s ", all[i].name)))
            own[taken++] = all[i];
    const char *usage =
        keep_text("Usage: polyad decompose %s INPUT --out DIR [OPTION ...]\n\n"
                  "Writes %s.\nDIR gets its arrays, summary.json and report.html.\n\n"
                  "Example: polyad decompose %s %s --out result\n",
                  chosen->name, chosen->help, chosen->name, chosen->example);
    words[0] = keep_text("decompose %s", chosen->name);
    return request_parse(usage, own, WRITES_FOLDER | TAKES_ARRAY, count, words, job);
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

polyad_status command_decompose(int count, char **words) {
    const method *chosen = METHODS;
    while (count > 1 && chosen < METHODS + METHOD_COUNT && strcmp(chosen->name, words[1]) != 0)
        chosen++;
    if (count < 2 || chosen == METHODS + METHOD_COUNT)
        return list_methods(count < 2 ? "" : words[1]);
    request job = {0};
    decompose_options options = {.control.progress = progress_iteration};
    decomposition result = {0};
    results found = {.result = &result, .extension = "npy"};
    TRY(parse(chosen, count - 1, words + 1, &job, &options, &found.extension));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    const char *input = *job.inputs.words;
    polyad_tensor x;
    TRY(check_output_format(keep_text("the results.%s", found.extension), NULL));
    TRY(array_read(input, &job.reading, &x));
    json_auto_t *summary = result.summary =
        json_pack("{ss so so ss s[]}", "method", chosen->name, "input", json_text(input), "shape",
                  json_shape(&x), "type", polyad_type_name(x.type), "warnings");
    result.title =
        keep_text("%s of %s, %s", chosen->name, name_of(input), shape_text(x.order, x.extent));
    progress_stage("fitting");
    TRY(about_file(input, chosen->run(&x, &options, &result)));
    TRY(output_folder(&job.output, write_results, &found, summary));
    if (output_summary(summary, job.as_json)) {
        decomposition_print(&result);
        printf("\nWrote the arrays and report.html to %s\n", job.output.path);
    }
    return POLYAD_OK;
}
