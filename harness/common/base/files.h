/* Reading whole files, telling paths apart, and finding the installed files. */
#ifndef SB_BASE_FILES_H
#define SB_BASE_FILES_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Gives the bytes with a NUL after them, which the caller frees. Refuses more than `limit`. */
bool sb_read_file(const char *path, size_t limit, char **text, size_t *length, sb_error *error);

#define SB_TENSOR_ENDING ".safetensors"

typedef struct sb_file_part {
    const char *path;
    const char *name; /* NULL for the whole file */
} sb_file_part;

/* Takes FILE.safetensors:NAME apart. */
sb_file_part sb_split_path(const char *path);

/*
 * Of the contents, which are read once a process, and of a part's name. `path` is interned; NULL or
 * unreadable gives 0.
 */
uint64_t sb_digest_file(const char *path);

enum { SB_APPLICATION_ID = 0x536f7274 /* "Sort" */ };

/* By its SQLite header alone. 0 unless it is a plain file that holds a store. */
uint32_t sb_store_format_of(const char *path);

bool sb_is_folder(const char *path);
bool sb_make_folders(const char *folder, sb_error *error);
bool sb_make_parent_folders(const char *path, sb_error *error);
/* Whether two paths name one file, which need not exist yet. */
bool sb_same_file(const char *left, const char *right);

/* Interned paths. */
const char *sb_folder_of(const char *path);
/* Absolute and free of links, as it will be once any missing folders on the way are made. */
const char *sb_resolve_path(const char *path);
const char *sb_program_path(void);
const char *sb_installed_path(const char *relative_to_prefix); /* such as "lib/sortbench" */

#endif
