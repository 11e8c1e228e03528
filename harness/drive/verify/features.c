#include "verify/features.h"

#include "axes/choices.h"
#include "axes/limits.h"
#include "base/memory.h"
#include "verify/recipe.h"

#include <string.h>

/* In the order in which they are drawn: later ones may depend on earlier ones. */
enum {
    OP,
    DTYPE,
    DIRECTION,
    THREADS,
    VALUES,
    LAYOUT,
    OUTLIERS,
    ROW_RULE,
    PLACEMENT,
    LAUNCHES,
    FORM,
    LENGTH,
    ROWS,
    ROUNDNESS,
    WINNERS,
    OWN_FEATURES
};
_Static_assert((int)OWN_FEATURES == (int)SB_OWN_FEATURES, "the header must count them");
_Static_assert((int)SB_VALUE_BLOCKS <= (int)SB_MOST_LEVELS, "each block is a level");

/* Level i of a size holds what is above bounds[i], up to bounds[i + 1]. */
static const uint64_t length_bounds[] = {0,    32,      128,     512,     2048,
                                         8192, 1 << 15, 1 << 17, 1 << 19, 1 << 21};
static const uint64_t row_bounds[] = {0, 1, 8, 64, 700, 70000};
static const uint64_t inner_bounds[] = {0, 1, 8, 200};
static const uint64_t k_bounds[] = {0, 1, 8, 64, 512, 4096, 1 << 20};
static const uint64_t thread_bounds[] = {0, 1, 2, 3, 7, 64};
static const char *const segment_kinds[] = {"uniform", "powerlaw", "gaps", "edges"};

#define LEVELS_IN(bounds) (SB_COUNT(bounds) - 1)
enum { FIRST_RAGGED = LEVELS_IN(inner_bounds), FORMS = FIRST_RAGGED + SB_COUNT(segment_kinds) };
enum { OVER_HALF = LEVELS_IN(k_bounds), WHOLE_ROW, OVER_ROW, K_LEVELS };
enum { POWER, UNDER_POWER, OVER_POWER, MULTIPLE, NEAR_MULTIPLE, UNEVEN, ROUNDNESSES };
enum { ONE_LAUNCH, REPEATED, REUSED, CHANGING, WALKING, LAUNCH_LEVELS };

static const sb_conditions placements[] = {
    {0},
    {.misaligned = true},
    {.guard_page = SB_GUARD_PAGE_AFTER},
    {.guard_page = SB_GUARD_PAGE_BEFORE},
    {.guard_page = SB_GUARD_PAGE_AFTER, .is_read_only = true},
};
enum { UNGUARDED_PLACEMENTS = 2, GUARD_AFTER = 2 };

typedef struct draft {
    const sb_scope *scope;
    const sb_levels *levels;
    uint64_t *state;
    sb_test test;
    sb_mix_recipe mix;
} draft;

static uint64_t pick(const draft *work, uint64_t bound)
{
    return sb_draw_below(bound, work->state);
}

/* Each octave is as likely as the next. */
static uint64_t draw_between(const draft *work, uint64_t least, uint64_t most)
{
    const uint64_t first = least << pick(work, sb_floor_log2(SB_MAX(most / least, 1)) + 1);
    return first + pick(work, SB_MIN(first, SB_MAX(most, first) - first + 1));
}

/* Half the time, it is a power of two or next to one. */
static uint64_t draw_in_level(const draft *work, const uint64_t *bounds, uint8_t level,
                              uint64_t most)
{
    const uint64_t least = bounds[level] + 1;
    most = SB_MIN(most, bounds[level + 1]);
    const uint64_t size = draw_between(work, least, most);
    const uint64_t near = ((uint64_t)2 << sb_floor_log2(size)) - 1 + pick(work, 3);
    return near <= most && pick(work, 2) ? near : size;
}

static uint8_t level_in(const uint64_t *bounds, size_t levels, uint64_t size)
{
    for (size_t level = 0; level < levels; level++) {
        if (size > bounds[level] && size <= bounds[level + 1])
            return (uint8_t)level;
    }
    return SB_NO_LEVEL;
}

