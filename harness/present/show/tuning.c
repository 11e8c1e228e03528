#include "show/tuning.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct entrant {
    size_t setting;
    sb_timing timing;
} entrant;

/* One name of a setting, in one run. */
typedef struct swept_kernel {
    sb_tuning tuning;
    sb_ranked_setting setting;
    size_t place; /* among its tuning's settings, once it has a selected result */
} swept_kernel;

typedef struct tuning_loader {
    sb_tunings *tunings;
    swept_kernel *kernels;
    size_t kernel_count;
    int64_t tuning_number;
    const char *last_setting;
    int64_t case_id;
    const char *case_name;
    entrant *entrants; /* the right settings with a time, in the case in hand */
    size_t entrant_count;
} tuning_loader;

static void judge_case(tuning_loader *loader)
{
    if (loader->entrant_count == 0)
        return;
    sb_tuning *tuning = &loader->tunings->items[loader->tunings->count - 1];
    const entrant *const end = loader->entrants + loader->entrant_count;
    const entrant *best = loader->entrants;
    for (const entrant *other = best; other < end; other++)
        best = other->timing.median_ns < best->timing.median_ns ? other : best;

    sb_tuned_case judged = {loader->case_name, tuning->settings[best->setting].name, best->timing,
                            NAN};
    for (const entrant *other = loader->entrants; other < end; other++) {
        sb_ranked_setting *setting = &tuning->settings[other->setting];
        const double log_loss =
            sb_log_time(other->timing.median_ns) - sb_log_time(best->timing.median_ns);
        const bool ties = sb_timings_tie(other->timing, best->timing);
        setting->timed_count++;
        setting->best_count += ties;
        setting->log_loss_sum += log_loss;
        setting->variance_sum += pow(sb_uncertainty(other->timing), 2);
        setting->worst_loss = fmax(setting->worst_loss, exp(log_loss));
        if (other != best) {
            judged.runner_up_ns = fmin(judged.runner_up_ns, other->timing.median_ns);
            judged.tie_count += ties;
        }
    }
    SB_APPEND(tuning->cases, tuning->case_count, judged);
    free(loader->entrants);
    loader->entrants = NULL;
    loader->entrant_count = 0;
}

static void add_kernel(sqlite3_stmt *row, void *context)
{
    enum { FAMILY, DEVICE, CACHE, IS_ON_GPU, SETTING, FAULT, IS_VERIFIED, IS_DEFAULT };
    tuning_loader *loader = context;
    const swept_kernel kernel = {
        {sb_column_interned(row, FAMILY), sb_column_interned(row, DEVICE),
         sb_column_interned(row, CACHE), sqlite3_column_int(row, IS_ON_GPU)},
        {sb_column_interned(row, SETTING), sb_column_interned(row, FAULT),
         sqlite3_column_int(row, IS_VERIFIED), sqlite3_column_int(row, IS_DEFAULT)},
        SIZE_MAX};
    SB_APPEND(loader->kernels, loader->kernel_count, kernel);
}

static size_t place_of(sb_tuning *tuning, swept_kernel *kernel)
{
    if (kernel->place != SIZE_MAX)
        return kernel->place;
    kernel->place = 0;
    while (kernel->place < tuning->setting_count &&
           tuning->settings[kernel->place].name != kernel->setting.name)
        kernel->place++;
    if (kernel->place == tuning->setting_count)
        SB_APPEND(tuning->settings, tuning->setting_count, kernel->setting);
    return kernel->place;
}

static void add_result(sqlite3_stmt *row, void *context)
{
    enum { TUNING, NUMBER, CASE_ID, CASE, MEDIAN, NOISE, LEAST };
    tuning_loader *loader = context;
    sb_tunings *tunings = loader->tunings;
    swept_kernel *kernel = &loader->kernels[sqlite3_column_int64(row, NUMBER) - 1];
    const bool is_new = loader->tuning_number != sqlite3_column_int64(row, TUNING);
    if (is_new || loader->case_id != sqlite3_column_int64(row, CASE_ID)) {
        judge_case(loader);
        loader->tuning_number = sqlite3_column_int64(row, TUNING);
        loader->case_id = sqlite3_column_int64(row, CASE_ID);
        loader->case_name = sb_column_interned(row, CASE);
    } else if (loader->last_setting == kernel->setting.name) {
        return;
    }
    loader->last_setting = kernel->setting.name;
    if (is_new)
        SB_APPEND(tunings->items, tunings->count, kernel->tuning);

    const entrant next = {place_of(&tunings->items[tunings->count - 1], kernel),
                          {sb_column_number(row, MEDIAN), sb_column_number(row, NOISE),
                           kernel->tuning.is_on_gpu, sb_column_number(row, LEAST)}};
    if (!kernel->setting.fault && !isnan(next.timing.median_ns))
        SB_APPEND(loader->entrants, loader->entrant_count, next);
}

double sb_mean_loss(const sb_ranked_setting *setting)
{
    return exp(setting->log_loss_sum / (double)setting->timed_count);
}

static int compare_settings(const void *left_pointer, const void *right_pointer)
{
    const sb_ranked_setting *left = left_pointer;
    const sb_ranked_setting *right = right_pointer;
    if (left->timed_count != right->timed_count)
        return left->timed_count > right->timed_count ? -1 : 1;
    if (!left->fault != !right->fault)
        return left->fault ? 1 : -1;
    if (left->log_loss_sum != right->log_loss_sum)
        return left->log_loss_sum < right->log_loss_sum ? -1 : 1;
    return strverscmp(left->name, right->name);
}

static void free_tuning(sb_tuning *tuning)
{
    free(tuning->settings);
    free(tuning->cases);
}

bool sb_load_tunings(sb_store *store, sb_tunings *tunings, sb_error *error)
{
    *tunings = (sb_tunings){0};
    tuning_loader loader = {tunings};
    const bool ok =
        sb_store_script(store, sb_sql_create_faults, error) &&
        sb_store_script(store, sb_sql_create_swept_kernels, error) &&
        sb_store_each(store, sb_sql_list_swept_kernels, NULL, add_kernel, &loader, error) &&
        (loader.kernel_count == 0 ||
         sb_store_each(store, sb_sql_list_setting_results, NULL, add_result, &loader, error));
    judge_case(&loader);
    free(loader.kernels);
    size_t kept = 0;
    for (size_t i = 0; i < tunings->count; i++) {
        sb_tuning *tuning = &tunings->items[i];
        qsort(tuning->settings, tuning->setting_count, sizeof *tuning->settings, compare_settings);
        if (tuning->setting_count > 1)
            tunings->items[kept++] = *tuning;
        else
            free_tuning(tuning);
    }
    tunings->count = kept;
    return ok;
}

void sb_tunings_free(sb_tunings *tunings)
{
    for (size_t i = 0; i < tunings->count; i++)
        free_tuning(&tunings->items[i]);
    free(tunings->items);
    *tunings = (sb_tunings){0};
}

bool sb_may_recommend(const sb_tuning *tuning, const sb_ranked_setting *setting)
{
    return setting->timed_count > 0 && setting->timed_count == tuning->case_count;
}

static sb_timing mean_timing(const sb_tuning *tuning, const sb_ranked_setting *setting)
{
    return (sb_timing){sb_mean_loss(setting),
                       sqrt(setting->variance_sum) / (double)setting->timed_count,
                       tuning->is_on_gpu};
}

bool sb_ties_with_leader(const sb_tuning *tuning, const sb_ranked_setting *setting)
{
    return sb_may_recommend(tuning, setting) &&
           sb_timings_tie(mean_timing(tuning, setting), mean_timing(tuning, tuning->settings));
}
