#include "base/json.h"

#include "base/text.h"

#include <stdlib.h>

json_t *sb_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;

    char *plain = sb_format("%s", text);
    for (char *letter = plain; *letter; letter++) {
        if ((unsigned char)*letter >= 0x80)
            *letter = '?';
    }
    value = json_string(plain);
    free(plain);
    return value;
}
