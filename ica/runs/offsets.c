// Each run is cut into stretches. With its level m_r, the variance v_r of its stretches' means
// about that, their correlation rho with their neighbours, and its n_r samples, the runs differ if
// along some principal component
//
//     sum n_r (m_r - m)^2 > sum n_r v_r (1 + rho) / (1 - rho) / 2.
//
// By chance the left side is about a sixteenth of the right, even if a source is slow. All channels
// weigh the samples alike, so a level is itself a mixture and adds no direction.
#include "tensor/linalg/matrix.h"
#include "tensor/samples/levels.h"
#include "tensor/samples/mean.h"

#include <polyad/ica/runs.h>
#include <polyad/ica/whitening.h>

#include <math.h>
#include <string.h>

enum {
    STRETCHES = 32,
    SHORTEST_RUNS = 64
};

static const double FAR = 12; // median distances; such a stretch holds a glitch, or some padding

// Of real channels.
typedef struct {
    double samples, *values;
} mean;

typedef struct {
    pd_reading reading;
    int64_t width;
    mean stretches[STRETCHES];
    const polyad_tensor *whitening;
    polyad_tensor piece, components; // room for a row of channels, and for it whitened
    // For each component: the two sums, and that of the squared steps between stretches.
    double *within, *between, *steps;
} survey;

// A constant stays exact.
static void add_to(mean *total, double samples, const double *values, int64_t width) {
    total->samples += samples;
    for (int64_t c = 0; samples > 0 && c < width; c++)
        total->values[c] += (values[c] - total->values[c]) * (samples / total->samples);
}

// Takes the centre off a mean, and adds the squares of what is left to `sums`.
static polyad_status add_squares(const survey *job, const mean *centre, mean *own, double *sums) {
    if (own->samples == 0)
        return POLYAD_OK;
    pd_real_combine(job->width, 1, own->values, -1, centre->values, own->values);
    const polyad_tensor row =
        polyad_matrix_view(job->piece.type, own->values, 1, job->piece.extent[1]);
    PD_TRY(pd_matmul(&row, (polyad_tensor[]){pd_transposed(job->whitening)}, &job->components));
    for (int64_t j = 0; j < job->components.extent[1]; j++)
        sums[j] += own->samples * pd_squared_magnitude(pd_entry(&job->components, 0, j));
    return POLYAD_OK;
}

static bool is_padding(const polyad_tensor *samples, const polyad_tensor *their_mean) {
    bool is_flat = samples->extent[0] > 1;
    for (int64_t c = 0; is_flat && c < samples->extent[1]; c++)
        is_flat = pd_entry(samples, 0, c) == pd_entry(their_mean, 0, c);
    return is_flat;
}

static polyad_status take_stretch(survey *job, int64_t first, int64_t end, mean *stretch) {
    pd_reading *reading = &job->reading;
    stretch->samples = 0;
    memset(stretch->values, 0, (size_t)job->width * sizeof(double));
    while (reading->chunk.extent[0] > 0 && reading->first < end) {
        const int64_t from = pd_max(first, reading->first);
        const int64_t chunk_end = reading->first + reading->chunk.extent[0];
        const int64_t count = pd_min(end, chunk_end) - from;
        if (count > 0) {
            const polyad_source part = {
                .samples = pd_range(&reading->chunk, 0, from - reading->first, count),
                .workers.first = from};
            const polyad_tensor row = pd_select(&job->piece, 0, 0);
            PD_TRY(pd_mean(&part, &row));
            if (!is_padding(&part.samples, &job->piece))
                add_to(stretch, (double)count, job->piece.data, job->width);
        }
        if (chunk_end > end)
            break;
        PD_TRY(pd_reading_next(reading));
    }
    return POLYAD_OK;
}

// How far each stretch lies from the median, in the channel where that is most.
static void take_distances(const survey *job, int count, double *distances) {
    double room[STRETCHES];
    for (int64_t c = 0; c < job->width; c++) {
        for (int s = 0; s < count; s++)
            room[s] = job->stretches[s].values[c];
        const double centre = pd_median(room, count);
        for (int s = 0; s < count; s++)
            room[s] = fabs(room[s] - centre);
        const double usual = fmax(pd_median(room, count), DBL_MIN);
        for (int s = 0; s < count; s++)
            distances[s] = fmax(distances[s], fabs(job->stretches[s].values[c] - centre) / usual);
    }
}

