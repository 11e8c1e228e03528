#include "verify/specimen.h"

#include "axes/choices.h"
#include "base/memory.h"
#include "cases/order.h"
#include "cases/segment.h"
#include "input/generate.h"
#include "input/windows.h"
#include "worker/sequences.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint32_t key_bytes(const sb_specimen *specimen)
{
    return sb_types[specimen->test.subject.dtype].bytes;
}

/* As a case has them when its offsets come from a file. */
static void update_ragged_shape(sb_specimen *specimen)
{
    sb_case *subject = &specimen->test.subject;
    subject->rows = specimen->offsets.count - 1;
    subject->n = subject->items / SB_MAX(subject->rows, 1);
}

static sb_problem packed_problem(const sb_specimen *specimen)
{
    sb_case packed = specimen->test.subject;
    packed.stride = 0;
    return sb_problem_of(&packed);
}

bool sb_spell_out(sb_specimen *specimen, uint32_t launch, sb_error *error)
{
    const sb_test *test = &specimen->test;
    const sb_case *subject = &test->subject;
    const sb_stress stress = sb_trial_of(test).stress;
    const sb_problem problem = sb_problem_of(subject);
    char *keys = specimen->keys = sb_allocate_zeroed(problem.items, problem.key_bytes);
    if (sb_has_windows(&problem)) {
        specimen->windows = sb_allocate_zeroed(2 * problem.rows, sizeof(int64_t));
        if (!sb_make_windows(subject, test->seed, specimen->windows, error))
            return false;
    }
    bool ok = !problem.ragged || sb_make_offsets(subject, test->seed, &specimen->offsets, error);
    const sb_host_input input = {subject, &problem, test->seed,
                                 problem.ragged ? specimen->offsets.values : specimen->windows,
                                 keys};
    ok = ok && sb_make_keys(subject, &problem, input.offsets, test->seed, 0, keys, error);
    for (uint32_t next = 1; ok && next <= launch; next++)
        ok = sb_change_input(&input, sb_change_before(&stress, next), error);

    const uint64_t row_bytes = subject->n * subject->inner * problem.key_bytes;
    for (uint64_t row = 1; subject->stride && row < problem.rows; row++)
        memmove(keys + row * row_bytes, keys + row * problem.stride * problem.key_bytes, row_bytes);
    return ok;
}

static void *copy_of(const void *array, size_t count, size_t size)
{
    return array ? memcpy(sb_allocate_zeroed(count, size), array, count * size) : NULL;
}

sb_specimen sb_copy_specimen(const sb_specimen *specimen)
{
    const sb_offsets *offsets = &specimen->offsets;
    return (sb_specimen){
        specimen->test,
        copy_of(specimen->keys, specimen->test.subject.items, key_bytes(specimen)),
        {copy_of(offsets->values, offsets->count, sizeof(int64_t)), offsets->count},
        copy_of(specimen->windows, 2 * specimen->test.subject.rows, sizeof(int64_t))};
}

void sb_specimen_free(sb_specimen *specimen)
{
    free(specimen->keys);
    free(specimen->offsets.values);
    free(specimen->windows);
    specimen->windows = NULL;
    specimen->keys = NULL;
    specimen->offsets = (sb_offsets){0};
}

uint64_t sb_extent_along(const sb_specimen *specimen, sb_extent axis)
{
    const sb_case *subject = &specimen->test.subject;
    if (axis == SB_ALONG_N)
        return specimen->offsets.values ? subject->items : subject->n;
    if (axis == SB_ALONG_ROWS)
        return specimen->offsets.values ? specimen->offsets.count : subject->rows;
    return subject->inner;
}

/* Drops each key whose place along an axis of this stride and extent is in the range. */
static void cut_keys(sb_specimen *specimen, uint64_t stride, uint64_t extent, uint64_t first,
                     uint64_t end)
{
    const uint32_t bytes = key_bytes(specimen);
    uint64_t kept = 0;
    for (uint64_t i = 0; i < specimen->test.subject.items; i++) {
        const uint64_t place = i / stride % extent;
        if (place < first || place >= end)
            sb_put(specimen->keys, kept++, bytes, sb_load(specimen->keys, i, bytes));
    }
    specimen->test.subject.items = kept;
}

static void cut_ragged(sb_specimen *specimen, sb_extent axis, uint64_t first, uint64_t end)
{
    sb_offsets *offsets = &specimen->offsets;
    if (axis == SB_ALONG_ROWS) {
        memmove(offsets->values + first, offsets->values + end,
                (offsets->count - end) * sizeof(int64_t));
        offsets->count -= end - first;
    } else {
        cut_keys(specimen, 1, specimen->test.subject.items, first, end);
        for (size_t i = 0; i < offsets->count; i++) {
            const uint64_t offset = (uint64_t)offsets->values[i];
            offsets->values[i] -= (int64_t)(SB_MIN(offset, end) - SB_MIN(offset, first));
        }
    }
    update_ragged_shape(specimen);
}

