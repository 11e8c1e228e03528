/* Turns the text given for an option into its list of values. */
#include "config/options.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "base/text.h"
#include "results/parameters.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool reserve(const sb_source *source, uint64_t count, sb_error *error)
{
    if (count > SB_MOST_CASES || count > *source->values_left)
        return sb_reject(error, "too many values: the limit is 1,000,000 cases");
    *source->values_left -= count;
    return true;
}

static bool add_sizes(sb_values *values, const char *text, const sb_source *source, sb_error *error)
{
    /* A list splits 1,000 into 1 and 000, and only the leading zero gives that away. */
    if (values->count > 0 && text[0] == '0' && strspn(text, "0123456789") == 3)
        return sb_reject_thousands_commas(
            sb_intern_format("%" PRIu64 ",%s", values->items[values->count - 1].number, text),
            error);

    sb_range range;
    if (!sb_parse_range(text, &range, error) || !reserve(source, range.count, error))
        return false;
    for (uint64_t i = 0, size = range.first; i < range.count; i++) {
        SB_APPEND(values->items, values->count, (sb_value){.number = size});
        size = size * range.factor + range.step;
    }
    return true;
}

bool sb_has_parameter(const sb_values *parameters, const char *name)
{
    for (size_t i = 0; i < parameters->count; i++) {
        if (sb_same_name(parameters->items[i].text, name))
            return true;
    }
    return false;
}

static bool add_parameter_value(sb_values *values, sb_value value, sb_error *error)
{
    enum { MOST_VALUES = 4096 };
    for (size_t i = 0; i < values->count; i++) {
        if (values->items[i].number == value.number &&
            sb_same_name(values->items[i].text, value.text))
            return true;
    }
    if (values->count == MOST_VALUES)
        return sb_reject(error, "over the limit of %d values", MOST_VALUES);
    SB_APPEND(values->items, values->count, value);
    return true;
}

static bool add_parameter_range(sb_values *values, const char *name, const char *text,
                                const sb_source *source, sb_error *error)
{
    sb_range range = {.count = 1};
    int64_t single = 0;
    if (text[0] == '\0')
        return sb_reject(error, "a value is missing");
    if (text[0] == '0' && strspn(text, "0123456789") == 3)
        return sb_reject(error, "'%.40s' has a leading zero; write 1000, not 1,000", text);
    if (strstr(text, "..") ? !sb_parse_range(text, &range, error)
                           : !sb_parse_parameter_value(text, &single, error))
        return false;
    uint64_t number = range.first + (uint64_t)single;
    for (uint64_t i = 0; i < range.count; i++, number = number * range.factor + range.step) {
        if (single == 0 && number > INT64_MAX)
            return sb_reject(error, "'%.80s' goes past 2^63", text);
        if (!reserve(source, 1, error) ||
            !add_parameter_value(values, (sb_value){number, .text = name, .path = source->place},
                                 error))
            return false;
    }
    return true;
}

/* "block=128,256", or "block=128,256,items=4". */
static bool add_parameters(sb_values *values, const char *text, const sb_source *source,
                           sb_error *error)
{
    char *copy = sb_format("%s", text);
    const char *name = NULL;
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        char *word = strsep(&rest, ",");
        if (strchr(word, '='))
            name = sb_intern(sb_trim(strsep(&word, "=")));
        ok = (name || sb_reject(error, "'%.80s' is not NAME=VALUES, as in block=128,256", text)) &&
             sb_check_parameter_name(name, error) &&
             add_parameter_range(values, name, sb_trim(word), source, error);
    }
    free(copy);
    return ok;
}

void sb_inherit_parameters(sb_values *parameters, const sb_values *more)
{
    const size_t own = parameters->count;
    for (size_t i = 0; i < more->count; i++) {
        if (!sb_has_parameter(&(sb_values){parameters->items, own}, more->items[i].text))
            SB_APPEND(parameters->items, parameters->count, more->items[i]);
    }
    if (own == 0) {
        parameters->level = more->level;
        parameters->place = more->place;
    }
}

