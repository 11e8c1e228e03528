/* Which kernel meets which on which case, and for how many pairs. */
#include "gate/gate.h"

#include "base/memory.h"
#include "gate/margin.h"
#include "plugins/choose.h"
#include "stats/signed_rank.h"

#include <stdlib.h>
#include <string.h>

/* A GPU's times vary far less between processes, and its processes cost far more to start. */
enum { GPU_PAIRS = 12, CPU_PAIRS = 30 };
/* Beyond the fewest pairs that could fire, so that one stray pair does not hide a slowdown. */
enum { SPARE_PAIRS = 2 };
/* Three more looks, each of which doubles the pairs. */
enum { MOST_GROWTH = 8 };

/* Two kernels that meet, or one that lacks its counterpart. */
typedef struct match {
    sb_side_state sides[SB_SIDE_COUNT];
    const char *name; /* what the config's globs are tried on; NULL if it is always wanted */
} match;

typedef struct match_list {
    match *items;
    size_t count;
} match_list;

static bool is_wanted(const match *meeting, const sb_values *globs)
{
    bool is_peer = false;
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        is_peer |= meeting->sides[side].kernel && meeting->sides[side].kernel->offered.is_peer;
    bool wanted = !meeting->name || globs->count == 0;
    for (size_t i = 0; !wanted && i < globs->count; i++)
        wanted = sb_kernel_matches(globs->items[i].text, meeting->name, is_peer);
    return wanted;
}

static bool is_in_sweep(const sb_gate *gate, const match *meeting, const sb_option_set *sweep)
{
    const sb_values *globs = &sweep->of[SB_OPTION_KERNELS];
    const sb_values *parameters = &sweep->of[SB_OPTION_PARAMETERS];
    if (!meeting->name)
        return sb_asks_for_setting(gate->contenders[SB_CANDIDATE].glob, parameters,
                                   meeting->sides[SB_CANDIDATE].kernel);
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        const sb_known_kernel *kernel = meeting->sides[side].kernel;
        for (size_t i = 0; kernel && kernel->name == meeting->name && i < SB_MAX(globs->count, 1);
             i++) {
            if (sb_asks_for_setting(globs->count ? globs->items[i].text : "*", parameters, kernel))
                return true;
        }
    }
    return false;
}

/* A glob need only match on one side: a change may add or remove a kernel. */
static bool choose_by_glob(const sb_gate *gate, const sb_values *glob, const sb_values *parameters,
                           bool *const *chosen, sb_error *error)
{
    bool has_build = false;
    bool is_known = false;
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        const sb_contender *contender = &gate->contenders[side];
        if (contender->only_kernel)
            continue;
        has_build = true;
        is_known |= sb_match_kernels(contender->catalog, glob, parameters, chosen[side], error);
    }
    return is_known || !has_build;
}

static bool choose_by_config(const sb_gate *gate, bool *const *chosen, sb_error *error)
{
    for (size_t sweep = 0; sweep < gate->config.sweep_count; sweep++) {
        const sb_option_set options = sb_resolve_sweep(&gate->config, sweep);
        const sb_values globs = options.of[SB_OPTION_KERNELS];
        const sb_values *parameters = &options.of[SB_OPTION_PARAMETERS];
        if (globs.count == 0 && !choose_by_glob(gate, &globs, parameters, chosen, error))
            return false;
        for (size_t i = 0; i < globs.count; i++) {
            const sb_values one = {&globs.items[i], 1, globs.level, globs.place};
            if (!choose_by_glob(gate, &one, parameters, chosen, error))
                return false;
        }
    }
    return true;
}

/* A side with nothing left is no error here, since that is for the verdicts to show. */
static bool keep_available(const sb_contender *contender, const sb_strings *device_selectors,
                           bool *chosen, sb_error *error)
{
    if (contender->only_kernel ||
        sb_keep_available(contender->catalog, device_selectors, chosen, error))
        return true;
    bool any_left = false;
    for (size_t i = 0; i < contender->catalog->kernel_count; i++)
        any_left |= chosen[i];
    return !any_left && error->code == SB_EXIT_MACHINE;
}

static sb_side_state side_state_of(const sb_contender *contender, const bool *chosen,
                                   const char *name)
{
    const sb_catalog *catalog = contender->catalog;
    const char *why_not = sb_intern_format("%s offers no %s", contender->name, name);
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        const sb_known_kernel *kernel = &catalog->kernels[i];
        const sb_known_backend *backend = &catalog->backends[kernel->backend];
        if (kernel == contender->only_kernel || (chosen[i] && kernel->name == name))
            return (sb_side_state){kernel, backend, SB_OUTCOME_OK, ""};
        if (kernel->name == name && backend->why_unavailable)
            why_not = backend->why_unavailable;
    }
    return (sb_side_state){.outcome = SB_OUTCOME_UNSUPPORTED, .message = why_not};
}

