#include "store/store.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/text.h"
#include "store/schema.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { BUSY_MILLISECONDS = 120000 };

static bool check_identity(const char *path, int64_t application_id, int64_t version,
                           sb_error *error)
{
    if (application_id != SB_APPLICATION_ID || version < 1)
        return sb_reject(error, "%s is not a sortbench store, and was left as it is", path);
    if (version > SB_STORE_FORMAT)
        return sb_reject(error,
                         "%s has format %lld, from a newer sortbench; this one reads up to %d. "
                         "Upgrade, or give another --db",
                         path, (long long)version, SB_STORE_FORMAT);
    return true;
}

/* SQLite may recover or checkpoint a file just by opening it, so a stranger's is read by hand. */
static bool check_header(const char *path, sb_store_access wanted, sb_error *error)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno == ENOENT && wanted == SB_STORE_WRITE)
        return sb_make_parent_folders(path, error);
    if (!exists || access(path, R_OK) != 0)
        return sb_raise_file(error, "read the store", path);
    const bool is_new = S_ISREG(status.st_mode) && status.st_size == 0 && wanted == SB_STORE_WRITE;
    return is_new || check_identity(path, SB_APPLICATION_ID, sb_store_format_of(path), error);
}

static bool check_format(sb_store *store, bool *is_current, sb_error *error)
{
    int64_t objects = 0;
    int64_t application_id = 0;
    int64_t version = 0;
    return sb_store_integer(store, "SELECT count(*) FROM sqlite_schema", NULL, &objects, error) &&
           sb_store_integer(store, "PRAGMA application_id", NULL, &application_id, error) &&
           sb_store_integer(store, "PRAGMA user_version", NULL, &version, error) &&
           ((objects == 0 && version == 0) ||
            check_identity(store->path, application_id, version, error)) &&
           sb_is_schema_current(store, is_current, error);
}

/* One transaction, so a store whose upgrade is killed is still the old one, whole. */
static bool make_current(sb_store *store, sb_error *error)
{
    bool is_current = false;
    return sb_store_begin(store, error) &&
           sb_store_end(store,
                        check_format(store, &is_current, error) &&
                            (is_current || sb_update_schema(store, error)),
                        error);
}

bool sb_store_copy(const sb_store *from, const sb_store *to, const char *schema, sb_error *error)
{
    sqlite3_backup *backup = sqlite3_backup_init(to->database, schema, from->database, "main");
    if (!backup)
        return sb_raise_store(to, error);
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return status == SQLITE_DONE || sb_raise(error, SB_EXIT_MACHINE, "cannot copy %s: %s",
                                             from->path, sqlite3_errstr(status));
}

/* A reader leaves an old store as it is, and upgrades a temporary copy. */
static bool read_upgraded_copy(sb_store *store, sb_error *error)
{
    sb_store original = *store;
    *store = (sb_store){.path = original.path};
    const bool ok =
        (sqlite3_open("", &store->database) == SQLITE_OK || sb_raise_store(store, error)) &&
        sb_store_copy(&original, store, "main", error) && make_current(store, error);
    sb_store_close(&original);
    return ok;
}

/* The log's index is shared memory, which SQLite cannot keep on a network file system. */
static bool is_on_local_disk(const char *path)
{
    enum { ZFS_SUPER_MAGIC = 0x2fc12fc1 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, ZFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC,
                                     TMPFS_MAGIC};
    struct statfs status = {0};
    statfs(path, &status);
    for (size_t i = 0; i < SB_COUNT(local); i++) {
        if ((uint32_t)status.f_type == local[i])
            return true;
    }
    return false;
}

bool sb_store_start_logging(sb_store *store, sb_error *error)
{
    if (!is_on_local_disk(store->path))
        return true;

    /* SQLite does not wait by itself when two connections change the mode at once. */
    enum { PAUSE_MILLISECONDS = 10 };
    int status = SQLITE_BUSY;
    for (int i = 0; status == SQLITE_BUSY && i < BUSY_MILLISECONDS / PAUSE_MILLISECONDS; i++) {
        sqlite3_sleep(i ? PAUSE_MILLISECONDS : 0);
        status = sqlite3_exec(store->database, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    }
    return (status == SQLITE_OK || sb_raise_store(store, error)) &&
           sb_store_script(store, "PRAGMA synchronous = NORMAL", error);
}

static bool protect(const char *path, sb_error *error)
{
    static const char *const journals[] = {"-wal", "-shm", "-journal"};
    bool ok = sb_protect_file("the store", path, error);
    for (size_t i = 0; ok && i < SB_COUNT(journals); i++)
        ok = sb_protect_file("the store's journal",
                             sb_intern_format("%s%s", sb_resolve_path(path), journals[i]), error);
    return ok;
}

bool sb_store_open(const char *path, sb_store_access access, sb_store *store, sb_error *error)
{
    *store = (sb_store){.path = path};
    if (!protect(path, error) || !check_header(path, access, error))
        return false;

    /* Counting memory costs SQLite a lock for each allocation. Only the first call counts. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    /* "./" keeps names such as ":memory:" and "file:x" plain. A reader may have to roll back. */
    const int flags = SQLITE_OPEN_READWRITE | (access == SB_STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(sb_intern_format("%s%s", path[0] == '/' ? "" : "./", path),
                        &store->database, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return sb_raise_store(store, error);
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    if (access == SB_STORE_READ) {
        bool is_current = false;
        return check_format(store, &is_current, error) &&
               (is_current || read_upgraded_copy(store, error));
    }
    store->is_writable =
        make_current(store, error) && sb_store_script(store, "PRAGMA foreign_keys = ON", error);
    return store->is_writable;
}

void sb_store_close(sb_store *store)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    free(store->prepared);

    /* The last writer leaves one plain file, which can be copied or read from a read-only place. */
    if (store->is_writable) {
        sqlite3_busy_timeout(store->database, 0);
        sqlite3_exec(store->database, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(store->database);
    *store = (sb_store){0};
}
