// polyad apply and polyad clean: a saved model on a recording.
#include "cli/commands/commands.h"
#include "cli/commands/pairing.h"
#include "cli/commands/removal.h"
#include "cli/commands/request.h"

static const char APPLY_USAGE[] =
    "Usage: polyad apply MODEL INPUT --out FILE [OPTION ...]\n"
    "\n"
    "Writes the sources that a model finds in a recording. MODEL is a folder from polyad ica, or\n"
    "an EEGLAB .set with an ICA. Channels are matched by name where there are names.\n"
    "\n"
    "Example: polyad apply ecg next_day.csv --out sources.csv\n";

static const char CLEAN_USAGE[] =
    "Usage: polyad clean MODEL INPUT --remove LIST --out FILE [OPTION ...]\n"
    "       polyad clean MODEL RUN ... --remove LIST --out DIR [OPTION ...]\n"
    "\n"
    "Writes a recording without some components. MODEL is a folder from polyad ica, whose\n"
    "report.html shows the components. Labels, units, rate, annotations and other channels stay.\n"
    "MODEL may also be an EEGLAB .set with an ICA, which alone is the input too. Each of several\n"
    "runs keeps its name and format in DIR.\n"
    "\n"
    "Example: polyad clean eeg recording.edf --remove 1,3 --out clean.edf\n";

polyad_status command_apply(int count, char **words) {
    request job = {0};
    double scale = 0;
    TRY(request_parse(APPLY_USAGE, (option_spec[]){scale_option(&scale), {0}},
                      WRITES_FILE | TAKES_MODEL | TAKES_TIMES, count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    pairing pair;
    TRY(pairing_open(&job, scale, &pair));
    TRY(pairing_check(&pair, (index_list){0}));
    const recording sources = recording_sources(&pair.used, pair.model);
    return request_write(&job, &sources, "sources");
}

// The first run settles what labels stand for, so that all lose the same components.
static polyad_status clean_all(const request *job, double scale, const component_list *listed) {
    const int count = job->each_output ? job->inputs.count : 1;
    recording *cleaned = KEPT(recording, count);
    index_list removed = {0};
    const char *what = NULL;
    for (int i = 0; i < count; i++) {
        request own = *job;
        if (job->each_output) {
            own.inputs = (operand_list){.count = 1, .words = &job->inputs.words[i]};
            own.each_output += i;
        }
        pairing pair;
        TRY(pairing_open(&own, scale, &pair));
        if (i == 0)
            TRY(choose_removed(listed, job->model, pair.model, &pair.used, &pair.data, &removed));
        TRY(pairing_check(&pair, removed));
        cleaned[i] = recording_cleaned(&pair.data, pair.matched, pair.model, removed);
        cleaned[i] = with_holes_of(&pair.data, &cleaned[i]);
        what = keep_text("channels, with %" PRId64 " of %" PRId64
                         " components removed from %" PRId64 " of them",
                         removed.count, pair.model->unmixing.extent[0], pair.matched.count);
    }
    return job->each_output ? request_write_each(job, cleaned, what)
                            : request_write(job, cleaned, what);
}

polyad_status command_clean(int count, char **words) {
    request job = {0};
    double scale = 0;
    const char *unwanted = NULL;
    const char *wanted = NULL;
    const option_spec options[] = {
        {.name = "remove",
         .value = "LIST",
         .help = "the components to take out, such as 1,3 or 5-8, or labels, such as eye,heart",
         .text = &unwanted},
        {.name = "keep", .value = "LIST", .help = "or the ones to leave in", .text = &wanted},
        scale_option(&scale),
        {0},
    };
    TRY(request_parse(CLEAN_USAGE, options, WRITES_FILE | WRITES_EACH | TAKES_MODEL | TAKES_TIMES,
                      count, words, &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    if (!wanted == !unwanted)
        return FAIL(POLYAD_ERROR_ARGUMENT, "name components with either --remove or --keep");
    component_list listed;
    TRY(component_list_parse(wanted ? "keep" : "remove", wanted ? wanted : unwanted, &listed));
    return clean_all(&job, scale, &listed);
}
