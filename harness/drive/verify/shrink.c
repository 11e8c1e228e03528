#include "verify/shrink.h"

#include "axes/choices.h"
#include "base/clock.h"
#include "base/memory.h"
#include "input/changes.h"
#include "input/windows.h"

#include <stdlib.h>

enum {
    MOST_SPELLED_ITEMS = 1 << 22,
    MOST_PIECES = 32,   /* that a long axis is split into, to look for one that can go */
    CONFIRMATIONS = 3,  /* failures in a row that show a fault to be steady */
    RACE_REPEATS = 100, /* for one that is not */
};

static bool may_go_on(const sb_shrinker *shrinker)
{
    return !shrinker->is_broken && sb_seconds_now() < shrinker->deadline;
}

static bool fails(sb_shrinker *shrinker, sb_specimen *candidate, sb_failure *failure)
{
    sb_result result;
    if (!may_go_on(shrinker))
        return false;
    shrinker->is_broken =
        (candidate->keys && !sb_save_specimen(candidate, shrinker->draft_stem, shrinker->error)) ||
        !sb_try_test(shrinker->bench, shrinker->findings, &candidate->test, &result,
                     shrinker->error);
    if (shrinker->is_broken || !sb_is_kernel_failure(result.outcome))
        return false;
    *failure = sb_failure_of(&candidate->test, &result);
    if (!sb_same_kind(failure, &shrinker->failure))
        return false;
    bool is_shared = false;
    shrinker->is_broken =
        !sb_try_baseline(shrinker->bench, candidate->test, 0, &is_shared, shrinker->error);
    return !shrinker->is_broken && !is_shared;
}

/* Takes the candidate over, and keeps it if it fails `times` times in a row. */
static bool confirm(sb_shrinker *shrinker, sb_specimen candidate, int times)
{
    sb_failure failure;
    while (times > 0 && fails(shrinker, &candidate, &failure))
        times--;
    sb_specimen_free(times == 0 ? &shrinker->best : &candidate);
    if (times > 0)
        return false;
    shrinker->best = candidate;
    shrinker->failure = failure;
    return true;
}

static bool attempt(sb_shrinker *shrinker, sb_specimen candidate)
{
    return confirm(shrinker, candidate, 1);
}

static bool try_conditions(sb_shrinker *shrinker, sb_conditions conditions, int times)
{
    sb_specimen candidate = sb_copy_specimen(&shrinker->best);
    candidate.test.conditions = conditions;
    return confirm(shrinker, candidate, times);
}

/* A change may have mattered only because it brought bad keys. */
static void try_later_keys_alone(sb_shrinker *shrinker, int times)
{
    const sb_test *best = &shrinker->best.test;
    for (uint32_t launch = 1; best->conditions.changes && launch < MOST_PIECES; launch++) {
        sb_specimen candidate = sb_copy_specimen(&shrinker->best);
        candidate.test.conditions.changes = false;
        candidate.test.conditions.repeats = 0;
        candidate.test.seed = sb_seed_of_launch(best->seed, launch);
        confirm(shrinker, candidate, times);
    }
}

static void drop_conditions(sb_shrinker *shrinker, int times, bool keeps_repeats)
{
    const sb_conditions *best = &shrinker->best.test.conditions;
    for (size_t which = SB_CONDITIONS; which-- > 0;) {
        sb_conditions fewer = *best;
        sb_set_condition(&fewer, which, 0);
        if (sb_condition_value(best, which) && (!keeps_repeats || fewer.repeats))
            try_conditions(shrinker, fewer, times);
    }
}

/* False if the failure does not come again, even with many repeats. */
static bool settle_conditions(sb_shrinker *shrinker)
{
    const int times = shrinker->failure.outcome == SB_OUTCOME_HANG ? 1 : CONFIRMATIONS;
    const sb_conditions *best = &shrinker->best.test.conditions;
    try_later_keys_alone(shrinker, times);
    drop_conditions(shrinker, times, false);
    if (best->repeats == 0 && try_conditions(shrinker, *best, times))
        return true;

    sb_conditions repeated = *best;
    repeated.repeats = SB_MAX(best->repeats, RACE_REPEATS);
    if (!try_conditions(shrinker, repeated, 1))
        return false;
    drop_conditions(shrinker, 1, true);
    return true;
}

