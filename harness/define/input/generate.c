#include "input/generate.h"

#include "base/memory.h"
#include "base/random.h"
#include "cases/payload.h"
#include "input/array_file.h"
#include "input/distributions.h"
#include "input/variates.h"

#include <string.h>

enum { BLOCK_ITEMS = 1 << 13 };

typedef struct generator {
    sb_draw draw;
    const sb_distribution *distribution;
    const int64_t *offsets;
    void *keys;
} generator;

/* Fills the elements from `first` up to `end`, which follow one another in one segment. */
static void fill_run(const generator *maker, uint64_t segment, uint64_t start, uint64_t length,
                     uint64_t first, uint64_t end)
{
    sb_draw draw = maker->draw;
    draw.length = length;
    draw.segment = segment;
    draw.segment_word = sb_random_at(~draw.case_word + draw.variation, segment);
    const sb_distribution distribution = *maker->distribution;
    for (; first < end; first += SB_MOST_NORMALS) {
        const size_t count = SB_MIN(end - first, SB_MOST_NORMALS);
        uint64_t words[SB_MOST_NORMALS];
        double normals[SB_MOST_NORMALS];
        for (size_t i = 0; i < count; i++)
            words[i] = sb_random_at(draw.segment_word, first - start + i);
        if (distribution.needs_normal)
            sb_standard_normals(words, count, normals);
        for (size_t i = 0; i < count; i++) {
            draw.position = first - start + i;
            draw.word = words[i];
            draw.normal = distribution.needs_normal ? normals[i] : 0;
            sb_put(maker->keys, first + i, draw.type->bytes, distribution.key(&draw));
        }
    }
}

static void fill_dense(const generator *maker, uint64_t first, uint64_t end)
{
    const uint64_t n = maker->draw.problem->n;
    const uint64_t inner = maker->draw.problem->inner;
    while (first < end) {
        const uint64_t position = first / inner % n;
        const uint64_t segment = first / inner / n * inner + first % inner;
        const uint64_t run_end = inner == 1 ? SB_MIN(end, first - position + n) : first + 1;
        fill_run(maker, segment, first - position, n, first, run_end);
        first = run_end;
    }
}

/* As fill_dense, but it leaves alone what lies outside the rows and windows. */
static void fill_padded(const generator *maker, uint64_t first, uint64_t end)
{
    const sb_problem *problem = maker->draw.problem;
    if (problem->inner == 0)
        return;
    for (uint64_t row = first / problem->stride; row * problem->stride < end; row++) {
        const sb_span span = sb_row_span(problem, maker->offsets, row, SB_INPUT);
        const uint64_t length = (span.end - span.first) / problem->inner;
        const uint64_t stop = SB_MIN(end, span.end);
        for (uint64_t element = SB_MAX(first, span.first); element < stop;) {
            const uint64_t within = element - span.first;
            const uint64_t run_end = problem->inner == 1 ? stop : element + 1;
            fill_run(maker, row * problem->inner + within % problem->inner,
                     element - within / problem->inner, length, element, run_end);
            element = run_end;
        }
    }
}

/* The gaps before the first row and after the last are filled as rows of their own. */
static void fill_ragged(const generator *maker, uint64_t first, uint64_t end)
{
    const sb_problem *problem = maker->draw.problem;
    uint64_t boundary = 0;
    for (uint64_t past = problem->rows + 1; boundary < past;) {
        const uint64_t middle = boundary + (past - boundary) / 2;
        if ((uint64_t)maker->offsets[middle] <= first)
            boundary = middle + 1;
        else
            past = middle;
    }
    for (; first < end; boundary++) {
        const uint64_t start = boundary ? (uint64_t)maker->offsets[boundary - 1] : 0;
        const uint64_t stop =
            boundary <= problem->rows ? (uint64_t)maker->offsets[boundary] : problem->items;
        fill_run(maker, boundary, start, stop - start, first, SB_MIN(end, stop));
        first = SB_MIN(end, stop);
    }
}

static bool read_rows(const sb_case *subject, const sb_problem *problem, char *keys,
                      sb_error *error)
{
    const uint64_t row_bytes = subject->n * subject->inner * problem->key_bytes;
    if (!sb_read_elements(subject->input.path, problem->dtype, subject->items, keys, error))
        return false;
    for (uint64_t row = problem->rows; subject->stride && row-- > 1;)
        memmove(keys + row * problem->stride * problem->key_bytes, keys + row * row_bytes,
                row_bytes);
    return true;
}

static bool draw_rows(const sb_case *subject, const sb_problem *problem, const int64_t *offsets,
                      uint64_t seed, uint64_t variation, void *keys, sb_error *error)
{
    sb_chosen_distribution chosen;
    if (!sb_parse_distribution(subject->dist, &chosen, error))
        return false;
    if (!chosen.distribution->key)
        return sb_make_mixed_keys(chosen.mix, problem, offsets, seed, variation, keys, error);
    const generator maker = {
        .draw = {problem, &sb_types[problem->dtype], chosen.parameter, sb_random_at(seed, 0),
                 variation},
        .distribution = chosen.distribution,
        .offsets = offsets,
        .keys = keys,
    };
#pragma omp parallel for if (problem->items > 4 * BLOCK_ITEMS)
    for (uint64_t first = 0; first < problem->items; first += BLOCK_ITEMS) {
        const uint64_t end = SB_MIN(first + BLOCK_ITEMS, problem->items);
        if (problem->ragged)
            fill_ragged(&maker, first, end);
        else if (sb_is_padded(problem))
            fill_padded(&maker, first, end);
        else
            fill_dense(&maker, first, end);
    }
    return true;
}

void sb_bait_padding(const sb_problem *problem, const int64_t *offsets, void *keys)
{
    const sb_type *type = &sb_types[problem->dtype];
    const uint64_t winner = sb_extreme_key(problem, true);
    /* With one key throughout, a kernel that wrote that key there would seem to have left it alone.
     */
    const uint64_t other = type->kind == SB_KEY_FLOAT ? sb_sign_bit(type) - 1 : winner ^ 1;
    const uint64_t gaps = sb_is_padded(problem) ? sb_gap_count(problem, SB_INPUT) : 0;
#pragma omp parallel for schedule(dynamic, 16) if (gaps > 0 && problem->items > 4 * BLOCK_ITEMS)
    for (uint64_t number = 0; number < gaps; number++) {
        const sb_span gap = sb_gap_at(problem, offsets, number, SB_INPUT);
        for (uint64_t element = gap.first; element < gap.end; element++)
            sb_put(keys, element, type->bytes, (element - gap.first) % 4 == 2 ? other : winner);
    }
}

bool sb_make_keys(const sb_case *subject, const sb_problem *problem, const int64_t *offsets,
                  uint64_t seed, uint64_t variation, void *keys, sb_error *error)
{
    const bool ok = subject->input.path
                        ? read_rows(subject, problem, keys, error)
                        : draw_rows(subject, problem, offsets, seed, variation, keys, error);
    if (ok)
        sb_bait_padding(problem, offsets, keys);
    return ok;
}

void sb_make_payload(const sb_problem *problem, void *payload)
{
#pragma omp parallel for if (problem->items > 4 * BLOCK_ITEMS)
    for (uint64_t element = 0; element < problem->items; element++)
        sb_put(payload, element, problem->payload_bytes, sb_payload_at(element));
}
