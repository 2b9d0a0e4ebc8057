// An ICA method is a record. Other code asks the record, and never tests which method it has.
#pragma once

#include "ica/separation/problem.h"
#include "ica/trust/equation.h"

// The defaults of the methods that iterate to an exact optimum.
#define PD_ICA_TOLERANCE 1e-7
#define PD_ICA_ITERATIONS 5000

typedef struct {
    polyad_ica_method_info info;
    bool is_oblique; // W need not be a rotation
    pd_limiter *limit;
    polyad_status (*separate)(const pd_ica_problem *problem, const pd_separation *separation);
    // In its place, for a method that counts the components itself. The rows of W are then mixing
    // vectors of the whitened samples, and it takes them and the cumulants from the scope.
    polyad_status (*identify)(pd_scope *scope, const pd_ica_problem *problem,
                              pd_separation *separation);
    // What the estimate solves, from which its error follows. Without one, `caveat` says what a
    // user must look out for.
    const pd_estimating_equation *equation;
    const char *caveat;
    bool screens_samples; // it leaves out padding and bursts
    // Only for a record that stands for one of the others.
    polyad_ica_method (*choose)(const polyad_ica_options *options, polyad_type type,
                                int64_t components, int64_t samples);
} pd_ica_method;

// NULL for a number that is no method.
const pd_ica_method *pd_ica_method_of(polyad_ica_method method);

// Refuses options that the method does not accept. The cumulant's order is filled in.
polyad_status pd_check_method_options(const polyad_ica_options *options, polyad_type type);

// Refuses more components than channels, unless the method finds such.
polyad_status pd_check_component_count(const polyad_ica_options *options, int64_t channels);

// The method that runs on so many components and samples; too many components are refused.
polyad_status pd_choose_method(const polyad_ica_options *options, polyad_type type,
                               int64_t components, int64_t samples, polyad_ica_method *method);