static void add_match(const sb_gate *gate, bool *const *chosen, const char *name,
                      match_list *matches)
{
    for (size_t i = 0; i < matches->count; i++) {
        if (matches->items[i].name == name)
            return;
    }
    match next = {.name = name};
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        next.sides[side] = side_state_of(&gate->contenders[side], chosen[side], name);
    SB_APPEND(matches->items, matches->count, next);
}

/* Where only one build has a parameter, the other's kernel meets it at its defaults. */
static void choose_namesakes(const sb_gate *gate, bool *const *chosen)
{
    const sb_contender *contenders = gate->contenders;
    if (contenders[SB_BASELINE].only_kernel || contenders[SB_CANDIDATE].only_kernel)
        return;
    for (size_t left = 0; left < contenders[SB_BASELINE].catalog->kernel_count; left++) {
        for (size_t right = 0; right < contenders[SB_CANDIDATE].catalog->kernel_count; right++) {
            if (contenders[SB_BASELINE].catalog->kernels[left].name ==
                contenders[SB_CANDIDATE].catalog->kernels[right].name)
                chosen[SB_BASELINE][left] = chosen[SB_CANDIDATE][right] |=
                    chosen[SB_BASELINE][left];
        }
    }
}

/* Each setting of the candidate meets the baseline as it was named, or itself. */
static void add_named_matches(const sb_gate *gate, match_list *matches)
{
    const sb_catalog *catalog = &gate->installed;
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        const sb_known_kernel *kernels[] = {
            [SB_BASELINE] =
                gate->is_self ? &catalog->kernels[i] : gate->contenders[SB_BASELINE].only_kernel,
            [SB_CANDIDATE] = &catalog->kernels[i]};
        match next = {0};
        for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
            next.sides[side] = (sb_side_state){
                kernels[side], &catalog->backends[kernels[side]->backend], SB_OUTCOME_OK, ""};
        if (strcmp(kernels[SB_CANDIDATE]->offered.name,
                   gate->contenders[SB_CANDIDATE].only_kernel->offered.name) == 0)
            SB_APPEND(matches->items, matches->count, next);
    }
}

static bool list_matches(const sb_gate *gate, const sb_strings *device_selectors,
                         match_list *matches, sb_error *error)
{
    const sb_contender *contenders = gate->contenders;
    bool *chosen[SB_SIDE_COUNT];
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        chosen[side] = sb_allocate_zeroed(contenders[side].catalog->kernel_count, sizeof(bool));

    bool ok = choose_by_config(gate, chosen, error);
    choose_namesakes(gate, chosen);
    for (sb_side side = 0; ok && side < SB_SIDE_COUNT; side++)
        ok = keep_available(&contenders[side], device_selectors, chosen[side], error);
    for (sb_side side = 0; ok && side < SB_SIDE_COUNT; side++) {
        for (size_t i = 0; i < contenders[side].catalog->kernel_count; i++) {
            if (chosen[side][i])
                add_match(gate, chosen, contenders[side].catalog->kernels[i].name, matches);
        }
    }
    if (ok && contenders[SB_BASELINE].only_kernel && contenders[SB_CANDIDATE].only_kernel)
        add_named_matches(gate, matches);

    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        free(chosen[side]);
    return ok && (matches->count > 0 ||
                  sb_raise(error, SB_EXIT_MACHINE,
                           "nothing was compared: neither side has a chosen kernel with a device "
                           "here; see `sortbench list devices`"));
}

/* A sweep file serves every machine, but a flag is about this one: a lost driver must not pass. */
static bool require_flagged_kernels(const sb_gate *gate, const match_list *matches, sb_error *error)
{
    const sb_values globs = sb_resolve_sweep(&gate->config, 0).of[SB_OPTION_KERNELS];
    for (size_t i = 0; globs.level == SB_FROM_FLAGS && i < globs.count; i++) {
        bool is_met = sb_means_peers(globs.items[i].text);
        for (size_t number = 0; !is_met && number < matches->count; number++)
            is_met = is_wanted(&matches->items[number], &(sb_values){&globs.items[i], 1});
        if (!is_met)
            return sb_raise(error, SB_EXIT_MACHINE,
                            "--kernel %s cannot run here; see `sortbench list devices`",
                            globs.items[i].text);
    }
    return true;
}