static uint64_t least_of(const uint64_t *bounds, size_t levels, uint8_t level)
{
    return level < levels ? bounds[level] + 1 : 1;
}

/* A k of a given size takes at most half of the row. */
static uint64_t least_length(const sb_levels *levels)
{
    const uint8_t winners = levels->of[WINNERS];
    const uint64_t least =
        SB_MAX(least_of(length_bounds, LEVELS_IN(length_bounds), levels->of[LENGTH]),
               winners < OVER_HALF ? 2 * (k_bounds[winners] + 1) : 1);
    return levels->of[ROUNDNESS] == OVER_POWER && least > 2
               ? ((uint64_t)2 << sb_floor_log2((least - 2) | 1)) + 1
               : least;
}

uint64_t sb_least_items(const sb_levels *levels)
{
    return least_length(levels) * least_of(row_bounds, LEVELS_IN(row_bounds), levels->of[ROWS]) *
           least_of(inner_bounds, FIRST_RAGGED, levels->of[FORM]);
}

uint64_t sb_least_work(const sb_levels *levels)
{
    const uint8_t launches = levels->of[LAUNCHES];
    return sb_least_items(levels) * (launches == ONE_LAUNCH || launches == SB_NO_LEVEL ? 1 : 5);
}

static uint8_t roundness_of(uint64_t n)
{
    const uint64_t near[] = {[POWER] = n, [UNDER_POWER] = n + 1, [OVER_POWER] = n - 1};
    for (size_t level = 0; level < SB_COUNT(near); level++) {
        if (__builtin_popcountll(near[level]) == 1)
            return (uint8_t)level;
    }
    return n % 8 == 0 ? MULTIPLE : n % 8 == 1 || n % 8 == 7 ? NEAR_MULTIPLE : UNEVEN;
}

static void draw_threads(draft *work, uint8_t level)
{
    work->test.subject.threads =
        level ? (uint32_t)draw_in_level(work, thread_bounds, level - 1, UINT64_MAX) : 0;
}

static void draw_placement(draft *work, uint8_t level)
{
    work->test.conditions = placements[level];
}

static void draw_launches(draft *work, uint8_t level)
{
    sb_conditions *conditions = &work->test.conditions;
    conditions->repeats = level == REPEATED ? 4 : 0;
    conditions->reuses = level == REUSED;
    conditions->changes = level == CHANGING;
    conditions->walk = level == WALKING ? sb_draw_walk(work->state) : 0;
}

static void draw_form(draft *work, uint8_t level)
{
    sb_case *subject = &work->test.subject;
    const uint64_t room = 2 * work->scope->items / sb_least_items(work->levels);
    if (level >= FIRST_RAGGED)
        subject->segments.name = sb_intern(segment_kinds[level - FIRST_RAGGED]);
    else
        subject->inner = draw_in_level(work, inner_bounds, level, room * (inner_bounds[level] + 1));
}

static void draw_length(draft *work, uint8_t level)
{
    sb_case *subject = &work->test.subject;
    const uint64_t least = least_length(work->levels);
    const uint64_t rows = row_bounds[work->levels->of[ROWS]] + 1;
    const uint64_t room = SB_MAX(4 * work->scope->items / subject->inner / rows, 2 * least);
    const uint64_t most = SB_MIN(SB_MAX(room, length_bounds[1]), length_bounds[level + 1]);
    do {
        const uint64_t size = draw_between(work, least, most);
        const uint64_t octave = sb_floor_log2(size);
        const uint64_t unit = (uint64_t)8 << pick(work, SB_MAX(octave, 3) - 2);
        const uint64_t power = (uint64_t)1 << (octave + pick(work, 2));
        const uint64_t lengths[ROUNDNESSES] = {power,
                                               power - 1,
                                               power + 1,
                                               size / unit * unit,
                                               size / unit * unit + 2 * pick(work, 2) - 1,
                                               size};
        subject->n = lengths[work->levels->of[ROUNDNESS]];
    } while (subject->n < least || subject->n > most ||
             roundness_of(subject->n) != work->levels->of[ROUNDNESS]);
}

