from libc.stdint cimport int64_t

cdef extern from "<polyad/tensor.h>" nogil:
    ctypedef bint c_bool "bool"

    # runtime.h

    ctypedef enum polyad_status:
        POLYAD_OK
        POLYAD_ERROR_DATA
        POLYAD_ERROR_MEMORY
        POLYAD_ERROR_IO
        POLYAD_ERROR_NUMERIC
        POLYAD_ERROR_INTERRUPTED

    const char *polyad_last_error()
    int polyad_last_errno()
    void polyad_interrupter_set(c_bool (*interrupts)(void *) noexcept nogil, void *context)
    const char *polyad_version()
    const char *polyad_blas()
    int polyad_threads()
    void polyad_threads_set(int count)
    const char *polyad_kernels()
    polyad_status polyad_kernels_select(const char *name)

    # dense.h

    enum:
        POLYAD_MAX_ORDER

    ctypedef enum polyad_type:
        POLYAD_NO_TYPE
        POLYAD_F32
        POLYAD_F64
        POLYAD_C64
        POLYAD_C128

    ctypedef struct polyad_tensor:
        void *data
        polyad_type type
        int order
        int64_t extent[POLYAD_MAX_ORDER]
        int64_t stride[POLYAD_MAX_ORDER]
        c_bool read_only
        void *storage

    ctypedef struct polyad_scalar:
        double re, im

    ctypedef enum polyad_unfolding:
        POLYAD_ROW_MAJOR
        POLYAD_KOLDA_BADER
        POLYAD_CYCLIC

    size_t polyad_type_size(polyad_type type)
    void polyad_tensor_free(polyad_tensor *x)
    int64_t polyad_tensor_size(const polyad_tensor *x)
    polyad_status polyad_permute(const polyad_tensor *x, const int *modes, polyad_tensor *view)
    polyad_status polyad_copy(const polyad_tensor *x, polyad_tensor *out)
    polyad_status polyad_unfold(
        const polyad_tensor *x, int count, const int *modes, polyad_unfolding ordering,
        polyad_tensor *out)
    polyad_status polyad_fold(
        const polyad_tensor *matrix, int count, const int *modes, polyad_unfolding ordering,
        int order, const int64_t *extent, polyad_tensor *out)

    # arithmetic.h

    polyad_status polyad_dot(const polyad_tensor *x, const polyad_tensor *y, polyad_scalar *value)
    polyad_status polyad_norm(const polyad_tensor *x, double *norm)

    # products.h

    enum:
        POLYAD_MAX_OPERANDS

    ctypedef enum polyad_form:
        POLYAD_PLAIN
        POLYAD_TRANSPOSED
        POLYAD_ADJOINT

    polyad_status polyad_outer(const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *out)
    polyad_status polyad_kronecker(
        const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *out)
    polyad_status polyad_khatri_rao(int count, const polyad_tensor *matrices, polyad_tensor *out)
    polyad_status polyad_mode_product(
        const polyad_tensor *x, const polyad_tensor *u, int mode, polyad_form form,
        polyad_tensor *out)
    polyad_status polyad_mode_products(
        const polyad_tensor *x, int count, const polyad_tensor *factors, const int *modes,
        polyad_form form, polyad_tensor *out)
    polyad_status polyad_mttkrp(
        const polyad_tensor *x, const polyad_tensor *factors, int mode, polyad_tensor *out)
    polyad_status polyad_einsum(
        const char *spec, int count, const polyad_tensor *operands, const int *path,
        polyad_tensor *out)
    polyad_status polyad_einsum_steps(
        const char *spec, int count, const polyad_tensor *operands, int length, const int *steps,
        polyad_tensor *out)
    polyad_status polyad_einsum_path(
        const char *spec, int count, const polyad_tensor *operands, int *path)

    # linalg.h

    polyad_status polyad_matmul(
        const polyad_tensor *a, polyad_form a_form, const polyad_tensor *b, polyad_form b_form,
        polyad_tensor *out)
    polyad_status polyad_solve(const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *x)
    polyad_status polyad_solve_vectors(
        const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *x)
    polyad_status polyad_inv(const polyad_tensor *a, polyad_tensor *out)
    polyad_status polyad_lstsq(
        const polyad_tensor *a, const polyad_tensor *b, double cutoff, polyad_tensor *x,
        polyad_tensor *rank)
    polyad_status polyad_lstsq_vectors(
        const polyad_tensor *a, const polyad_tensor *b, double cutoff, polyad_tensor *x,
        polyad_tensor *rank)
    polyad_status polyad_pinv(
        const polyad_tensor *a, double cutoff, polyad_tensor *out, polyad_tensor *rank)
    polyad_status polyad_det(const polyad_tensor *a, polyad_tensor *out)
    polyad_status polyad_slogdet(
        const polyad_tensor *a, polyad_tensor *sign, polyad_tensor *logarithm)
    polyad_status polyad_cholesky(const polyad_tensor *a, polyad_tensor *l)
    polyad_status polyad_qr(
        const polyad_tensor *a, c_bool complete, polyad_tensor *q, polyad_tensor *r)
    polyad_status polyad_svd(
        const polyad_tensor *a, c_bool complete, polyad_tensor *u, polyad_tensor *values,
        polyad_tensor *vh)
    polyad_status polyad_eigh(const polyad_tensor *a, polyad_tensor *values, polyad_tensor *vectors)

    # symmetric.h

    ctypedef struct polyad_symmetric:
        int order
        int64_t dimension
        polyad_tensor entries

    int64_t polyad_symmetric_size(int order, int64_t dimension)
    void polyad_symmetric_free(polyad_symmetric *a)
    polyad_status polyad_symmetric_pack(const polyad_tensor *x, polyad_symmetric *out)
    polyad_status polyad_symmetric_pack_stack(const polyad_tensor *x, polyad_symmetric *out)
    polyad_status polyad_symmetrize(const polyad_tensor *x, polyad_symmetric *out)
    polyad_status polyad_symmetrize_stack(const polyad_tensor *x, polyad_symmetric *out)
    polyad_status polyad_symmetric_unpack(const polyad_symmetric *a, polyad_tensor *out)
    polyad_status polyad_symmetric_position(
        const polyad_symmetric *a, const int64_t *index, int64_t *position)
    polyad_status polyad_symmetric_dot(
        const polyad_symmetric *a, const polyad_symmetric *b, polyad_scalar *value)
    polyad_status polyad_symmetric_norm(const polyad_symmetric *a, double *norm)
    polyad_status polyad_symmetric_from_powers(
        const polyad_tensor *weights, const polyad_tensor *vectors, int order,
        polyad_symmetric *out)

    ctypedef struct polyad_listing_options:
        int64_t dimension
        bint adds_repeats

    polyad_status polyad_symmetric_from_polynomial(
        const polyad_tensor *exponents, const polyad_tensor *coefficients,
        const polyad_listing_options *options, polyad_symmetric *out)
    polyad_status polyad_symmetric_from_indices(
        const polyad_tensor *indices, const polyad_tensor *values,
        const polyad_listing_options *options, polyad_symmetric *out)
    polyad_status polyad_symmetric_scale(
        polyad_scalar alpha, const polyad_symmetric *a, polyad_symmetric *out)
    polyad_status polyad_symmetric_add(
        polyad_scalar alpha, const polyad_symmetric *a, polyad_scalar beta,
        const polyad_symmetric *b, polyad_symmetric *out)
    polyad_status polyad_symmetric_contract(
        const polyad_symmetric *a, const polyad_tensor *vectors, int count, polyad_symmetric *out)
    polyad_status polyad_symmetric_flatten(const polyad_symmetric *a, polyad_tensor *out)
    polyad_status polyad_symmetric_slices(
        const polyad_symmetric *a, int order, polyad_symmetric *out)
    polyad_status polyad_symmetric_transform(
        const polyad_symmetric *a, const polyad_tensor *u, polyad_symmetric *out)

    # statistics.h

    ctypedef polyad_status (*polyad_reader_pointer "polyad_reader *")(
        void *context, int64_t first, const polyad_tensor *block, int64_t *count,
        c_bool *ends_epoch) noexcept nogil

    ctypedef struct polyad_span:
        int64_t first, count

    ctypedef struct polyad_source:
        polyad_tensor samples
        int64_t epoch_length
        const c_bool *sample_mask
        int64_t mask_length

    ctypedef struct polyad_accumulator

    polyad_source polyad_source_of(const polyad_tensor *samples)
    polyad_source polyad_source_of_reader(
        polyad_type type, int64_t channels, polyad_reader_pointer read, void *context)
    polyad_status polyad_mean(const polyad_source *source, polyad_tensor *out)
    polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out)
    polyad_status polyad_power_spectrum(
        const polyad_tensor *samples, int64_t length, polyad_tensor *out)
    polyad_status polyad_lagged_covariances(
        const polyad_source *source, int64_t count, const int64_t *lags, polyad_tensor *out)
    polyad_status polyad_moment(const polyad_source *source, int order, polyad_symmetric *out)
    polyad_status polyad_cumulant(const polyad_source *source, int order, polyad_symmetric *out)
    polyad_status polyad_complex_cumulant(const polyad_source *source, polyad_tensor *out)
    polyad_status polyad_accumulator_new(
        polyad_type type, int64_t channels, int order, polyad_accumulator **out)
    void polyad_accumulator_free(polyad_accumulator *accumulator)
    polyad_status polyad_accumulator_add(
        polyad_accumulator *accumulator, const polyad_tensor *samples)
    polyad_status polyad_accumulator_merge(
        polyad_accumulator *accumulator, const polyad_accumulator *other)
    polyad_status polyad_accumulator_export(polyad_accumulator *accumulator, polyad_tensor *state)
    polyad_status polyad_accumulator_import(const polyad_tensor *state, polyad_accumulator **out)
    int64_t polyad_accumulator_samples(const polyad_accumulator *accumulator)
    polyad_status polyad_accumulator_moment(
        polyad_accumulator *accumulator, int order, polyad_symmetric *out)
    polyad_status polyad_accumulator_cumulant(
        polyad_accumulator *accumulator, int order, polyad_symmetric *out)
    polyad_status polyad_accumulator_complex_cumulant(
        polyad_accumulator *accumulator, polyad_tensor *out)
