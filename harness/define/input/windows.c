#include "input/windows.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/random.h"
#include "cases/segment.h"
#include "input/array_file.h"
#include "input/text_table.h"

#include <inttypes.h>
#include <stdlib.h>

enum { UNIFORM, EDGES, FULL, SHORT, CAUSAL, MOST, OCTAVES, ONE_SIZE, FROM_FILE };
const char *const sb_length_kinds[] = {
    [UNIFORM] = "uniform", [EDGES] = "edges", [FULL] = "full",       [SHORT] = "short",
    [CAUSAL] = "causal",   [MOST] = "most",   [OCTAVES] = "octaves", NULL};
const char *const sb_start_kinds[] = {[UNIFORM] = "uniform", [EDGES] = "edges", NULL};

static bool find_dtype(const char *path, const char *what, uint64_t rows, sb_dtype *dtype,
                       sb_error *error)
{
    sb_array_file file;
    sb_text_table table = {0};
    if (!sb_inspect_array_file(path, &file, error))
        return false;
    if (file.format == SB_RAW_FILE)
        return sb_reject(error, "%s must be a .npy, .safetensors or text file of %s", path, what);
    const bool is_text = !sb_has_header(&file);
    if (is_text && !sb_read_text_table(path, &sb_types[SB_I64], NULL, 0, &table, error))
        return false;
    *dtype = is_text ? SB_I64 : file.header.dtype;
    if (sb_types[*dtype].kind == SB_KEY_FLOAT || file.header.is_opaque)
        return sb_reject(error, "%s holds %s, and %s must be integers", path,
                         file.header.is_opaque ? "opaque items" : sb_types[*dtype].name, what);
    if (table.rows > 1 && table.columns > 1)
        return sb_reject(
            error,
            "%s has %" PRIu64
            " columns; give the %s alone, as one column or one line, with no thousands marks",
            path, table.columns, what);
    const uint64_t count = is_text ? table.rows * table.columns : file.header.items;
    return count == rows ||
           sb_reject(error, "%s holds %" PRIu64 " number%s, but the case has %" PRIu64 " row%s%s",
                     path, count, sb_plural(count), rows, sb_plural(rows),
                     count != rows + 1 ? ""
                     : is_text         ? "; is the first a heading, or are they offsets?"
                                       : "; are they offsets?");
}

/* Into every second place of `to`, if that is given. */
static bool read_file(const char *path, const char *what, uint64_t rows, int64_t *to,
                      int64_t *greatest, sb_error *error)
{
    sb_dtype dtype = SB_I64;
    if (!find_dtype(path, what, rows, &dtype, error))
        return false;
    const sb_type *type = &sb_types[dtype];
    void *numbers = sb_allocate_zeroed(rows, type->bytes);
    const bool ok = sb_read_elements(path, dtype, rows, numbers, error);
    for (uint64_t row = 0; ok && row < rows; row++) {
        const uint64_t bits = sb_load(numbers, row, type->bytes);
        const int64_t number = type->kind == SB_KEY_SIGNED ? sb_sign_extended(bits, type->bytes)
                                                           : (int64_t)SB_MIN(bits, INT32_MAX);
        *greatest = SB_MAX(*greatest, number);
        if (to)
            to[2 * row] = SB_MAX(SB_MIN(number, INT32_MAX), INT32_MIN);
    }
    free(numbers);
    return ok;
}

bool sb_check_window_file(const char *path, const char *what, uint64_t rows, int64_t *greatest,
                          sb_error *error)
{
    const bool ok = read_file(path, what, rows, NULL, greatest, error);
    if (!ok)
        sb_advise_integers(what, error);
    return ok;
}

/* At and next to 0, k, n and a power of two; anywhere; or far outside, where arithmetic wraps. */
static int64_t draw_edge(const sb_case *subject, uint64_t word)
{
    const int64_t n = (int64_t)subject->n;
    const int64_t k = (int64_t)subject->k;
    const int64_t anywhere = (int64_t)sb_draw_below(subject->n + 1, &word);
    const int64_t power = (int64_t)1 << sb_floor_log2((uint64_t)anywhere | 1);
    const int64_t wraps = (int64_t)1 << (word & 8 ? 16 : 30);
    const int64_t fars[] = {INT32_MAX, INT32_MAX,    INT32_MIN,        -n,
                            -anywhere, n + anywhere, wraps + anywhere, anywhere - wraps};
    const int64_t edges[] = {0,
                             k,
                             k,
                             n,
                             n,
                             power,
                             anywhere,
                             anywhere,
                             fars[word % SB_COUNT(fars)],
                             fars[word / 16 % SB_COUNT(fars)]};
    const int64_t below = edges[sb_draw_below(SB_COUNT(edges), &word)] - 1;
    const int64_t edge = below + (int64_t)sb_draw_below(3, &word);
    return SB_MAX(SB_MIN(edge, INT32_MAX), INT32_MIN);
}

