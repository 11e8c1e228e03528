#include "base/files.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool sb_read_file(const char *path, size_t limit, char **text, size_t *length, sb_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return sb_raise_file(error, "read", path);

    /* Pages that the file does not reach are never touched. */
    char *bytes = sb_allocated(malloc(limit + 1));
    *length = fread(bytes, 1, limit + 1, file);
    bool ok = !ferror(file) || sb_raise_file(error, "read", path);
    fclose(file);
    if (ok && *length > limit)
        ok = sb_reject(error, "%s is over the limit of %zu MiB", path, limit / SB_MIB);
    if (!ok) {
        free(bytes);
        return false;
    }
    bytes[*length] = '\0';
    *text = bytes;
    return true;
}

sb_file_part sb_split_path(const char *path)
{
    const char *ending = strstr(path, SB_TENSOR_ENDING ":");
    if (!ending)
        return (sb_file_part){path};
    const int length = (int)(ending - path + strlen(SB_TENSOR_ENDING));
    return (sb_file_part){sb_intern_format("%.*s", length, path), path + length + 1};
}

static uint64_t digest_contents(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return 0;
    uint64_t digest = 0;
    uint64_t words[8192];
    for (size_t length = sizeof words; length == sizeof words;) {
        length = fread(words, 1, sizeof words, file);
        memset((char *)words + length, 0, sizeof words - length);
        uint64_t sum = length;
        for (size_t i = 0; i < SB_COUNT(words); i++)
            sum += sb_random_at(words[i], i);
        digest = sb_random_at(digest, sum);
    }
    fclose(file);
    return digest;
}

uint64_t sb_digest_file(const char *path)
{
    typedef struct known_file {
        const char *path;
        uint64_t digest;
    } known_file;
    static known_file *known;
    static size_t count;
    if (!path)
        return 0;
    const sb_file_part part = sb_split_path(path);
    if (part.name)
        return sb_digest_text(sb_digest_file(part.path), part.name);
    for (size_t i = count; i-- > 0;) {
        if (known[i].path == path)
            return known[i].digest;
    }
    SB_APPEND(known, count, (known_file){path, digest_contents(path)});
    return known[count - 1].digest;
}

uint32_t sb_store_format_of(const char *path)
{
    enum { VERSION_WORD = 15, APPLICATION_WORD = 17 };
    uint32_t words[25] = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    const bool is_store = fread(words, sizeof words, 1, file) == 1 &&
                          ntohl(words[APPLICATION_WORD]) == SB_APPLICATION_ID;
    fclose(file);
    return is_store ? ntohl(words[VERSION_WORD]) : 0;
}

bool sb_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool sb_make_folders(const char *folder, sb_error *error)
{
    char *partial = sb_format("%s/", folder);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = mkdir(partial, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    /* The trailing slash makes this fail for a plain file. */
    ok = (ok && access(partial, F_OK) == 0) || sb_raise_file(error, "create the folder", folder);
    free(partial);
    return ok;
}

bool sb_make_parent_folders(const char *path, sb_error *error)
{
    return sb_make_folders(sb_folder_of(path), error);
}

static bool same_inode(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *resolve(const char *path, int *links_left)
{
    char text[PATH_MAX];
    if (realpath(path, text))
        return sb_intern(text);
    const char *parent = sb_folder_of(path);
    if (strcmp(parent, path) == 0 || errno == ENAMETOOLONG)
        return sb_intern(path);

    const char *folder = resolve(parent, links_left);
    char *copy = sb_format("%s", path);
    const char *name = sb_intern(basename(copy));
    free(copy);
    if (strcmp(name, ".") == 0)
        return folder;
    if (strcmp(name, "..") == 0)
        return sb_folder_of(folder);

    const char *joined = sb_intern_format("%s/%s", folder[1] ? folder : "", name);
    const ssize_t length = readlink(joined, text, sizeof text);
    if (length <= 0 || --*links_left < 0)
        return joined;
    const bool is_absolute = text[0] == '/';
    return resolve(sb_intern_format("%s%s%.*s", is_absolute ? "" : folder, is_absolute ? "" : "/",
                                    (int)length, text),
                   links_left);
}

const char *sb_resolve_path(const char *path)
{
    int links_left = 40; /* as many as Linux follows */
    return resolve(path, &links_left);
}

bool sb_same_file(const char *left, const char *right)
{
    const char *first = sb_resolve_path(left);
    const char *second = sb_resolve_path(right);
    /* A bind mount gives one folder two paths. */
    return first == second || same_inode(first, second) ||
           (strcmp(strrchr(first, '/') ? strrchr(first, '/') : first,
                   strrchr(second, '/') ? strrchr(second, '/') : second) == 0 &&
            same_inode(sb_folder_of(first), sb_folder_of(second)));
}

const char *sb_folder_of(const char *path)
{
    char *copy = sb_format("%s", path);
    const char *folder = sb_intern(dirname(copy));
    free(copy);
    return folder;
}

const char *sb_program_path(void)
{
    char path[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return sb_intern_format("%.*s", (int)SB_MAX(length, 0), path);
}

const char *sb_installed_path(const char *relative_to_prefix)
{
    return sb_intern_format("%s/%s", sb_folder_of(sb_folder_of(sb_program_path())),
                            relative_to_prefix);
}
