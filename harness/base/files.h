/* Reading and writing whole files, and finding the installed ones. */
#ifndef SB_BASE_FILES_H
#define SB_BASE_FILES_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Gives the bytes with a NUL after them, which the caller frees. Refuses more than `limit`. */
bool sb_read_file(const char *path, size_t limit, char **text, size_t *length, sb_error *error);

/* Of the contents, which are read once a process. `path` is interned; NULL or unreadable gives 0.
 */
uint64_t sb_digest_file(const char *path);

bool sb_make_folders(const char *folder, sb_error *error);
bool sb_make_parent_folders(const char *path, sb_error *error);
/* Whether two paths name one file, which need not exist yet. */
bool sb_same_file(const char *left, const char *right);

/* A file that replaces the old one only when it is whole. */
typedef struct sb_output_file {
    FILE *stream;
    const char *path;
    char *draft; /* NULL for a pipe or device, which is written directly */
} sb_output_file;

bool sb_output_open(sb_output_file *file, const char *path, sb_error *error);
/* Closes the file, and reports any write to it that failed. */
bool sb_output_finish(sb_output_file *file, sb_error *error);
void sb_output_abandon(sb_output_file *file);

/* Interned paths. */
const char *sb_folder_of(const char *path);
const char *sb_program_path(void);
const char *sb_installed_path(const char *relative_to_prefix); /* such as "lib/sortbench" */

#endif
