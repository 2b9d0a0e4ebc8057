// Folders of results that appear whole or not at all.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for renameat2
#include "tensor/base/system.h"
#include "tensor/files/file.h"
#include "tensor/files/permissions.h"

#include <polyad/tensor/files.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    pd_path stage, target;
    const char *const *obsolete;
    int staged, replaced;
    bool is_nested; // in another stage, whose own publication will sync the files
} publication;

// What to do for one name, which stands for a path in each of the two folders.
typedef polyad_status name_action(publication *job, const char *name, const char *in_stage,
                                  const char *in_target);

static polyad_status for_each_name(const pd_path *listed, name_action *act, publication *job) {
    DIR *folder = opendir(listed->text);
    if (!folder)
        return pd_file_error("list", job->target.text);
    polyad_status status = POLYAD_OK;
    for (const struct dirent *file = readdir(folder); file && !status; file = readdir(folder)) {
        if (strcmp(file->d_name, ".") == 0 || strcmp(file->d_name, "..") == 0)
            continue;
        pd_path in_stage;
        pd_path in_target;
        status = pd_path_join(job->stage.text, file->d_name, &in_stage);
        status = status ? status : pd_path_join(job->target.text, file->d_name, &in_target);
        status = status ? status : act(job, file->d_name, in_stage.text, in_target.text);
    }
    closedir(folder);
    return status;
}

static bool exists(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

static bool is_obsolete(const publication *job, const char *name) {
    for (const char *const *listed = job->obsolete; listed && *listed; listed++)
        if (strcmp(*listed, name) == 0)
            return true;
    return false;
}

static polyad_status check_room(publication *job, const char *name, const char *in_stage,
                                const char *in_target) {
    (void)name, (void)in_stage;
    struct stat about;
    const bool replaces = lstat(in_target, &about) == 0;
    job->staged++;
    job->replaced += replaces;
    if (replaces && S_ISDIR(about.st_mode))
        return PD_FAIL(POLYAD_ERROR_IO, "cannot write %s: a folder has that name", in_target);
    return POLYAD_OK;
}

static polyad_status prepare_file(publication *job, const char *name, const char *in_stage,
                                  const char *in_target) {
    (void)name;
    const int descriptor = open(in_stage, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) // a symbolic link has no content or permissions
        return errno == ELOOP ? POLYAD_OK : pd_file_error("write", in_target);
    pd_copy_permissions(in_target, descriptor);
    const polyad_status status = job->is_nested ? POLYAD_OK : pd_sync(descriptor, in_target);
    close(descriptor);
    return status;
}

// After an exchange the stage is the old folder, in which a file may have appeared meanwhile.
static polyad_status move_back_new_file(publication *job, const char *name, const char *in_stage,
                                        const char *in_target) {
    if (!exists(in_target) && !is_obsolete(job, name))
        rename(in_stage, in_target);
    return POLYAD_OK;
}

static polyad_status remove_obsolete(publication *job, const char *name, const char *in_stage,
                                     const char *in_target) {
    if (is_obsolete(job, name) && !exists(in_stage))
        unlink(in_target);
    return POLYAD_OK;
}

static polyad_status move(publication *job, const char *name, const char *in_stage,
                          const char *in_target) {
    (void)job, (void)name;
    return rename(in_stage, in_target) == 0 ? POLYAD_OK : pd_file_error("write", in_target);
}

static polyad_status discard(publication *job, const char *name, const char *in_stage,
                             const char *in_target) {
    (void)job, (void)name, (void)in_target;
    remove(in_stage);
    return POLYAD_OK;
}

#if PD_HAS_RENAME_EXCHANGE
// A second link lets a file stay in the folder throughout an exchange.
static polyad_status link_kept_file(publication *job, const char *name, const char *in_stage,
                                    const char *in_target) {
    const bool stays = !exists(in_stage) && !is_obsolete(job, name) && !pd_is_temporary(name);
    return !stays || link(in_target, in_stage) == 0 ? POLYAD_OK : POLYAD_ERROR_IO;
}

static bool copy_folder_permissions(const publication *job, const struct stat *old) {
    const int descriptor = open(job->stage.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (fchown(descriptor, old->st_uid, old->st_gid) == 0)
        pd_copy_permissions(job->target.text, descriptor);
    struct stat now;
    const bool is_alike = fstat(descriptor, &now) == 0 && now.st_uid == old->st_uid &&
                          now.st_gid == old->st_gid && now.st_mode == old->st_mode;
    close(descriptor);
    return is_alike;
}

// Swaps the stage for the target in one step, if it can take the target's place in every way.
static bool exchange(publication *job) {
    struct stat old;
    struct stat working;
    pd_path beside;
    if (stat(job->target.text, &old) != 0 || stat(".", &working) != 0 ||
        (old.st_dev == working.st_dev && old.st_ino == working.st_ino) ||
        !copy_folder_permissions(job, &old) ||
        for_each_name(&job->target, link_kept_file, job) != POLYAD_OK ||
        pd_sync_folder(job->stage.text) != POLYAD_OK ||
        pd_name_beside(job->target.text, &beside) != POLYAD_OK ||
        rename(job->stage.text, beside.text) != 0)
        return false;
    job->stage = beside;
    return renameat2(AT_FDCWD, beside.text, AT_FDCWD, job->target.text, RENAME_EXCHANGE) == 0;
}
#else
static bool exchange(publication *job) {
    (void)job;
    return false;
}
#endif

static polyad_status publish(publication *job) {
    PD_TRY(for_each_name(&job->stage, check_room, job));
    PD_TRY(for_each_name(&job->stage, prepare_file, job));
    if (job->staged > 1 && job->replaced > 0 && !job->is_nested && exchange(job)) {
        PD_TRY(for_each_name(&job->stage, move_back_new_file, job));
        return pd_sync_parent(job->target.text);
    }
    if (job->obsolete)
        PD_TRY(for_each_name(&job->target, remove_obsolete, job));
    PD_TRY(for_each_name(&job->stage, move, job));
    return job->is_nested ? POLYAD_OK : pd_sync_folder(job->target.text);
}

static polyad_status publish_new(publication *job) {
    PD_TRY(for_each_name(&job->stage, prepare_file, job));
    PD_TRY(pd_sync_folder(job->stage.text));
    if (rename(job->stage.text, job->target.text) == 0)
        return pd_sync_parent(job->target.text);
    // Another writer may have made the folder meanwhile.
    return errno == ENOTEMPTY || errno == EEXIST ? publish(job)
                                                 : pd_file_error("create", job->target.text);
}

static polyad_status make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) == 0)
            PD_TRY(pd_sync_parent(path));
        else if (errno != EEXIST)
            return pd_file_error("create", path);
        *slash = '/';
    }
    return POLYAD_OK;
}

