#include "base/output.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct claim {
    const char *owner; /* an input's role, or an output's flag */
    const char *path;
} claim;

typedef struct claim_list {
    claim *items;
    size_t count;
} claim_list;

static claim_list inputs;
static claim_list outputs;

static const claim *find_claim(const claim_list *list, const char *path)
{
    for (size_t i = 0; i < list->count; i++) {
        if (sb_same_file(list->items[i].path, path))
            return &list->items[i];
    }
    return NULL;
}

static bool refuse(const char *writer, const claim *input, sb_error *error)
{
    return sb_reject(error, "%s would overwrite %s, %s; name another file", writer, input->owner,
                     input->path);
}

bool sb_protect_file(const char *role, const char *path, sb_error *error)
{
    const claim input = {role, sb_intern(path)};
    const claim *output = find_claim(&outputs, path);
    SB_APPEND(inputs.items, inputs.count, input);
    return !output || refuse(output->owner, &input, error);
}

bool sb_check_unprotected(const char *path, sb_error *error)
{
    const claim *input = find_claim(&inputs, path);
    if (input)
        return refuse(path, input, error);
    return sb_store_format_of(path) == 0 ||
           sb_reject(error, "%s is a sortbench store, and was left as it is; name another file",
                     path);
}

bool sb_reserve_output(const char *flag, const char *path, sb_error *error)
{
    if (!path)
        return true;
    const claim *input = find_claim(&inputs, path);
    const claim *output = find_claim(&outputs, path);
    if (input)
        return refuse(flag, input, error);
    if (output)
        return sb_reject(error, "%s would overwrite the output of %s: they name the same file",
                         flag, output->owner);
    SB_APPEND(outputs.items, outputs.count, (claim){flag, sb_intern(path)});

    /* The reader of a pipe would take a trial's closing for the end. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    sb_output_file trial;
    if (!sb_output_open(&trial, path, error))
        return sb_raise_at(error, "%s", flag);
    sb_output_abandon(&trial);
    return true;
}

bool sb_reserve_report(const char *flag, const char *path, sb_error *error)
{
    if (!sb_reserve_output(flag, path, error))
        return false;
    const bool holds_input =
        path && access(path, F_OK) == 0 &&
        sb_has_ending(sb_resolve_path(path), "npy|safetensors|csv|tsv|bin|raw|yaml|yml|so|py");
    return !holds_input ||
           sb_reject(error, "%s would overwrite %s, which is no report; name another file", flag,
                     path);
}

/* A descriptor's file is someone else's to replace, even where it is a plain one. */
static bool can_be_replaced(const char *path)
{
    struct stat status;
    return !sb_starts_with(path, "/dev/std") && !sb_starts_with(path, "/dev/fd/") &&
           !sb_starts_with(path, "/proc/") && !sb_ends_with(path, "/") &&
           (stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ELOOP);
}

static int open_draft(sb_output_file *file)
{
    static unsigned serial;
    const char *folder = sb_folder_of(file->target);
    const mode_t mode = access(file->target, F_OK) == 0 ? 0600 : 0666;
    file->draft = sb_intern_format("%s/.sortbench-%d-%u.part", folder, getpid(), serial++);
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    /* NFS has no nameless files. */
    if (descriptor < 0 && errno == EOPNOTSUPP) {
        descriptor = open(file->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        file->has_name = descriptor >= 0;
    }
    return descriptor;
}

bool sb_output_open(sb_output_file *file, const char *path, sb_error *error)
{
    *file = (sb_output_file){.path = path};
    if (!sb_check_unprotected(path, error) || !sb_make_parent_folders(path, error))
        return false;
    if (can_be_replaced(path))
        file->target = sb_resolve_path(path);
    const int descriptor = file->target
                               ? open_draft(file)
                               : open(path, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sb_raise_file(error, "write", path);
    file->stream = sb_allocated(fdopen(descriptor, "wb"));
    return true;
}

const char *sb_output_alias(const sb_output_file *file)
{
    return sb_intern_format("/proc/%d/fd/%d", getpid(), fileno(file->stream));
}

/* Leaves nothing to do but to name the draft. */
static bool complete(const sb_output_file *file)
{
    struct stat old;
    const int descriptor = fileno(file->stream);
    /* NFS reports a failed write only when a descriptor is closed. */
    if (fflush(file->stream) != 0 || ferror(file->stream) || close(dup(descriptor)) != 0)
        return false;
    if (!file->target || stat(file->target, &old) != 0)
        return true;
    /* What the old group could do is not given to another. */
    const bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                             fchown(descriptor, (uid_t)-1, old.st_gid) == 0;
    const mode_t as_others = (old.st_mode & 0707) | (old.st_mode & 07) << 3;
    /* A file system that keeps no modes refuses this. */
    return fchmod(descriptor, keeps_group ? old.st_mode & 0777 : as_others) == 0 || errno == EPERM;
}

static bool name_draft(sb_output_file *file)
{
    if (file->target && !file->has_name)
        file->has_name =
            linkat(AT_FDCWD, sb_intern_format("/proc/self/fd/%d", fileno(file->stream)), AT_FDCWD,
                   file->draft, AT_SYMLINK_FOLLOW) == 0;
    return !file->target || file->has_name;
}

bool sb_output_finish(sb_output_file *file, sb_error *error)
{
    const bool ok = (complete(file) && name_draft(file) &&
                     (!file->target || rename(file->draft, file->target) == 0)) ||
                    sb_raise_file(error, "write", file->path);
    sb_output_abandon(file);
    return ok;
}

static bool exchange(const sb_output_file *file)
{
    return renameat2(AT_FDCWD, file->draft, AT_FDCWD, file->target, RENAME_EXCHANGE) == 0;
}

/* Each old file waits under its draft's name until the rest are in place. Gives an errno. */
static int replace_all(const sb_output_file *files, size_t count)
{
    if (count == 0)
        return 0;
    if (!files->target)
        return replace_all(files + 1, count - 1);
    struct stat old;
    const bool is_new = lstat(files->target, &old) != 0;
    const bool is_exchanged = !is_new && S_ISREG(old.st_mode) && exchange(files);
    if (!is_exchanged && rename(files->draft, files->target) != 0)
        return errno;
    const int failure = replace_all(files + 1, count - 1);
    if (failure && is_exchanged)
        exchange(files);
    else if (failure && is_new)
        unlink(files->target);
    return failure;
}

static _Noreturn void publish(sb_output_file *files, size_t count)
{
    setsid();
    int failure = 0;
    for (size_t i = 0; !failure && i < count; i++)
        failure = name_draft(&files[i]) ? 0 : errno;
    if (!failure)
        failure = replace_all(files, count);
    for (size_t i = 0; i < count; i++) {
        if (files[i].has_name)
            unlink(files[i].draft);
    }
    _exit(failure);
}

/* No call renames two files, so a process that outlives a kill of this one or its group does. */
static bool publish_apart(sb_output_file *files, size_t count)
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    const pid_t child = fork();
    if (child == 0)
        publish(files, count);
    int status = 0;
    const bool has_ended = child > 0 && waitpid(child, &status, 0) == child;
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (has_ended)
        errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return has_ended && status == 0;
}

bool sb_outputs_finish(sb_output_file *files, size_t count, sb_error *error)
{
    bool ok = true;
    char paths[1024] = "";
    for (size_t i = 0; ok && i < count; i++) {
        ok = (complete(&files[i]) && (!files[i].target || fsync(fileno(files[i].stream)) == 0)) ||
             sb_raise_file(error, "write", files[i].path);
        SB_ADD_TEXT(paths, "%s%s", i ? " and " : "", files[i].path);
    }
    ok = ok && (publish_apart(files, count) || sb_raise_file(error, "write", paths));
    for (size_t i = 0; i < count; i++)
        sb_output_abandon(&files[i]);
    return ok;
}

void sb_output_abandon(sb_output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->has_name)
        unlink(file->draft);
    *file = (sb_output_file){0};
}