static void drop_options(sb_shrinker *shrinker)
{
    const sb_case *best = &shrinker->best.test.subject;
    if (best->segments.name && !best->input.name && !shrinker->best.keys) {
        sb_specimen dense = sb_copy_specimen(&shrinker->best);
        dense.test.subject.segments = (sb_named_file){0};
        dense.test.subject.items = best->rows * best->n;
        dense.test.subject.k = SB_MIN(best->k, best->n);
        attempt(shrinker, dense);
    }
    SB_FOR_EACH_AXIS (axis) {
        if ((sb_count_choices(axis, best->op) == 0 && !axis->capability) || sb_is_usual(best, axis))
            continue;
        sb_specimen plain = sb_copy_specimen(&shrinker->best);
        sb_reset_axis(&plain.test.subject, axis);
        sb_settle_axes(&plain.test.subject);
        attempt(shrinker, plain);
    }
}

static bool try_size(sb_shrinker *shrinker, size_t id, uint64_t size)
{
    sb_specimen candidate = sb_copy_specimen(&shrinker->best);
    sb_case *subject = &candidate.test.subject;
    sb_set_axis(subject, &sb_axis_table[id], (sb_value){size});
    sb_settle_axes(subject);
    if (sb_axis_table[id].is_generated)
        subject->items = subject->rows * subject->n * subject->inner;
    if (!subject->segments.name)
        subject->k = SB_MIN(subject->k, subject->n);
    return attempt(shrinker, candidate);
}

/* Climbs through the powers of two and their successors until it fails, then bisects. */
static void shrink_size(sb_shrinker *shrinker, size_t id)
{
    uint64_t failing = sb_get_axis(&shrinker->best.test.subject, &sb_axis_table[id]).number;
    uint64_t passing = 0;
    for (uint64_t size = 1; size < failing; size = size & (size - 1) ? 2 * (size - 1) : size + 1)
        *(try_size(shrinker, id, size) ? &failing : &passing) = size;
    while (passing + 1 < failing && may_go_on(shrinker)) {
        const uint64_t middle = passing + (failing - passing) / 2;
        *(try_size(shrinker, id, middle) ? &failing : &passing) = middle;
    }
}

/* Tries to do without each half, then each quarter, and so on. */
static bool cut_along(sb_shrinker *shrinker, sb_extent axis, bool cuts_k_too)
{
    const uint64_t before = sb_extent_along(&shrinker->best, axis);
    uint64_t extent = before;
    for (uint64_t piece = extent / 2; piece > 0 && piece * MOST_PIECES >= extent; piece /= 2) {
        for (uint64_t first = 0; first < extent && piece < extent && may_go_on(shrinker);) {
            sb_specimen candidate = sb_copy_specimen(&shrinker->best);
            uint64_t *k = &candidate.test.subject.k;
            *k -= cuts_k_too && *k > piece ? piece : 0;
            sb_cut_specimen(&candidate, axis, first, SB_MIN(first + piece, extent));
            if (!attempt(shrinker, candidate))
                first += piece;
            extent = sb_extent_along(&shrinker->best, axis);
        }
    }
    return extent < before;
}

static bool try_filling(sb_shrinker *shrinker, uint64_t first, uint64_t end, double value)
{
    const sb_type *type = &sb_types[shrinker->best.test.subject.dtype];
    const uint64_t key = sb_plain_key(&shrinker->best, value);
    while (first < end && sb_load(shrinker->best.keys, first, type->bytes) == key)
        first++;
    if (first == end || !may_go_on(shrinker))
        return true;

    sb_specimen candidate = sb_copy_specimen(&shrinker->best);
    for (uint64_t i = first; i < end; i++)
        sb_put(candidate.keys, i, type->bytes, key);
    return attempt(shrinker, candidate);
}

/* Whatever is odd about the keys after this is part of the cause. */
static void simplify_keys(sb_shrinker *shrinker)
{
    static const double simplest_first[] = {1, 2, 3, 0, -1, -2};
    const uint64_t items = shrinker->best.test.subject.items;
    sb_specimen ranked = sb_copy_specimen(&shrinker->best);
    sb_rank_keys(&ranked, false);
    attempt(shrinker, ranked);

    for (uint64_t piece = items; piece > 1 && piece * MOST_PIECES >= items; piece /= 2) {
        for (uint64_t first = 0; first < items; first += piece)
            try_filling(shrinker, first, SB_MIN(first + piece, items), 1);
    }
    for (uint64_t place = 0; items <= MOST_PIECES && place < items; place++) {
        size_t choice = 0;
        while (choice < SB_COUNT(simplest_first) &&
               !try_filling(shrinker, place, place + 1, simplest_first[choice]))
            choice++;
    }
}

