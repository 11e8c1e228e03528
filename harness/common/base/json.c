#include "base/json.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

const char *sb_as_utf8(const char *text)
{
    json_t *string = json_string(text);
    const bool is_valid = string != NULL;
    json_decref(string);
    if (is_valid || !text)
        return text;

    char *plain = sb_format("%s", text);
    for (char *letter = plain; *letter; letter++) {
        if ((unsigned char)*letter >= 0x80)
            *letter = '?';
    }
    text = sb_intern(plain);
    free(plain);
    return text;
}

json_t *sb_json_text(const char *text)
{
    return text ? json_string_nocheck(sb_as_utf8(text)) : json_null();
}

char *sb_json_numbers(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(numbers[i]));
    char *text = sb_allocated(json_dumps(list, JSON_COMPACT));
    json_decref(list);
    return text;
}
