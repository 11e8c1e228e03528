/* sortbench import: add another program's timings to a run, or exported results to a store. */
#include "commands/commands.h"

#include "base/names.h"
#include "import/import.h"
#include "input/text_lines.h"
#include "store/selection.h"

#include <sys/stat.h>
#include <unistd.h>

static bool holds_json(const char *path, bool *is_json, sb_error *error)
{
    /* A pipe cannot be read twice, and only timings come that way. */
    struct stat status;
    *is_json =
        sb_has_ending(path, "json") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    if (*is_json)
        return true;
    sb_line_reader lines;
    const bool ok = sb_open_lines(path, &lines, error);
    char first = '\0';
    *is_json = ok && fscanf(lines.stream, " %c", &first) == 1 && (first == '{' || first == '[');
    sb_close_lines(&lines);
    return ok;
}

static bool import_timings(sb_store *store, const char *run, const char *path, sb_error *error)
{
    int64_t run_id = 0;
    sb_import_counts counts = {0};
    if (!sb_find_run(store, run, &run_id, error) ||
        !sb_import_timings(store, run_id, path, &counts, error))
        return false;
    printf("Run %lld now holds the file's %zu unverified result%s\n", (long long)run_id,
           counts.imported, sb_plural(counts.imported));
    if (counts.replaced > 0)
        printf("%zu of them replaced what an earlier import gave\n", counts.replaced);
    return true;
}

static bool import_results(sb_store *store, const char *path, sb_error *error)
{
    sb_import_counts counts = {0};
    if (!sb_import_results(store, path, &counts, error))
        return false;
    printf("%s: added %zu result%s to %s", path, counts.imported, sb_plural(counts.imported),
           store->path);
    if (counts.repeated > 0)
        printf(", which already had %zu", counts.repeated);
    putchar('\n');
    return true;
}

static bool import_file(const char *store_path, const char *run, const char *path, sb_error *error)
{
    bool is_json = false;
    if (!holds_json(path, &is_json, error))
        return false;
    if (is_json && access(store_path, F_OK) != 0)
        return sb_raise_file(error, "read the store", store_path);
    if (!is_json && run)
        return sb_reject(error, "--run is for timings in JSON; the rows of %s name their own runs",
                         path);

    sb_store store;
    const bool ok =
        sb_store_open(store_path, SB_STORE_WRITE, &store, error) &&
        (is_json ? import_timings(&store, run, path, error) : import_results(&store, path, error));
    sb_store_close(&store);
    return ok;
}

static bool import(const sb_arguments *arguments, sb_error *error)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (!import_file(sb_store_path(arguments), sb_flag_value(arguments, "run", NULL),
                         arguments->operands.items[i], error))
            return false;
    }
    return true;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    {"run", "RUN", "for JSON, the run that has the same cases (default: the latest)"},
    {0},
};

const sb_command sb_import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Add exported results (CSV), or another program's unverified timings (JSON)",
    .example = "sortbench import results/h100-sort.csv",
    .flags = flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = import,
};
