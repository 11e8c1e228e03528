#include "store/work.h"

#include "base/text.h"

#include <sortbench/plugin.h>
#include <string.h>

_Static_assert(sizeof(sb_work_done) <= sizeof(int64_t), "a work travels as one SQL integer");

static bool holds(sqlite3_value *text, const char *word)
{
    const char *letters = (const char *)sqlite3_value_text(text);
    return letters && strstr(letters, word);
}

static bool is(sqlite3_value *text, const char *word)
{
    const char *letters = (const char *)sqlite3_value_text(text);
    return letters && strcmp(letters, word) == 0;
}

/* Stores of format 1 have no flags, but the names of that release's kernels tell. */
static bool has_one_thread(sqlite3_value *flags, sqlite3_value *kernel)
{
    if (sqlite3_value_type(flags) != SQLITE_NULL)
        return sqlite3_value_int(flags) & SB_ONE_THREAD;
    return holds(kernel, "cpu/std-") || is(kernel, "cpu/vqsort") || is(kernel, "cpu/reference");
}

static void work_of(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum {
        KERNEL,
        LIBRARY,
        VERIFIED,
        CPU_THREADS,
        FLAGS,
        TRAITS,
        OP,
        NEEDS_ORDER,
        INDEX_BYTES,
        OUTPUTS,
        KEYS
    };
    (void)count;
    union {
        int64_t packed;
        sb_work_done work;
    } result = {0};
    sb_work_done *work = &result.work;
    work->is_unverified = !sqlite3_value_int(values[VERIFIED]);
    work->keys = (uint32_t)sqlite3_value_int64(values[KEYS]);
    work->threads = (uint16_t)sqlite3_value_int(values[CPU_THREADS]);
    if (work->threads > 1 && has_one_thread(values[FLAGS], values[KERNEL]))
        work->threads = 1;
    work->is_unsorted =
        sqlite3_value_int(values[NEEDS_ORDER]) && holds(values[TRAITS], "topk=unsorted");
    work->is_unstable =
        holds(values[TRAITS], "ties=any") && (is(values[OP], "pairs") || is(values[OP], "argsort"));

    work->lacks_values = is(values[OUTPUTS], "both") && holds(values[TRAITS], "outputs=indices");

    /* Only an import can stray from its case. PyTorch has no choice, whatever its file left out. */
    const int asked = sqlite3_value_int(values[INDEX_BYTES]);
    work->index_bytes = (uint8_t)asked;
    if (asked && work->is_unverified && holds(values[TRAITS], "index="))
        work->index_bytes = holds(values[TRAITS], "index=i64") ? 8 : 4;
    else if (asked && work->is_unverified && holds(values[LIBRARY], "PyTorch"))
        work->index_bytes = 8;
    work->has_other_index = work->index_bytes != asked;
    sqlite3_result_int64(context, result.packed);
}

bool sb_add_work_views(sb_store *store, sb_error *error)
{
    sqlite3_create_function(store->database, "work_of", 11, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                            NULL, work_of, NULL, NULL);
    return sb_store_script(store, sb_sql_create_work_views, error);
}

sb_work_done sb_column_work(sqlite3_stmt *row, int column)
{
    const int64_t packed = sqlite3_column_int64(row, column);
    sb_work_done work;
    memcpy(&work, &packed, sizeof work);
    return work;
}

static void append_contrast(char *text, size_t size, bool ours, bool theirs, const char *quality)
{
    if (ours != theirs)
        sb_append_text(text, size, ", %s%s vs %s%s", ours ? "un" : "", quality, theirs ? "un" : "",
                       quality);
}

const char *sb_work_difference(sb_work_done ours, sb_work_done theirs)
{
    char text[200];
    text[0] = '\0';
    if (ours.threads && theirs.threads && ours.threads != theirs.threads)
        SB_ADD_TEXT(text, ", %s%u thread%s vs %s%u", ours.threads > 1 ? "up to " : "", ours.threads,
                    sb_plural(ours.threads), theirs.threads > 1 ? "up to " : "", theirs.threads);
    else if (!ours.threads && theirs.threads && !ours.is_unverified)
        SB_ADD_TEXT(text, ", vs %u CPU thread%s", theirs.threads, sb_plural(theirs.threads));
    if (ours.keys && theirs.keys && ours.keys != theirs.keys)
        SB_ADD_TEXT(text, ", %s keys, from another seed",
                    ours.keys > theirs.keys ? "more" : "fewer");
    append_contrast(text, sizeof text, ours.is_unsorted, theirs.is_unsorted, "sorted");
    append_contrast(text, sizeof text, ours.is_unstable, theirs.is_unstable, "stable");
    if (ours.lacks_values != theirs.lacks_values)
        SB_ADD_TEXT(text, ours.lacks_values ? ", indices only vs with values"
                                            : ", with values vs indices only");
    if (ours.index_bytes != theirs.index_bytes)
        SB_ADD_TEXT(text, ", %u-byte indices vs %u", ours.index_bytes, theirs.index_bytes);
    append_contrast(text, sizeof text, ours.is_unverified, theirs.is_unverified, "verified");
    if (ours.is_unverified && theirs.is_unverified)
        SB_ADD_TEXT(text, ", both unverified");
    return text[0] ? sb_intern(text + strlen(", ")) : NULL;
}

void sb_append_work_caveats(char *text, size_t size, const char *kernel, sb_work_done work)
{
    if (work.is_unverified)
        sb_append_once(text, size, " %s is imported and unverified.", kernel);
    if (work.is_unsorted)
        sb_append_once(text, size, " %s leaves its output unsorted.", kernel);
    if (work.lacks_values)
        sb_append_once(text, size, " %s writes only indices.", kernel);
    if (work.has_other_index)
        sb_append_once(text, size, " %s writes %u-byte indices.", kernel, work.index_bytes);
}
