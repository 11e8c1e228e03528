#include "input/npy.h"

#include "base/memory.h"
#include "base/output.h"
#include "cases/case.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

static const char magic[] = "\x93NUMPY";
static const char kind_letters[] = {
    [SB_KEY_UNSIGNED] = 'u', [SB_KEY_SIGNED] = 'i', [SB_KEY_FLOAT] = 'f'};
enum { MAGIC_LENGTH = sizeof magic - 1, HEADER_ALIGNMENT = 64 };

bool sb_count_items(const sb_shape *shape, uint64_t *items, sb_error *error)
{
    /* The extents beside a zero are bounded too, since they multiply into the row count. */
    uint64_t product = 1;
    bool is_empty = false;
    for (uint32_t i = 0; i < shape->rank; i++) {
        is_empty |= shape->extents[i] == 0;
        if (__builtin_mul_overflow(product, SB_MAX(shape->extents[i], 1), &product) ||
            product > SB_MOST_ITEMS)
            return sb_reject(error, "the shape is over the limit of 2^56 elements");
    }
    *items = is_empty ? 0 : product;
    return true;
}

bool sb_has_npy_magic(const void *bytes, size_t length)
{
    return length >= MAGIC_LENGTH && memcmp(bytes, magic, MAGIC_LENGTH) == 0;
}

/* The header is a Python dict literal. Each `take` skips spaces and advances only on a match. */
static bool take(const char **cursor, const char *token)
{
    *cursor += strspn(*cursor, " \t\r\n");
    if (strncmp(*cursor, token, strlen(token)) != 0)
        return false;
    *cursor += strlen(token);
    return true;
}

static bool take_string(const char **cursor, sb_short_text *string)
{
    if (!take(cursor, "'") && !take(cursor, "\""))
        return false;
    const char *end = strchr(*cursor, (*cursor)[-1]);
    if (!end)
        return false;
    snprintf(string->text, sizeof string->text, "%.*s", (int)(end - *cursor), *cursor);
    *cursor = end + 1;
    return true;
}

static bool take_shape(const char **cursor, sb_shape *shape)
{
    shape->rank = 0;
    if (!take(cursor, "("))
        return false;
    while (!take(cursor, ")")) {
        if (!isdigit((unsigned char)**cursor) || shape->rank == SB_MOST_DIMENSIONS)
            return false;
        char *end = NULL;
        shape->extents[shape->rank++] = strtoull(*cursor, &end, 10);
        *cursor = end + (*end == 'L'); /* as Python 2 wrote it */
        if (!take(cursor, ","))
            return take(cursor, ")");
    }
    return true;
}

static bool read_descriptor(const char *descriptor, sb_array_header *header, sb_error *error)
{
    const char *code = descriptor + (descriptor[0] && strchr("<>|=", descriptor[0]));
    header->is_big_endian = descriptor[0] == '>';
    header->is_opaque = strcmp(code, "V2") == 0;
    for (header->dtype = 0; header->dtype < SB_DTYPE_COUNT; header->dtype++) {
        const sb_type *type = &sb_types[header->dtype];
        const char own_code[] = {kind_letters[type->kind], (char)('0' + type->bytes), '\0'};
        if (header->dtype == SB_BF16 ? header->is_opaque : strcmp(code, own_code) == 0)
            return true;
    }
    return sb_reject(error,
                     "its dtype '%s' cannot be read here; save it as an integer type or as "
                     "float16, float32 or float64",
                     descriptor);
}

static bool parse_dictionary(const char *cursor, sb_array_header *header, sb_error *error)
{
    sb_short_text descriptor = {{0}};
    bool has_order = false;
    bool has_shape = false;
    bool ok = take(&cursor, "{");
    while (ok && !take(&cursor, "}")) {
        sb_short_text key = {{0}};
        ok = take_string(&cursor, &key) && take(&cursor, ":");
        if (ok && strcmp(key.text, "descr") == 0) {
            if (take(&cursor, "["))
                return sb_reject(error, "it holds records; save one field as a plain array");
            ok = take_string(&cursor, &descriptor);
        } else if (ok && strcmp(key.text, "fortran_order") == 0) {
            header->is_fortran_order = take(&cursor, "True");
            ok = has_order = header->is_fortran_order || take(&cursor, "False");
        } else {
            ok = has_shape =
                ok && strcmp(key.text, "shape") == 0 && take_shape(&cursor, &header->shape);
        }
        take(&cursor, ",");
    }
    if (!ok)
        return sb_reject(error, "its .npy header is damaged near '%.*s'",
                         (int)SB_MIN(strcspn(cursor, "\n"), 24), cursor);
    if (!descriptor.text[0] || !has_order || !has_shape)
        return sb_reject(error, "its .npy header lacks descr, fortran_order or shape");
    return read_descriptor(descriptor.text, header, error) &&
           sb_count_items(&header->shape, &header->items, error);
}

bool sb_parse_npy_header(const void *bytes, size_t length, sb_array_header *header, sb_error *error)
{
    const unsigned char *start = bytes;
    *header = (sb_array_header){0};
    if (!sb_has_npy_magic(bytes, length))
        return sb_reject(error, "it is not a .npy file");
    if (length < MAGIC_LENGTH + 6)
        return sb_reject(error, "it is cut short inside its .npy header");

    const unsigned version = start[MAGIC_LENGTH];
    if (version < 1 || version > 3)
        return sb_reject(error, "it has .npy version %u, and only 1 to 3 are known", version);
    const size_t length_bytes = version == 1 ? 2 : 4;
    const size_t text_offset = MAGIC_LENGTH + 2 + length_bytes;
    uint32_t text_length = 0;
    memcpy(&text_length, start + MAGIC_LENGTH + 2, length_bytes);
    if (text_length > SB_NPY_LONGEST_HEADER)
        return sb_reject(error,
                         "its .npy header claims %" PRIu32 " bytes, over the limit of 64 KiB",
                         text_length);
    header->data_offset = text_offset + text_length;
    if (header->data_offset > length)
        return sb_reject(error, "it is cut short inside its .npy header");

    char *text = sb_allocated(strndup((const char *)start + text_offset, text_length));
    const bool ok = parse_dictionary(text, header, error);
    free(text);
    return ok;
}

static void write_header(FILE *stream, sb_dtype dtype, const sb_shape *shape)
{
    const sb_type *type = &sb_types[dtype == SB_BF16 ? SB_U16 : dtype];
    char text[2048];
    snprintf(text, sizeof text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
             type->bytes == 1 ? '|' : '<', kind_letters[type->kind], type->bytes);
    for (uint32_t i = 0; i < shape->rank; i++)
        SB_ADD_TEXT(text, "%" PRIu64 ", ", shape->extents[i]);
    SB_ADD_TEXT(text, "), }");

    const size_t prefix = MAGIC_LENGTH + 4;
    const size_t length =
        (prefix + strlen(text) + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - prefix;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, (int)(length & 0xff), (int)(length >> 8),
            (int)length - 1, text);
}

bool sb_write_npy(const char *path, sb_dtype dtype, const sb_shape *shape, const void *elements,
                  sb_error *error)
{
    uint64_t items = 0;
    sb_output_file file;
    if (!sb_count_items(shape, &items, error) || !sb_output_open(&file, path, error))
        return false;
    write_header(file.stream, dtype, shape);
    if (items > 0)
        fwrite(elements, sb_types[dtype].bytes, items, file.stream);
    return sb_output_finish(&file, error);
}
