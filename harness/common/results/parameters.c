#include "results/parameters.h"

#include "base/names.h"
#include "base/sizes.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Room for every name and value, and the punctuation between them. */
enum { LONGEST_TEXT = SB_MOST_PARAMETERS * (SB_LONGEST_PARAMETER_NAME + 28) };

bool sb_check_parameter_name(const char *name, sb_error *error)
{
    bool ok = isalpha((unsigned char)name[0]) && strlen(name) <= SB_LONGEST_PARAMETER_NAME;
    for (const char *letter = name; ok && *letter; letter++)
        ok = isalnum((unsigned char)*letter) || *letter == '_' || *letter == '-';
    return ok || sb_reject(error,
                           "'%.80s' cannot name a parameter: start with a letter, and use at most "
                           "%d letters, digits, _ and -",
                           name, SB_LONGEST_PARAMETER_NAME);
}

bool sb_parse_parameter_value(const char *text, int64_t *value, sb_error *error)
{
    const bool is_negative = text[0] == '-';
    uint64_t size = 0;
    if (!sb_parse_size(text + is_negative, &size, error) || size > INT64_MAX)
        return sb_reject(error, "'%.80s' is not a whole number below 2^63, such as 128, 2^7 or -1",
                         text);
    *value = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

size_t sb_find_parameter(const sb_parameters *parameters, const char *name)
{
    size_t place = 0;
    while (place < parameters->count && !sb_same_name(parameters->items[place].name, name))
        place++;
    return place;
}

const char *sb_setting_part(const char *name)
{
    /* A glob's [[:digit:]] holds colons too. */
    const char *bracket = strrchr(name, ']');
    return strchrnul(bracket ? bracket : name, ':');
}

const char *sb_without_setting(const char *name)
{
    return sb_intern_format("%.*s", (int)(sb_setting_part(name) - name), name);
}

bool sb_parse_setting(const char *name, sb_parameters *given, sb_error *error)
{
    given->count = 0;
    for (const char *part = sb_setting_part(name); *part; part = strchrnul(part + 1, ':')) {
        const char *word = sb_intern_format("%.*s", (int)strcspn(part + 1, ":"), part + 1);
        const char *equals = strchr(word, '=');
        if (!equals)
            return sb_reject(error, "'%.200s': a setting is written KERNEL:NAME=VALUE:NAME=VALUE",
                             name);
        const char *key = sb_intern_format("%.*s", (int)(equals - word), word);
        if (sb_find_parameter(given, key) < given->count)
            return sb_reject(error, "'%.200s' gives %s twice", name, key);
        if (given->count == SB_MOST_PARAMETERS)
            return sb_reject(error, "a kernel has at most %d parameters", SB_MOST_PARAMETERS);

        sb_known_parameter *next = &given->items[given->count++];
        *next = (sb_known_parameter){.is_given = true};
        if (!sb_check_parameter_name(key, error) ||
            !sb_parse_parameter_value(equals + 1, &next->value, error))
            return false;
        SB_ADD_TEXT(next->name, "%s", key);
    }
    return true;
}

const char *sb_name_setting(const char *kernel, const sb_parameters *parameters)
{
    char text[LONGEST_TEXT] = "";
    for (size_t i = 0; i < parameters->count; i++) {
        const sb_known_parameter *parameter = &parameters->items[i];
        if (parameter->is_given)
            SB_ADD_TEXT(text, ":%s=%" PRId64, parameter->name, parameter->value);
    }
    return sb_intern_format("%s%s", kernel, text);
}

const char *sb_parameters_json(const sb_parameters *parameters)
{
    char text[LONGEST_TEXT] = "";
    for (size_t i = 0; i < parameters->count; i++)
        SB_ADD_TEXT(text, "%s\"%s\":%" PRId64, i > 0 ? "," : "", parameters->items[i].name,
                    parameters->items[i].value);
    return parameters->count > 0 ? sb_intern_format("{%s}", text) : NULL;
}