static void draw_rows(draft *work, uint8_t level)
{
    sb_case *subject = &work->test.subject;
    const uint64_t row_items = subject->n * subject->inner;
    subject->rows = draw_in_level(work, row_bounds, level, 4 * work->scope->items / row_items);
    subject->items = subject->rows * row_items;
}

static void draw_winners(draft *work, uint8_t level)
{
    sb_case *subject = &work->test.subject;
    const uint64_t n = subject->n;
    if (level < OVER_HALF)
        subject->k = draw_in_level(work, k_bounds, level, n / 2);
    else if (level == OVER_HALF)
        subject->k = n > 2 ? n - draw_between(work, 1, (n - 1) / 2) : n;
    else
        subject->k = level == WHOLE_ROW ? n : n + draw_between(work, 1, n);
}

static uint8_t threads_of(const draft *work)
{
    const uint32_t threads = work->test.subject.threads;
    return threads ? 1 + level_in(thread_bounds, LEVELS_IN(thread_bounds), SB_MIN(threads, 64)) : 0;
}

static uint8_t placement_of(const draft *work)
{
    const sb_conditions *given = &work->test.conditions;
    for (size_t level = 0; level < SB_COUNT(placements); level++) {
        const sb_conditions *each = &placements[level];
        if (each->misaligned == given->misaligned && each->guard_page == given->guard_page &&
            each->is_read_only == given->is_read_only)
            return (uint8_t)level;
    }
    return SB_NO_LEVEL;
}

static uint8_t launches_of(const draft *work)
{
    const sb_conditions *given = &work->test.conditions;
    return given->walk      ? WALKING
           : given->changes ? CHANGING
           : given->reuses  ? REUSED
           : given->repeats ? REPEATED
                            : ONE_LAUNCH;
}

static uint8_t form_of(const draft *work)
{
    const sb_case *subject = &work->test.subject;
    for (size_t kind = 0; subject->segments.name && kind < SB_COUNT(segment_kinds); kind++) {
        if (strcmp(subject->segments.name, segment_kinds[kind]) == 0)
            return (uint8_t)(FIRST_RAGGED + kind);
    }
    return subject->segments.name ? SB_NO_LEVEL
                                  : level_in(inner_bounds, FIRST_RAGGED, subject->inner);
}

static uint8_t length_of(const draft *work)
{
    return level_in(length_bounds, LEVELS_IN(length_bounds), work->test.subject.n);
}

static uint8_t rows_of(const draft *work)
{
    return level_in(row_bounds, LEVELS_IN(row_bounds), work->test.subject.rows);
}

static uint8_t roundness_of_length(const draft *work)
{
    return roundness_of(work->test.subject.n);
}

static uint8_t winners_of(const draft *work)
{
    const uint64_t k = work->test.subject.k;
    const uint64_t n = work->test.subject.n;
    if (k == 0)
        return SB_NO_LEVEL;
    return k > n       ? OVER_ROW
           : k == n    ? WHOLE_ROW
           : k > n / 2 ? OVER_HALF
                       : level_in(k_bounds, OVER_HALF, k);
}

/* For a feature whose level is simply the value of a field. */
#define FIELD_FEATURE(name, field)                                                                 \
    static void draw_##name(draft *work, uint8_t level)                                            \
    {                                                                                              \
        work->field = level;                                                                       \
    }                                                                                              \
    static uint8_t name##_of(const draft *work)                                                    \
    {                                                                                              \
        return (uint8_t)work->field;                                                               \
    }
FIELD_FEATURE(op, test.subject.op)
FIELD_FEATURE(dtype, test.subject.dtype)
FIELD_FEATURE(direction, test.subject.descending)
FIELD_FEATURE(values, mix.values)
FIELD_FEATURE(layout, mix.layout)
FIELD_FEATURE(outliers, mix.outliers)
FIELD_FEATURE(row_rule, mix.rows)

