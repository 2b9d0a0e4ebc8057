#include "tensor/samples/source.h"

polyad_source polyad_source_of(const polyad_tensor *samples) {
    return (polyad_source){.samples = samples ? pd_view(samples) : (polyad_tensor){0}};
}

polyad_source polyad_source_of_reader(polyad_type type, int64_t channels, polyad_reader *read,
                                      void *context) {
    return (polyad_source){.samples = polyad_matrix_view(type, NULL, 0, channels),
                           .epoch_length = 0,
                           .read = read,
                           .context = context};
}

polyad_status pd_check_spans(const char *name, const polyad_span *spans, int64_t count) {
    PD_REQUIRE(count == 0 || (count > 0 && spans), "%" PRId64 " spans of %s are missing", count,
               name);
    for (int64_t i = 0; i < count; i++)
        PD_REQUIRE(spans[i].first >= (i ? spans[i - 1].first + spans[i - 1].count : 0) &&
                       spans[i].count >= 0 && spans[i].count <= INT64_MAX / 2 - spans[i].first,
                   "the spans of %s must rise from 0 without overlap, but one has %" PRId64
                   " samples from %" PRId64,
                   name, spans[i].count, spans[i].first);
    return POLYAD_OK;
}

polyad_status pd_check_source(const polyad_source *source) {
    PD_REQUIRE_POINTER(source);
    PD_TRY(pd_check_order("samples", &source->samples, 2));
    PD_REQUIRE(pd_channels(source) > 0, "the samples have no channels");
    PD_REQUIRE(source->epoch_length >= 0, "the epoch length %" PRId64 " is negative",
               source->epoch_length);
    const polyad_workers *workers = &source->workers;
    PD_REQUIRE(!workers->sum || (workers->rank >= 0 && workers->rank < workers->count),
               "there is no rank %d among %d workers", workers->rank, workers->count);
    PD_REQUIRE(workers->sum ? workers->first >= 0 : workers->first == 0 && workers->count <= 1,
               "workers need a sum function, and a first sample from 0");
    PD_REQUIRE(!source->sample_mask || source->read ||
                   source->mask_length == source->samples.extent[0],
               "the sample mask has %" PRId64 " entries for %" PRId64 " samples",
               source->mask_length, source->samples.extent[0]);
    return pd_check_spans("left_out", source->left_out, source->left_out_count);
}

polyad_status pd_check_sample_kind(polyad_type type, bool needs_complex) {
    PD_REQUIRE(pd_is_complex(type) == needs_complex, "this statistic takes %s samples, not %s",
               needs_complex ? "complex" : "real", polyad_type_name(type));
    return POLYAD_OK;
}