static bool cut_all_axes(sb_shrinker *shrinker)
{
    const uint64_t items_before = shrinker->best.test.subject.items;
    for (bool progressed = true; progressed;) {
        shrink_size(shrinker, SB_AXIS_K);
        progressed = false;
        for (sb_extent axis = SB_ALONG_ROWS; axis <= SB_ALONG_N; axis++)
            progressed |= cut_along(shrinker, axis, false);
        /* A row may have to stay just longer than k. */
        progressed = progressed ||
                     (shrinker->best.test.subject.k > 1 && cut_along(shrinker, SB_ALONG_N, true));
    }
    return shrinker->best.test.subject.items < items_before;
}

/* A sequence may have mattered only because one of its inputs is a bad one. */
static void try_later_inputs_alone(sb_shrinker *shrinker)
{
    const sb_test test = shrinker->best.test;
    sb_conditions alone = test.conditions;
    alone.reuses = alone.changes = alone.spikes = false;
    alone.walk = alone.repeats = 0;
    const uint32_t inputs = test.conditions.walk || test.conditions.changes
                                ? SB_MIN(sb_launches_of(&test.conditions), MOST_PIECES)
                                : 1U + (test.conditions.reuses || test.conditions.spikes);
    for (uint32_t launch = 1; launch < inputs && !shrinker->best.keys && may_go_on(shrinker);
         launch++) {
        sb_specimen candidate = {test};
        shrinker->is_broken = !sb_spell_out(&candidate, launch, shrinker->error);
        candidate.test.conditions = alone;
        confirm(shrinker, candidate, CONFIRMATIONS);
    }
}

static void try_as_one_dense_row(sb_shrinker *shrinker)
{
    sb_specimen candidate = sb_copy_specimen(&shrinker->best);
    sb_case *subject = &candidate.test.subject;
    free(candidate.offsets.values);
    candidate.offsets = (sb_offsets){0};
    subject->segments = (sb_named_file){0};
    subject->rows = 1;
    subject->n = subject->items;
    subject->k = SB_MIN(subject->k, subject->n);
    attempt(shrinker, candidate);
}

static void shrink_spelled_out(sb_shrinker *shrinker)
{
    cut_all_axes(shrinker);
    if (shrinker->best.offsets.values)
        try_as_one_dense_row(shrinker);
    do {
        simplify_keys(shrinker);
    } while (cut_all_axes(shrinker));
}

typedef enum oddity { ORDINARY, TIED, EXTREME, NEGATIVE_ZERO, SUBNORMAL, NOT_A_NUMBER } oddity;

static oddity oddity_of(const sb_type *type, uint64_t key)
{
    const uint64_t magnitude = key & ~sb_sign_bit(type);
    if (sb_is_nan(type, key))
        return NOT_A_NUMBER;
    if (type->kind == SB_KEY_FLOAT && key != 0 && magnitude >> type->mantissa_bits == 0)
        return magnitude ? SUBNORMAL : NEGATIVE_ZERO;
    return key == sb_lowest_key(type) || key == sb_highest_key(type) ? EXTREME : ORDINARY;
}

static bool needs_ties(sb_shrinker *shrinker)
{
    const sb_specimen *best = &shrinker->best;
    const uint32_t bytes = sb_types[best->test.subject.dtype].bytes;
    bool has_ties = false;
    for (uint64_t i = 0; i < best->test.subject.items; i++) {
        for (uint64_t earlier = 0; earlier < i; earlier++)
            has_ties |= sb_load(best->keys, i, bytes) == sb_load(best->keys, earlier, bytes);
    }
    sb_failure failure;
    sb_specimen distinct = sb_copy_specimen(best);
    sb_rank_keys(&distinct, true);
    const bool needed = has_ties && !fails(shrinker, &distinct, &failure);
    sb_specimen_free(&distinct);
    return needed;
}

static oddity oddest_key(sb_shrinker *shrinker)
{
    const sb_specimen *best = &shrinker->best;
    const sb_type *type = &sb_types[best->test.subject.dtype];
    oddity oddest = ORDINARY;
    for (uint64_t i = 0; i < best->test.subject.items; i++)
        oddest = SB_MAX(oddest, oddity_of(type, sb_load(best->keys, i, type->bytes)));
    return oddest == ORDINARY && needs_ties(shrinker) ? TIED : oddest;
}

