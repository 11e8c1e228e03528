/*
 * The table of axes. A row gives an axis its flag, sweep key, part of a case's name, column in the
 * store, filter and place in plots, and has `verify` draw and shrink it.
 */
#ifndef SB_AXES_AXES_H
#define SB_AXES_AXES_H

#include "axes/option.h"
#include "cases/case.h"

#include <stddef.h>

/* From the one that varies slowest in a sweep. Results are listed in this order too. */
enum {
    SB_AXIS_OP,
    SB_AXIS_INPUT,
    SB_AXIS_DTYPE,
    SB_AXIS_DIST,
    SB_AXIS_SEGMENTS,
    SB_AXIS_LENGTHS,
    SB_AXIS_STARTS,
    SB_AXIS_DIRECTION,
    SB_AXIS_SORTED,
    SB_AXIS_OUTPUTS,
    SB_AXIS_INDEX,
    SB_AXIS_PAYLOAD,
    SB_AXIS_BEGIN_BIT,
    SB_AXIS_END_BIT,
    SB_AXIS_THREADS,
    SB_AXIS_STRIDE,
    SB_AXIS_OUT_STRIDE,
    SB_AXIS_INNER,
    SB_AXIS_ROWS,
    SB_AXIS_N,
    SB_AXIS_K,
    SB_AXIS_COUNT
};

/* What an axis's field of sb_case holds, and so its column. */
typedef enum sb_field_kind {
    SB_FIELD_NUMBER,       /* a size, or the number of a choice */
    SB_FIELD_NAMED_NUMBER, /* a choice that is stored by its name */
    SB_FIELD_TEXT,
    SB_FIELD_FILE /* an sb_named_file */
} sb_field_kind;

typedef struct sb_axis {
    sb_option option;
    size_t offset; /* of its field in sb_case */
    size_t bytes;
    sb_field_kind kind;
    const char *column;

    /* Part of the fixed grammar of names, which takes no new axis: as in "topk f32 4x9x2 k=3 desc
     * uniform". Others show when unusual. */
    bool is_fixed;
    bool is_required;
    bool is_generated; /* an input file takes its place */
    uint32_t features; /* of the operations that it applies to */
    uint64_t most;     /* 0 for as much as its field holds */

    uint64_t usual; /* its default, which it also keeps where it does not apply */
    const char *usual_text;
    uint64_t (*usual_for)(const sb_case *subject); /* in place of `usual` */
    /* What its default of 0 stands for. That value becomes 0, and the store holds NULL. */
    uint64_t (*implied)(const sb_case *subject);
    uint64_t capability; /* what a kernel must ask for to be offered any other value */
    const char *capability_name;

    const char *label;       /* in plots: along a size's scale, or after a file's name */
    const char *usual_label; /* in plots, for its default */
    uint32_t unusual_odds;   /* `verify` draws another choice once in this many; 0 for never */
    const uint64_t *sizes;   /* a size's other choices there, ending in 0 */
} sb_axis;

extern const sb_axis sb_axis_table[SB_AXIS_COUNT];

#define SB_FOR_EACH_AXIS(axis)                                                                     \
    for (const sb_axis *(axis) = sb_axis_table; (axis) < sb_axis_table + SB_AXIS_COUNT; (axis)++)

const char *sb_axis_name(const sb_axis *axis);
bool sb_axis_applies(const sb_axis *axis, sb_op op);

static inline bool sb_is_size_axis(const sb_axis *axis)
{
    return !axis->option.parse;
}

/* Refuses a size that is over the axis's limit. */
bool sb_check_size(const sb_axis *axis, uint64_t size, sb_error *error);

sb_value sb_get_axis(const sb_case *subject, const sb_axis *axis);
void sb_set_axis(sb_case *subject, const sb_axis *axis, sb_value value);
/* Such as "f32" or "i64". NULL for a size, and for a file that is absent. */
const char *sb_value_name(const sb_axis *axis, sb_value value);

/* Some defaults depend on the axes before them, or on the shape. */
sb_value sb_usual_value(const sb_case *subject, const sb_axis *axis);
bool sb_is_usual(const sb_case *subject, const sb_axis *axis);

/* After a change of op or shape: axes that no longer apply go back to their defaults. */
void sb_settle_axes(sb_case *subject);

/* The operation or axis that keeps the case from a kernel with these capabilities, or NULL. */
const char *sb_lacking_capability(const sb_case *subject, uint64_t capabilities);
/* All that its axes lack, such as "SB_TAKES_STARTS | SB_TAKES_STRIDE". Interned. */
const char *sb_name_lacking_capabilities(const sb_case *subject, uint64_t capabilities);

#endif
