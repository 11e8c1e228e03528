#include "axes/choices.h"

#include "base/names.h"

uint32_t sb_count_choices(const sb_axis *axis, sb_op op)
{
    const sb_option *option = &axis->option;
    uint32_t count = 0;
    if (axis->unusual_odds == 0 || !sb_axis_applies(axis, op))
        return 0;
    while (option->choices && option->choices[count].spellings)
        count++;
    while (option->kinds && option->kinds[count])
        count++;
    while (axis->sizes && axis->sizes[count])
        count++;
    return count + !option->choices;
}

static sb_value choice_at(const sb_axis *axis, uint32_t place)
{
    const sb_option *option = &axis->option;
    if (axis->sizes)
        return (sb_value){place > 0 ? axis->sizes[place - 1] : axis->usual};
    if (option->choices)
        return (sb_value){option->choices[place].number};
    return (sb_value){.text = place > 0 ? sb_main_spelling(option->kinds[place - 1]) : NULL};
}

uint32_t sb_choice_of(const sb_case *subject, const sb_axis *axis)
{
    const uint32_t count = sb_count_choices(axis, subject->op);
    const sb_value value = sb_get_axis(subject, axis);
    for (uint32_t place = 0; place < count; place++) {
        const sb_value choice = choice_at(axis, place);
        if (choice.number == value.number && choice.text == value.text)
            return place;
    }
    return count;
}

void sb_set_choice(sb_case *subject, const sb_axis *axis, uint32_t place)
{
    sb_set_axis(subject, axis, choice_at(axis, place));
}

void sb_step_choice(sb_case *subject, const sb_axis *axis, uint32_t steps)
{
    const uint32_t count = sb_count_choices(axis, subject->op);
    if (count > 0)
        sb_set_choice(subject, axis, (sb_choice_of(subject, axis) + steps) % count);
}

void sb_reset_axis(sb_case *subject, const sb_axis *axis)
{
    sb_set_axis(subject, axis, sb_usual_value(subject, axis));
}

sb_case sb_usual_case(sb_op op)
{
    sb_case subject = {op};
    SB_FOR_EACH_AXIS (axis) {
        if (!axis->is_required)
            sb_reset_axis(&subject, axis);
    }
    return subject;
}
