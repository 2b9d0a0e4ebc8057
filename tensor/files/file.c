#include "tensor/files/file.h"

#include <polyad/tensor/files.h>

#include <dirent.h>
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
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    return PD_FAIL(POLYAD_ERROR_IO, "cannot %s %s: %s", action, path, reason);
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

// An unused name in the same folder as `path`, so that renaming moves no data.
static polyad_status name_beside(const char *path, pd_path *temporary) {
    static atomic_uint made;
    const char *slash = strrchr(path, '/');
    const int folder_length = slash ? (int)(slash - path) + 1 : 0;
    do {
        PD_TRY(check_length(snprintf(temporary->text, PATH_MAX, "%.*s.polyad-%ld-%u", folder_length,
                                     path, (long)getpid(), made++),
                            path));
    } while (access(temporary->text, F_OK) == 0);
    return POLYAD_OK;
}

polyad_status pd_file_write(const char *path, pd_file_writer *write, const void *context) {
    PD_REQUIRE_POINTER(path);
    pd_path temporary;
    PD_TRY(name_beside(path, &temporary));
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

typedef enum {
    CHECK_ROOM,
    MOVE,
    DISCARD
} file_action;

static polyad_status act_on_file(file_action action, const char *from, const char *to) {
    struct stat about;
    if (action == CHECK_ROOM && lstat(to, &about) == 0 && S_ISDIR(about.st_mode))
        return PD_FAIL(POLYAD_ERROR_IO, "cannot write %s: a folder has that name", to);
    if (action == MOVE && rename(from, to) != 0)
        return pd_file_error("write", to);
    if (action == DISCARD)
        remove(from);
    return POLYAD_OK;
}

static polyad_status act_on_files(file_action action, const char *stage, const char *target) {
    DIR *folder = opendir(stage);
    if (!folder)
        return action == DISCARD ? POLYAD_OK : pd_file_error("read", stage);
    polyad_status status = POLYAD_OK;
    for (const struct dirent *file = readdir(folder); file && !status; file = readdir(folder)) {
        if (strcmp(file->d_name, ".") == 0 || strcmp(file->d_name, "..") == 0)
            continue;
        pd_path from;
        pd_path to;
        status = pd_path_join(stage, file->d_name, &from);
        status = status ? status : pd_path_join(target, file->d_name, &to);
        status = status ? status : act_on_file(action, from.text, to.text);
    }
    closedir(folder);
    return status;
}

static polyad_status make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return pd_file_error("create", path);
        *slash = '/';
    }
    return POLYAD_OK;
}

static polyad_status publish(const char *stage, const char *target, bool exists) {
    if (!exists)
        return rename(stage, target) == 0 ? POLYAD_OK : pd_file_error("create", target);
    PD_TRY(act_on_files(CHECK_ROOM, stage, target));
    return act_on_files(MOVE, stage, target);
}

polyad_status polyad_folder_write(const char *path, polyad_folder_writer *write, void *context) {
    PD_REQUIRE(path && *path, "the folder's path is empty");
    PD_REQUIRE_POINTER(write);
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && !S_ISDIR(about.st_mode))
        return PD_FAIL(POLYAD_ERROR_IO, "%s exists and is not a folder", path);
    // The stage goes inside a folder that exists, and beside one that does not.
    pd_path target;
    PD_TRY(pd_path_join(path, "", &target));
    for (size_t length = strlen(target.text); !exists && target.text[length - 1] == '/'; length--)
        target.text[length - 1] = '\0';
    if (!exists)
        PD_TRY(make_parents(target.text));
    pd_path stage;
    PD_TRY(name_beside(target.text, &stage));
    if (mkdir(stage.text, 0777) != 0)
        return pd_file_error("write to", path);
    polyad_status status = write(context, stage.text);
    if (status == POLYAD_OK)
        status = publish(stage.text, path, exists);
    act_on_files(DISCARD, stage.text, path);
    rmdir(stage.text);
    return status;
}
