// Files that close themselves, and writes that are whole or absent.
#pragma once

#include "tensor/base/memory.h"

#include <limits.h>
#include <stdio.h>

typedef FILE *pd_file;

void pd_file_free(pd_file *file);

// Opens a regular file and gives its size in bytes.
polyad_status pd_file_open(const char *path, pd_file *file, int64_t *size);

// Fails with "cannot <action> <path>" and the system's reason.
polyad_status pd_file_error(const char *action, const char *path);

typedef struct {
    char text[PATH_MAX];
} pd_path;

polyad_status pd_path_join(const char *folder, const char *name, pd_path *path);

// An unused name in the same folder as `path`, so that renaming moves no data.
polyad_status pd_name_beside(const char *path, pd_path *temporary);
bool pd_is_temporary(const char *name);

// Whether `path` lies directly in a temporary folder of this process. Such a file is left unsynced,
// since polyad_folder_write syncs them all before it publishes that folder.
bool pd_is_staged(const char *path);

// Wait until the disk has an open file, the names in a folder, or those in the folder that holds
// `path`. A file system that cannot sync is no failure.
polyad_status pd_sync(int descriptor, const char *path);
polyad_status pd_sync_folder(const char *folder);
polyad_status pd_sync_parent(const char *path);

// Lets `write` fill a temporary file, which gets the permissions of `path`, reaches the disk, and
// then replaces it. The stream's own errors are checked here.
typedef polyad_status pd_file_writer(const void *context, FILE *file);
polyad_status pd_file_write(const char *path, pd_file_writer *write, const void *context);

// A whole regular file of up to 256 MiB, with a zero after it. The scope owns it.
polyad_status pd_file_read_text(pd_scope *scope, const char *path, char **text);