static const struct {
    uint8_t levels;
    uint8_t usual;
    uint32_t ops;
    void (*draw)(draft *work, uint8_t level);
    uint8_t (*level_of)(const draft *work);
} features[OWN_FEATURES] = {
    [OP] = {SB_OP_COUNT, SB_NO_LEVEL, SB_ANY_OP, draw_op, op_of},
    [DTYPE] = {SB_DTYPE_COUNT, SB_NO_LEVEL, SB_ANY_OP, draw_dtype, dtype_of},
    [DIRECTION] = {2, SB_NO_LEVEL, SB_ANY_OP, draw_direction, direction_of},
    [THREADS] = {SB_COUNT(thread_bounds), 0, SB_ANY_OP, draw_threads, threads_of},
    [VALUES] = {SB_VALUE_BLOCKS, SB_NO_LEVEL, SB_ANY_OP, draw_values, values_of},
    [LAYOUT] = {SB_LAYOUT_BLOCKS, 0, SB_ANY_OP, draw_layout, layout_of},
    [OUTLIERS] = {SB_OUTLIER_BLOCKS, 0, SB_ANY_OP, draw_outliers, outliers_of},
    [ROW_RULE] = {SB_ROW_RULES, SB_ROWS_VARIED, SB_ANY_OP, draw_row_rule, row_rule_of},
    [PLACEMENT] = {SB_COUNT(placements), GUARD_AFTER, SB_ANY_OP, draw_placement, placement_of},
    [LAUNCHES] = {LAUNCH_LEVELS, ONE_LAUNCH, SB_ANY_OP, draw_launches, launches_of},
    [FORM] = {FORMS, 0, SB_ANY_OP, draw_form, form_of},
    [LENGTH] = {LEVELS_IN(length_bounds), SB_NO_LEVEL, SB_ANY_OP, draw_length, length_of},
    [ROWS] = {LEVELS_IN(row_bounds), SB_NO_LEVEL, SB_ANY_OP, draw_rows, rows_of},
    [ROUNDNESS] = {ROUNDNESSES, SB_NO_LEVEL, SB_ANY_OP, NULL, roundness_of_length},
    [WINNERS] = {K_LEVELS, SB_NO_LEVEL, SB_TOPK, draw_winners, winners_of},
};

static const sb_axis *axis_of(size_t feature)
{
    return &sb_axis_table[feature - OWN_FEATURES];
}

uint32_t sb_level_count(const sb_scope *scope, size_t feature)
{
    if (feature >= SB_PLAIN_FEATURES)
        return sb_count_padding_levels(feature - SB_PLAIN_FEATURES, scope->capabilities);
    /* Few padded calls can be ragged, so one kind will do. */
    if (feature == FORM && scope->capabilities)
        return FIRST_RAGGED + 1;
    /* A walk is dear, and most of what it changes is windows. */
    if (feature == LAUNCHES && !(scope->capabilities & (SB_TAKES_LENGTHS | SB_TAKES_STARTS)))
        return WALKING;
    if (feature >= OWN_FEATURES)
        return sb_count_choices(axis_of(feature), scope->usual.op);
    if (!(features[feature].ops >> scope->usual.op & 1) ||
        (feature == THREADS && scope->device->kind != SB_DEVICE_CPU))
        return 0;
    if (feature == PLACEMENT && !(scope->device->flags & SB_DEVICE_GUARD_PAGES))
        return UNGUARDED_PLACEMENTS;
    return features[feature].levels;
}

uint8_t sb_usual_level(const sb_scope *scope, size_t feature)
{
    if (feature >= SB_PLAIN_FEATURES)
        return SB_NO_LEVEL;
    if (feature < OWN_FEATURES)
        return features[feature].usual;
    return (uint8_t)sb_choice_of(&scope->usual, axis_of(feature));
}

static bool is_or_may_be(uint8_t level, uint32_t wanted)
{
    return level == SB_NO_LEVEL || level == wanted;
}

/* Asks the axes' own limits, about the least case that has these levels. */
static bool allows_padding(const sb_scope *scope, const sb_levels *levels)
{
    const uint8_t *of = levels->of;
    const bool is_ragged =
        of[WINNERS] == OVER_ROW || (of[FORM] != SB_NO_LEVEL && of[FORM] >= FIRST_RAGGED);
    sb_case least = scope->usual;
    least.dtype = of[DTYPE] == SB_NO_LEVEL ? SB_U8 : of[DTYPE];
    least.inner = least_of(inner_bounds, FIRST_RAGGED, of[FORM]);
    least.segments.name = is_ragged ? segment_kinds[0] : NULL;
    uint64_t state = 0;
    size_t blamed = 0;
    sb_error ignored;
    sb_draw_paddings(&least, of + SB_PLAIN_FEATURES, &state);
    return sb_check_axes(&least, &blamed, &ignored);
}

