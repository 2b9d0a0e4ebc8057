// Gathers each component's evidence from the start of a recording.
#include "decomp/canonical.h"
#include "ica/labels/leads.h"
#include "ica/labels/rules.h"
#include "ica/models/parts.h"
#include "ica/scalp/directions.h"
#include "ica/scalp/electrodes.h"
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/reading.h"

#include <polyad/ica/scalp.h>

#include <math.h>
#include <string.h>

enum {
    MOST_SECONDS = 600,
    MOST_ENTRIES = 1 << 23,
    FEWEST_FOR_FOCALITY = 6,
    FRONTAL_LEADS = 2
};

// Differences over these times take out drift, and keep a blink or a beat.
static const double LAGS[] = {[PD_EYE_LEAD] = 0.1, [PD_HEART_LEAD] = 0.02};

typedef struct {
    const polyad_ica *model;
    double rate;
    pd_scope scope;
    polyad_tensor directions; // NaN where they are unknown
    // A row for each component, and then one for each lead.
    polyad_tensor courses;
    int64_t lead_count;
    const char **lead_names;
    pd_evidence *evidence;
    polyad_component_label *labels;
} study;

static void study_free(study *job) {
    pd_scope_free(&job->scope);
}

static const char *name_of(const polyad_ica *model, int64_t c) {
    return model->channel_names ? model->channel_names[c] : NULL;
}

// Fills the rows of `courses` with the filters' outputs, and cuts it to the samples that there
// were.
static polyad_status read_courses(const polyad_source *source, const polyad_tensor *filters,
                                  polyad_tensor *courses) {
    PD_AUTO(pd_scope) scope = {0};
    pd_reading reading = pd_reading_start(&scope, source, false);
    PD_TRY(scope.status);
    int64_t done = 0;
    while (done < courses->extent[1]) {
        PD_TRY(pd_reading_next(&reading));
        const int64_t count = pd_min(reading.chunk.extent[0], courses->extent[1] - done);
        if (count == 0)
            break;
        for (const int64_t end = done + count; done < end;) {
            PD_AUTO(pd_scope) room = {0};
            const int64_t rows = pd_min(end - done, 4096);
            polyad_tensor block = pd_range(&reading.chunk, 0, done + count - end, rows);
            block = block.type == POLYAD_F64 ? block : pd_scope_copy(&room, POLYAD_F64, &block);
            PD_TRY(room.status);
            const polyad_tensor out = pd_range(courses, 1, done, rows);
            PD_TRY(pd_matmul_adjoint(filters, &block, &out));
            done += rows;
        }
    }
    courses->extent[1] = done;
    return POLYAD_OK;
}

// Appends a filter that picks out each channel whose name makes it a lead.
static void add_named_leads(study *job, const char *const *names, int64_t first,
                            const polyad_tensor *room) {
    for (int64_t c = 0; names && c < room->extent[1]; c++) {
        if (pd_lead_kind_of(names[c]) == PD_NO_LEAD)
            continue;
        *pd_at(room, first++, c) = 1;
        job->lead_names[job->lead_count++] = names[c];
    }
}

static int64_t count_leads(const char *const *names, int64_t count) {
    int64_t leads = 0;
    for (int64_t c = 0; names && c < count; c++)
        leads += pd_lead_kind_of(names[c]) != PD_NO_LEAD;
    return leads;
}

static polyad_status take_courses(study *job, const polyad_source *source,
                                  const polyad_label_options *options) {
    const polyad_ica *model = job->model;
    const char *const *names = (const char *const *)model->channel_names;
    const int64_t components = model->unmixing.extent[0];
    const int64_t channels = model->unmixing.extent[1];
    const int64_t others = options->leads ? options->leads->samples.extent[1] : 0;
    const int64_t own_rows = components + FRONTAL_LEADS + count_leads(names, channels);
    const int64_t rows = own_rows + count_leads(options->lead_names, others);
    int64_t length = pd_min((int64_t)(MOST_SECONDS * job->rate), MOST_ENTRIES / rows);
    length = source->read ? length : pd_min(length, source->samples.extent[0]);
    polyad_tensor filters[] = {pd_scope_matrix(&job->scope, POLYAD_F64, own_rows, channels),
                               pd_scope_matrix(&job->scope, POLYAD_F64, rows - own_rows, others)};
    job->courses = pd_scope_matrix(&job->scope, POLYAD_F64, rows, length);
    job->lead_names = pd_scope_zeros(&job->scope, rows - components, sizeof *job->lead_names);
    PD_TRY(job->scope.status);
    for (int i = 0; i < 2; i++)
        pd_fill(0, &filters[i]);
    const polyad_tensor unmixing = pd_range(filters, 0, 0, components);
    const polyad_tensor frontal = pd_range(filters, 0, components, FRONTAL_LEADS);
    pd_copy(&model->unmixing, &unmixing);
    pd_frontal_leads(&job->directions, &frontal);
    job->lead_count = FRONTAL_LEADS;
    add_named_leads(job, names, components + FRONTAL_LEADS, &filters[0]);
    add_named_leads(job, options->lead_names, 0, &filters[1]);
    polyad_tensor own = pd_range(&job->courses, 0, 0, own_rows);
    PD_TRY(read_courses(source, filters, &own));
    job->courses.extent[1] = own.extent[1];
    if (!isfinite(pd_norm(&own)))
        return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    if (rows == own_rows)
        return POLYAD_OK;
    polyad_source leads = *options->leads;
    leads.left_out = source->left_out;
    leads.left_out_count = source->left_out_count;
    leads.sample_mask = source->sample_mask;
    leads.mask_length = source->mask_length;
    polyad_tensor rest = pd_range(&job->courses, 0, own_rows, rows - own_rows);
    PD_TRY(read_courses(&leads, &filters[1], &rest));
    PD_REQUIRE(rest.extent[1] == own.extent[1], "the leads have fewer samples than the source");
    return POLYAD_OK;
}