static void sum_up(sb_shrinker *shrinker, sb_cause *cause)
{
    const sb_case *subject = &shrinker->best.test.subject;
    const bool is_small = shrinker->best.keys && subject->items <= MOST_PIECES;
    uint64_t needed = (subject->inner > 1) + 2 * (subject->rows > 1 && !subject->segments.name);
    SB_FOR_EACH_AXIS (axis) {
        const bool is_needed =
            !axis->is_fixed && axis != &sb_axis_table[SB_AXIS_INPUT] && !sb_is_usual(subject, axis);
        needed = needed << 1 | is_needed;
    }
    for (size_t i = 0; i < SB_CONDITIONS; i++)
        needed = needed << 1 | (sb_condition_value(&shrinker->best.test.conditions, i) > 0);

    /* A condition that the failure needs tells more than its keys do. */
    const oddity odd = is_small && !needed ? oddest_key(shrinker) : ORDINARY;
    const uint32_t keys = needed     ? 1
                          : is_small ? 2 + odd
                                     : 16 + (uint32_t)sb_floor_log2(subject->n | 1);
    cause->signature =
        needed << 8 | (uint32_t)(shrinker->failure.outcome == SB_OUTCOME_CRASH) << 7 | keys;
    /* A worker that died could not say it. */
    if (shrinker->failure.outcome != SB_OUTCOME_WRONG && shrinker->best.windows &&
        sb_case_has_windows(subject) && subject->rows == 1) {
        const sb_problem problem = sb_problem_of(subject);
        cause->remark = sb_intern_format("window    %s",
                                         sb_describe_window(&problem, shrinker->best.windows, 0));
    }
    if (odd == NOT_A_NUMBER && !shrinker->failure.clues.excuses)
        cause->remark = "it needs a NaN; a kernel that is not meant to order them can declare "
                        "nan_rule = SB_NAN_UNDEFINED, or in Python nans=\"undefined\"";
}

/* A size that is not part of the shape, such as threads, may be better left at its default. */
static void shrink_sizes(sb_shrinker *shrinker)
{
    const sb_case *best = &shrinker->best.test.subject;
    const bool is_from_files = best->input.name || sb_has_row_files(best) || shrinker->best.keys;
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        if (!sb_is_size_axis(axis) || (axis->is_generated && is_from_files) ||
            sb_is_usual(best, axis))
            continue;
        if (axis->is_fixed || !try_size(shrinker, id, sb_usual_value(best, axis).number))
            shrink_size(shrinker, id);
    }
}

/* Before anything is run again at full size, which a slow kernel's time would not allow. */
static void try_much_smaller(sb_shrinker *shrinker)
{
    const sb_case *best = &shrinker->best.test.subject;
    for (uint64_t n = 2; !best->input.name && !sb_has_row_files(best) && 4 * n < best->items;
         n *= 2) {
        sb_specimen candidate = sb_copy_specimen(&shrinker->best);
        sb_case *subject = &candidate.test.subject;
        subject->rows = subject->inner = 1;
        subject->items = subject->n = SB_MIN(n + 1, best->n);
        subject->k = SB_MIN(subject->k, subject->n);
        candidate.test.conditions =
            (sb_conditions){.subgroup_size = candidate.test.conditions.subgroup_size};
        if (confirm(shrinker, candidate, 2) || n >= best->n)
            return;
    }
}

bool sb_shrink(sb_shrinker *shrinker, sb_cause *cause)
{
    shrinker->best = (sb_specimen){shrinker->failure.test};
    const sb_case *best = &shrinker->best.test.subject;
    cause->signature = 0;
    try_much_smaller(shrinker);
    if (!settle_conditions(shrinker))
        return !shrinker->is_broken;

    drop_options(shrinker);
    shrink_sizes(shrinker);
    if (best->items <= MOST_SPELLED_ITEMS && best->rows <= MOST_SPELLED_ITEMS &&
        !shrinker->is_broken) {
        try_later_inputs_alone(shrinker);
        if (!shrinker->best.keys && !shrinker->is_broken)
            shrinker->is_broken = !sb_spell_out(&shrinker->best, 0, shrinker->error);
        if (shrinker->is_broken)
            return false;
        shrink_spelled_out(shrinker);
        /* A window may now be its whole row. */
        drop_options(shrinker);
        shrink_sizes(shrinker);
    }
    sum_up(shrinker, cause);
    return !shrinker->is_broken;
}
