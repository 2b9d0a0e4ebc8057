#include "cli/report/convergence.h"

json_t *json_convergence(const polyad_convergence *convergence) {
    return json_pack("{sb ss sI so}", "converged", convergence->stop == POLYAD_CONVERGED, "stop",
                     polyad_stop_name(convergence->stop), "iterations",
                     (json_int_t)convergence->iterations, "residual",
                     json_figure(convergence->residual));
}

const char *convergence_text(const polyad_convergence *convergence) {
    return keep_text("%s after %" PRId64 " iterations.",
                     convergence->stop == POLYAD_CONVERGED ? "Converged" : "Stopped",
                     convergence->iterations);
}

void warn_unless_converged(const polyad_convergence *convergence, json_t *warnings) {
    if (convergence->stop == POLYAD_LIMIT)
        json_array_append_new(
            warnings,
            json_string("The fit did not converge; raise --max-iterations or try another method."));
    else if (convergence->stop != POLYAD_CONVERGED)
        json_array_append_new(
            warnings, json_string("The fit did not converge: no step improves it further."));
}
