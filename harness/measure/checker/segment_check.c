/*
 * With indices (a payload decodes to one), an output is right if each index is in range, appears
 * once and points at its key, the keys are in order, and nothing better was left out. Without
 * indices, it is right if it is in order and holds the same keys as the input.
 */
#include "checker/segment_check.h"

#include "base/memory.h"
#include "cases/payload.h"
#include "checker/stability.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NOWHERE UINT64_MAX

/* Plain x86-64 has no vector comparison of 64-bit numbers. Clang cannot flatten a clone. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((flatten, target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* Keys are decoded a run at a time, so that each loop is short and has no choices left in it. */
enum { RUN = 256, THREAD_BLOCK = 1 << 13, SMALL_BITMAP_WORDS = 64 };

typedef struct segment_view {
    const sb_judge *judge;
    sb_segment segment;
    uint64_t filled; /* output places that are not padding */
    bool in_parallel;
    uint64_t *seen; /* a bit for each index; NULL where a strict order rules out repeats */
} segment_view;

typedef struct ranked_key {
    int64_t standing;
    uint64_t index; /* 0 where ties may fall any way */
} ranked_key;

/* Neighbouring places of the output, or of the input. */
typedef struct run {
    size_t count;
    uint64_t indices[RUN + 1];
    uint64_t keys[RUN + 1];
    int64_t standings[RUN + 1];
} run;

static void load_run(const void *array, uint64_t start, uint64_t stride, uint32_t bytes,
                     size_t count, uint64_t *restrict loaded)
{
    for (size_t i = 0; i < count; i++)
        loaded[i] = sb_load(array, start + i * stride, bytes);
}

static void find_standings(sb_order order, run *part)
{
    for (size_t i = 0, count = part->count; i < count; i++)
        part->standings[i] = sb_standing(&order, part->keys[i]);
}

static void load_indices(const segment_view *view, uint64_t first, run *part)
{
    const sb_problem *problem = view->judge->answer.problem;
    const sb_segment segment = view->segment;
    const uint32_t bytes = problem->payload_bytes + problem->index_bytes;
    const bool has_payload = sb_has_payload(problem->op);
    const size_t count = part->count;
    load_run(view->judge->answer.out_values, segment.output_start + first * segment.stride,
             segment.stride, bytes, count, part->indices);
    for (size_t i = 0; i < count; i++)
        part->indices[i] = has_payload ? sb_payload_index(part->indices[i], bytes, &segment)
                                       : (uint64_t)sb_sign_extended(part->indices[i], bytes);
}

/* The input's keys at the run's indices. One outside the segment gets its last key. */
static void look_up_keys(const segment_view *view, const run *part, uint64_t *restrict keys)
{
    const sb_segment segment = view->segment;
    const void *input = view->judge->answer.keys;
    const uint32_t bytes = view->judge->order.bytes;
    for (size_t i = 0, count = part->count; i < count; i++)
        keys[i] = sb_load(
            input, segment.start + SB_MIN(part->indices[i], segment.length - 1) * segment.stride,
            bytes);
}

/* With indices alone, the keys are those that they point at. */
static void load_output(const segment_view *view, uint64_t first, size_t count, run *part)
{
    const sb_answer *answer = &view->judge->answer;
    const sb_segment *segment = &view->segment;
    part->count = count;
    if (sb_has_values(answer->problem->op))
        load_indices(view, first, part);
    else
        memset(part->indices, 0, count * sizeof *part->indices);
    if (answer->out_keys)
        load_run(answer->out_keys, segment->output_start + first * segment->stride, segment->stride,
                 view->judge->order.bytes, count, part->keys);
    else
        look_up_keys(view, part, part->keys);
    find_standings(view->judge->order, part);
}

static void load_input(const segment_view *view, uint64_t first, size_t count, run *part)
{
    const sb_segment *segment = &view->segment;
    part->count = count;
    load_run(view->judge->answer.keys, segment->start + first * segment->stride, segment->stride,
             view->judge->order.bytes, count, part->keys);
    for (size_t i = 0; i < count; i++)
        part->indices[i] = first + i;
    find_standings(view->judge->order, part);
}

static ranked_key ranked(const run *part, size_t i, bool is_stable)
{
    return (ranked_key){part->standings[i], is_stable ? part->indices[i] : 0};
}

/* Without a branch, since ties are unpredictable. */
static bool comes_before(ranked_key left, ranked_key right)
{
    return (left.standing < right.standing) |
           ((left.standing == right.standing) & (left.index < right.index));
}

