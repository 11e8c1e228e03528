#include "input/changes.h"

#include "base/memory.h"
#include "cases/segment.h"
#include "input/distributions.h"
#include "input/generate.h"
#include "input/windows.h"

#include <stdlib.h>
#include <string.h>

#define NO_ELEMENT UINT64_MAX

/* The padding round rows is bait, and stays as it is. */
static uint64_t draw_element(const sb_host_input *input, uint32_t launch)
{
    const sb_problem *problem = input->problem;
    const int64_t *offsets = input->offsets;
    if (sb_is_padded(problem)) {
        const uint64_t word = sb_random_at(~input->seed, launch);
        const sb_segment segment =
            sb_segment_at(problem, offsets, sb_below(word, sb_segment_count(problem)));
        return segment.length
                   ? segment.start + sb_below(sb_mix(word), segment.length) * segment.stride
                   : NO_ELEMENT;
    }
    const uint64_t first = problem->ragged ? (uint64_t)offsets[0] : 0;
    const uint64_t end = problem->ragged ? (uint64_t)offsets[problem->rows] : problem->items;
    const uint64_t element = first + sb_below(sb_random_at(~input->seed, launch), end - first);
    return SB_MIN(element, problem->items - 1);
}

static void change_one_key(const sb_host_input *input, uint32_t launch)
{
    const sb_problem *problem = input->problem;
    const uint64_t element = draw_element(input, launch);
    if (element == NO_ELEMENT)
        return;
    const bool wins =
        sb_load(input->keys, element, problem->key_bytes) == sb_extreme_key(problem, true);
    sb_put(input->keys, element, problem->key_bytes, sb_extreme_key(problem, !wins));
}

static void change_places(const sb_host_input *input, uint32_t launch)
{
    const uint32_t bytes = input->problem->key_bytes;
    const uint64_t changed = draw_element(input, launch - 1);
    const uint64_t other = draw_element(input, launch);
    if (changed == NO_ELEMENT || other == NO_ELEMENT)
        return;
    const uint64_t key = sb_load(input->keys, changed, bytes);
    sb_put(input->keys, changed, bytes, sb_load(input->keys, other, bytes));
    sb_put(input->keys, other, bytes, key);
}

static void switch_span(const sb_host_input *input, sb_span span)
{
    const sb_type *type = &sb_types[input->problem->dtype];
    while (span.first < span.end) {
        const uint64_t front = sb_load(input->keys, span.first, type->bytes);
        const uint64_t back = sb_load(input->keys, --span.end, type->bytes);
        sb_put(input->keys, span.first++, type->bytes, back ^ sb_sign_bit(type));
        sb_put(input->keys, span.end, type->bytes, front ^ sb_sign_bit(type));
    }
}

static void switch_keys(const sb_host_input *input)
{
    const sb_problem *problem = input->problem;
    if (!sb_is_padded(problem))
        switch_span(input, (sb_span){0, problem->items});
    for (uint64_t row = 0; sb_is_padded(problem) && row < problem->rows; row++)
        switch_span(input, sb_row_span(problem, input->offsets, row, SB_INPUT));
}

