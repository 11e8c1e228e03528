#include "show/holdings.h"

#include "base/text.h"

bool sb_require_selected(sb_store *store, sb_error *error)
{
    int64_t has_selected = 0;
    int64_t has_any = 0;
    if (!sb_store_integer(store, "SELECT EXISTS (SELECT 1 FROM selected)", NULL, &has_selected,
                          error) ||
        !sb_store_integer(store, "SELECT EXISTS (SELECT 1 FROM results)", NULL, &has_any, error))
        return false;
    if (has_selected)
        return true;
    if (!has_any)
        return sb_reject(error, "%s holds no results yet; `sortbench run` adds some", store->path);
    sb_set_error(error, SB_EXIT_BAD_INPUT, "no result matches. %s holds:", store->path);
    for (sb_query axes = sb_store_query(store, sb_sql_describe_store, NULL, error);
         sb_fetch(&axes);)
        SB_ADD_TEXT(error->text, "\n  --%-10s %s", sb_column_text(axes.row, 0),
                    sb_printable(sb_column_text(axes.row, 1)));
    return false;
}
