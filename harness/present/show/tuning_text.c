/* Puts a tuning into tables and sentences. */
#include "show/tuning.h"

#include "results/parameters.h"

#include <stdlib.h>

enum { MOST_RANKED = 10, MOST_NAMED = 6 };

#define SAY(text, ...) sb_add_string(&(text)->sentences, sb_intern_format(__VA_ARGS__))

static const char *values_of(const char *name)
{
    const char *part = sb_setting_part(name);
    return *part ? part + 1 : "defaults";
}

static void list_cases(const sb_tuning *tuning, sb_table *table)
{
    for (size_t i = 0; i < tuning->case_count; i++) {
        const sb_tuned_case *entry = &tuning->cases[i];
        sb_table_cell(table, "%s", entry->name);
        sb_table_cell(table, "%s", values_of(entry->best));
        sb_table_cell(table, "%s", sb_duration_text(entry->timing.median_ns).text);
        if (entry->tie_count > 0)
            sb_table_cell(table, "ties with %zu other%s", entry->tie_count,
                          sb_plural(entry->tie_count));
        else if (isnan(entry->runner_up_ns))
            sb_table_cell(table, "%s", "no rival");
        else
            sb_table_cell(table, "%.2fx", entry->runner_up_ns / fmax(entry->timing.median_ns, 1));
    }
}

static void rank_settings(const sb_tuning *tuning, sb_table *table)
{
    for (size_t i = 0; i < tuning->setting_count && tuning->settings[i].timed_count > 0; i++) {
        const sb_ranked_setting *setting = &tuning->settings[i];
        if (i >= MOST_RANKED && !setting->is_default)
            continue;
        sb_table_cell(table, "%s%s", values_of(setting->name),
                      setting->is_default && *sb_setting_part(setting->name) ? " (defaults)" : "");
        sb_table_cell(table, "%zu of %zu", setting->timed_count, tuning->case_count);
        sb_table_cell(table, "%zu", setting->best_count);
        sb_table_cell(table, "%.1f%%", 100 * (sb_mean_loss(setting) - 1));
        sb_table_cell(table, "%.1f%%", 100 * (setting->worst_loss - 1));
        sb_table_cell(table, "%s",
                      !sb_may_recommend(tuning, setting)     ? "did not run every case"
                      : i == 0                               ? "loses least"
                      : sb_ties_with_leader(tuning, setting) ? "within the noise of the first"
                                                             : "");
    }
}

static void recommend(const sb_tuning *tuning, sb_tuning_text *text)
{
    const sb_ranked_setting *leader = tuning->settings;
    if (!sb_may_recommend(tuning, leader)) {
        SAY(text, "No setting is recommended: none is right and has a time in %s.",
            tuning->case_count > 0 ? "every case" : "any case");
        return;
    }
    if (tuning->case_count == 1)
        SAY(text, "Best setting: %s.", leader->name);
    else
        SAY(text,
            "Best setting over all %zu cases: %s. Against each case's best it loses %.1f%% on "
            "geometric average, and %.1f%% at worst.",
            tuning->case_count, leader->name, 100 * (sb_mean_loss(leader) - 1),
            100 * (leader->worst_loss - 1));

    size_t ties = 0;
    for (size_t i = 1; i < tuning->setting_count; i++)
        ties += sb_ties_with_leader(tuning, &tuning->settings[i]);
    if (ties > 0)
        SAY(text, "%zu other setting%s within the noise of it, and may be as good.", ties,
            ties == 1 ? " is" : "s are");
    if (!leader->is_verified)
        SAY(text, "Only these cases checked it: run `sortbench verify` with --kernel %s.",
            leader->name);
}

static void account_for_rest(const sb_tuning *tuning, sb_tuning_text *text)
{
    char faulty[2048] = "";
    size_t faulty_count = 0;
    size_t untimed_count = 0;
    size_t unlisted_count = 0;
    for (size_t i = 0; i < tuning->setting_count; i++) {
        const sb_ranked_setting *setting = &tuning->settings[i];
        if (setting->fault && faulty_count++ < MOST_NAMED)
            SB_ADD_TEXT(faulty, "%s%s (%s)", faulty[0] ? ", " : "", values_of(setting->name),
                        setting->fault);
        untimed_count += !setting->fault && setting->timed_count == 0;
        unlisted_count += i >= MOST_RANKED && setting->timed_count > 0 && !setting->is_default;
    }
    if (faulty_count > MOST_NAMED)
        SB_ADD_TEXT(faulty, " and %zu more", faulty_count - MOST_NAMED);
    if (faulty_count > 0)
        SAY(text, "Ruled out: %s.", faulty);
    if (untimed_count > 0)
        SAY(text, "%zu setting%s had no time in any case.", untimed_count,
            sb_plural(untimed_count));
    if (unlisted_count > 0)
        SAY(text, "The ranking leaves out the last %zu.", unlisted_count);
}

sb_tuning_text sb_describe_tuning(const sb_tuning *tuning)
{
    static const char *const case_headings[] = {"case", "best setting", ">time", "lead", NULL};
    static const char *const ranking_headings[] = {
        "setting", ">cases", ">best or tied in", ">mean loss", ">worst loss", "note", NULL};
    sb_tuning_text text = {sb_intern_format("%zu settings of %s on %s, %s cache",
                                            tuning->setting_count, tuning->kernel, tuning->device,
                                            tuning->cache),
                           {case_headings},
                           {ranking_headings}};
    list_cases(tuning, &text.cases);
    rank_settings(tuning, &text.ranking);
    recommend(tuning, &text);
    account_for_rest(tuning, &text);
    return text;
}

void sb_tuning_text_free(sb_tuning_text *text)
{
    sb_table_free(&text->cases);
    sb_table_free(&text->ranking);
    free((void *)text->sentences.items);
}
