#include "worker/sequences.h"

#include "base/memory.h"

/* It pauses, so that a cache can settle, and starts again. */
static sb_change cycle_step(uint32_t launch)
{
    /* Seven has no factor in common with the fillings' five, or with the wrap of a counter. */
    static const sb_change cycle[] = {{SB_NEW_KEYS, SB_NEW_ROWS},
                                      {SB_ONE_KEY},
                                      {SB_SWAPPED_KEYS},
                                      {SB_NEW_KEYS, SB_NEW_ROWS},
                                      {SB_ONE_KEY},
                                      {SB_NEW_KEYS},
                                      {SB_KEYS_B}};
    const uint32_t phase = launch % 500;
    const bool is_paused = (phase >= 16 && phase < 57) || (phase >= 300 && phase < 435);
    return is_paused ? (sb_change){0} : cycle[launch % SB_COUNT(cycle)];
}

/*
 * What a spike writes lies untouched for 255, 256 and then more launches, so a tag of up to 8 bits
 * comes round to it, whether or not it skips 0.
 */
static sb_change spike_step(uint32_t launch)
{
    if (launch == 255 || launch == 511)
        return (sb_change){SB_NEW_KEYS, SB_FIRST_ROWS};
    if (launch == 1 || launch == 256 || launch == 512)
        return (sb_change){SB_WORSE_KEYS, SB_THINNED_ROWS};
    return (sb_change){0};
}

static sb_row_change draw_row_change(uint32_t walk, uint32_t launch)
{
    static const sb_row_change changes[] = {
        SB_SAME_ROWS,    SB_SAME_ROWS,    SB_NEW_ROWS,     SB_FIRST_ROWS, SB_LONGER_ROWS,
        SB_LONGER_ROWS,  SB_SHORTER_ROWS, SB_SHORTER_ROWS, SB_SLID_ROWS,  SB_RESIZED_ROWS,
        SB_RESIZED_ROWS, SB_WHOLE_ROWS,   SB_TINY_ROWS,    SB_EMPTY_ROWS};
    return changes[sb_below(sb_random_at(~sb_mix(walk), launch), SB_COUNT(changes))];
}

static sb_change walk_step(uint32_t walk, uint32_t launch)
{
    static const sb_key_change changes[] = {
        SB_SAME_KEYS, SB_SAME_KEYS, SB_SAME_KEYS,   SB_ONE_KEY,    SB_SWAPPED_KEYS, SB_KEYS_B,
        SB_NEW_KEYS,  SB_NEW_KEYS,  SB_BETTER_KEYS, SB_WORSE_KEYS, SB_OTHER_KEYS,   SB_OTHER_KEYS};
    const uint64_t word = sb_random_at(sb_mix(walk), launch);
    sb_change change = {changes[sb_below(word, SB_COUNT(changes))], draw_row_change(walk, launch)};
    /* Long windows come back after short ones, and meet what those left behind. */
    if (launch > 1 && draw_row_change(walk, launch - 1) >= SB_TINY_ROWS)
        change.rows = word & 1 ? SB_FIRST_ROWS : SB_WHOLE_ROWS;
    return change;
}

sb_change sb_change_before(const sb_stress *stress, uint32_t launch)
{
    if (launch == 0)
        return (sb_change){0};
    sb_change change = stress->walk      ? walk_step(stress->walk, launch)
                       : stress->spikes  ? spike_step(launch)
                       : stress->changes ? cycle_step(launch)
                                         : (sb_change){stress->reuses ? SB_KEYS_B : 0};
    change.launch = launch;
    change.word = sb_random_at(stress->walk, launch);
    return change;
}

void sb_describe_change(const sb_stress *stress, const sb_problem *problem, uint32_t launch,
                        sb_message *message)
{
    static const char *const keys[SB_KEY_CHANGES] = {
        [SB_SAME_KEYS] = "the same keys as the last",
        [SB_ONE_KEY] = "one key changed since the last",
        [SB_SWAPPED_KEYS] = "two keys swapped since the last",
        [SB_KEYS_B] = "the last input backwards, top bits flipped",
        [SB_NEW_KEYS] = "new keys",
        [SB_BETTER_KEYS] = "new keys, from the best quarter of the range",
        [SB_WORSE_KEYS] = "new keys, from the worst quarter of the range",
        [SB_OTHER_KEYS] = "new keys of another kind"};
    static const char *const windows[SB_ROW_CHANGES] = {[SB_SAME_ROWS] = "the same windows",
                                                        [SB_NEW_ROWS] = "new windows",
                                                        [SB_FIRST_ROWS] = "the first windows again",
                                                        [SB_THINNED_ROWS] =
                                                            "shorter or empty windows",
                                                        [SB_LONGER_ROWS] = "longer windows",
                                                        [SB_SHORTER_ROWS] = "shorter windows",
                                                        [SB_SLID_ROWS] = "windows moved along",
                                                        [SB_RESIZED_ROWS] = "new lengths",
                                                        [SB_WHOLE_ROWS] = "whole rows",
                                                        [SB_TINY_ROWS] = "tiny windows",
                                                        [SB_EMPTY_ROWS] = "empty windows"};
    const sb_change change = sb_change_before(stress, launch);
    const char *rows = sb_has_windows(problem)          ? windows[change.rows]
                       : problem->ragged && change.rows ? "new offsets"
                                                        : NULL;
    if (stress->reuses)
        SB_ADD_TEXT(message->text, " (%s)",
                    launch % 2 ? "input B: the keys backwards, top bits flipped"
                               : "the first input again");
    else if (stress->changes || stress->walk || stress->spikes)
        SB_ADD_TEXT(message->text, " (%s%s%s)", keys[change.keys], rows ? "; " : "",
                    rows ? rows : "");
}