// The stage goes inside a folder that exists, and beside one that does not.
static polyad_status name_stage(const char *path, bool is_new, publication *job) {
    pd_path inside;
    PD_TRY(pd_path_join(path, "", &inside));
    if (!is_new) {
        if (!realpath(path, job->target.text))
            return pd_file_error("write to", path);
        job->is_nested = pd_is_staged(inside.text);
        return pd_name_beside(inside.text, &job->stage);
    }
    job->target = inside;
    for (size_t length = strlen(inside.text); inside.text[length - 1] == '/'; length--)
        job->target.text[length - 1] = '\0';
    PD_TRY(make_parents(job->target.text));
    return pd_name_beside(job->target.text, &job->stage);
}

polyad_status polyad_folder_write(const char *path, const char *const *obsolete,
                                  polyad_folder_writer *write, void *context) {
    PD_REQUIRE(path && *path, "the folder's path is empty");
    PD_REQUIRE_POINTER(write);
    struct stat about;
    const bool is_new = stat(path, &about) != 0;
    if (!is_new && !S_ISDIR(about.st_mode))
        return PD_FAIL(POLYAD_ERROR_IO, "%s exists and is not a folder", path);
    publication job = {.obsolete = obsolete};
    PD_TRY(name_stage(path, is_new, &job));
    // Files that replace others are hidden until they have their permissions.
    if (mkdir(job.stage.text, is_new ? 0777 : 0700) != 0)
        return pd_file_error("write to", path);
    polyad_status status = write(context, job.stage.text);
    if (status == POLYAD_OK)
        status = is_new ? publish_new(&job) : publish(&job);
    pd_failure failure;
    pd_failure_get(&failure);
    for_each_name(&job.stage, discard, &job);
    rmdir(job.stage.text);
    pd_failure_set(&failure);
    return status;
}
