#include "report/paths.h"

#include "base/files.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_folder(sb_strings *list, const char *folder)
{
    if (folder[0] == '/' && folder[1])
        sb_add_once(list, folder);
}

/* A command is stored as shell words, and its sweep file is the one with YAML's ending. */
static const char *sweep_file_in(const char *command)
{
    const char *end = strstr(command, ".yaml") ? strstr(command, ".yaml") : strstr(command, ".yml");
    if (!end)
        return NULL;
    end += strcspn(end, " '");
    const char *start = end;
    while (start > command && start[-1] != (*end == '\'' ? '\'' : ' '))
        start--;
    return sb_intern_format("%.*s", (int)(end - start), start);
}

static void add_row(sqlite3_stmt *row, void *context)
{
    enum { IS_COMMAND, TEXT };
    sb_known_folders *folders = context;
    const char *text = sb_column_text(row, TEXT);
    if (!sqlite3_column_int(row, IS_COMMAND)) {
        add_folder(&folders->others, sb_folder_of(sb_split_path(text).path));
        return;
    }
    const char *sweep = sweep_file_in(text);
    if (sweep)
        add_folder(&folders->roots, sb_folder_of(sweep));
    if (sweep && access(sweep, F_OK) == 0)
        add_folder(&folders->roots, sb_resolve_path(sb_folder_of(sweep)));
}

bool sb_load_known_folders(sb_store *store, sb_known_folders *folders, sb_error *error)
{
    *folders = (sb_known_folders){0};
    const bool ok = sb_store_each(store, sb_sql_report_paths, NULL, add_row, folders, error);
    /* What lies under /home or /tmp still names its owner. */
    const char *here = sb_resolve_path(".");
    if (strrchr(here, '/') > here)
        add_folder(&folders->roots, here);
    return ok;
}

void sb_known_folders_free(sb_known_folders *folders)
{
    free(folders->roots.items);
    free(folders->others.items);
}

/* Of the longest of the folders that the path lies under; 0 for none. */
static size_t length_under(const sb_strings *folders, const char *path)
{
    size_t longest = 0;
    for (size_t i = 0; i < folders->count; i++) {
        const size_t length = strlen(folders->items[i]);
        if (length > longest && strncmp(path, folders->items[i], length) == 0 &&
            path[length] == '/')
            longest = length;
    }
    return longest;
}

/* How much to drop from the front of what may be a path. `before` is the letter that it follows. */
static size_t length_to_drop(const sb_known_folders *folders, char before, const char *path)
{
    if (!isspace((unsigned char)before) && !strchr("=:,'\"`([{", before))
        return 0;
    const size_t root = length_under(&folders->roots, path);
    if (root > 0)
        return root + 1;
    if (path[1] == '/' && before == ':')
        return 0; /* an address */

    const bool is_quoted = before == '\'' || before == '"';
    size_t end = length_under(&folders->others, path);
    end += strcspn(path + end, is_quoted ? "'\",=\n" : " \t\r\n'\"`,<>");
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *last_slash = memrchr(path, '/', end);
    return last_slash > path ? (size_t)(last_slash - path) + 1 : 0;
}

const char *sb_shorten_paths(const sb_known_folders *folders, const char *text)
{
    char *shorter = NULL;
    size_t length = 0;
    const char *rest = text;
    for (const char *slash = text; text && (slash = strchr(slash, '/'));) {
        const size_t dropped =
            length_to_drop(folders, (char)(slash > text ? slash[-1] : ' '), slash);
        if (dropped > 0) {
            if (!shorter)
                shorter = sb_allocated(malloc(strlen(text)));
            memcpy(shorter + length, rest, (size_t)(slash - rest));
            length += (size_t)(slash - rest);
            rest = slash + dropped;
        }
        slash += SB_MAX(dropped, 1);
    }
    if (shorter)
        text = sb_intern_format("%.*s%s", (int)length, shorter, rest);
    free(shorter);
    return text;
}
