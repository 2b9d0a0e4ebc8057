#include "cli/report/outcome.h"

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

void add_library_notes(json_t *summary, const polyad_notes *found) {
    for (int64_t i = 0; i < found->count; i++) {
        const polyad_note *note = &found->items[i];
        json_array_append_new(json_object_get(summary, "warnings"), json_text(note->text));
        json_array_append_new(json_object_get(summary, "notes"),
                              json_pack("{ss sb so}", "code", polyad_note_name(note->code),
                                        "needs_action", note->needs_action, "text",
                                        json_text(note->text)));
    }
}
