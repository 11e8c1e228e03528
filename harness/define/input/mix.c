#include "input/mix.h"

#include "base/memory.h"
#include "base/names.h"
#include "cases/order.h"
#include "cases/segment.h"

#include <inttypes.h>
#include <stdlib.h>

static const sb_block row_rules[SB_ROW_RULES] = {[SB_ROWS_VARIED] = {"varied"},
                                                 [SB_ROWS_ALIKE] = {"alike"},
                                                 [SB_ROWS_MIXED] = {"mixed"},
                                                 [SB_ROWS_COPIES] = {"copies"},
                                                 [SB_ROWS_LONE] = {"lone"}};

const char *sb_name_mix(sb_mix_recipe recipe)
{
    return sb_intern_format(
        SB_MIX_PREFIX "%s.%s.%s.%s.%" PRIu32, sb_value_blocks[recipe.values].name,
        sb_layout_blocks[recipe.layout].name, sb_outlier_blocks[recipe.outliers].name,
        row_rules[recipe.rows].name, recipe.number);
}

const char *sb_draw_mix(uint64_t *state, sb_row_rule rows)
{
    const uint64_t word = sb_random_next(state);
    sb_mix_recipe mix = {.rows = rows, .number = (uint32_t)sb_below(word, 1000000)};
    mix.values = (uint8_t)sb_draw_below(word & 3 ? SB_VALUE_BLOCKS : 1, state);
    mix.layout = (uint8_t)sb_draw_below(word & 4 ? SB_LAYOUT_BLOCKS : 1, state);
    mix.outliers = (uint8_t)sb_draw_below(word & 8 ? SB_OUTLIER_BLOCKS : 1, state);
    mix.values = sb_value_blocks[mix.values].makes_nans ? 0 : mix.values;
    mix.outliers = sb_outlier_blocks[mix.outliers].makes_nans ? 0 : mix.outliers;
    return sb_name_mix(mix);
}

static bool choose_block(const char *word, const sb_block *blocks, size_t count, const char *what,
                         uint8_t *chosen, sb_error *error)
{
    for (*chosen = 0; *chosen < count; ++*chosen) {
        if (sb_same_name(word, blocks[*chosen].name))
            return true;
    }
    sb_suggestion suggestion = {.typed = word};
    for (size_t i = 0; i < count; i++)
        sb_offer(&suggestion, blocks[i].name);
    return sb_reject_unknown(&suggestion, what, error);
}

bool sb_parse_mix(const char *text, sb_mix_recipe *recipe, sb_error *error)
{
    char words[5][32];
    int length = 0;
    sscanf(text, "%31[^.].%31[^.].%31[^.].%31[^.].%9[0-9]%n", words[0], words[1], words[2],
           words[3], words[4], &length); // NOLINT(cert-err33-c): the length tells
    if (length == 0 || text[length] != '\0')
        return sb_reject(error, "write mix:VALUES.LAYOUT.OUTLIERS.ROWS.NUMBER, as in "
                                "mix:whole.runs.all-ones.varied.1");
    recipe->number = (uint32_t)strtoul(words[4], NULL, 10);
    return choose_block(words[0], sb_value_blocks, SB_VALUE_BLOCKS, "block of values",
                        &recipe->values, error) &&
           choose_block(words[1], sb_layout_blocks, SB_LAYOUT_BLOCKS, "layout", &recipe->layout,
                        error) &&
           choose_block(words[2], sb_outlier_blocks, SB_OUTLIER_BLOCKS, "kind of outlier",
                        &recipe->outliers, error) &&
           choose_block(words[3], row_rules, SB_ROW_RULES, "rule for rows", &recipe->rows, error);
}

typedef struct mixer {
    sb_mix_recipe recipe;
    const sb_problem *problem;
    uint64_t word;
    void *keys;
    uint64_t variation;
} mixer;

enum { CONSTANT_VALUES = 1, EARLY_ITEMS = 1 << 18 };

static sb_mix_recipe recipe_for_segment(const mixer *maker, uint64_t number)
{
    const uint64_t segments = maker->problem->rows * maker->problem->inner;
    uint64_t state = sb_random_at(~maker->word, number);
    if (maker->recipe.rows == SB_ROWS_LONE) {
        const uint64_t places[] = {segments - 1, 0, sb_below(maker->word, segments), segments - 1};
        if (number != places[maker->word % SB_COUNT(places)])
            return (sb_mix_recipe){maker->word & 16 ? CONSTANT_VALUES : 0};
    }
    if (maker->recipe.rows != SB_ROWS_MIXED || segments == 1 || (state & 1))
        return maker->recipe;
    if ((state & 6) == 0)
        return (sb_mix_recipe){CONSTANT_VALUES};
    sb_mix_recipe own = {(uint8_t)sb_draw_below(SB_VALUE_BLOCKS, &state)};
    own.layout = (uint8_t)sb_draw_below(SB_LAYOUT_BLOCKS, &state);
    own.outliers = (uint8_t)sb_draw_below(SB_OUTLIER_BLOCKS, &state);
    return own;
}