/* What can be wrong with one place, in the order in which it is reported. */
typedef enum flaw { MISSED_KEY, REPEATED_INDEX, DESCENT, FALLING_INDEX, FLAWS } flaw;

typedef struct survey {
    uint64_t first_with[FLAWS]; /* a place, or NOWHERE */
    ranked_key weakest;         /* of an unsorted output */
    uint64_t weakest_place;
} survey;

static const survey empty_survey = {{NOWHERE, NOWHERE, NOWHERE, NOWHERE}, {0}, NOWHERE};

static void note(survey *found, flaw kind, uint64_t place)
{
    found->first_with[kind] = SB_MIN(found->first_with[kind], place);
}

static void note_if_weakest(survey *found, ranked_key key, uint64_t place)
{
    if (found->weakest_place == NOWHERE || comes_before(found->weakest, key) ||
        (place < found->weakest_place && !comes_before(key, found->weakest))) {
        found->weakest = key;
        found->weakest_place = place;
    }
}

/* Whether the index was there already. */
static bool mark_as_seen(uint64_t *seen, uint64_t index, bool in_parallel)
{
    const uint64_t bit = (uint64_t)1 << index % 64;
    if (in_parallel)
        return __atomic_fetch_or(&seen[index / 64], bit, __ATOMIC_RELAXED) & bit;
    const uint64_t before = seen[index / 64];
    seen[index / 64] = before | bit;
    return before & bit;
}

/* The run starts at place `first`. Its first `old` places were in the run before. */
static void survey_indices(segment_view view, const run *part, uint64_t first, size_t old,
                           survey *found)
{
    uint64_t looked_up[RUN + 1];
    const bool has_keys = view.judge->answer.out_keys;
    const bool must_rise = view.judge->answer.problem->in_index_order;
    if (has_keys)
        look_up_keys(&view, part, looked_up);

    /* Most runs have no flaw, which a loop without branches shows soonest. */
    const size_t count = part->count;
    uint64_t is_suspect = view.seen || must_rise;
    for (size_t i = old; i < count; i++)
        is_suspect |= (part->indices[i] >= view.segment.length) |
                      (has_keys ? looked_up[i] ^ part->keys[i] : 0);
    for (size_t i = 1; i < count; i++)
        is_suspect |= part->indices[i] == part->indices[i - 1];
    for (size_t i = old; is_suspect && i < count; i++) {
        const uint64_t index = part->indices[i];
        if (index >= view.segment.length || (has_keys && looked_up[i] != part->keys[i]))
            note(found, MISSED_KEY, first + i);
        else if (view.seen ? mark_as_seen(view.seen, index, view.in_parallel)
                           : i > 0 && index == part->indices[i - 1])
            note(found, REPEATED_INDEX, first + i);
        else if (must_rise && i > 0 && index < part->indices[i - 1])
            note(found, FALLING_INDEX, first + i);
    }
}

static bool descends_at(const run *part, size_t i, bool is_stable)
{
    return comes_before(ranked(part, i, is_stable), ranked(part, i - 1, is_stable));
}

static void survey_order(const run *part, uint64_t first, bool is_stable, survey *found)
{
    uint64_t descents = 0;
    for (size_t i = 1, count = part->count; i < count; i++)
        descents += descends_at(part, i, is_stable);
    for (size_t i = 1; descents > 0 && i < part->count; i++) {
        if (descends_at(part, i, is_stable))
            note(found, DESCENT, first + i);
    }
}

VECTORISED static survey survey_places(const segment_view *view, uint64_t begin, uint64_t end)
{
    const sb_judge *judge = view->judge;
    const bool is_stable = judge->must_be_stable;
    survey found = empty_survey;
    run part;
    for (; begin < end; begin += RUN) {
        /* Each place is compared with the one before. */
        const size_t old = begin > 0;
        const uint64_t first = begin - old;
        const size_t count = SB_MIN(end - begin, RUN) + old;
        load_output(view, first, count, &part);
        if (sb_has_values(judge->answer.problem->op))
            survey_indices(*view, &part, first, old, &found);
        if (judge->must_be_sorted)
            survey_order(&part, first, is_stable, &found);
        for (size_t i = old; !judge->must_be_sorted && i < count; i++)
            note_if_weakest(&found, ranked(&part, i, is_stable), first + i);
    }
    return found;
}