/* The window's place in its row. Without lengths it reaches n, so its start gives way. */
static sb_span move_window(const sb_problem *problem, sb_span window, sb_row_change change,
                           uint64_t word)
{
    const uint64_t n = problem->n;
    const uint64_t old = window.end - window.first;
    const uint64_t step = sb_draw_size(word & 1 ? 3 : old + 1, &word);
    /* Top-k changes path near k, and a sort at any few keys. */
    const uint64_t few = SB_MIN(sb_selects(problem->op) ? problem->k + 1 : 64, n / 2 + 1);
    const uint64_t resized = sb_draw_octave_length(n, word);
    const uint64_t drawn = sb_draw_size(few, &word);
    const uint64_t tiny = sb_selects(problem->op) ? few + 1 - drawn : drawn;
    /* So few keys would often give the right answer from the old window too. */
    enum { FEWEST_TO_CUT = 16 };
    const bool grows = old < FEWEST_TO_CUT && old + FEWEST_TO_CUT < n;
    const uint64_t lengths[SB_ROW_CHANGES] = {[SB_CUT_ROWS] =
                                                  grows ? old + FEWEST_TO_CUT : old * 3 / 4,
                                              [SB_THINNED_ROWS] = old * 3 / 4,
                                              [SB_LONGER_ROWS] = old + step,
                                              [SB_SHORTER_ROWS] = old - SB_MIN(step, old),
                                              [SB_SLID_ROWS] = old,
                                              [SB_RESIZED_ROWS] = resized,
                                              [SB_WHOLE_ROWS] = n,
                                              [SB_TINY_ROWS] = tiny};
    const uint64_t length = SB_MIN(lengths[change], n);
    uint64_t start = window.first;
    if (change == SB_CUT_ROWS)
        start += (old + 7) / 8 + grows;
    if (change == SB_SLID_ROWS)
        start = start + old + step <= n ? start + step : start - SB_MIN(step, start);
    start = problem->has_lengths ? SB_MIN(start, n - length) : n - length;
    start = problem->has_starts ? start : 0;
    return (sb_span){start, start + length};
}

static void move_windows(const sb_host_input *input, sb_change change)
{
    const sb_problem *problem = input->problem;
    int64_t *windows = input->offsets;
    const bool moves_all = change.rows < SB_LONGER_ROWS || problem->rows == 1 || (change.word & 1);
    for (uint64_t row = 0; row < problem->rows; row++) {
        const uint64_t word = sb_random_at(change.word, row);
        if (!moves_all && (word & 2))
            continue;
        const uint64_t start = sb_clamped(windows[2 * row], problem->n);
        const uint64_t end = start + sb_clamped(windows[2 * row + 1], problem->n - start);
        const sb_row_change own =
            change.rows == SB_THINNED_ROWS && row % 2 ? SB_EMPTY_ROWS : change.rows;
        const sb_span moved = move_window(problem, (sb_span){start, end}, own, word);
        windows[2 * row] = (int64_t)moved.first;
        windows[2 * row + 1] = (int64_t)(moved.end - moved.first);
        /* The same windows, as callers may also write them. */
        if (problem->has_lengths && (word & 12) == 0 &&
            (own == SB_EMPTY_ROWS || own == SB_WHOLE_ROWS))
            windows[2 * row + 1] = own == SB_EMPTY_ROWS ? -1 : INT32_MAX;
    }
}

static bool draw_windows(const sb_host_input *input, sb_change change, sb_error *error)
{
    const sb_named_file drawn = {sb_intern("uniform")};
    sb_case subject = *input->subject;
    uint64_t seed = input->seed;
    if (change.rows == SB_NEW_ROWS) {
        subject.lengths = subject.lengths.path ? drawn : subject.lengths;
        subject.starts = subject.starts.path ? drawn : subject.starts;
        seed = sb_seed_of_launch(seed, change.launch);
    }
    return sb_make_windows(&subject, seed, input->offsets, error);
}

/* Keys stay where they are, as a decoder's do. Cells that come into a window get plain ones. */
static void fill_new_cells(const sb_host_input *input, const int64_t *old_windows, uint64_t word)
{
    const sb_problem *problem = input->problem;
    const sb_type *type = &sb_types[problem->dtype];
    for (uint64_t row = 0; row < problem->rows; row++) {
        const sb_span old = sb_row_span(problem, old_windows, row, SB_INPUT);
        const sb_span now = sb_row_span(problem, input->offsets, row, SB_INPUT);
        for (uint64_t cell = now.first; cell < now.end; cell++) {
            if (cell < old.first || cell >= old.end)
                sb_put(input->keys, cell, type->bytes,
                       sb_key_at_fraction(type, sb_random_at(word, cell)));
        }
        /* Half the time the newest key wins, so that a length from before shows. */
        if (now.end > SB_MAX(old.end, now.first) && (sb_random_at(~word, row) & 1))
            sb_put(input->keys, now.end - 1, type->bytes, sb_extreme_key(problem, true));
    }
    sb_bait_padding(problem, input->offsets, input->keys);
}

