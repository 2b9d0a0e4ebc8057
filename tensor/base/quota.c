// The formats are those of cgroups(7) and proc(5).
#include "tensor/base/quota.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 4096
};

// The first two numbers of a file, or 0 for those that it lacks, as "max" does.
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    char path[PATH_MAX];
    char text[64] = "";
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    char *rest = file && fgets(text, sizeof text, file) ? text : "";
    for (int i = 0; i < 2; i++)
        numbers[i] = (double)strtoll(rest, &rest, 10);
    if (file)
        fclose(file);
}

static double quota_of_group(const char *folder, bool is_unified) {
    double times[3]; // the quota, then the period
    read_numbers(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", times);
    if (!is_unified && times[0] > 0)
        read_numbers(folder, "cpu.cfs_period_us", times + 1);
    return times[0] > 0 && times[1] > 0 ? times[0] / times[1] : INFINITY;
}

// A mount shows the groups below `root`, which in a container is often the container's own.
static double quota_in_mount(const char *group, const char *root, const char *mount_point,
                             bool is_unified) {
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    char folder[PATH_MAX];
    if (strncmp(group, root, hidden) != 0 || (group[hidden] != '/' && group[hidden] != '\0') ||
        snprintf(folder, sizeof folder, "%s%s", mount_point, group + hidden) >= (int)sizeof folder)
        return INFINITY;
    double quota = INFINITY;
    for (char *end = folder + strlen(folder); end;
         end = strrchr(folder + strlen(mount_point), '/')) {
        *end = '\0';
        quota = fmin(quota, quota_of_group(folder, is_unified));
    }
    return quota;
}

static bool lists_cpu(const char *list) {
    for (const char *at = strstr(list, "cpu"); at; at = strstr(at + 1, "cpu"))
        if ((at == list || at[-1] == ',') && (at[3] == ',' || at[3] == '\0'))
            return true;
    return false;
}

// Blanks and backslashes in a mount's paths are written as in \040.
static char *unescaped(char *path) {
    for (char *at = strchr(path, '\\'); at && strlen(at) >= 4; at = strchr(at + 1, '\\')) {
        *at = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return path;
}

// A line is: two numbers, device, root, mount point, options ... - type, source, options.
static double quota_of_hierarchy(const char *mounts, const char *group, bool is_unified) {
    FILE *file = fopen(mounts, "re");
    if (!file)
        return INFINITY;
    double quota = INFINITY;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        if (!strstr(line, is_unified ? " - cgroup2 " : " - cgroup ") ||
            !(is_unified || lists_cpu(strrchr(line, ' ') + 1)))
            continue;
        char *fields[5];
        char *rest = line;
        for (int i = 0; i < 5; i++)
            fields[i] = strsep(&rest, " ");
        if (rest)
            quota = fmin(quota, quota_in_mount(group, unescaped(fields[3]), unescaped(fields[4]),
                                               is_unified));
    }
    fclose(file);
    return quota;
}

// A line is number:controllers:group, with no controllers in version 2.
int pd_cpu_quota(const char *groups, const char *mounts) {
    FILE *file = fopen(groups, "re");
    if (!file)
        return INT_MAX;
    double quota = INT_MAX;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_cpu(controllers)))
            quota = fmin(quota, quota_of_hierarchy(mounts, group, !*controllers));
    }
    fclose(file);
    return (int)ceil(quota);
}
