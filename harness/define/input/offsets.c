#include "input/offsets.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/random.h"
#include "base/sizes.h"
#include "input/array_file.h"
#include "input/text_lines.h"
#include "input/text_table.h"
#include "input/windows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNIFORM, POWER_LAW, GAPS, EDGES };
const char *const sb_segment_kinds[] = {[UNIFORM] = "uniform",
                                        [POWER_LAW] = "powerlaw|power-law",
                                        [GAPS] = "gaps",
                                        [EDGES] = "edges",
                                        NULL};

static bool allocate_offsets(uint64_t count, sb_offsets *offsets, sb_error *error)
{
    offsets->values = sb_allocate_array(count * sizeof(int64_t));
    offsets->count = count;
    return offsets->values ||
           sb_raise(error, SB_EXIT_MACHINE, "no memory for %" PRIu64 " offsets", count);
}

static bool read_array_offsets(const char *path, const sb_array_header *header, sb_offsets *offsets,
                               sb_error *error)
{
    const sb_type *type = &sb_types[header->dtype];
    if (type->kind == SB_KEY_FLOAT || header->shape.rank != 1)
        return sb_reject(error, "%s: offsets must be a one-dimensional array of integers", path);
    if (!allocate_offsets(header->items, offsets, error) ||
        !sb_read_elements(path, header->dtype, header->items, offsets->values, error))
        return false;

    /* Widened in place, from the end so that nothing is overwritten before it is read. */
    for (size_t i = offsets->count; i-- > 0;) {
        uint64_t bits = 0;
        memcpy(&bits, (char *)offsets->values + i * type->bytes, type->bytes);
        offsets->values[i] =
            type->kind == SB_KEY_SIGNED ? sb_sign_extended(bits, type->bytes) : (int64_t)bits;
    }
    return true;
}

/* NumPy and spreadsheets write whole numbers as 12.0 or 1.2e+01. */
static bool parse_offset(const char *word, uint64_t *offset, sb_error *error)
{
    char *end = NULL;
    const double number = strtod(word, &end);
    if (*end != '\0' || !(number >= 0 && number < 0x1p53) || number != floor(number))
        return sb_parse_size(word, offset, error);
    *offset = (uint64_t)number;
    return true;
}

static bool parse_offset_line(char *line, sb_offsets *offsets, sb_error *error)
{
    static const char padding[] = " \t\r[]\"";
    bool follows_empty_cell = false;
    const size_t count_before = offsets->count;
    for (char *cell; (cell = strsep(&line, ",;"));) {
        char *rest = NULL;
        char *word = strtok_r(cell, padding, &rest);
        if (word && follows_empty_cell)
            return sb_reject(error, "a cell is empty before '%.40s'", word);
        follows_empty_cell = !word && offsets->count > count_before;
        for (uint64_t offset = 0; word; word = strtok_r(NULL, padding, &rest)) {
            if (!parse_offset(word, &offset, error))
                return false;
            SB_APPEND(offsets->values, offsets->count, (int64_t)offset);
        }
    }
    return true;
}

/* How the numbers lie on their lines. A list may wrap anywhere, but a table is no list. */
typedef struct line_shapes {
    size_t lines;
    size_t lines_of_two;
    size_t first_count;
    size_t most_count;
} line_shapes;

static bool read_offset_line(char *line, line_shapes *shapes, sb_offsets *offsets, sb_error *error)
{
    const size_t before = offsets->count;
    if (before == 0 && !strchr(line, '[') && sb_is_heading(line))
        return true;
    if (!parse_offset_line(line, offsets, error))
        return false;
    const size_t count = offsets->count - before;
    shapes->lines += count > 0;
    shapes->lines_of_two += count == 2;
    shapes->first_count = before == 0 ? count : shapes->first_count;
    shapes->most_count = SB_MAX(shapes->most_count, count);
    return true;
}

static bool check_line_shapes(const char *path, const line_shapes *shapes, sb_error *error)
{
    const char *doubt = NULL;
    if (shapes->lines > 1 && shapes->lines_of_two == shapes->lines)
        doubt = "it has two columns, which may be starts and ends, or row labels and offsets";
    else if (shapes->first_count == 1 && shapes->most_count > 1)
        doubt =
            "some lines have more numbers than the first, as thousands marks or row labels give";
    return !doubt ||
           sb_reject(error, "%s: %s; write the rows + 1 offsets in one column or one line", path,
                     doubt);
}

static bool read_text_offsets(const char *path, sb_offsets *offsets, sb_error *error)
{
    sb_line_reader lines;
    line_shapes shapes = {0};
    bool ok = sb_open_lines(path, &lines, error);
    for (bool has_ended = false; ok && !has_ended; has_ended = !lines.line)
        ok = (sb_read_line(&lines, error) &&
              (!lines.line || read_offset_line(lines.line, &shapes, offsets, error))) ||
             sb_raise_at(error, "%s:%" PRIu64, path, lines.number);
    sb_close_lines(&lines);
    return ok && check_line_shapes(path, &shapes, error);
}