bool sb_can_combine(const sb_scope *scope, const sb_levels *levels)
{
    const uint8_t *of = levels->of;
    const bool is_batch = is_or_may_be(of[ROWS], 2) && is_or_may_be(of[ROW_RULE], SB_ROWS_VARIED) &&
                          is_or_may_be(of[LAUNCHES], ONE_LAUNCH) && is_or_may_be(of[FORM], 0);
    const uint64_t rows_to_come =
        scope->is_batched && of[ROWS] == SB_NO_LEVEL ? row_bounds[2] + 1 : 1;
    return is_or_may_be(of[OP], scope->usual.op) &&
           (!scope->capabilities || allows_padding(scope, levels)) &&
           (is_batch || !scope->is_batched) &&
           sb_least_items(levels) * rows_to_come * (of[LAUNCHES] == WALKING ? 4 : 1) <=
               scope->items &&
           (of[LENGTH] == SB_NO_LEVEL || least_length(levels) <= length_bounds[of[LENGTH] + 1]) &&
           (of[WINNERS] != OVER_ROW || (of[FORM] >= FIRST_RAGGED && !scope->is_batched));
}

sb_test sb_draw_test(const sb_scope *scope, const sb_levels *levels, uint64_t *state)
{
    draft work = {scope, levels, state, {SB_COMPOSED, scope->usual}};
    work.mix.number = (uint32_t)pick(&work, 1000000);
    for (size_t feature = 0; feature < OWN_FEATURES; feature++) {
        if (levels->of[feature] != SB_NO_LEVEL && features[feature].draw)
            features[feature].draw(&work, levels->of[feature]);
    }
    for (size_t feature = OWN_FEATURES; feature < SB_PLAIN_FEATURES; feature++) {
        if (levels->of[feature] != SB_NO_LEVEL)
            sb_set_choice(&work.test.subject, axis_of(feature), levels->of[feature]);
    }
    sb_settle_axes(&work.test.subject);
    sb_draw_paddings(&work.test.subject, levels->of + SB_PLAIN_FEATURES, state);
    work.test.capabilities = scope->capabilities;
    work.test.class = scope->capabilities ? SB_PADDED_CALLS : SB_COMPOSED;
    work.test.subject.dist = sb_name_mix(work.mix);
    work.test.leeway = sb_full_leeway(scope->usual.op);
    return work.test;
}

sb_levels sb_levels_of(const sb_test *test)
{
    draft work = {.test = *test};
    const char *dist = test->subject.dist;
    const size_t prefix = strlen(SB_MIX_PREFIX);
    sb_error ignored;
    if (!dist || strncmp(dist, SB_MIX_PREFIX, prefix) != 0 ||
        !sb_parse_mix(dist + prefix, &work.mix, &ignored))
        work.mix = (sb_mix_recipe){SB_NO_LEVEL, SB_NO_LEVEL, SB_NO_LEVEL, SB_NO_LEVEL};

    sb_levels levels;
    for (size_t feature = 0; feature < OWN_FEATURES; feature++)
        levels.of[feature] = features[feature].ops >> test->subject.op & 1
                                 ? features[feature].level_of(&work)
                                 : SB_NO_LEVEL;
    for (size_t feature = OWN_FEATURES; feature < SB_PLAIN_FEATURES; feature++) {
        const uint32_t level = sb_choice_of(&test->subject, axis_of(feature));
        const bool is_drawn = level < sb_count_choices(axis_of(feature), test->subject.op);
        levels.of[feature] = is_drawn ? (uint8_t)level : SB_NO_LEVEL;
    }
    for (sb_padding padding = 0; padding < SB_PADDINGS; padding++)
        levels.of[SB_PLAIN_FEATURES + padding] = sb_padding_level(&test->subject, padding);
    return levels;
}
