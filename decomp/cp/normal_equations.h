// The normal equations of a CP model, which need only its factors' Gram matrices (Sorber, Van Barel
// and De Lathauwer 2013). A step D_f replaces a term's vector in one mode by its column of D_f, and
// adds that outer product to the model. With G_f = A_f^T conj(A_f) and * entry by entry,
//
//     (J'J D)_f = D_f Gamma_f + sum_g c_fg A_f (Gamma_fg * (D_g^T conj(A_g))).
//
// Gamma_f is the product of the Gram matrices of all modes but one of f's, Gamma_fg leaves out one
// of g's too, and c_fg counts the modes that g can be. The weights do not enter, so weak terms are
// as well conditioned as strong ones.
#pragma once

#include "decomp/cp/terms.h"

typedef struct {
    const pd_cp_target *target;
    const polyad_tensor *vectors;
    polyad_tensor *grams, *gamma, *inverses; // for each factor
    polyad_tensor *couplings;                // c_fg Gamma_fg, for each pair f >= g
    polyad_tensor *mixed, sum;               // for each factor, and one more
    double *spare;
    polyad_tensor matrix; // J'J itself, once conjugate gradients have proved slower
    double *cycles;       // the work done is added to this
} pd_normal_equations;

// Check the scope before use.
pd_normal_equations pd_normal_equations_new(pd_scope *scope, const pd_cp_target *target,
                                            int64_t rank, double *cycles);

// Takes the Gram matrices and Gamma_f at these vectors, which must stay as they are.
polyad_status pd_normal_equations_at(pd_normal_equations *equations, const polyad_tensor *vectors);

// Solves (J'J + damping) step = gradient, where the ridge weighs each term's own block by 1 +
// ridge. `damping` has a value for each term. The scope is the one that the equations were made in.
polyad_status pd_normal_equations_solve(pd_scope *scope, pd_normal_equations *equations,
                                        double ridge, const double *damping,
                                        const polyad_tensor *gradient, const polyad_tensor *step);

// Whether the vectors can move, other than by exchanging scale, with no change in the model.
polyad_status pd_terms_can_move(const pd_cp_target *target, const pd_terms *terms, bool *can_move);

// About the cycles of one solution.
double pd_normal_equations_cycles(const pd_cp_target *target, int64_t rank);
