#include "tensor/files/file.h"

#include "tensor/files/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void pd_file_free(pd_file *file) {
    if (*file)
        fclose(*file);
}

polyad_status pd_file_error(const char *action, const char *path) {
    const int number = errno;
    char reason[128] = "";
    strerror_r(number, reason, sizeof reason);
    polyad_fail(POLYAD_ERROR_IO, "cannot %s %s: %s", action, path, reason);
    pd_failure_set_errno(number);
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

// With its last slash, or "." if the path has none.
static void folder_of(const char *path, pd_path *folder) {
    const char *slash = strrchr(path, '/');
    snprintf(folder->text, PATH_MAX, "%.*s", slash ? (int)(slash - path) + 1 : 1,
             slash ? path : ".");
}

bool pd_is_staged(const char *path) {
    char own[sizeof TEMPORARY + 24];
    const int length = snprintf(own, sizeof own, "%s%ld-", TEMPORARY, (long)getpid());
    const char *folder = strrchr(path, '/');
    while (folder && folder > path && folder[-1] != '/')
        folder--;
    return folder && strncmp(folder, own, (size_t)length) == 0;
}

polyad_status pd_sync(int descriptor, const char *path) {
    const bool is_done = fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ||
                         errno == ENOSYS || errno == EBADF;
    return is_done ? POLYAD_OK : pd_file_error("write", path);
}

polyad_status pd_sync_folder(const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) // one may be allowed to write in a folder, and not to read it
        return errno == EACCES ? POLYAD_OK : pd_file_error("write to", folder);
    const polyad_status status = pd_sync(descriptor, folder);
    close(descriptor);
    return status;
}

polyad_status pd_sync_parent(const char *path) {
    pd_path folder;
    folder_of(path, &folder);
    return pd_sync_folder(folder.text);
}

// What will replace a file is private until it has that file's permissions.
static FILE *create_temporary(const char *temporary, const char *path) {
    const mode_t mode = access(path, F_OK) == 0 ? 0600 : 0666;
    const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (descriptor >= 0 && !file) {
        close(descriptor);
        unlink(temporary);
        errno = ENOMEM;
    }
    return file;
}

static polyad_status finish_temporary(FILE *file, const char *path) {
    if (ferror(file) || fflush(file) != 0)
        return pd_file_error("write", path);
    pd_copy_permissions(path, fileno(file));
    return pd_is_staged(path) ? POLYAD_OK : pd_sync(fileno(file), path);
}

polyad_status pd_file_write(const char *path, pd_file_writer *write, const void *context) {
    PD_REQUIRE_POINTER(path);
    pd_path temporary;
    PD_TRY(pd_name_beside(path, &temporary));
    FILE *file = create_temporary(temporary.text, path);
    if (!file)
        return pd_file_error("write", path);
    polyad_status status = write(context, file);
    if (status == POLYAD_OK)
        status = finish_temporary(file, path);
    if (fclose(file) != 0 && status == POLYAD_OK)
        status = pd_file_error("write", path);
    if (status == POLYAD_OK && rename(temporary.text, path) != 0)
        status = pd_file_error("write", path);
    if (status != POLYAD_OK)
        remove(temporary.text);
    return status != POLYAD_OK || pd_is_staged(path) ? status : pd_sync_parent(path);
}

polyad_status pd_file_read_text(pd_scope *scope, const char *path, char **text) {
    PD_AUTO(pd_file) file = NULL;
    int64_t size = 0;
    PD_TRY(pd_file_open(path, &file, &size));
    if (size > 256 << 20)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s is over 256 MiB, which is too long for text", path);
    *text = pd_scope_zeros(scope, size + 1, 1);
    PD_TRY(scope->status);
    return fread(*text, 1, (size_t)size, file) == (size_t)size ? POLYAD_OK
                                                               : pd_file_error("read", path);
}
