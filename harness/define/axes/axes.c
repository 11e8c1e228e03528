#include "axes/axes.h"

#include "base/names.h"

#include <inttypes.h>

const char *sb_axis_name(const sb_axis *axis)
{
    return sb_main_spelling(axis->option.spellings);
}

bool sb_axis_applies(const sb_axis *axis, sb_op op)
{
    return (sb_ops[op].features & axis->features) == axis->features;
}

bool sb_check_size(const sb_axis *axis, uint64_t size, sb_error *error)
{
    const uint64_t most = axis->most ? axis->most : UINT64_MAX >> (64 - 8 * axis->bytes);
    return size <= most || sb_reject(error, "the limit is %" PRIu64, most);
}

sb_value sb_get_axis(const sb_case *subject, const sb_axis *axis)
{
    const void *field = (const char *)subject + axis->offset;
    const sb_named_file *file = field;
    if (axis->kind == SB_FIELD_FILE)
        return (sb_value){.text = file->name, .path = file->path};
    if (axis->kind == SB_FIELD_TEXT)
        return (sb_value){.text = *(const char *const *)field};
    return (sb_value){sb_load(field, 0, (uint32_t)axis->bytes)};
}

void sb_set_axis(sb_case *subject, const sb_axis *axis, sb_value value)
{
    void *field = (char *)subject + axis->offset;
    if (axis->kind == SB_FIELD_FILE)
        *(sb_named_file *)field = (sb_named_file){value.text, value.path};
    else if (axis->kind == SB_FIELD_TEXT)
        *(const char **)field = value.text;
    else
        sb_put(field, 0, (uint32_t)axis->bytes, value.number);
}

const char *sb_value_name(const sb_axis *axis, sb_value value)
{
    const sb_choice *choice = sb_find_choice(&axis->option, value.number);
    if (axis == &sb_axis_table[SB_AXIS_OP])
        return sb_op_name((sb_op)value.number);
    if (axis == &sb_axis_table[SB_AXIS_DTYPE])
        return sb_types[value.number].name;
    return choice ? sb_main_spelling(choice->spellings) : value.text;
}

sb_value sb_usual_value(const sb_case *subject, const sb_axis *axis)
{
    return (sb_value){axis->usual_for ? axis->usual_for(subject) : axis->usual,
                      .text = sb_intern(axis->usual_text)};
}

bool sb_is_usual(const sb_case *subject, const sb_axis *axis)
{
    const sb_value value = sb_get_axis(subject, axis);
    const sb_value usual = sb_usual_value(subject, axis);
    return value.number == usual.number && value.text == usual.text;
}

void sb_settle_axes(sb_case *subject)
{
    SB_FOR_EACH_AXIS (axis) {
        const bool is_no_choice = axis->option.choices &&
                                  !sb_find_choice(&axis->option, sb_get_axis(subject, axis).number);
        if (is_no_choice || !sb_axis_applies(axis, subject->op))
            sb_set_axis(subject, axis, sb_usual_value(subject, axis));
    }
    if (subject->index_bytes < sb_default_index_bytes(subject))
        subject->index_bytes = sb_default_index_bytes(subject);
}

typedef struct need {
    uint64_t capability;
    const char *name;
} need;

static need unmet_need(const sb_case *subject, const sb_axis *axis, uint64_t capabilities)
{
    const sb_choice *choice = sb_find_choice(&axis->option, sb_get_axis(subject, axis).number);
    const need needed = choice && choice->capability
                            ? (need){choice->capability, choice->capability_name}
                            : (need){axis->capability, axis->capability_name};
    return (needed.capability & ~capabilities) && !sb_is_usual(subject, axis) ? needed : (need){0};
}

const char *sb_lacking_capability(const sb_case *subject, uint64_t capabilities)
{
    if (sb_ops[subject->op].capability & ~capabilities)
        return sb_op_name(subject->op);
    SB_FOR_EACH_AXIS (axis) {
        if (unmet_need(subject, axis, capabilities).capability)
            return sb_axis_name(axis);
    }
    return NULL;
}

const char *sb_name_lacking_capabilities(const sb_case *subject, uint64_t capabilities)
{
    const char *names = "";
    SB_FOR_EACH_AXIS (axis) {
        const need needed = unmet_need(subject, axis, capabilities);
        if (needed.capability)
            names = sb_intern_format("%s%s%s", names, *names ? " | " : "", needed.name);
        capabilities |= needed.capability;
    }
    return names;
}
