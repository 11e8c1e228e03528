#include "input/text_lines.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

bool sb_has_utf16_mark(const char *bytes, size_t length)
{
    return length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

static bool open_utf16(const char *path, sb_line_reader *reader, sb_error *error)
{
    char *bytes = NULL;
    size_t length = 0;
    if (!sb_read_file(path, 256 * SB_MIB, &bytes, &length, error))
        return false;
    size_t room = 2 * length;
    char *from = bytes;
    char *to = reader->decoded = sb_allocated(malloc(room));
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    const bool is_open = (intptr_t)decoder != -1;
    const bool ok = is_open && iconv(decoder, &from, &length, &to, &room) != (size_t)-1;
    if (is_open)
        iconv_close(decoder);
    free(bytes);
    if (!ok)
        return sb_reject(error, "%s cannot be read as UTF-16; save it as UTF-8", path);
    *to++ = '\n';
    reader->stream = sb_allocated(fmemopen(reader->decoded, (size_t)(to - reader->decoded), "r"));
    return true;
}

bool sb_open_lines(const char *path, sb_line_reader *reader, sb_error *error)
{
    *reader = (sb_line_reader){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return sb_raise_file(error, "read", path);
    char start[4] = "";
    if (sb_has_utf16_mark(start, fread(start, 1, 3, stream))) {
        fclose(stream);
        return open_utf16(path, reader, error);
    }
    reader->stream = stream;
    return fseek(stream, sb_skip_byte_order_mark(start) - start, SEEK_SET) == 0 ||
           sb_raise_file(error, "read", path);
}

static void put_letter(sb_line_reader *reader, size_t place, char letter)
{
    if (place == reader->capacity) {
        reader->capacity = 2 * reader->capacity + 256;
        reader->buffer = sb_allocated(realloc(reader->buffer, reader->capacity));
    }
    reader->buffer[place] = letter;
}

static int next_letter(sb_line_reader *reader)
{
    int letter = getc_unlocked(reader->stream);
    if (letter == '\r') {
        letter = getc_unlocked(reader->stream);
        if (letter != '\n')
            ungetc(letter, reader->stream);
        letter = '\n';
    }
    reader->lines_ended += letter == '\n';
    return letter == '\x1a' ? ' ' : letter; /* with which DOS tools end a file */
}

/* A spreadsheet's cell that has no value starts as a comment does. */
static bool is_cell_error(const char *text)
{
    static const char *const known[] = {"#N/A", "#NV", "#NAME?", "#DIV/0"};
    for (size_t i = 0; i < SB_COUNT(known); i++) {
        if (sb_starts_with(text, known[i]))
            return true;
    }
    return text[1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '!' && text[1] != '!';
}

/* Word processors and web pages bring these. */
static void make_plain(char *line)
{
    static const char *const swaps[][2] = {{"\u2212", "  -"}, {"\u00a0", "  "}, {"\ufeff", "   "}};
    for (size_t i = 0; i < SB_COUNT(swaps); i++) {
        for (char *found = line; (found = strstr(found, swaps[i][0]));)
            memcpy(found, swaps[i][1], strlen(swaps[i][1]));
    }
}

bool sb_read_line(sb_line_reader *reader, sb_error *error)
{
    size_t length = 0;
    size_t comment = SIZE_MAX;
    bool is_quoted = false;
    int letter = 0;
    reader->number = reader->lines_ended + 1;
    while ((letter = next_letter(reader)) != EOF && (letter != '\n' || is_quoted)) {
        if (letter == '\0')
            return sb_reject(error, "it holds a NUL byte; save it as UTF-8 text");
        if (comment == SIZE_MAX && letter == '"')
            is_quoted = !is_quoted;
        if (comment == SIZE_MAX && letter == '#' && !is_quoted && !reader->is_verbatim)
            comment = length;
        put_letter(reader, length++, (char)letter);
    }
    put_letter(reader, length, '\0');
    if (ferror(reader->stream))
        return sb_raise_file(error, "read", "it");
    if (is_quoted)
        return sb_reject(error, "a quote is never closed");
    if (comment < length && !is_cell_error(reader->buffer + comment))
        reader->buffer[comment] = '\0';
    if (!reader->is_verbatim)
        make_plain(reader->buffer);
    reader->line = letter == EOF && length == 0 ? NULL : reader->buffer;
    return true;
}

void sb_close_lines(sb_line_reader *reader)
{
    if (reader->stream)
        fclose(reader->stream);
    free(reader->decoded);
    free(reader->buffer);
}

/* The first of the letters outside quotes, or the text's end. */
static size_t span_to(const char *text, char letter, char other)
{
    size_t length = 0;
    for (bool is_quoted = false; text[length]; length++) {
        is_quoted ^= text[length] == '"';
        if (!is_quoted && (text[length] == letter || text[length] == other))
            break;
    }
    return length;
}

char sb_separator_in(const char *line)
{
    for (const char *choice = ";|\t,"; *choice; choice++) {
        const char *found = line + span_to(line, *choice, *choice);
        const bool is_padding =
            *choice == '\t' && (strstr(line, ",\t") || !found[strspn(found, " \t")]);
        if (*found && !is_padding)
            return *choice;
    }
    return ' ';
}

char *sb_next_cell(char **rest, char separator)
{
    if (!*rest)
        return NULL;
    const bool is_spaced = separator == ' ';
    char *cell = *rest + (is_spaced ? strspn(*rest, " \t") : 0);
    char *end = cell + span_to(cell, separator, (char)(is_spaced ? '\t' : separator));
    if (is_spaced && end == cell)
        return NULL;
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    cell = sb_trim(cell);
    const size_t length = strlen(cell);
    if (length < 2 || cell[0] != '"' || cell[length - 1] != '"')
        return cell;
    cell[length - 1] = '\0';
    return sb_trim(cell + 1);
}
