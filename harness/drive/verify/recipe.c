#include "verify/recipe.h"

#include "axes/choices.h"
#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

uint64_t sb_recipe_word(const sb_suite *suite, const sb_recipe *recipe, sb_extents shape)
{
    const uint64_t parts[] = {recipe->class, recipe->ops, recipe->dtypes, recipe->flags,
                              shape.rows,    shape.n,     shape.k,        shape.inner};
    uint64_t word = sb_digest_text(suite->seed, recipe->dists);
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        word = sb_random_at(word, parts[i]);
    return sb_digest_text(word, recipe->segments ? recipe->segments : "");
}

static uint32_t draw_member(uint32_t set, uint64_t *state)
{
    for (uint64_t skip = sb_draw_below((uint64_t)__builtin_popcount(set), state); skip > 0; skip--)
        set &= set - 1;
    return (uint32_t)__builtin_ctz(set);
}

static bool one_in(uint64_t chances, uint64_t *state)
{
    return sb_draw_below(chances, state) == 0;
}

/* Leans to the dtypes that most kernels are tuned for. */
static sb_dtype draw_dtype(uint32_t dtypes, uint64_t *state)
{
    const uint32_t common = dtypes & (1 << SB_F32 | 1 << SB_U32 | 1 << SB_BF16);
    return draw_member(common && one_in(3, state) ? common : dtypes, state);
}

/* Axes that need a capability are left to the composed cases and the padded copies. */
static void draw_choices(sb_case *subject, uint64_t *state)
{
    bool has_drawn = false;
    SB_FOR_EACH_AXIS (axis) {
        const uint32_t count = sb_count_choices(axis, subject->op);
        if (count == 0 || axis->capability)
            continue;
        has_drawn = true;
        sb_reset_axis(subject, axis);
        /* In a very large test, a wider value would only cost time. */
        if (one_in(axis->unusual_odds, state) &&
            (subject->items < 1 << 23 || axis == &sb_axis_table[SB_AXIS_SORTED]))
            sb_step_choice(subject, axis, 1 + (uint32_t)(*state % (count - 1)));
    }
    /* Each seed's cases depend on this word being used up. */
    if (!has_drawn)
        sb_random_next(state);
    sb_settle_axes(subject);
}

/* Draws whatever the test's leeway leaves open. */
static void add_drawn(sb_suite *suite, sb_test test, uint64_t *state)
{
    sb_case *subject = &test.subject;
    subject->op = draw_member(test.leeway.ops, state);
    subject->dtype = draw_dtype(test.leeway.dtypes, state);
    if (test.leeway.in_direction)
        subject->descending = one_in(2, state);
    sb_settle_axes(subject);
    draw_choices(subject, state);
    SB_APPEND(suite->tests, suite->count, test);
}

/* Takes the next part off a set: its first member if each is wanted, or else all that is left. */
static uint32_t take_part(uint32_t *set, bool wants_each)
{
    const uint32_t part = wants_each ? *set & -*set : *set;
    *set &= ~part;
    return part;
}

static void cross_axes(sb_suite *suite, const sb_recipe *recipe, uint32_t ops, sb_test test,
                       uint64_t *state)
{
    while (ops) {
        test.leeway.ops = take_part(&ops, recipe->flags & SB_EACH_OP);
        for (uint32_t dtypes = recipe->dtypes; dtypes;) {
            test.leeway.dtypes = take_part(&dtypes, recipe->flags & SB_EACH_DTYPE);
            test.subject.descending = true;
            add_drawn(suite, test, state);
            test.subject.descending = false;
            if (recipe->flags & SB_EACH_DIRECTION)
                add_drawn(suite, test, state);
        }
    }
}

void sb_add_tests(sb_suite *suite, const sb_recipe *recipe, sb_extents shape)
{
    sb_case subject = sb_usual_case(SB_OP_SORT);
    subject.rows = shape.rows;
    subject.n = shape.n;
    subject.inner = SB_MAX(shape.inner, 1);
    subject.items = subject.rows * subject.n * subject.inner;
    subject.k = recipe->segments ? shape.k : SB_MIN(shape.k, shape.n);
    subject.segments.name = sb_intern(recipe->segments);

    uint64_t state = sb_recipe_word(suite, recipe, shape);
    sb_test test = {
        .class = recipe->class,
        .subject = subject,
        .seed = suite->seed,
        .conditions = recipe->conditions,
        .leeway = {.in_direction = !(recipe->flags & (SB_EACH_DIRECTION | SB_DESCENDING)),
                   .in_rows = true,
                   .in_n = !(recipe->flags & SB_EXACT_N)},
    };
    for (const char *next = recipe->dists; *next; next += strspn(next, " ")) {
        const size_t length = strcspn(next, " ");
        test.subject.dist = sb_intern_format("%.*s", (int)length, next);
        cross_axes(suite, recipe, recipe->ops & SB_SORTS, test, &state);
        cross_axes(suite, recipe, recipe->ops & SB_TOPK, test, &state);
        next += length;
    }
}

sb_leeway sb_full_leeway(sb_op op)
{
    return (sb_leeway){sb_selects(op) ? SB_TOPK : SB_SORTS,
                       SB_ANY_DTYPE,
                       .in_direction = true,
                       .in_rows = true,
                       .in_n = true,
                       .in_form = true};
}

/* A kernel may take no other shapes than these, or have a path of its own for them. */
static void add_hard_keys(sb_suite *suite, sb_case subject)
{
    enum { MOST_ITEMS = 1 << 24 };
    static const struct {
        sb_class class;
        const char *dist;
        bool needs_floats;
    } kinds[] = {
        {SB_KEY_TRANSFORM, "one-bit"},
        {SB_KEY_TRANSFORM, "extremes"},
        {SB_PADDING, "padding-like"},
        {SB_LOST_PAYLOAD, "few:5"},
        {SB_PATTERNS, "narrow"},
        {SB_NAN_ORDER, "nans:3", true},
        {SB_ZEROS_SUBNORMALS, "zeros", true},
    };
    subject.input = (sb_named_file){0};
    subject.files_digest = 0;
    for (size_t i = 0; subject.items <= MOST_ITEMS && i < SB_COUNT(kinds); i++) {
        subject.dist = sb_intern(kinds[i].dist);
        if (!kinds[i].needs_floats || sb_types[subject.dtype].kind == SB_KEY_FLOAT)
            SB_APPEND(suite->tests, suite->count, (sb_test){kinds[i].class, subject, suite->seed});
    }
}

void sb_add_focused_tests(sb_suite *suite, const sb_case *focus, size_t count)
{
    const size_t unfocused = suite->count;
    for (size_t i = 0; count > 0 && i < unfocused; i++) {
        uint64_t state = sb_random_at(suite->seed, i);
        const sb_case *wanted = &focus[sb_draw_below(count, &state)];
        sb_test test = suite->tests[i];
        test.leeway.ops &= 1U << wanted->op;
        test.leeway.dtypes &= 1U << wanted->dtype;
        if (test.leeway.ops && test.leeway.dtypes)
            add_drawn(suite, test, &state);
    }
    for (size_t i = 0; i < count; i++)
        add_hard_keys(suite, focus[i]);
}
