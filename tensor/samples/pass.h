// The loop under every pass over samples. It hands cache-sized blocks, centred and projected, to a
// consumer. Each lane takes a fixed part of the samples and keeps its own sums, which the pass
// adds up in order afterwards: one thread count always gives the same bits.
#pragma once

#include "tensor/samples/kept.h"
#include "tensor/samples/reading.h"

// Stands for the samples y = projection ((x - centre) scale) of a source x.
typedef struct {
    const polyad_source *source;
    const double *centre;            // of each real channel; NULL for 0
    const double *scale;             // of each channel; NULL for 1
    const polyad_tensor *projection; // outputs x channels, in double precision; NULL for none
    bool is_single;                  // blocks are rounded to float32 after all that
    int64_t expected_samples;        // if not 0, any other count is an error
    bool projects_in_single; // with is_single: rounds before the projection, which magnifies that
} pd_sample_view;

// Real channels in a block, and entries from one of its rows to the next.
int64_t pd_view_width(const pd_sample_view *view);
int64_t pd_block_stride(int64_t width, bool is_single);

// Rows are padded with zeros to whole vectors, and a vector past the last row may be read.
typedef struct {
    void *data;
    int64_t rows, stride;
    int64_t first; // the index of its first sample among the kept ones of this worker's part
    int64_t place; // the same, counting those that are left out
} pd_block;

// The number by which the caller knows a row.
static inline int64_t pd_sample_in(const polyad_source *source, const pd_block *block,
                                   int64_t row) {
    return source->workers.first + pd_skip_kept(source, block->place, row);
}

typedef polyad_status pd_consumer(void *context, const pd_block *block, int lane);

typedef struct {
    int lanes;
    int64_t block_rows;
    int64_t narrow_stride; // of the rows, if they are not padded to whole vectors; or 0
} pd_schedule;

// For a consumer that spends about this many cycles on a sample.
pd_schedule pd_pass_schedule(const pd_sample_view *view, double cycles);

enum {
    PD_LINE_DOUBLES = PD_CACHE_LINE / sizeof(double)
};

// The same for a consumer that can take several samples in each line, where so few channels would
// leave most of a vector idle. It is the usual one for more, or unless the view is plain. The rest
// of a block's last line holds anything, and the consumer may change it.
pd_schedule pd_narrow_schedule(const pd_sample_view *view, double cycles);

// `samples` gets their count over all workers, unless it is NULL. Joining other sums is left to the
// caller.
polyad_status pd_pass(const pd_sample_view *view, pd_schedule schedule, pd_consumer *consume,
                      void *context, int64_t *samples);

// out = y expansion + offset, where y and the offset have a row for each sample. The offset may be
// `out` itself. The expansion may be NULL for the identity, and only then may the offset be NULL.
polyad_status pd_project(const pd_sample_view *view, const polyad_tensor *expansion,
                         const polyad_tensor *offset, const polyad_tensor *out);

// The same for a projected view of samples in memory, which are refused by `name` unless they are
// finite. `result` comes from pd_output_open. A new one is dropped on failure, so the pass itself
// checks; a caller's own must stay untouched, so the samples are read once before.
polyad_status pd_project_finite(const char *name, const pd_sample_view *view,
                                const polyad_tensor *expansion, const polyad_tensor *offset,
                                const polyad_tensor *result);

// All the expected samples of a view, those of other workers too, in a matrix of double precision
// that the scope owns.
polyad_status pd_hold_samples(pd_scope *scope, const pd_sample_view *view, polyad_tensor *held);