static polyad_status take_level(survey *job, polyad_span run, mean *level) {
    int count = 0;
    for (int s = 0; s < STRETCHES; s++) {
        PD_TRY(take_stretch(job, run.first + pd_piece_start(run.count, STRETCHES, s),
                            run.first + pd_piece_start(run.count, STRETCHES, s + 1),
                            &job->stretches[count]));
        count += job->stretches[count].samples > 0;
    }
    if (count == 0)
        return POLYAD_OK;
    double distances[STRETCHES] = {0};
    double room[STRETCHES];
    take_distances(job, count, distances);
    const double most = fmax(FAR, pd_median(memcpy(room, distances, sizeof room), count));
    for (int s = 0; s < count; s++) {
        mean *stretch = &job->stretches[s];
        stretch->samples = distances[s] <= most ? stretch->samples : 0;
        add_to(level, stretch->samples, stretch->values, job->width);
    }
    for (int s = 0; s < count; s++)
        PD_TRY(add_squares(job, level, &job->stretches[s], job->within));
    for (mean *stretch = job->stretches; stretch + 1 < job->stretches + count; stretch++)
        if (stretch[1].samples > 0)
            PD_TRY(add_squares(job, stretch + 1, stretch, job->steps));
    return POLYAD_OK;
}

// `offsets` is row-major, and starts as zeros.
static polyad_status take_offsets(const polyad_source *source, const int64_t *lengths,
                                  const polyad_tensor *whitening, const polyad_tensor *offsets) {
    const int64_t count = offsets->extent[0];
    const int64_t width = pd_real_channels(source);
    const int64_t rank = whitening->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    survey job = {.reading = pd_reading_start(&scope, source, false),
                  .width = width,
                  .whitening = whitening,
                  .piece = pd_scope_matrix(&scope, offsets->type, 1, pd_channels(source)),
                  .components = pd_scope_matrix(&scope, offsets->type, 1, rank),
                  .within = pd_scope_zeros(&scope, rank, sizeof(double)),
                  .steps = pd_scope_zeros(&scope, rank, sizeof(double)),
                  .between = pd_scope_zeros(&scope, rank, sizeof(double))};
    for (int s = 0; s < STRETCHES; s++)
        job.stretches[s].values = pd_scope_array(&scope, width, sizeof(double));
    mean *levels = pd_scope_array(&scope, count, sizeof *levels);
    mean common = {.values = pd_scope_zeros(&scope, width, sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(pd_reading_next(&job.reading));
    for (int64_t r = 0, first = 0; r < count; first += lengths[r++]) {
        levels[r] = (mean){.values = (double *)offsets->data + r * width};
        PD_TRY(take_level(&job, (polyad_span){.first = first, .count = lengths[r]}, &levels[r]));
        add_to(&common, levels[r].samples, levels[r].values, width);
    }
    PD_REQUIRE(job.reading.chunk.extent[0] == 0, "the reader gave more samples than the runs have");
    for (int64_t r = 0; r < count; r++)
        PD_TRY(add_squares(&job, &common, &levels[r], job.between));
    bool differ = false;
    for (int64_t j = 0; j < rank; j++) {
        const double slowness = fmax(4 * job.within[j] / job.steps[j] - 1, 1); // the factor in rho
        differ |= job.between[j] > job.within[j] * slowness / 2;
    }
    if (!differ)
        pd_fill(0, offsets);
    return POLYAD_OK;
}

polyad_status polyad_run_offsets(const polyad_source *source, int64_t count, const int64_t *lengths,
                                 polyad_tensor *out) {
    PD_TRY(pd_check_source(source));
    PD_REQUIRE(!source->workers.sum, "the offsets of runs cannot be shared among workers");
    PD_REQUIRE(count > 0 && lengths, "there are no runs");
    int64_t total = 0;
    for (int64_t r = 0; r < count; r++)
        PD_REQUIRE(lengths[r] >= 0 && !__builtin_add_overflow(total, lengths[r], &total),
                   "run %" PRId64 " has %" PRId64 " samples", r, lengths[r]);
    PD_REQUIRE(source->read || total == source->samples.extent[0],
               "the runs have %" PRId64 " samples, but there are %" PRId64, total,
               source->samples.extent[0]);
    const polyad_type type = pd_double_type(source->samples.type);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, type, 2, (int64_t[]){count, pd_channels(source)}, &result));

    PD_AUTO(polyad_tensor) offsets = {0};
    PD_TRY(polyad_tensor_new(type, 2, result.extent, &offsets));
    if (count > 1 && total / count >= SHORTEST_RUNS) {
        PD_AUTO(polyad_whitening) principal = {0};
        PD_TRY(polyad_whiten(source, NULL, &principal));
        PD_TRY(take_offsets(source, lengths, &principal.whitening, &offsets));
    }
    pd_copy(&offsets, &result);
    return pd_output_close(&result, out);
}