static bool check_offsets(const char *path, const sb_offsets *offsets, sb_error *error)
{
    if (offsets->count == 0)
        return sb_reject(error, "%s holds no offsets", path);
    for (size_t i = 0; i < offsets->count; i++) {
        const int64_t offset = offsets->values[i];
        if (offset < 0 || (uint64_t)offset > SB_MOST_ITEMS)
            return sb_reject(error, "%s: offset %zu is %" PRId64 ", outside 0 to 2^56", path, i,
                             offset);
        if (i > 0 && offset < offsets->values[i - 1])
            return sb_reject(error, "%s: offsets must not fall, but %" PRId64 " follows %" PRId64,
                             path, offset, offsets->values[i - 1]);
    }
    return true;
}

bool sb_read_offsets(const char *path, sb_offsets *offsets, sb_error *error)
{
    sb_array_file file;
    *offsets = (sb_offsets){0};
    if (sb_inspect_array_file(path, &file, error) &&
        (sb_has_header(&file) ? read_array_offsets(path, &file.header, offsets, error)
                              : read_text_offsets(path, offsets, error)) &&
        check_offsets(path, offsets, error))
        return true;
    sb_advise_integers("offsets", error);
    free(offsets->values);
    *offsets = (sb_offsets){0};
    return false;
}

/* A row's share of the keys. Under the power law, P(weight > w) goes as 1 / w. */
static uint64_t row_weight(size_t kind, uint64_t word)
{
    if (kind == POWER_LAW)
        return ((uint64_t)1 << 32) / (1 + (word >> 44));
    if (kind == GAPS && word % 4 == 0)
        return 0;
    return 1 + (word >> 48);
}

uint64_t sb_generated_gap(const sb_case *subject)
{
    const bool has_gaps = sb_is_spelling(subject->segments.name, sb_segment_kinds[GAPS]);
    return has_gaps && subject->items > 2 ? 1 + subject->items / 16 : 0;
}

static void spread_rows(const sb_case *subject, size_t kind, uint64_t seed, int64_t *offsets)
{
    const uint64_t stream = sb_random_at(seed, 1);
    const uint64_t gap = sb_generated_gap(subject);
    unsigned __int128 total = 0;
    for (uint64_t row = 0; row < subject->rows; row++)
        total += row_weight(kind, sb_random_at(stream, row));

    unsigned __int128 before = 0;
    for (uint64_t row = 0; row < subject->rows; row++) {
        offsets[row] = (int64_t)(gap + (total ? before * (subject->items - 2 * gap) / total : 0));
        before += row_weight(kind, sb_random_at(stream, row));
    }
    offsets[subject->rows] = (int64_t)(subject->items - gap);
}

/* Lengths at and next to 0, k, powers of two and the row before's. The keys left over are a gap. */
static void cut_rows_at_edges(const sb_case *subject, uint64_t seed, int64_t *offsets)
{
    uint64_t state = sb_random_at(sb_random_at(seed, 1), subject->items);
    uint64_t end = sb_draw_below(subject->items ? 2 : 1, &state);
    uint64_t length = subject->n;
    const bool are_even = sb_draw_below(5, &state) == 0;
    offsets[0] = (int64_t)end;
    for (uint64_t row = 0; row < subject->rows; row++) {
        const uint64_t top = sb_floor_log2(4 * subject->n | 1);
        const uint64_t power = (uint64_t)1 << sb_draw_below(top + 1, &state);
        const uint64_t edges[] = {0, subject->k ? subject->k : 1, power, power, length, subject->n};
        const uint64_t drawn = edges[sb_draw_below(SB_COUNT(edges), &state)];
        const uint64_t edge = row == 0 && subject->rows < 4 ? subject->n : drawn;
        length = edge + sb_draw_below(3, &state);
        length = are_even ? subject->n : length;
        length -= length > 0;
        end += SB_MIN(length, subject->items - end);
        offsets[row + 1] = (int64_t)end;
    }
}

bool sb_make_offsets(const sb_case *subject, uint64_t seed, sb_offsets *offsets, sb_error *error)
{
    if (sb_case_has_windows(subject))
        return allocate_offsets(2 * subject->rows, offsets, error) &&
               sb_make_windows(subject, seed, offsets->values, error);
    if (subject->segments.path) {
        return sb_read_offsets(subject->segments.path, offsets, error) &&
               ((offsets->count == subject->rows + 1 &&
                 (uint64_t)offsets->values[subject->rows] <= subject->items) ||
                sb_reject(error, "%s changed while it was in use", subject->segments.path));
    }
    size_t kind = 0;
    if (!sb_choose(subject->segments.name, sb_segment_kinds, "segments", &kind, error) ||
        !allocate_offsets(subject->rows + 1, offsets, error))
        return false;
    if (kind == EDGES)
        cut_rows_at_edges(subject, seed, offsets->values);
    else
        spread_rows(subject, kind, seed, offsets->values);
    return true;
}