static survey survey_output(const segment_view *view)
{
    if (!view->in_parallel || view->filled <= THREAD_BLOCK)
        return survey_places(view, 0, view->filled);

    survey all = empty_survey;
#pragma omp parallel for
    for (uint64_t block = 0; block < view->filled; block += THREAD_BLOCK) {
        const survey found = survey_places(view, block, SB_MIN(block + THREAD_BLOCK, view->filled));
#pragma omp critical(sb_survey)
        {
            for (flaw kind = 0; kind < FLAWS; kind++)
                note(&all, kind, found.first_with[kind]);
            if (found.weakest_place != NOWHERE)
                note_if_weakest(&all, found.weakest, found.weakest_place);
        }
    }
    return all;
}

static sb_short_text key_text(const segment_view *view, uint64_t bits)
{
    return sb_shown_key(view->judge->answer.problem, bits);
}

static const char *row_or_window(const segment_view *view)
{
    return sb_has_windows(view->judge->answer.problem) ? "window" : "row";
}

static bool report_missed_key(const segment_view *view, uint64_t place, sb_verdict *verdict)
{
    const bool has_payload = sb_has_payload(view->judge->answer.problem->op);
    run one;
    uint64_t input_key = 0;
    load_output(view, place, 1, &one);
    look_up_keys(view, &one, &input_key);
    if (one.indices[0] < view->segment.length)
        return sb_wrong(
            verdict, SB_FAULT_MISMATCH,
            "place %" PRIu64 " holds key %s with %sindex %" PRIu64 ", but the input has %s there",
            place, key_text(view, one.keys[0]).text, has_payload ? "the payload of " : "",
            one.indices[0], key_text(view, input_key).text);
    if (has_payload)
        return sb_wrong(verdict, SB_FAULT_INDEX,
                        "place %" PRIu64 " holds a payload that is not from this row", place);
    return sb_wrong(verdict, SB_FAULT_INDEX,
                    "place %" PRIu64 " holds index %" PRId64 ", outside a %s of %" PRIu64, place,
                    (int64_t)one.indices[0], row_or_window(view), view->segment.length);
}

static bool report_repeat(const segment_view *view, uint64_t place, sb_verdict *verdict)
{
    run one;
    load_output(view, place, 1, &one);
    return sb_wrong(verdict, SB_FAULT_REPEAT, "%sindex %" PRIu64 " is given more than once",
                    sb_has_payload(view->judge->answer.problem->op) ? "the payload of " : "",
                    one.indices[0]);
}

static bool report_descent(const segment_view *view, uint64_t place, sb_verdict *verdict)
{
    run two;
    load_output(view, place - 1, 2, &two);
    const sb_short_text before = key_text(view, two.keys[0]);
    const sb_short_text after = key_text(view, two.keys[1]);
    if (two.standings[0] != two.standings[1])
        return sb_wrong(verdict, SB_FAULT_ORDER,
                        "out of order: place %" PRIu64 " holds %s, after %s", place, after.text,
                        before.text);
    if (two.keys[0] != two.keys[1])
        return sb_wrong(verdict, SB_FAULT_TIE,
                        "%s and %s are equal by %s, and are out of input order at place %" PRIu64,
                        before.text, after.text,
                        view->judge->order.kind == SB_KEY_FLOAT ? "the declared NaN and zero rules"
                                                                : "the bit range",
                        place);
    return sb_wrong(verdict, SB_FAULT_TIE,
                    "equal keys (%s) are out of input order: place %" PRIu64 " holds index %" PRIu64
                    ", after index %" PRIu64,
                    after.text, place, two.indices[1], two.indices[0]);
}

static bool report_falling_index(const segment_view *view, uint64_t place, sb_verdict *verdict)
{
    run two;
    load_output(view, place - 1, 2, &two);
    return sb_wrong(verdict, SB_FAULT_ORDER,
                    "out of index order: place %" PRIu64 " holds index %" PRIu64 ", after %" PRIu64,
                    place, two.indices[1], two.indices[0]);
}

static bool check_padding(const segment_view *view, sb_verdict *verdict)
{
    run part;
    for (uint64_t first = view->filled; first < view->segment.output_length; first += RUN) {
        part.count = SB_MIN(view->segment.output_length - first, RUN);
        load_indices(view, first, &part);
        for (size_t i = 0; i < part.count; i++) {
            if (part.indices[i] != UINT64_MAX)
                return sb_wrong(verdict, SB_FAULT_INDEX,
                                "place %" PRIu64 " is past a %s of %" PRIu64
                                " and must hold index -1, not %" PRId64,
                                first + i, row_or_window(view), view->segment.length,
                                (int64_t)part.indices[i]);
        }
    }
    return true;
}

