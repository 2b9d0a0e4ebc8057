// Opening files. Messages leave the file's name to about_file.
#pragma once

#include "cli/run/kept.h"

#include <stdio.h>
#include <sys/stat.h>

// The system's reason for the call that has just failed.
polyad_status system_failure(void);

// An input stays open until the command ends, and no output may replace it. `size` may be NULL.
polyad_status input_open(const char *path, FILE **file, int64_t *size);
polyad_status input_read(FILE *file, int64_t position, int64_t size, void *bytes);
void input_protect(const char *path);
bool is_input(const struct stat *file);

// Lets `write` fill a new file, and checks that all of it reached the system.
typedef polyad_status stream_writer(const void *context, FILE *file);
polyad_status stream_write(const char *path, stream_writer *write, const void *context);

// For libraries that pass over a full disk in silence: whether a write has failed in between.
void watch_writes(void);
polyad_status check_writes(void);

const char *path_in(const char *folder, const char *name);
const char *folder_of(const char *path);
const char *name_of(const char *path);
// Without its dot; empty if there is none.
const char *extension_of(const char *path);
