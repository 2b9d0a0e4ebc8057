#include "ica/screening/screened_fit.h"

#include "ica/screening/screening.h"

enum {
    MOST_REFITS = 3
};

// A large burst can hide smaller ones, which the next fit then shows.
polyad_status pd_fit_screened(pd_fitter *fit, const polyad_source *source,
                              polyad_ica_options settings, polyad_ica *model) {
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_ica) fitted = {0};
    pd_span_list padding;
    pd_span_list bursts = {0};
    polyad_source rest;
    PD_TRY(pd_find_padding(&scope, source, &padding));
    PD_TRY(pd_source_without(&scope, source, padding, &rest));
    bool is_unfinished = false;
    PD_TRY(fit(&rest, settings, &is_unfinished, &fitted));
    for (int round = 0; round < MOST_REFITS && fitted.report.convergence.stop != POLYAD_CANCELLED;
         round++) {
        pd_span_list found;
        PD_TRY(pd_find_bursts(&scope, &rest, &fitted, &found));
        if (found.count == 0)
            break;
        polyad_ica refitted;
        polyad_source calm;
        bool is_still_unfinished = false;
        PD_TRY(pd_source_without(&scope, &rest, found, &calm));
        const polyad_status status = fit(&calm, settings, &is_still_unfinished, &refitted);
        if (status == POLYAD_ERROR_DATA) // the bursts hold what was asked for
            break;
        PD_TRY(status);
        polyad_ica_free(&fitted);
        fitted = refitted;
        rest = calm;
        is_unfinished = is_still_unfinished;
        PD_TRY(pd_add_spans(&scope, found, &bursts));
    }
    if (is_unfinished && fitted.report.convergence.stop != POLYAD_CANCELLED) {
        polyad_ica_free(&fitted);
        PD_TRY(fit(&rest, settings, NULL, &fitted));
    }
    PD_TRY(pd_report_left_out(padding, bursts, &fitted.report));
    PD_HAND_OVER(fitted, model);
    return POLYAD_OK;
}
