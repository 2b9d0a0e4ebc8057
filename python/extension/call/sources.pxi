# Samples as a source. A mapped file that would need a copy is converted a block at a time.

cdef struct Reader:
    void *call
    PyObject *samples
    int64_t epoch_length
    PyObject *breaks

cdef struct BlockRequest:
    Reader *reader
    int64_t first
    polyad_tensor block
    c_bool ends_epoch


cdef convert_block(Call call, void *arguments):
    request = <BlockRequest *>arguments
    cdef int64_t epoch = request.reader.epoch_length, count = request.block.extent[0]
    if epoch:
        count = min(count, epoch - request.first % epoch)
    breaks = <tuple>request.reader.breaks
    cdef Py_ssize_t passed = bisect_right(breaks, request.first)
    cdef int64_t next_break = breaks[passed] if passed < len(breaks) else -1
    if next_break > 0:
        count = min(count, next_break - request.first)
    rows = (<object>request.reader.samples)[request.first : request.first + count]
    request.block.extent[0] = count = len(rows)
    cdef int64_t end = request.first + count
    request.ends_epoch = count > 0 and (end == next_break or (epoch > 0 and end % epoch == 0))
    cnp.PyArray_CopyInto(array_viewing(&request.block), rows)


cdef polyad_status read_converted(
    void *context, int64_t first, const polyad_tensor *block, int64_t *count, c_bool *ends_epoch
) noexcept nogil:
    cdef BlockRequest request
    request.reader, request.first, request.block = <Reader *>context, first, block[0]
    if not call_back(request.reader.call, convert_block, &request):
        return POLYAD_ERROR_INTERRUPTED
    count[0], ends_epoch[0] = request.block.extent[0], request.ends_epoch
    return POLYAD_OK


cdef polyad_source *source_of(Call call, samples, epoch_length=None, tuple breaks=()) except NULL:
    """Time breaks after each `epoch_length` samples, and before each of the rising `breaks`."""
    array = array_of(samples)
    kind = type_for(array)
    source = <polyad_source *>allocate(call, sizeof(polyad_source), array)
    call.may_be_long = True
    if cnp.PyArray_NDIM(array) == 2 and (
        breaks  # which only a reader can tell
        or not is_viewable(array, kind)
        and cnp.PyArray_Check(samples)
        and hasattr(samples, "filename")
    ):
        reader = <Reader *>allocate(call, sizeof(Reader), breaks)
        reader.breaks = <PyObject *>breaks
        reader.call, reader.samples = <void *>call, <PyObject *>array
        reader.epoch_length = count_of(epoch_length)
        source[0] = polyad_source_of_reader(kind, cnp.PyArray_DIM(array, 1), read_converted, reader)
    else:
        source[0] = polyad_source_of(tensor(call, array))
        source.epoch_length = count_of(epoch_length)
    return source


cdef int mask_samples(Call call, polyad_source *source, mask) except -1:
    """`mask` is None, or a contiguous vector of bool."""
    if mask is not None:
        keep(call, mask)
        source.sample_mask = <c_bool *>cnp.PyArray_DATA(<cnp.ndarray?>mask)
        source.mask_length = len(mask)
    return 0


cdef mask_of(sample_mask):
    if sample_mask is None:
        return None
    mask = np.asarray(sample_mask)
    if mask.dtype != np.bool_ or mask.ndim != 1:
        raise ValueError(
            "sample_mask must be a vector of bool, True for the samples to use; "
            f"this one is {mask.dtype} of shape {mask.shape}"
        )
    return np.ascontiguousarray(mask)