/* It works on copies, which the stores cannot alias. */
static void store_codes(sb_codes codes, bool keeps_nans, sb_segment segment, void *keys)
{
    const sb_type type = *codes.type;
    codes.type = &type;
    for (uint64_t i = 0; i < segment.length; i++) {
        const uint64_t key = sb_key_of(&codes, codes.at[i]);
        sb_put(keys, segment.start + i * segment.stride, type.bytes,
               keeps_nans ? key : sb_without_nan(&type, key));
    }
}

/* Moves each code's top bits into the range, so that its ties and order lie there, among noise. */
static void fit_to_bit_range(sb_codes *codes, const sb_problem *problem)
{
    const uint64_t counted = sb_order_of(problem, &(sb_traits){0}).counted_bits;
    const uint32_t shift = 8 * problem->key_bytes - problem->end_bit;
    for (uint64_t i = 0; i < codes->count; i++)
        codes->at[i] = (codes->at[i] >> shift & counted) | (sb_noise(codes) & ~counted);
}

static void fill_segment(const mixer *maker, uint64_t number, sb_segment segment, uint64_t *room)
{
    const sb_problem *problem = maker->problem;
    const sb_type *type = &sb_types[problem->dtype];
    const sb_row_rule rule = maker->recipe.rows;
    const uint64_t plan_number = rule == SB_ROWS_ALIKE || rule == SB_ROWS_COPIES ? 0 : number;
    const uint64_t noise_number = rule == SB_ROWS_COPIES ? 0 : number;
    sb_codes codes = {type,
                      problem->descending,
                      room,
                      room + segment.length,
                      segment.length,
                      .plan = sb_random_at(maker->word, 2 * plan_number),
                      .noise = sb_random_at(maker->word + maker->variation, 2 * noise_number + 1),
                      .turn = plan_number + (maker->word >> 40),
                      .is_early = (noise_number + 1) * segment.length <= EARLY_ITEMS};
    codes.winners = problem->k < problem->n ? SB_MIN(SB_MAX(problem->k, 1), segment.length)
                                            : sb_draw_size(segment.length, &codes.plan);
    const sb_mix_recipe recipe = recipe_for_segment(maker, number);
    sb_value_blocks[recipe.values].apply(&codes);
    sb_layout_blocks[recipe.layout].apply(&codes);
    sb_outlier_blocks[recipe.outliers].apply(&codes);
    if (sb_has_bit_range(problem) && (maker->word & 32))
        fit_to_bit_range(&codes, problem);

    /* One NaN would keep the whole case from a kernel that orders none, so they must be named. */
    const bool keeps_nans = sb_value_blocks[maker->recipe.values].makes_nans ||
                            sb_outlier_blocks[maker->recipe.outliers].makes_nans;
    store_codes(codes, keeps_nans, segment, maker->keys);
}

/* A kernel that strays into the gaps round ragged rows finds keys that win. */
static void fill_gap(const mixer *maker, uint64_t first, uint64_t end)
{
    for (uint64_t i = first; i < end; i++)
        sb_put(maker->keys, i, maker->problem->key_bytes, sb_extreme_key(maker->problem, true));
}

bool sb_make_mixed_keys(sb_mix_recipe recipe, const sb_problem *problem, const int64_t *offsets,
                        uint64_t seed, uint64_t variation, void *keys, sb_error *error)
{
    const mixer maker = {recipe, problem, sb_random_at(sb_random_at(seed, 2), recipe.number), keys,
                         variation};
    const uint64_t segments = problem->items ? sb_segment_count(problem) : 0;
    if (problem->ragged) {
        fill_gap(&maker, 0, (uint64_t)offsets[0]);
        fill_gap(&maker, (uint64_t)offsets[problem->rows], problem->items);
    }

    bool has_room = true;
#pragma omp parallel reduction(&& : has_room) if (segments > 1 && problem->items > 1 << 14)
    {
        uint64_t *room = NULL;
        uint64_t longest = 0;
#pragma omp for schedule(dynamic, 1 + segments / 64)
        for (uint64_t number = 0; number < segments; number++) {
            const sb_segment segment = sb_segment_at(problem, offsets, number);
            if (segment.length > longest) {
                free(room);
                longest = segment.length;
                room = sb_allocate_array(2 * longest * sizeof *room);
                has_room = has_room && room;
            }
            if (room && segment.length > 0)
                fill_segment(&maker, number, segment, room);
        }
        free(room);
    }
    return has_room || sb_raise(error, SB_EXIT_MACHINE, "no memory to compose rows this long");
}