static int64_t take_changes(const study *job, int64_t row, pd_lead_kind kind, double *changes) {
    const int64_t lag = pd_max(llround(LAGS[kind] * job->rate), 1);
    const int64_t count = pd_max(job->courses.extent[1] - lag, 0);
    const double *course = pd_at(&job->courses, row, 0);
    if (count > 0)
        pd_real_combine(count, 1, course + lag, -1, course, changes);
    return count;
}

static polyad_status follow_component(void *context, int64_t j, int worker) {
    (void)worker;
    const study *job = context;
    const int64_t components = job->model->unmixing.extent[0];
    polyad_component_label *found = &job->labels[j];
    pd_evidence *evidence = &job->evidence[j];
    PD_AUTO(pd_scope) scope = {0};
    double *own = pd_scope_array(&scope, 2 * job->courses.extent[1], sizeof *own);
    PD_TRY(scope.status);
    double *other = own + job->courses.extent[1];
    int64_t count = 0;
    for (pd_lead_kind kind = PD_EYE_LEAD; kind <= PD_HEART_LEAD; kind++) {
        double *best = kind == PD_EYE_LEAD ? &found->eye_correlation : &found->heart_correlation;
        count = take_changes(job, j, kind, own);
        const double size = sqrt(pd_real_dot(count, own, own));
        for (int64_t lead = 0; lead < job->lead_count; lead++) {
            if ((lead < FRONTAL_LEADS ? PD_EYE_LEAD : pd_lead_kind_of(job->lead_names[lead])) !=
                kind)
                continue;
            take_changes(job, components + lead, kind, other);
            const double correlation = fabs(pd_real_dot(count, own, other)) / size /
                                       sqrt(pd_real_dot(count, other, other));
            if (!isfinite(correlation) || correlation <= *best)
                continue;
            *best = correlation;
            *(kind == PD_EYE_LEAD ? &evidence->eye_lead : &evidence->heart_lead) =
                lead < FRONTAL_LEADS ? "the frontal electrodes" : job->lead_names[lead];
        }
    }
    PD_TRY(pd_find_beats(own, count, job->rate, &evidence->beats));
    found->periodicity = evidence->beats.periodicity;
    return POLYAD_OK;
}

// The median stands for what the reference adds to all channels.
static void judge_map(const study *job, int64_t j, double *squares, int64_t *order) {
    const polyad_ica *model = job->model;
    const int64_t channels = model->mixing.extent[0];
    pd_evidence *evidence = &job->evidence[j];
    for (int64_t c = 0; c < channels; c++)
        squares[c] = *pd_at(&model->mixing, c, j);
    pd_order_falling(channels, squares, order);
    const double median = channels >= FEWEST_FOR_FOCALITY ? squares[order[channels / 2]] : 0;
    double total = 0;
    for (int64_t c = 0; c < channels; c++)
        total += squares[c] = pow(squares[c] - median, 2);
    pd_order_falling(channels, squares, order);
    for (int64_t i = 0; i < pd_min(pd_max(channels / 8, 3), channels / 2); i++)
        evidence->local_share += squares[order[i]] / total;
    job->labels[j].focality = channels >= FEWEST_FOR_FOCALITY ? squares[*order] / total : NAN;
    const double *direction = pd_at(&job->directions, *order, 0);
    evidence->strongest = name_of(model, *order);
    evidence->is_eye_lead = pd_lead_kind_of(evidence->strongest) == PD_EYE_LEAD;
    evidence->is_near_eyes = evidence->is_eye_lead || pd_is_near_eyes(direction);
    evidence->has_place = !isnan(*direction);
    for (int64_t c = 0; c < channels; c++) {
        const double *other = pd_at(&job->directions, c, 0);
        evidence->has_witness |= c != *order && pd_is_near_eyes(other);
        if (pd_is_far_from_eyes(other) && pd_lead_kind_of(name_of(model, c)) == PD_NO_LEAD)
            evidence->far_reach = fmax(evidence->far_reach, sqrt(squares[c] / squares[*order]));
    }
}

