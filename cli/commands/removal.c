#include "cli/commands/removal.h"

#include "cli/options/arguments.h"
#include "cli/report/labels.h"
#include "cli/run/files.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static polyad_label label_named(const char *name) {
    for (polyad_label label = POLYAD_LABEL_EYE; polyad_label_name(label); label++)
        if (strcasecmp(name, polyad_label_name(label)) == 0)
            return label;
    return POLYAD_LABEL_NONE;
}

polyad_status component_list_parse(const char *option, const char *text, component_list *list) {
    *list = (component_list){.option = option};
    char *rest = keep_text("%s", text);
    for (const char *item = strsep(&rest, ","); item; item = strsep(&rest, ",")) {
        item += strspn(item, " ");
        if (!isalpha((unsigned char)*item))
            TRY(add_to_list(option, item, &list->numbers));
        else if (label_named(item))
            list->labels |= 1U << label_named(item);
        else
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "--%s takes positive numbers, ranges and the labels eye, heart, muscle, "
                        "line and channel, not \"%s\"",
                        option, item);
    }
    return POLYAD_OK;
}

static polyad_status take_labels(const char *folder, const polyad_ica *model, const recording *used,
                                 const recording *whole, polyad_component_label **labels) {
    const int64_t count = model->unmixing.extent[0];
    json_auto_t *summary = json_load_file(path_in(folder, "summary.json"), 0, NULL);
    const json_t *components = json_object_get(summary, "components");
    if ((int64_t)json_array_size(components) != count ||
        !json_object_get(json_array_get(components, 0), "label")) {
        if (used->rate == 0)
            return FAIL(POLYAD_ERROR_ARGUMENT, "the model has no labels, and finding them needs "
                                               "the sample rate; give it with --rate");
        return labels_find(used, whole, model, labels);
    }
    *labels = KEPT(polyad_component_label, count);
    for (int64_t j = 0; j < count; j++) {
        const json_t *component = json_array_get(components, (size_t)j);
        const json_t *figure =
            json_object_get(json_object_get(component, "evidence"), "eye_correlation");
        (*labels)[j].label = label_named(label_of(component));
        (*labels)[j].eye_correlation = json_is_number(figure) ? json_number_value(figure) : NAN;
    }
    return POLYAD_OK;
}

static void mark_labelled(polyad_label label, const polyad_component_label *labels, int64_t count,
                          bool *is_listed) {
    name_list found = {0};
    for (int64_t j = 0; j < count; j++) {
        if (labels[j].label == label) {
            is_listed[j] = true;
            list_name(&found, keep_text("%" PRId64, j + 1));
        }
    }
    NOTE("The components labelled %s: %s.", polyad_label_name(label), listed_names(&found));
}

polyad_status choose_removed(const component_list *list, const char *folder,
                             const polyad_ica *model, const recording *used, const recording *whole,
                             index_list *removed) {
    const int64_t count = model->unmixing.extent[0];
    bool *is_listed = KEPT(bool, count);
    for (int64_t i = 0; i < list->numbers.count; i++) {
        if (list->numbers.indices[i] > count)
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "the model has %" PRId64 " components, and none numbered %" PRId64, count,
                        list->numbers.indices[i]);
        is_listed[list->numbers.indices[i] - 1] = true;
    }
    polyad_component_label *labels = NULL;
    if (list->labels)
        TRY(take_labels(folder, model, used, whole, &labels));
    if (labels && list->labels >> POLYAD_LABEL_EYE & 1 && isnan(labels->eye_correlation))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "eyes could not be looked for: that takes the rate, and a channel with EOG in "
                    "its name or the positions of frontal electrodes; see --locations of polyad "
                    "ica, or name components by number");
    for (polyad_label label = POLYAD_LABEL_EYE; labels && polyad_label_name(label); label++)
        if (list->labels >> label & 1)
            mark_labelled(label, labels, count, is_listed);
    const bool keeps = strcmp(list->option, "keep") == 0;
    *removed = (index_list){.count = 0, .indices = KEPT(int64_t, count)};
    for (int64_t j = 0; j < count; j++)
        if (is_listed[j] != keeps)
            removed->indices[removed->count++] = j;
    return keeps && removed->count == count
               ? FAIL(POLYAD_ERROR_ARGUMENT, "no component has a label that --keep names")
               : POLYAD_OK;
}
