/* Files that a command writes. None replaces one that it reads, or is seen half written. */
#ifndef SB_BASE_OUTPUT_H
#define SB_BASE_OUTPUT_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

/*
 * From now on, no output of this process may be this file, by any spelling or link. `role` is as
 * "the store". It fails if an output that was reserved earlier is this file.
 */
bool sb_protect_file(const char *role, const char *path, sb_error *error);
/* For a file that another program is about to write. Every store counts as protected. */
bool sb_check_unprotected(const char *path, sb_error *error);
/*
 * Meets a bad path before the work and not after it: one that cannot be written, is protected, or
 * was reserved by another flag. `path` may be NULL.
 */
bool sb_reserve_output(const char *flag, const char *path, sb_error *error);
/* The same for a report, which also leaves alone a file that is named as keys, a sweep or code. */
bool sb_reserve_report(const char *flag, const char *path, sb_error *error);

/* A file that replaces the old one only when it is whole, and takes on its owner and mode. */
typedef struct sb_output_file {
    FILE *stream;
    const char *path;
    const char *target; /* what links lead to; NULL for a pipe or device, which has no draft */
    const char *draft;  /* the name that it has just before it takes the target's */
    bool has_name;      /* it has none while it is written, so that a kill leaves nothing */
} sb_output_file;

bool sb_output_open(sb_output_file *file, const char *path, sb_error *error);
/* A path by which a child process can write the open file. */
const char *sb_output_alias(const sb_output_file *file);
/* Closes the file, and reports any write to it that failed. */
bool sb_output_finish(sb_output_file *file, sb_error *error);
/* The same for files that belong together: all replace the old ones or none does. */
bool sb_outputs_finish(sb_output_file *files, size_t count, sb_error *error);
void sb_output_abandon(sb_output_file *file);

#endif