VECTORISED static uint64_t count_better_in(const segment_view *view, sb_side_of_call side,
                                           uint64_t begin, uint64_t end, ranked_key weakest)
{
    const bool is_stable = view->judge->must_be_stable;
    uint64_t better = 0;
    run part;
    for (; begin < end; begin += RUN) {
        const size_t count = SB_MIN(end - begin, RUN);
        if (side == SB_INPUT)
            load_input(view, begin, count, &part);
        else
            load_output(view, begin, count, &part);
        for (size_t i = 0; i < count; i++)
            better += comes_before(ranked(&part, i, is_stable), weakest);
    }
    return better;
}

static uint64_t count_better(const segment_view *view, sb_side_of_call side, uint64_t end,
                             ranked_key weakest)
{
    if (!view->in_parallel || end <= THREAD_BLOCK)
        return count_better_in(view, side, 0, end, weakest);
    uint64_t better = 0;
#pragma omp parallel for reduction(+ : better)
    for (uint64_t block = 0; block < end; block += THREAD_BLOCK)
        better += count_better_in(view, side, block, SB_MIN(block + THREAD_BLOCK, end), weakest);
    return better;
}

/* Everything that beats the weakest selected key, at `place`, must have been selected too. */
static bool check_selection(const segment_view *view, uint64_t place, sb_verdict *verdict)
{
    if (view->filled == 0 || view->filled == view->segment.length)
        return true;

    run one;
    load_output(view, place, 1, &one);
    const ranked_key weakest = ranked(&one, 0, view->judge->must_be_stable);
    const uint64_t left_out = count_better(view, SB_INPUT, view->segment.length, weakest) -
                              count_better(view, SB_OUTPUT, view->filled, weakest);
    return left_out == 0 || sb_wrong(verdict, SB_FAULT_SELECTION,
                                     "%" PRIu64 " key%s left out ahead of index %" PRIu64
                                     " (value %s), which is at place %" PRIu64,
                                     left_out, left_out == 1 ? " was" : "s were", one.indices[0],
                                     key_text(view, one.keys[0]).text, place);
}

static bool check_same_keys(const segment_view *view, sb_verdict *verdict)
{
    const sb_answer *answer = &view->judge->answer;
    const sb_sorted_segment keys = {answer->keys, answer->out_keys, view->segment,
                                    view->judge->order};
    uint64_t lost = 0;
    if (!sb_same_keys(&keys, view->in_parallel, &lost))
        return sb_wrong(verdict, SB_FAULT_KEYS,
                        "key %s is in the input more often than in the output",
                        key_text(view, lost).text);
    const uint64_t place = view->judge->has_stable_bare_keys
                               ? sb_find_unstable_place(&keys, view->in_parallel)
                               : UINT64_MAX;
    return place == UINT64_MAX ||
           sb_wrong(verdict, SB_FAULT_TIE,
                    "keys that are equal in the bit range are out of input order: place %" PRIu64
                    " holds %s",
                    place, key_text(view, sb_output_key(&keys, place)).text);
}

static survey survey_with_bitmap(segment_view view)
{
    uint64_t small[SMALL_BITMAP_WORDS];
    const uint64_t words = view.segment.length / 64 + 1;
    view.seen = words <= SMALL_BITMAP_WORDS ? memset(small, 0, words * sizeof *small)
                                            : sb_allocate_zeroed(words, sizeof *small);
    const survey found = survey_output(&view);
    if (view.seen != small)
        free(view.seen);
    return found;
}

bool sb_check_segment(const sb_judge *judge, sb_segment segment, bool in_parallel,
                      sb_verdict *verdict)
{
    static bool (*const reports[FLAWS])(const segment_view *, uint64_t, sb_verdict *) = {
        report_missed_key, report_repeat, report_descent, report_falling_index};
    const segment_view view = {judge, segment, SB_MIN(segment.length, segment.output_length),
                               in_parallel};
    const bool has_values = sb_has_values(judge->answer.problem->op);
    const survey found = has_values && !(judge->must_be_sorted && judge->must_be_stable)
                             ? survey_with_bitmap(view)
                             : survey_output(&view);
    for (flaw kind = 0; kind < FLAWS; kind++) {
        if (found.first_with[kind] != NOWHERE)
            return reports[kind](&view, found.first_with[kind], verdict);
    }
    if (!has_values)
        return check_same_keys(&view, verdict);
    return check_padding(&view, verdict) &&
           check_selection(&view, judge->must_be_sorted ? view.filled - 1 : found.weakest_place,
                           verdict);
}
