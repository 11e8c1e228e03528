/* Writing JSON. */
#ifndef SB_BASE_JSON_H
#define SB_BASE_JSON_H

#include <jansson.h>

/* The text if it is UTF-8, or else an interned copy with '?' for its bytes outside ASCII. */
const char *sb_as_utf8(const char *text);
/* Of that text, or JSON null for NULL. */
json_t *sb_json_text(const char *text);
/* An array of finite numbers, as compact text. The caller frees it. */
char *sb_json_numbers(const double *numbers, size_t count);

#endif
