#include "cli/run/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct input {
    struct input *older;
    struct stat about;
} input;

static input *inputs;

polyad_status system_failure(void) {
    return FAIL(POLYAD_ERROR_IO, "%s", strerror(errno));
}

static void forget_input(void *newest) {
    inputs = ((input *)newest)->older;
}

void input_protect(const char *path) {
    input *entry = KEPT(input, 1);
    if (stat(path, &entry->about) != 0)
        return;
    entry->older = inputs;
    inputs = entry;
    release_later(entry, forget_input);
}

bool is_input(const struct stat *file) {
    for (const input *entry = inputs; entry; entry = entry->older)
        if (entry->about.st_dev == file->st_dev && entry->about.st_ino == file->st_ino)
            return true;
    return false;
}

static void close_file(void *file) {
    fclose(file);
}

polyad_status input_open(const char *path, FILE **file, int64_t *size) {
    struct stat about;
    *file = fopen(path, "rb");
    if (!*file)
        return system_failure();
    release_later(*file, close_file);
    input_protect(path);
    if (fstat(fileno(*file), &about) != 0)
        return system_failure();
    if (S_ISDIR(about.st_mode))
        return FAIL(POLYAD_ERROR_IO, "this is a folder, not a file");
    if (size)
        *size = about.st_size;
    return POLYAD_OK;
}

polyad_status input_read(FILE *file, int64_t position, int64_t size, void *bytes) {
    for (int64_t done = 0; done < size;) {
        const ssize_t count =
            pread(fileno(file), (char *)bytes + done, (size_t)(size - done), position + done);
        if (count <= 0)
            return count ? system_failure() : FAIL(POLYAD_ERROR_FORMAT, "the file is cut short");
        done += count;
    }
    return POLYAD_OK;
}

polyad_status stream_write(const char *path, stream_writer *write, const void *context) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return system_failure();
    const polyad_status status = write(context, file);
    const bool failed = ferror(file);
    return (fclose(file) != 0 || failed) && status == POLYAD_OK ? system_failure() : status;
}

void watch_writes(void) {
    errno = 0;
}

polyad_status check_writes(void) {
    const bool failed = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
    return failed ? system_failure() : POLYAD_OK;
}

const char *path_in(const char *folder, const char *name) {
    const bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return keep_text("%s%s%s", folder, has_slash ? "" : "/", name);
}

const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(const char *path) {
    return name_of(path) == path ? "." : keep_copy(path, (size_t)(name_of(path) - path));
}

const char *extension_of(const char *path) {
    const char *dot = strrchr(name_of(path), '.');
    return dot ? dot + 1 : "";
}