static bool is_eeg(const study *job) {
    const polyad_ica *model = job->model;
    int64_t electrodes = 0;
    for (int64_t c = 0; c < model->mixing.extent[0]; c++)
        electrodes +=
            !isnan(*pd_at(&job->directions, c, 0)) ||
            (name_of(model, c) && strstr(name_of(model, c), "EEG")) ||
            (model->units && *model->units[c] && polyad_unit_ratio(model->units[c], "uV") == 1);
    return 2 * electrodes > model->mixing.extent[0];
}

static polyad_status take_directions(study *job, const polyad_tensor *positions) {
    const int64_t channels = job->model->mixing.extent[0];
    polyad_tensor named = pd_scope_matrix(&job->scope, POLYAD_F64, channels, 3);
    PD_TRY(job->scope.status);
    pd_fill(NAN, &named);
    if (!positions && job->model->positions.data)
        positions = &job->model->positions;
    if (!positions && job->model->channel_names)
        PD_TRY(polyad_electrode_positions(channels, (const char *const *)job->model->channel_names,
                                          &named));
    PD_TRY(
        pd_directions_of(&job->scope, positions ? positions : &named, channels, &job->directions));
    for (int64_t c = 0; c < channels; c++)
        if (isnan(*pd_at(&job->directions, c, 0)) && name_of(job->model, c))
            pd_place_pair(name_of(job->model, c), pd_at(&job->directions, c, 0));
    return POLYAD_OK;
}

static polyad_status judge(study *job) {
    const int64_t components = job->model->unmixing.extent[0];
    const int64_t channels = job->model->unmixing.extent[1];
    pd_spectral_shape *shapes = pd_scope_array(&job->scope, components, sizeof *shapes);
    double *squares = pd_scope_array(&job->scope, channels, sizeof *squares);
    int64_t *order = pd_scope_array(&job->scope, channels, sizeof *order);
    job->evidence = pd_scope_zeros(&job->scope, components, sizeof *job->evidence);
    PD_TRY(job->scope.status);
    const polyad_tensor sources = pd_range(&job->courses, 0, 0, components);
    const polyad_tensor columns = pd_transposed(&sources);
    PD_TRY(pd_spectral_shapes(&columns, job->rate, shapes));
    PD_TRY(pd_parallel(pd_workers(10 * (double)polyad_tensor_size(&sources)), components,
                       follow_component, job));
    const bool has_electrodes = is_eeg(job);
    for (int64_t j = 0; j < components; j++) {
        judge_map(job, j, squares, order);
        job->evidence[j].is_eeg = has_electrodes;
        job->evidence[j].shape = shapes[j];
        job->labels[j].slow_share = shapes[j].slow_share;
        job->labels[j].fast_ratio = shapes[j].fast_ratio;
        job->labels[j].line_share = shapes[j].line_share;
        pd_choose_label(&job->evidence[j], &job->labels[j]);
    }
    return POLYAD_OK;
}

polyad_status polyad_ica_label(const polyad_ica *model, const polyad_source *source,
                               const polyad_label_options *options,
                               polyad_component_label *labels) {
    const polyad_label_options settings = options ? *options : (polyad_label_options){0};
    PD_REQUIRE_POINTER(labels);
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_source(source));
    const int64_t components = model->unmixing.extent[0];
    PD_REQUIRE(source->samples.extent[1] == model->unmixing.extent[1],
               "the samples have %" PRId64 " channels, but the model %" PRId64,
               source->samples.extent[1], model->unmixing.extent[1]);
    PD_REQUIRE(pd_is_complex(model->unmixing.type) || !pd_is_complex(source->samples.type),
               "the samples are complex, but the model is real");
    if (settings.leads) {
        PD_TRY(pd_check_source(settings.leads));
        PD_REQUIRE(settings.lead_names && !pd_is_complex(settings.leads->samples.type),
                   "leads must be real, and have names");
    }
    PD_AUTO(study) job = {.model = model, .rate = settings.rate > 0 ? settings.rate : model->rate};
    job.labels = pd_scope_array(&job.scope, components, sizeof *labels);
    PD_TRY(job.scope.status);
    for (int64_t j = 0; j < components; j++)
        job.labels[j] = (polyad_component_label){.eye_correlation = NAN,
                                                 .heart_correlation = NAN,
                                                 .periodicity = NAN,
                                                 .slow_share = NAN,
                                                 .fast_ratio = NAN,
                                                 .line_share = NAN,
                                                 .focality = NAN};
    if (!pd_is_complex(model->unmixing.type) && job.rate >= 20 && job.rate <= 2e4) {
        PD_TRY(take_directions(&job, settings.positions));
        PD_TRY(take_courses(&job, source, &settings));
        PD_TRY(judge(&job));
    }
    memcpy(labels, job.labels, (size_t)components * sizeof *labels);
    return POLYAD_OK;
}
