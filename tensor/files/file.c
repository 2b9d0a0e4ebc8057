#include "tensor/files/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void pd_file_free(pd_file *file) {
    if (*file)
        fclose(*file);
}

polyad_status pd_file_error(const char *action, const char *path) {
    pd_failure failure = {.system_error = errno};
    char reason[128] = "";
    strerror_r(failure.system_error, reason, sizeof reason);
    snprintf(failure.message, sizeof failure.message, "cannot %s %s: %s", action, path, reason);
    pd_failure_set(&failure);
    return POLYAD_ERROR_IO;
}

polyad_status pd_file_open(const char *path, pd_file *file, int64_t *size) {
    PD_REQUIRE_POINTER(path);
    struct stat about;
    if (stat(path, &about) != 0)
        return pd_file_error("open", path);
    if (!S_ISREG(about.st_mode))
        return PD_FAIL(POLYAD_ERROR_IO, "%s is not a regular file", path);
    *size = about.st_size;
    *file = fopen(path, "rbe");
    return *file ? POLYAD_OK : pd_file_error("open", path);
}

static polyad_status check_length(int length, const char *path) {
    PD_REQUIRE(length >= 0 && length < PATH_MAX, "the path %.60s... is too long", path);
    return POLYAD_OK;
}

polyad_status pd_path_join(const char *folder, const char *name, pd_path *path) {
    return check_length(snprintf(path->text, PATH_MAX, "%s/%s", folder, name), folder);
}

static const char TEMPORARY[] = ".polyad-";

bool pd_is_temporary(const char *name) {
    return strncmp(name, TEMPORARY, strlen(TEMPORARY)) == 0;
}

polyad_status pd_name_beside(const char *path, pd_path *temporary) {
    static atomic_uint made;
    const char *slash = strrchr(path, '/');
    const int folder_length = slash ? (int)(slash - path) + 1 : 0;
    do {
        PD_TRY(check_length(snprintf(temporary->text, PATH_MAX, "%.*s%s%ld-%u", folder_length, path,
                                     TEMPORARY, (long)getpid(), made++),
                            path));
    } while (access(temporary->text, F_OK) == 0);
    return POLYAD_OK;
}

polyad_status pd_file_write(const char *path, pd_file_writer *write, const void *context) {
    PD_REQUIRE_POINTER(path);
    pd_path temporary;
    PD_TRY(pd_name_beside(path, &temporary));
    FILE *file = fopen(temporary.text, "wbxe");
    if (!file)
        return pd_file_error("write", path);
    polyad_status status = write(context, file);
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && status == POLYAD_OK)
        status = pd_file_error("write", path);
    if (status == POLYAD_OK && rename(temporary.text, path) != 0)
        status = pd_file_error("write", path);
    if (status != POLYAD_OK)
        remove(temporary.text);
    return status;
}
