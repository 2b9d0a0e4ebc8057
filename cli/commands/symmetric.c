// polyad symmetric: builds a symmetric tensor, scales it, adds to it, contracts it and writes it.
#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/decompose/symmetric_input.h"

#include <math.h>

static const char USAGE[] =
    "Usage: polyad symmetric INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes the symmetric tensor that an array, a polynomial or a list of indices stands for. It "
    "is\n"
    "first scaled, then added to, and then contracted. Other tensors are read as INPUT is.\n"
    "\n"
    "Example: polyad symmetric edges.csv --indices 3 --out adjacency.npy\n";

typedef struct {
    symmetric_input input;
    double scale;
    const char *added, *subtracted, *vectors;
    int64_t modes;
    bool writes_packed;
} recipe;

static void declare(recipe *own, command_spec *spec) {
    declare_symmetric_input(&own->input, spec);
    declare_stack(&own->input, spec);
    const option_spec options[] = {
        {.name = "scale",
         .value = "X",
         .help = "multiply the input by this number",
         .number = &own->scale,
         .is_signed = true},
        {.name = "add", .value = "FILE", .help = "add this tensor", .text = &own->added},
        {.name = "subtract",
         .value = "FILE",
         .help = "subtract this tensor",
         .text = &own->subtracted},
        {.name = "contract",
         .value = "FILE",
         .help = "with this vector, or with each column of this matrix, which gives a stack",
         .text = &own->vectors},
        {.name = "modes",
         .value = "N",
         .help = "how many to contract (default: 1)",
         .count = &own->modes},
        {.name = "write-packed",
         .help = "write only the distinct entries, as --packed reads them",
         .flag = &own->writes_packed},
        {0},
    };
    add_options(spec, options);
}

// Gives both one type that holds the entries of either.
static polyad_status promote(polyad_tensor *x, polyad_tensor *y) {
    if (x->type == y->type)
        return POLYAD_OK;
    const polyad_type type =
        is_complex_type(x->type) || is_complex_type(y->type) ? POLYAD_C128 : POLYAD_F64;
    polyad_tensor *both[] = {x, y};
    for (int i = 0; i < 2; i++) {
        polyad_tensor converted = {0};
        TRY(polyad_convert(both[i], type, &converted));
        polyad_tensor_free(both[i]);
        *both[i] = converted;
    }
    return POLYAD_OK;
}

static polyad_status read_tensor(const char *path, const recipe *own, const request *job,
                                 polyad_symmetric *a) {
    polyad_tensor x;
    TRY(array_read(path, &job->reading, &x));
    return about_file(path, symmetric_of(&x, &own->input, a));
}

static void replace(polyad_symmetric *a, polyad_symmetric next) {
    polyad_symmetric_free(a);
    *a = next;
}

static polyad_status add_file(const char *path, double sign, const recipe *own, const request *job,
                              polyad_symmetric *a) {
    if (!path)
        return POLYAD_OK;
    AUTO(polyad_symmetric) b = {0};
    polyad_symmetric sum = {0};
    TRY(read_tensor(path, own, job, &b));
    TRY(promote(&a->entries, &b.entries));
    TRY(about_file(path, polyad_symmetric_add((polyad_scalar){.re = 1}, a,
                                              (polyad_scalar){.re = sign}, &b, &sum)));
    replace(a, sum);
    return POLYAD_OK;
}

static polyad_status contract(const recipe *own, const request *job, polyad_symmetric *a) {
    read_options reading = job->reading;
    read_as_numbers(&reading);
    polyad_tensor given;
    TRY(array_read(own->vectors, &reading, &given));
    // Tables and MAT files have no vectors but matrices of one row or column.
    if (polyad_tensor_size(&given) == a->dimension && given.order == 2 &&
        (given.extent[0] == 1 || given.extent[1] == 1))
        TRY(polyad_reshape(&given, 1, &a->dimension, &given));
    AUTO(polyad_tensor) vectors = given;
    polyad_symmetric contracted = {0};
    vectors.storage = NULL;
    TRY(promote(&a->entries, &vectors));
    TRY(about_file(own->vectors, polyad_symmetric_contract(
                                     a, &vectors, own->modes ? (int)own->modes : 1, &contracted)));
    replace(a, contracted);
    return POLYAD_OK;
}

static polyad_status compute(const recipe *own, const request *job, polyad_symmetric *a) {
    TRY(read_tensor(*job->inputs.words, own, job, a));
    if (own->scale != 1) {
        polyad_symmetric scaled = {0};
        TRY(polyad_symmetric_scale((polyad_scalar){.re = own->scale}, a, &scaled));
        replace(a, scaled);
    }
    TRY(add_file(own->added, 1, own, job, a));
    TRY(add_file(own->subtracted, -1, own, job, a));
    return own->vectors ? contract(own, job, a) : POLYAD_OK;
}

static polyad_status check_request(const recipe *own, const request *job) {
    if (own->modes && !own->vectors)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--modes needs --contract");
    if (own->modes > POLYAD_MAX_ORDER)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--modes may be at most %d", POLYAD_MAX_ORDER);
    const char *others[] = {own->added, own->subtracted, own->vectors};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i])
            input_protect(others[i]);
    TRY(output_check_file(&job->output));
    return check_output_format(job->output.path, NULL);
}

static polyad_status unpack(const polyad_symmetric *a, polyad_tensor *dense) {
    const double count = a->entries.order == 2 ? (double)a->entries.extent[0] : 1;
    if (count * pow((double)a->dimension, a->order) > MOST_TENSOR_ENTRIES)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "the result, of order %d and dimension %" PRId64
                    ", is past the limit of 2^30 entries; --write-packed needs far fewer",
                    a->order, a->dimension);
    return polyad_symmetric_unpack(a, dense);
}

polyad_status command_symmetric(int count, char **words) {
    request job = {0};
    recipe own = {.scale = 1};
    command_spec spec = {0};
    declare(&own, &spec);
    TRY(request_parse(USAGE, spec.options, WRITES_FILE | TAKES_ARRAY, count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    TRY(check_request(&own, &job));
    prepare_reading(&spec, &job.reading);
    AUTO(polyad_symmetric) a = {0};
    TRY(compute(&own, &job, &a));
    polyad_tensor *result = own.writes_packed ? &a.entries : keep_tensor();
    if (!own.writes_packed)
        TRY(unpack(&a, result));
    TRY(request_write_array(&job, result));
    json_auto_t *summary =
        json_pack("{so si sI so}", "file", json_text(job.output.path), "order", a.order,
                  "dimension", (json_int_t)a.dimension, "shape", json_shape(result));
    if (output_summary(summary, job.as_json))
        printf("Wrote %s: %s\n", job.output.path,
               result->order ? shape_text(result->order, result->extent) : "one number");
    return POLYAD_OK;
}