static bool is_on_gpu(const sb_side_state *side)
{
    const uint32_t kind = side->backend ? sb_chosen_device(side->backend)->kind : SB_DEVICE_GPU;
    return kind == SB_DEVICE_GPU || kind == SB_DEVICE_INTEGRATED;
}

static void add_comparison(sb_gate *gate, const sb_case *subject, const match *kernels)
{
    const sb_side_state *sides = kernels->sides;
    const bool is_gpu = is_on_gpu(&sides[SB_BASELINE]) && is_on_gpu(&sides[SB_CANDIDATE]);
    sb_comparison next = {
        *subject, {sides[SB_BASELINE], sides[SB_CANDIDATE]}, is_gpu ? GPU_PAIRS : CPU_PAIRS};
    next.finding = sb_open_finding(sb_name_case(subject).text,
                                   kernels->name ? kernels->name : sides[SB_CANDIDATE].kernel->name,
                                   sb_margin_for(gate->rules.margin, is_gpu));
    SB_APPEND(gate->comparisons, gate->comparison_count, next);
}

static void add_comparisons(sb_gate *gate, const match_list *matches)
{
    const sb_plan *plan = &gate->plan;
    bool *jobs = sb_allocate_zeroed(plan->case_count * matches->count, sizeof *jobs);
    for (size_t i = 0; i < plan->wanted_count; i++) {
        const sb_wanted_case wanted = plan->wanted[i];
        const sb_option_set sweep = sb_resolve_sweep(&gate->config, wanted.sweep);
        for (size_t number = 0; number < matches->count; number++)
            jobs[wanted.case_number * matches->count + number] |=
                is_in_sweep(gate, &matches->items[number], &sweep);
    }
    for (size_t job = 0; job < plan->case_count * matches->count; job++) {
        if (jobs[job])
            add_comparison(gate, &plan->cases[job / matches->count],
                           &matches->items[job % matches->count]);
    }
    free(jobs);
}

/* With all N pairs slower, p is still 2^-N, which the correction multiplies by the cases. */
static bool plan_pairs(sb_gate *gate, sb_error *error)
{
    const sb_gate_rules *rules = &gate->rules;
    const size_t count = SB_MAX(gate->comparison_count, 1);
    const size_t fewest = (size_t)ceil(log2((double)count / rules->alpha));
    const size_t asked = rules->deciding_pairs ? rules->deciding_pairs : rules->most_pairs;
    if (asked > 0 && asked < fewest)
        return sb_reject(error,
                         "--%s %zu is too few to show a slowdown among %zu case%s at --alpha %g; "
                         "give at least %zu",
                         rules->deciding_pairs ? "pairs" : "max-pairs", asked, count,
                         sb_plural(count), rules->alpha, fewest);
    if (rules->most_pairs && rules->most_pairs < rules->deciding_pairs)
        return sb_reject(error, "--max-pairs %zu is less than --pairs %zu", rules->most_pairs,
                         rules->deciding_pairs);
    for (size_t i = 0; i < gate->comparison_count; i++) {
        sb_comparison *comparison = &gate->comparisons[i];
        const size_t first = rules->deciding_pairs
                                 ? rules->deciding_pairs
                                 : SB_MAX(comparison->deciding_pairs, fewest + SPARE_PAIRS);
        comparison->most_pairs = rules->most_pairs
                                     ? rules->most_pairs
                                     : SB_MIN(MOST_GROWTH * first, SB_MOST_DIFFERENCES);
        comparison->deciding_pairs = SB_MIN(first, comparison->most_pairs);
    }
    return true;
}

bool sb_list_comparisons(sb_gate *gate, const sb_strings *device_selectors, sb_error *error)
{
    match_list matches = {0};
    const bool ok = list_matches(gate, device_selectors, &matches, error) &&
                    require_flagged_kernels(gate, &matches, error);
    if (ok)
        add_comparisons(gate, &matches);
    free(matches.items);
    return ok && plan_pairs(gate, error);
}

void sb_gate_free(sb_gate *gate)
{
    for (size_t i = 0; i < gate->comparison_count; i++) {
        const sb_comparison *comparison = &gate->comparisons[i];
        for (size_t pair = 0; pair < comparison->pair_count; pair++) {
            free(comparison->pairs[pair].samples[SB_BASELINE]);
            free(comparison->pairs[pair].samples[SB_CANDIDATE]);
        }
        free(comparison->pairs);
    }
    free(gate->comparisons);
    free((void *)gate->remarks.items);
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++)
        sb_catalog_free(&gate->builds[side]);
    sb_catalog_free(&gate->installed);
    sb_plan_free(&gate->plan);
    sb_config_free(&gate->config);
}