static bool change_windows(const sb_host_input *input, sb_change change, sb_error *error)
{
    const size_t count = 2 * input->problem->rows;
    int64_t *old = sb_allocate_zeroed(count, sizeof *old);
    memcpy(old, input->offsets, count * sizeof *old);
    const bool is_drawn = change.rows == SB_NEW_ROWS || change.rows == SB_FIRST_ROWS;
    const bool ok = !is_drawn || draw_windows(input, change, error);
    if (!is_drawn)
        move_windows(input, change);
    if (ok && change.keys < SB_NEW_KEYS)
        fill_new_cells(input, old, change.word);
    free(old);
    return ok;
}

/* The longest row, which the kernel was told of, stays as long. */
static void mirror_offsets(int64_t *offsets, uint64_t rows)
{
    const int64_t ends = offsets[0] + offsets[rows];
    for (uint64_t row = 0; row <= rows / 2; row++) {
        const int64_t held = offsets[row];
        offsets[row] = ends - offsets[rows - row];
        offsets[rows - row] = ends - held;
    }
}

/* Squeezes the keys into one end of their type's range, and keeps their order. */
static void squeeze_keys(const sb_problem *problem, bool to_best, void *keys)
{
    const sb_type type = sb_types[problem->dtype];
    const sb_codes codes = {&type, problem->descending};
    const uint64_t least = to_best ? 0 : sb_all_bits(&type) - sb_all_bits(&type) / 4;
    for (uint64_t i = 0; i < problem->items; i++) {
        const uint64_t code = least + sb_code_of(&codes, sb_load(keys, i, type.bytes)) / 4;
        sb_put(keys, i, type.bytes, sb_without_nan(&type, sb_key_of(&codes, code)));
    }
}

static bool change_all_keys(const sb_host_input *input, sb_change change, sb_error *error)
{
    const sb_problem *problem = input->problem;
    const sb_type *type = &sb_types[problem->dtype];
    const int64_t *offsets = input->offsets;
    void *keys = input->keys;
    sb_case subject = *input->subject;
    subject.dist = change.keys == SB_OTHER_KEYS ? sb_draw_mix(&change.word, SB_ROWS_MIXED)
                   : subject.input.path         ? "uniform"
                                                : subject.dist;
    subject.input = (sb_named_file){0};
    if (!sb_make_keys(&subject, problem, offsets, sb_seed_of_launch(input->seed, change.launch), 0,
                      keys, error))
        return false;

    const bool squeezes = change.keys == SB_BETTER_KEYS || change.keys == SB_WORSE_KEYS;
    if (squeezes)
        squeeze_keys(problem, change.keys == SB_BETTER_KEYS, keys);
    for (uint64_t i = 0; input->drops_nans && i < problem->items; i++)
        sb_put(keys, i, type->bytes, sb_without_nan(type, sb_load(keys, i, type->bytes)));
    if (squeezes || input->drops_nans)
        sb_bait_padding(problem, offsets, keys);
    return true;
}

bool sb_change_input(const sb_host_input *input, sb_change change, sb_error *error)
{
    const sb_problem *problem = input->problem;
    if (problem->items == 0 || sb_segment_count(problem) == 0)
        return true;
    if (change.rows && problem->ragged)
        mirror_offsets(input->offsets, problem->rows);
    if (change.rows && sb_has_windows(problem) && !change_windows(input, change, error))
        return false;
    if (change.keys == SB_ONE_KEY)
        change_one_key(input, change.launch);
    if (change.keys == SB_SWAPPED_KEYS)
        change_places(input, change.launch);
    if (change.keys == SB_KEYS_B)
        switch_keys(input);
    return change.keys < SB_NEW_KEYS || change_all_keys(input, change, error);
}
