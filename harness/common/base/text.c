#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    char *text = NULL;
    return sb_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *sb_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void sb_add_string(sb_strings *list, const char *text)
{
    SB_APPEND(list->items, list->count, text);
}

bool sb_add_once(sb_strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == text)
            return false;
    }
    sb_add_string(list, text);
    return true;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *sb_intern(const char *text)
{
    static void *interned;
    if (!text)
        return NULL;
    const char **found = tfind(text, &interned, compare_strings);
    if (!found)
        found = sb_allocated(tsearch(sb_allocated(strdup(text)), &interned, compare_strings));
    return *found;
}

const char *sb_intern_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    const char *interned = sb_intern(text);
    free(text);
    return interned;
}

FILE *sb_begin_draft(sb_draft *draft)
{
    return draft->stream = sb_allocated(open_memstream(&draft->text, &draft->size));
}

const char *sb_finish_draft(sb_draft *draft)
{
    fclose(draft->stream);
    const char *whole = sb_intern(draft->text);
    free(draft->text);
    return whole;
}

void sb_append_text(char *buffer, size_t size, const char *format, ...)
{
    const size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

void sb_append_once(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sentence = format_list(format, arguments);
    va_end(arguments);
    if (!strstr(buffer, sentence))
        sb_append_text(buffer, size, "%s", sentence);
    free(sentence);
}

char *sb_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *sb_make_printable(char *text)
{
    for (char *letter = text; *letter; letter++) {
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
    }
    return text;
}

const char *sb_printable(const char *text)
{
    char *copy = sb_format("%s", text);
    const char *printable = sb_intern(sb_make_printable(copy));
    free(copy);
    return printable;
}

char *sb_skip_byte_order_mark(char *text)
{
    return text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

bool sb_is_digits(const char *text)
{
    return text[0] && !text[strspn(text, "0123456789")];
}

bool sb_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool sb_ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length >= strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0;
}

/* Three significant digits, in the largest unit that keeps the number at 1 or more. */
static sb_short_text scaled_text(double value, double step, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; unit + 1 < count && value >= step - 0.5; unit++)
        value /= step;

    sb_short_text result;
    const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

sb_short_text sb_duration_text(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return scaled_text(nanoseconds, 1000, units, SB_COUNT(units));
}

sb_short_text sb_bytes_text(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    return scaled_text(bytes, 1024, units, SB_COUNT(units));
}

sb_short_text sb_rate_text(double per_second)
{
    static const char *const units[] = {" ", "k", "M", "G", "T"};
    return scaled_text(per_second, 1000, units, SB_COUNT(units));
}