/* A start or length outside the row stays outside it. */
static void cut_windows(sb_specimen *specimen, sb_extent axis, uint64_t first, uint64_t end)
{
    const sb_case *subject = &specimen->test.subject;
    int64_t *windows = specimen->windows;
    if (axis == SB_ALONG_ROWS)
        memmove(windows + 2 * first, windows + 2 * end,
                2 * (subject->rows - end) * sizeof *windows);
    for (uint64_t row = 0; axis == SB_ALONG_N && row < subject->rows; row++) {
        const uint64_t start = sb_clamped(windows[2 * row], subject->n);
        const uint64_t stop = start + sb_clamped(windows[2 * row + 1], subject->n - start);
        const uint64_t cut_before = SB_MIN(start, end) - SB_MIN(start, first);
        windows[2 * row] -= (int64_t)cut_before;
        /* A length far past the row may matter by how near it is to wrapping. */
        if (windows[2 * row + 1] <= 2 * (int64_t)subject->n)
            windows[2 * row + 1] -= (int64_t)(SB_MIN(stop, end) - SB_MIN(stop, first) - cut_before);
    }
}

void sb_cut_specimen(sb_specimen *specimen, sb_extent axis, uint64_t first, uint64_t end)
{
    if (specimen->offsets.values) {
        cut_ragged(specimen, axis, first, end);
        return;
    }
    sb_case *subject = &specimen->test.subject;
    uint64_t *const extents[] = {[SB_ALONG_ROWS] = &subject->rows,
                                 [SB_ALONG_INNER] = &subject->inner,
                                 [SB_ALONG_N] = &subject->n};
    const uint64_t strides[] = {[SB_ALONG_ROWS] = subject->n * subject->inner,
                                [SB_ALONG_INNER] = 1,
                                [SB_ALONG_N] = subject->inner};
    if (specimen->windows)
        cut_windows(specimen, axis, first, end);
    cut_keys(specimen, strides[axis], *extents[axis], first, end);
    *extents[axis] -= end - first;
    subject->k = SB_MIN(subject->k, subject->n);
}

uint64_t sb_plain_key(const sb_specimen *specimen, double value)
{
    const sb_case *subject = &specimen->test.subject;
    const sb_type *type = &sb_types[subject->dtype];
    return sb_key_from_double(type, value) << sb_problem_of(subject).begin_bit & sb_all_bits(type);
}

void sb_rank_keys(sb_specimen *specimen, bool breaks_ties)
{
    const sb_problem problem = packed_problem(specimen);
    sb_order order = sb_order_of(&problem, &(sb_traits){0});
    order.descending = false;
    sb_ranked_entry *entries = sb_allocate_zeroed(problem.items, sizeof *entries);
    for (uint64_t i = 0; i < problem.items; i++)
        entries[i] = (sb_ranked_entry){sb_standing(&order, sb_load(specimen->keys, i, order.bytes)),
                                       (int64_t)i};
    qsort(entries, problem.items, sizeof *entries, sb_compare_entries);

    for (uint64_t i = 0, rank = 0; i < problem.items; i++) {
        rank += i == 0 || breaks_ties || entries[i].standing != entries[i - 1].standing;
        sb_put(specimen->keys, (uint64_t)entries[i].index, order.bytes,
               sb_plain_key(specimen, (double)rank));
    }
    free(entries);
}

static sb_named_file file_named(const char *stem, const char *ending)
{
    const char *path = sb_intern_format("%s%s.npy", stem, ending);
    return (sb_named_file){path, path};
}

/* `part` is 0 for the starts, and 1 for the lengths. */
static bool save_windows(const sb_specimen *specimen, size_t part, sb_named_file name,
                         sb_named_file *axis, sb_error *error)
{
    const uint64_t rows = specimen->test.subject.rows;
    if (!axis->name)
        return true;
    int32_t *values = sb_allocate_zeroed(rows, sizeof *values);
    for (uint64_t row = 0; row < rows; row++)
        values[row] = (int32_t)specimen->windows[2 * row + part];
    *axis = name;
    const bool ok = sb_write_npy(name.path, SB_I32, &(sb_shape){1, {rows}}, values, error);
    free(values);
    return ok;
}

bool sb_save_specimen(sb_specimen *specimen, const char *stem, sb_error *error)
{
    sb_case *subject = &specimen->test.subject;
    const sb_offsets *offsets = &specimen->offsets;
    sb_shape shape = {subject->inner == 1 ? 2 : 3, {subject->rows, subject->n, subject->inner}};
    SB_FOR_EACH_AXIS (axis) {
        if (axis->is_generated && !axis->is_fixed)
            sb_reset_axis(subject, axis);
    }
    subject->dist = NULL;
    subject->input = file_named(stem, "");
    if (offsets->values) {
        shape = (sb_shape){1, {subject->items}};
        subject->segments = file_named(stem, "-offsets");
        if (!sb_write_npy(subject->segments.path, SB_I64, &(sb_shape){1, {offsets->count}},
                          offsets->values, error))
            return false;
    }
    return save_windows(specimen, 0, file_named(stem, "-starts"), &subject->starts, error) &&
           save_windows(specimen, 1, file_named(stem, "-lengths"), &subject->lengths, error) &&
           sb_write_npy(subject->input.path, subject->dtype, &shape, specimen->keys, error);
}

void sb_remove_specimen_files(const char *stem)
{
    unlink(file_named(stem, "").path);
    unlink(file_named(stem, "-offsets").path);
    unlink(file_named(stem, "-starts").path);
    unlink(file_named(stem, "-lengths").path);
}
