from libc.stdint cimport int64_t, uint32_t, uint64_t

from libpolyad.tensor cimport *

cdef extern from "<polyad/decomp.h>" nogil:
    # notes.h

    ctypedef enum polyad_note_code:
        pass

    ctypedef struct polyad_note:
        polyad_note_code code
        c_bool needs_action
        char *text

    ctypedef struct polyad_notes:
        int64_t count
        polyad_note *items

    ctypedef struct polyad_numbering:
        pass

    const char *polyad_note_name(polyad_note_code code)

    # iteration.h

    ctypedef uint32_t polyad_mode_set
    const polyad_mode_set POLYAD_ALL_MODES

    ctypedef struct polyad_control:
        double tolerance
        int64_t max_iterations
        c_bool (*progress)(void *context, int64_t iteration, double residual) noexcept nogil
        void *context

    ctypedef enum polyad_stop:
        pass

    ctypedef struct polyad_convergence:
        polyad_stop stop
        int64_t iterations
        double residual

    const char *polyad_stop_name(polyad_stop stop)

    # tensor_train.h

    ctypedef struct polyad_tensor_train_options:
        const int64_t *ranks
        double relative_error

    ctypedef struct polyad_tensor_train_model:
        int order
        polyad_tensor cores[POLYAD_MAX_ORDER]
        double relative_error
        polyad_notes notes

    polyad_status polyad_tensor_train(
        const polyad_tensor *x, const polyad_tensor_train_options *options,
        polyad_tensor_train_model *model)
    polyad_status polyad_tensor_train_reconstruct(
        const polyad_tensor_train_model *model, polyad_tensor *out)
    void polyad_tensor_train_model_free(polyad_tensor_train_model *model)

    # tucker.h

    ctypedef struct polyad_tucker_options:
        const int64_t *ranks
        double relative_error
        c_bool sequential
        polyad_mode_set whole
        polyad_control control

    ctypedef struct polyad_tucker_model:
        polyad_tensor core
        polyad_tensor factors[POLYAD_MAX_ORDER]
        polyad_tensor singular_values[POLYAD_MAX_ORDER]
        polyad_mode_set whole
        double relative_error
        polyad_convergence convergence
        polyad_notes notes

    polyad_status polyad_hosvd(
        const polyad_tensor *x, const polyad_tucker_options *options, polyad_tucker_model *model)
    polyad_status polyad_tucker(
        const polyad_tensor *x, const polyad_tucker_options *options, polyad_tucker_model *model)
    void polyad_tucker_model_free(polyad_tucker_model *model)

    ctypedef struct polyad_symmetric_tucker_options:
        int64_t rank
        double relative_error
        polyad_control control

    ctypedef struct polyad_symmetric_tucker_model:
        polyad_symmetric core
        polyad_tensor factor
        polyad_tensor singular_values
        double relative_error
        polyad_convergence convergence
        polyad_notes notes

    polyad_status polyad_hoevd(
        const polyad_symmetric *a, const polyad_symmetric_tucker_options *options,
        polyad_symmetric_tucker_model *model)
    polyad_status polyad_symmetric_tucker(
        const polyad_symmetric *a, const polyad_symmetric_tucker_options *options,
        polyad_symmetric_tucker_model *model)
    void polyad_symmetric_tucker_model_free(polyad_symmetric_tucker_model *model)

    # cp.h

    ctypedef enum polyad_rank_choice:
        pass

    const char *polyad_rank_choice_name(polyad_rank_choice choice)

    ctypedef struct polyad_cp_model:
        double core_consistency
        polyad_mode_set nonnegative
        int64_t starts, starts_at_best
        polyad_rank_choice rank_choice
        polyad_tensor spectrum
        int order
        polyad_tensor weights
        polyad_tensor factors[POLYAD_MAX_ORDER]
        double relative_error
        c_bool is_degenerate
        polyad_convergence convergence
        polyad_notes notes

    ctypedef struct polyad_cp_options:
        polyad_mode_set nonnegative, unimodal, fixed
        const polyad_cp_model *start
        double ridge
        const polyad_tensor *weights
        int64_t starts
        uint64_t seed
        polyad_control control

    ctypedef struct polyad_symmetric_cp_options:
        double relative_error, ridge
        const polyad_tensor *start
        c_bool orthogonal
        int64_t starts
        uint64_t seed
        polyad_control control

    polyad_status polyad_cp(
        const polyad_tensor *x, int64_t rank, const polyad_cp_options *options,
        polyad_cp_model *model)
    polyad_status polyad_cp_project(
        const polyad_cp_model *model, const polyad_tensor *x, int mode,
        const polyad_cp_options *options, polyad_cp_model *projected)
    polyad_status polyad_symmetric_cp(
        const polyad_symmetric *a, int64_t rank, const polyad_symmetric_cp_options *options,
        polyad_cp_model *model)
    ctypedef enum polyad_statistic:
        POLYAD_CUMULANT, POLYAD_MOMENT

    polyad_status polyad_symmetric_cp_of_samples(
        const polyad_source *source, polyad_statistic statistic, int order, int64_t rank,
        const polyad_symmetric_cp_options *options, polyad_cp_model *model)
    polyad_status polyad_cp_reconstruct(const polyad_cp_model *model, polyad_tensor *out)
    polyad_status polyad_cp_match(
        const polyad_cp_model *a, const polyad_cp_model *b, int64_t *partner, double *score)
    void polyad_cp_model_free(polyad_cp_model *model)

    # cp_checks.h

    ctypedef struct polyad_cp_influence:
        int order
        polyad_tensor leverages[POLYAD_MAX_ORDER]
        polyad_tensor residuals[POLYAD_MAX_ORDER]

    polyad_status polyad_cp_slice_influence(
        const polyad_cp_model *model, const polyad_tensor *x, const polyad_tensor *weights,
        polyad_cp_influence *influence)
    void polyad_cp_influence_free(polyad_cp_influence *influence)

    const int POLYAD_LONGEST_MODE

    ctypedef struct polyad_cp_halves:
        int mode
        polyad_cp_model models[2]
        polyad_tensor congruences
        double agreement
        polyad_notes notes

    polyad_status polyad_cp_split_half(
        const polyad_tensor *x, int64_t rank, int mode, const polyad_cp_options *options,
        polyad_cp_halves *halves)
    void polyad_cp_halves_free(polyad_cp_halves *halves)

    ctypedef enum polyad_scan_criterion:
        pass

    const char *polyad_scan_criterion_name(polyad_scan_criterion criterion)

    ctypedef struct polyad_cp_scan_options:
        polyad_cp_options cp
        int64_t first_rank, last_rank
        const int *mode

    ctypedef struct polyad_cp_candidate:
        int64_t rank
        polyad_cp_model model
        double agreement, gain

    ctypedef struct polyad_cp_ranks:
        int64_t count, suggested
        polyad_cp_candidate *candidates
        int mode
        polyad_scan_criterion criterion
        char reason[256]
        polyad_notes notes

    polyad_status polyad_cp_scan(
        const polyad_tensor *x, const polyad_cp_scan_options *options, polyad_cp_ranks *scan)
    void polyad_cp_ranks_free(polyad_cp_ranks *scan)

    # parafac2.h

    ctypedef struct polyad_parafac2_model:
        polyad_cp_model cp
        int64_t count
        polyad_tensor *projections

    ctypedef struct polyad_parafac2_options:
        int64_t starts
        uint64_t seed
        polyad_control control
        polyad_mode_set nonnegative

    polyad_status polyad_parafac2(
        int64_t count, const polyad_tensor *slices, int64_t rank,
        const polyad_parafac2_options *options, polyad_parafac2_model *model)
    polyad_status polyad_parafac2_profiles(
        const polyad_parafac2_model *model, int64_t slice, polyad_tensor *out)
    polyad_status polyad_parafac2_reconstruct(
        const polyad_parafac2_model *model, int64_t slice, polyad_tensor *out)
    void polyad_parafac2_model_free(polyad_parafac2_model *model)

    # cp_stack.h

    ctypedef struct polyad_cp_stack:
        int order
        polyad_tensor weights
        polyad_tensor vectors
        polyad_tensor relative_errors
        polyad_convergence convergence
        polyad_notes notes

    polyad_status polyad_symmetric_cp_stack(
        const polyad_symmetric *stack, int64_t rank, const polyad_symmetric_cp_options *options,
        const polyad_numbering *numbering, polyad_cp_stack *models)
    void polyad_cp_stack_free(polyad_cp_stack *models)

    # diagonalize.h

    ctypedef enum polyad_route:
        POLYAD_ROUTE_AUTO
        POLYAD_ROUTE_JACOBI
        POLYAD_ROUTE_QUASI_NEWTON

    ctypedef struct polyad_diagonalize_options:
        polyad_route route
        const double *weights
        const polyad_tensor *start
        int64_t starts
        uint64_t seed
        polyad_control control
        c_bool non_orthogonal

    ctypedef struct polyad_diagonalization:
        int order
        polyad_tensor rotation
        polyad_tensor diagonals
        double criterion
        double off_diagonal
        double relative_error
        int64_t starts_at_best
        polyad_convergence convergence
        polyad_notes notes
        polyad_tensor mixing
        c_bool is_definite

    polyad_status polyad_diagonalize(
        const polyad_symmetric *stack, const polyad_diagonalize_options *options,
        polyad_diagonalization *result)
    polyad_status polyad_joint_diagonalize(
        const polyad_tensor *matrices, const polyad_diagonalize_options *options,
        polyad_diagonalization *result)
    polyad_status polyad_diagonalization_reconstruct(
        const polyad_diagonalization *result, polyad_tensor *out)
    void polyad_diagonalization_free(polyad_diagonalization *result)

    # eigenpairs.h

    ctypedef enum polyad_eigenpair_kind:
        POLYAD_DEGENERATE

    ctypedef struct polyad_eigenpairs_options:
        int64_t starts
        uint64_t seed
        polyad_control control
        c_bool entrywise

    ctypedef struct polyad_eigenpair_list:
        int64_t count
        polyad_tensor values
        polyad_tensor vectors
        polyad_eigenpair_kind *kinds
        int64_t *hits
        polyad_convergence convergence
        polyad_notes notes
        c_bool is_complete

    ctypedef struct polyad_eigenpair_stack:
        int64_t count
        int64_t *offsets
        polyad_tensor values
        polyad_tensor vectors
        polyad_eigenpair_kind *kinds
        int64_t *hits
        c_bool *is_complete
        polyad_convergence convergence
        polyad_notes notes

    const char *polyad_eigenpair_kind_name(polyad_eigenpair_kind kind)
    polyad_status polyad_eigenpairs(
        const polyad_symmetric *a, const polyad_eigenpairs_options *options,
        polyad_eigenpair_list *pairs)
    void polyad_eigenpair_list_free(polyad_eigenpair_list *pairs)
    polyad_status polyad_best_rank_one(
        const polyad_symmetric *a, const polyad_eigenpairs_options *options, polyad_cp_model *model)
    polyad_status polyad_eigenpairs_stack(
        const polyad_symmetric *stack, const polyad_eigenpairs_options *options,
        const polyad_numbering *numbering, polyad_eigenpair_stack *lists)
    void polyad_eigenpair_stack_free(polyad_eigenpair_stack *lists)
    polyad_status polyad_best_rank_one_stack(
        const polyad_symmetric *stack, const polyad_eigenpairs_options *options,
        const polyad_numbering *numbering, polyad_cp_stack *models)
