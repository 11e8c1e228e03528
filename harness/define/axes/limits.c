#include "axes/limits.h"

#include <inttypes.h>

static bool check_stride(const sb_case *subject, uint64_t stride, uint64_t extent, const char *name,
                         sb_error *error)
{
    if (stride < extent * subject->inner)
        return sb_reject(
            error, "%" PRIu64 " is below %s%s, which is %" PRIu64 ", so rows would overlap", stride,
            name, subject->inner > 1 ? " x inner" : "", extent * subject->inner);
    return subject->rows <= SB_MOST_ITEMS / stride ||
           sb_reject(error, "the rows would take over 2^56 elements");
}

static bool check_strides(const sb_case *subject, size_t *blamed_axis, sb_error *error)
{
    const bool selects = sb_selects(subject->op);
    *blamed_axis = subject->stride ? SB_AXIS_STRIDE : SB_AXIS_OUT_STRIDE;
    if (subject->segments.name && (subject->stride || (subject->out_stride && !selects)))
        return sb_reject(error, "ragged rows lie where their offsets say, and have no stride");
    if (subject->stride && !check_stride(subject, subject->stride, subject->n, "n", error))
        return false;
    *blamed_axis = SB_AXIS_OUT_STRIDE;
    return !subject->out_stride ||
           check_stride(subject, subject->out_stride, selects ? subject->k : subject->n,
                        selects ? "k" : "n", error);
}

static bool check_windows(const sb_case *subject, size_t *blamed_axis, sb_error *error)
{
    *blamed_axis = subject->lengths.name ? SB_AXIS_LENGTHS : SB_AXIS_STARTS;
    if (!sb_case_has_windows(subject))
        return true;
    if (subject->segments.name)
        return sb_reject(error, "windows cannot go with segments, whose offsets give the lengths");
    if (subject->inner != 1)
        return sb_reject(error, "windows need inner 1: order along the last axis");
    return subject->n <= INT32_MAX ||
           sb_reject(error, "lengths and starts are int32, so n must be below 2^31");
}

static bool check_bit_range(const sb_case *subject, size_t *blamed_axis, sb_error *error)
{
    const sb_type *type = &sb_types[subject->dtype];
    const uint32_t width = 8 * type->bytes;
    const uint32_t end = subject->end_bit ? subject->end_bit : width;
    *blamed_axis = subject->end_bit ? SB_AXIS_END_BIT : SB_AXIS_BEGIN_BIT;
    if (!subject->begin_bit && !subject->end_bit)
        return true;
    if (type->kind != SB_KEY_UNSIGNED)
        return sb_reject(error,
                         "a bit range needs unsigned keys, and these are %s; give dtype u%u if "
                         "they can be read so",
                         type->name, width);
    if (end > width)
        return sb_reject(error, "%u is past the %u bits of %s", end, width, type->name);
    return subject->begin_bit < end ||
           sb_reject(error, "the range from bit %u up to bit %u is empty", subject->begin_bit, end);
}

bool sb_check_axes(const sb_case *subject, size_t *blamed_axis, sb_error *error)
{
    return check_strides(subject, blamed_axis, error) &&
           check_windows(subject, blamed_axis, error) &&
           check_bit_range(subject, blamed_axis, error);
}