static bool add_sizes_as_kinds(sb_values *values, const char *text, const sb_source *source,
                               sb_error *error)
{
    const size_t first = values->count;
    const bool ok = add_sizes(values, text, source, error);
    for (size_t i = first; i < values->count; i++)
        values->items[i].text = sb_intern_format("%" PRIu64, values->items[i].number);
    return ok;
}

static bool add_one(sb_values *values, sb_option_id id, const char *text, const sb_source *source,
                    sb_error *error)
{
    if (text[0] == '\0')
        return sb_reject(error, "a value is missing");
    const sb_option *option = sb_option_at(id);
    if (option->word_for_zero && sb_same_name(text, option->word_for_zero)) {
        SB_APPEND(values->items, values->count, (sb_value){.text = option->word_for_zero});
        return reserve(source, 1, error);
    }
    if (!option->parse)
        return add_sizes(values, text, source, error);
    if (option->takes_sizes &&
        (sb_is_digits(text) || sb_parse_range(text, &(sb_range){0}, &(sb_error){0})))
        return add_sizes_as_kinds(values, text, source, error);
    /* mine:block=128,items=4 is one setting. */
    sb_value *last = values->count > 0 ? &values->items[values->count - 1] : NULL;
    if (id == SB_OPTION_KERNELS && last && *sb_setting_part(last->text) && strchr(text, '=') &&
        !strpbrk(text, "/:")) {
        last->text = sb_intern_format("%s:%s", last->text, text);
        return true;
    }
    if (id == SB_OPTION_KERNELS && last && *sb_setting_part(last->text) && sb_is_digits(text))
        return sb_reject(error,
                         "'%.200s' is one setting; for several, use --param NAME=VALUE,%.20s",
                         last->text, text);

    sb_value value = {0};
    if (!option->parse(option, text, source->folder, &value, error) || !reserve(source, 1, error))
        return false;
    SB_APPEND(values->items, values->count, value);
    return true;
}

static const char *separators_for(sb_option_id id, const char *text, const sb_source *source)
{
    if (id >= SB_FIRST_SETTING)
        return "";
    if (id == SB_OPTION_SHAPE)
        return ",xX";
    /* A file's name may hold a comma. */
    if (id < SB_AXIS_COUNT && sb_axis_table[id].kind == SB_FIELD_FILE)
        return source->level != SB_FROM_FLAGS || access(text, F_OK) == 0 ? "" : ",";
    return ",";
}

static bool add_all(sb_values *values, sb_option_id id, const char *text, const sb_source *source,
                    sb_error *error)
{
    if (id == SB_OPTION_PARAMETERS)
        return add_parameters(values, text, source, error);
    if (id >= SB_FIRST_SETTING && values->count > 0 && source->level != SB_FROM_FLAGS)
        return sb_reject(error, "this takes one value for the whole file");
    if (!sb_option_at(id)->parse && source->level != SB_FROM_FLAGS && sb_has_thousands_commas(text))
        return sb_reject_thousands_commas(text, error);

    if (id == SB_AXIS_N)
        sb_note_thousands_commas(source->place, text);

    char *copy = sb_format("%s", text);
    const char *separators = separators_for(id, text, source);
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = add_one(values, id, sb_trim(strsep(&rest, separators)), source, error);
    free(copy);
    return ok;
}

bool sb_add_values(sb_option_set *set, sb_option_id id, const char *text, const sb_source *source,
                   sb_error *error)
{
    sb_values *values = &set->of[id];
    values->level = source->level;
    values->place = source->place;
    return add_all(values, id, text, source, error) || sb_raise_at(error, "%s", source->place);
}

void sb_option_set_free(sb_option_set *set)
{
    for (size_t id = 0; id < SB_OPTION_COUNT; id++)
        free(set->of[id].items);
    *set = (sb_option_set){0};
}