uint64_t sb_draw_octave_length(uint64_t n, uint64_t word)
{
    const uint64_t top = n >> sb_draw_below(SB_MIN(sb_floor_log2(n | 1), 5) + 1, &word);
    const uint64_t length = top - sb_draw_below(top / 2 + 1, &word);
    const uint64_t octave = sb_floor_log2(length | 1);
    const uint64_t tile = octave - sb_draw_below(octave + 1, &word) * (word & 1);
    const uint64_t near = (length >> tile << tile) + sb_draw_below(3, &word);
    return word & 6 ? SB_MIN(SB_MAX(near, 1) - 1, n) : length;
}

static int64_t draw_length(const sb_case *subject, size_t kind, uint64_t row, uint64_t word)
{
    if (kind == EDGES)
        return draw_edge(subject, word);
    if (kind == CAUSAL)
        return SB_MAX((int64_t)(subject->n + row + 1) - (int64_t)subject->rows, INT32_MIN);
    if (kind == FULL)
        return (int64_t)subject->n;
    if (kind == MOST)
        return (int64_t)(subject->n * 7 / 8);
    if (kind == OCTAVES)
        return (int64_t)sb_draw_octave_length(subject->n, word);
    return (int64_t)sb_below(word, subject->n / (kind == SHORT ? 16 : 1) + 1);
}

/* A window that is shorter than its row lies anywhere within it. A full one is cut at the end. */
static int64_t draw_start(const sb_case *subject, size_t kind, int64_t length, uint64_t word)
{
    const uint64_t room = subject->n - sb_clamped(length, subject->n);
    const bool is_whole =
        !subject->lengths.path &&
        (!subject->lengths.name || sb_is_spelling(subject->lengths.name, sb_length_kinds[FULL]));
    if (kind == EDGES && word % 2)
        return draw_edge(subject, word);
    return (int64_t)sb_below(word, (is_whole ? subject->n : room) + 1);
}

static size_t kind_of(sb_named_file source, const char *const *kinds)
{
    size_t kind = source.path ? FROM_FILE : FULL;
    sb_error ignored;
    if (source.name && !source.path && !sb_choose(source.name, kinds, "kind", &kind, &ignored))
        return ONE_SIZE;
    return kind;
}

static int64_t size_of(sb_named_file source)
{
    return (int64_t)SB_MIN(strtoull(source.name, NULL, 10), INT32_MAX);
}

bool sb_make_windows(const sb_case *subject, uint64_t seed, int64_t *windows, sb_error *error)
{
    const size_t length_kind = kind_of(subject->lengths, sb_length_kinds);
    const size_t start_kind = kind_of(subject->starts, sb_start_kinds);
    const uint64_t stream = sb_random_at(sb_random_at(seed, 3), subject->n);
    int64_t greatest = 0;
    if ((subject->lengths.path && !read_file(subject->lengths.path, "lengths", subject->rows,
                                             windows + 1, &greatest, error)) ||
        (subject->starts.path &&
         !read_file(subject->starts.path, "starts", subject->rows, windows, &greatest, error)))
        return false;
    for (uint64_t row = 0; row < subject->rows; row++) {
        int64_t *window = &windows[2 * row];
        if (length_kind == ONE_SIZE)
            window[1] = size_of(subject->lengths);
        else if (length_kind != FROM_FILE)
            window[1] = draw_length(subject, length_kind, row, sb_random_at(stream, 2 * row));
        if (start_kind == ONE_SIZE)
            window[0] = size_of(subject->starts);
        else if (start_kind != FROM_FILE)
            window[0] = start_kind == FULL ? 0
                                           : draw_start(subject, start_kind, window[1],
                                                        sb_random_at(stream, 2 * row + 1));
    }
    return true;
}

static const char *describe_number(const char *what, int64_t given, uint64_t clamped)
{
    return (uint64_t)given == clamped
               ? sb_intern_format("%s %" PRId64, what, given)
               : sb_intern_format("%s %" PRId64 " (clamped to %" PRIu64 ")", what, given, clamped);
}

const char *sb_describe_window(const sb_problem *problem, const int64_t *windows, uint64_t row)
{
    const uint64_t first = sb_clamped(windows[2 * row], problem->n);
    const char *start = describe_number("start", windows[2 * row], first);
    const char *length = describe_number("length", windows[2 * row + 1],
                                         sb_segment_at(problem, windows, row).length);
    if (!problem->has_starts || !problem->has_lengths)
        return problem->has_starts ? start : length;
    return sb_intern_format("%s, %s", start, length);
}

void sb_vary_windows(const sb_case *subject, uint64_t word, int64_t *windows)
{
    const size_t length_kind = kind_of(subject->lengths, sb_length_kinds);
    const size_t start_kind = kind_of(subject->starts, sb_start_kinds);
    if (subject->lengths.path || subject->starts.path || length_kind == CAUSAL)
        return;
    if (subject->rows == 1) {
        windows[0] ^= start_kind != FULL && start_kind != ONE_SIZE;
        windows[1] ^= length_kind != FULL && length_kind != ONE_SIZE;
    }
    for (uint64_t row = subject->rows; row-- > 1;) {
        const uint64_t other = sb_below(sb_random_at(word, row), row + 1);
        for (size_t part = 0; part < 2; part++) {
            const int64_t held = windows[2 * row + part];
            windows[2 * row + part] = windows[2 * other + part];
            windows[2 * other + part] = held;
        }
    }
}
