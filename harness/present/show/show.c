#include "show/show.h"

#include "base/markdown.h"
#include "show/listing.h"
#include "show/tuning.h"

#include <string.h>

/* How a listing is written: in columns for a terminal, or as Markdown. */
typedef struct listing_style {
    void (*print_table)(const sb_table *table, FILE *stream);
    void (*print_text)(const char *text, FILE *stream);
    const char *bullet;
    const char *after_notes;
} listing_style;

static void print_plain_text(const char *text, FILE *stream)
{
    fputs(sb_printable(text), stream);
}

static const listing_style plain = {sb_table_print, print_plain_text, "", ""};
static const listing_style markdown = {sb_markdown_table, sb_markdown_text, "- ", "\n"};

static void print_lines(sb_strings lines, const listing_style *style, FILE *stream)
{
    for (size_t i = 0; i < lines.count; i++) {
        /* A note's number is ours, and needs no escapes. */
        const int number = lines.items[i][0] == '[' ? (int)strcspn(lines.items[i], " ") : 0;
        fprintf(stream, "%s%.*s", style->bullet, number, lines.items[i]);
        style->print_text(lines.items[i] + number, stream);
        putc('\n', stream);
    }
    if (lines.count > 0)
        fputs(style->after_notes, stream);
}

static void print_counts(const sb_listing *listing, FILE *stream)
{
    fprintf(stream, "%zu ok", listing->counts[SB_OUTCOME_OK]);
    for (size_t outcome = SB_OUTCOME_OK + 1; outcome < SB_OUTCOME_COUNT; outcome++) {
        if (listing->counts[outcome] > 0)
            fprintf(stream, ", %zu %s", listing->counts[outcome], sb_outcome_names[outcome]);
    }
    putc('\n', stream);
}

static bool print_query(sb_store *store, const char *sql, const char *const *headings,
                        const listing_style *style, FILE *stream, sb_error *error)
{
    sb_table table = {headings};
    sb_query query = sb_store_query(store, sql, NULL, error);
    while (sb_fetch(&query)) {
        for (int column = 0; column < sqlite3_column_count(query.row); column++)
            sb_table_cell(&table, "%s", sb_column_text(query.row, column));
    }
    style->print_table(&table, stream);
    sb_table_free(&table);
    return query.ok;
}

static bool list_runs(sb_store *store, const listing_style *style, FILE *stream, sb_error *error)
{
    static const char *const headings[] = {">run",          "kind",   "label", "name",
                                           "started (UTC)", "commit", "host",  "shard",
                                           ">results",      "state",  NULL};
    return print_query(store, sb_sql_show_runs, headings, style, stream, error);
}

static void print_table(const sb_table *table, const listing_style *style, FILE *stream)
{
    if (table->cell_count > 0)
        putc('\n', stream);
    style->print_table(table, stream);
}

static void print_tuning(const sb_tuning *tuning, const listing_style *style, FILE *stream)
{
    sb_tuning_text text = sb_describe_tuning(tuning);
    putc('\n', stream);
    style->print_text(text.heading, stream);
    fputs(":\n", stream);
    print_table(&text.cases, style, stream);
    print_table(&text.ranking, style, stream);
    putc('\n', stream);
    print_lines(text.sentences, style, stream);
    sb_tuning_text_free(&text);
}

static bool list_results(sb_store *store, sb_show_options options, const listing_style *style,
                         FILE *stream, sb_error *error)
{
    static const char *const device_headings[] = {"backend", "device", ">read",
                                                  ">copy",   "driver", NULL};
    sb_listing listing;
    sb_tunings tunings = {0};
    const bool ok = sb_list_results(store, options, &listing, error) &&
                    sb_load_tunings(store, &tunings, error) &&
                    print_query(store, sb_sql_show_devices, device_headings, style, stream, error);
    if (ok) {
        print_table(&listing.table, style, stream);
        putc('\n', stream);
        print_lines(listing.notes, style, stream);
        print_counts(&listing, stream);
    }
    for (size_t i = 0; ok && i < tunings.count; i++)
        print_tuning(&tunings.items[i], style, stream);
    sb_tunings_free(&tunings);
    sb_listing_free(&listing);
    return ok;
}

bool sb_show_runs(sb_store *store, sb_error *error)
{
    return list_runs(store, &plain, stdout, error);
}

bool sb_show_results(sb_store *store, sb_show_options options, sb_error *error)
{
    return list_results(store, options, &plain, stdout, error);
}

bool sb_show_markdown(sb_store *store, sb_show_options options, FILE *stream, sb_error *error)
{
    if (!list_runs(store, &markdown, stream, error))
        return false;
    putc('\n', stream);
    return list_results(store, options, &markdown, stream, error);
}
