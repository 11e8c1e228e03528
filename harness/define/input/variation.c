#include "input/variation.h"

#include "base/memory.h"
#include "base/random.h"
#include "cases/order.h"
#include "cases/segment.h"
#include "input/distributions.h"
#include "input/generate.h"
#include "input/windows.h"

enum { LEAST_PARALLEL_KEYS = 1 << 16, MOST_NUDGES = 64 };
/* Fewer keys have too few neighbours to make a new row for each launch. */
enum { FEWEST_NUDGED_KEYS = 256 };

/* The elements from `first` up to `end`. */
typedef struct span {
    void *keys;
    const sb_type *type;
    uint64_t first;
    uint64_t end;
    uint64_t stride; /* from a key to its neighbour */
} span;

typedef struct fingerprint {
    uint64_t input;
    uint64_t answer; /* where this differs, so does the right output */
    uint64_t winner; /* for top-k: the element that beats all others */
} fingerprint;

static uint64_t key_at(const span *keys, uint64_t element)
{
    return sb_load(keys->keys, element, keys->type->bytes);
}

static uint64_t find_winner(const span *keys, const sb_order *order)
{
    sb_ranked_entry best = {INT64_MAX, (int64_t)keys->first};
#pragma omp parallel if (keys->end - keys->first > LEAST_PARALLEL_KEYS)
    {
        sb_ranked_entry mine = {INT64_MAX, (int64_t)keys->first};
#pragma omp for schedule(static) nowait
        for (uint64_t element = keys->first; element < keys->end; element++) {
            const int64_t standing = sb_standing(order, key_at(keys, element));
            if (standing < mine.standing)
                mine = (sb_ranked_entry){standing, (int64_t)element};
        }
#pragma omp critical
        if (sb_compare_entries(&mine, &best) < 0)
            best = mine;
    }
    return (uint64_t)best.index;
}

static fingerprint take_fingerprint(const span *keys, const sb_problem *problem)
{
    uint64_t in_place = 0;
    uint64_t in_any_order = 0;
#pragma omp parallel for reduction(+ : in_place, in_any_order)                                     \
    if (keys->end - keys->first > LEAST_PARALLEL_KEYS)
    for (uint64_t element = keys->first; element < keys->end; element++) {
        const uint64_t mixed = sb_random_at(key_at(keys, element), 0);
        in_place += sb_random_at(mixed, element);
        in_any_order += mixed;
    }
    if (!sb_selects(problem->op) || keys->first == keys->end)
        return (fingerprint){in_place, !sb_has_values(problem->op) ? in_any_order : in_place};
    const sb_order order = sb_order_of(problem, &(sb_traits){0});
    const uint64_t winner = find_winner(keys, &order);
    return (fingerprint){in_place, sb_random_at(key_at(keys, winner), winner), winner};
}

/* Moves the edge of the element's run of equal keys. False if all the keys are equal. */
static bool copy_neighbour(const span *keys, uint64_t element)
{
    const uint64_t key = key_at(keys, element);
    for (uint64_t edge = element; edge - keys->first >= keys->stride; edge -= keys->stride) {
        if (key_at(keys, edge - keys->stride) != key) {
            sb_put(keys->keys, edge, keys->type->bytes, key_at(keys, edge - keys->stride));
            return true;
        }
    }
    for (uint64_t later = element; later < keys->end; later += keys->stride) {
        if (key_at(keys, later) != key) {
            sb_put(keys->keys, element, keys->type->bytes, key_at(keys, later));
            return true;
        }
    }
    return false;
}

static bool is_nearly_monotone(const span *row, uint64_t length, const sb_order *order)
{
    uint64_t rises = 0;
    uint64_t falls = 0;
    for (uint64_t element = row->first + row->stride; element < row->end; element += row->stride) {
        const int64_t before = sb_standing(order, key_at(row, element - row->stride));
        rises += sb_standing(order, key_at(row, element)) > before;
        falls += sb_standing(order, key_at(row, element)) < before;
    }
    return 8 * SB_MIN(rises, falls) < length;
}

static void shuffle(const span *row, uint64_t length, uint64_t word)
{
    for (uint64_t place = length; place-- > 1;) {
        const uint64_t here = row->first + place * row->stride;
        const uint64_t there = row->first + sb_draw_below(place + 1, &word) * row->stride;
        const uint64_t key = key_at(row, here);
        sb_put(row->keys, here, row->type->bytes, key_at(row, there));
        sb_put(row->keys, there, row->type->bytes, key);
    }
}

/* So that no answer can be kept for a single row of a file either. */
static void change_every_segment(const sb_variations *variations, uint64_t word)
{
    const sb_problem *problem = variations->problem;
    const sb_order order = sb_order_of(problem, &(sb_traits){0});
#pragma omp parallel for if (problem->items > LEAST_PARALLEL_KEYS)
    for (uint64_t number = 0; number < sb_segment_count(problem); number++) {
        const sb_segment own = sb_segment_at(problem, variations->offsets, number);
        if (own.length < 2)
            continue;
        const span row = {variations->keys, &sb_types[problem->dtype], own.start,
                          own.start + (own.length - 1) * own.stride + 1, own.stride};
        uint64_t state = sb_random_at(word, number);
        if (own.length < FEWEST_NUDGED_KEYS && !is_nearly_monotone(&row, own.length, &order)) {
            shuffle(&row, own.length, state);
            continue;
        }
        for (int nudges = 0; nudges < 2; nudges++)
            copy_neighbour(&row, own.start + sb_draw_below(own.length, &state) * own.stride);
    }
}

/* Equal keys stay equal while the dtype has new values. The last resort is one odd key. */
static void nudge(const span *keys, uint64_t element, uint32_t attempt, uint64_t word)
{
    const uint64_t fresh_key = sb_key_at_fraction(keys->type, sb_mix(word));
    if (attempt >= MOST_NUDGES / 2) {
        sb_put(keys->keys, element, keys->type->bytes, fresh_key);
    } else if (!copy_neighbour(keys, element)) {
        const uint64_t first = keys->first + (element - keys->first) % keys->stride;
        for (uint64_t other = first; other < keys->end; other += keys->stride)
            sb_put(keys->keys, other, keys->type->bytes, fresh_key);
    }
}

static void remove_nans(const span *keys, uint64_t items)
{
#pragma omp parallel for if (items > LEAST_PARALLEL_KEYS)
    for (uint64_t element = 0; element < items; element++) {
        const uint64_t key = key_at(keys, element);
        if (sb_is_nan(keys->type, key))
            sb_put(keys->keys, element, keys->type->bytes, sb_without_nan(keys->type, key));
    }
}

static bool was_seen(const sb_variations *variations, uint64_t input)
{
    for (size_t i = 0; i < variations->seen_count; i++) {
        if (variations->seen[i] == input)
            return true;
    }
    return false;
}

static void remember(sb_variations *variations, fingerprint print)
{
    SB_APPEND(variations->seen, variations->seen_count, print.input);
    variations->last_answer = print.answer;
}

static span span_of(const sb_variations *variations, sb_span elements)
{
    return (span){variations->keys, &sb_types[variations->problem->dtype], elements.first,
                  elements.end, variations->problem->inner};
}

/* The keys that tell inputs apart: all that lie in rows or, with padding, the longest row. */
static span choose_keys(const sb_variations *variations)
{
    const sb_problem *problem = variations->problem;
    const int64_t *offsets = variations->offsets;
    if (problem->ragged)
        return span_of(variations,
                       (sb_span){(uint64_t)offsets[0], (uint64_t)offsets[problem->rows]});
    sb_span longest = {0, sb_is_padded(problem) ? 0 : problem->items};
    for (uint64_t row = 0; sb_is_padded(problem) && row < problem->rows; row++) {
        const sb_span own = sb_row_span(problem, offsets, row, SB_INPUT);
        if (own.end - own.first > longest.end - longest.first)
            longest = own;
    }
    return span_of(variations, longest);
}

bool sb_vary_keys(sb_variations *variations, sb_error *error)
{
    const sb_problem *problem = variations->problem;
    const int64_t *offsets = variations->offsets;
    if (problem->output_items == 0)
        return true;
    if (variations->seen_count == 0) {
        const span first_keys = choose_keys(variations);
        remember(variations, take_fingerprint(&first_keys, problem));
    }

    uint64_t word = sb_random_at(variations->stream, variations->seen_count);
    if (sb_has_windows(problem))
        sb_vary_windows(variations->subject, word, variations->offsets);
    const span keys = choose_keys(variations);
    if (keys.first == keys.end)
        return true;
    if (!sb_make_keys(variations->subject, problem, offsets, variations->seed, word, keys.keys,
                      error))
        return false;
    if (variations->subject->input.path)
        change_every_segment(variations, word);
    if (variations->avoids_nans && keys.type->kind == SB_KEY_FLOAT)
        remove_nans(&keys, problem->items);

    fingerprint print = take_fingerprint(&keys, problem);
    for (uint32_t attempt = 0; attempt < MOST_NUDGES; attempt++) {
        const bool has_same_answer = print.answer == variations->last_answer;
        if (!has_same_answer && !was_seen(variations, print.input))
            break;
        const uint64_t anywhere = keys.first + sb_draw_below(keys.end - keys.first, &word);
        nudge(&keys, has_same_answer && sb_selects(problem->op) ? print.winner : anywhere, attempt,
              word);
        print = take_fingerprint(&keys, problem);
    }
    remember(variations, print);
    return true;
}
