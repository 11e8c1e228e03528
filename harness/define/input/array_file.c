#include "input/array_file.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "input/safetensors.h"
#include "input/text_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 1 << 20 };

static bool inspect_start(const char *path, const char *start, size_t length, sb_array_file *file,
                          sb_error *error)
{
    if (!sb_has_npy_magic(start, length)) {
        file->format = sb_is_text_table(path, start, length) ? SB_TEXT_FILE : SB_RAW_FILE;
        file->is_named_table = sb_has_ending(path, "csv|tsv");
        const bool is_named_numpy = sb_ends_with(path, ".npy") || sb_ends_with(path, ".npz");
        if (is_named_numpy && length >= 2 && memcmp(start, "PK", 2) == 0)
            return sb_reject(error, "it is a .npz archive; save one array with numpy.save");
        return !is_named_numpy ||
               sb_reject(error, "it is not a .npy file: %s",
                         length ? "it does not start with NumPy's magic bytes" : "it is empty");
    }
    file->format = SB_NPY_FILE;
    if (!sb_parse_npy_header(start, length, &file->header, error))
        return false;

    const uint64_t needed = file->header.items * sb_types[file->header.dtype].bytes;
    const uint64_t held = file->bytes - file->header.data_offset;
    if (held < needed)
        return sb_reject(error,
                         "it is cut short (truncated): its shape needs %" PRIu64
                         " bytes of data, and it holds %" PRIu64,
                         needed, held);
    return true;
}

static bool inspect_stream(FILE *stream, sb_file_part part, sb_array_file *file, sb_error *error)
{
    if (sb_ends_with(part.path, SB_TENSOR_ENDING)) {
        file->format = SB_TENSOR_FILE;
        return sb_find_tensor(stream, file->bytes, part.name, &file->header, error);
    }
    const size_t wanted = SB_MIN(file->bytes, SB_NPY_LONGEST_HEADER + 64);
    char *start = sb_allocated(malloc(wanted + 1));
    const bool ok = inspect_start(part.path, start, fread(start, 1, wanted, stream), file, error);
    free(start);
    return ok;
}

bool sb_inspect_array_file(const char *path, sb_array_file *file, sb_error *error)
{
    const sb_file_part part = sb_split_path(path);
    struct stat status;
    if (stat(part.path, &status) != 0)
        return sb_raise_file(error, "read", part.path);
    if (!S_ISREG(status.st_mode))
        return sb_reject(error, "cannot read %s: it is not a plain file", part.path);
    FILE *stream = fopen(part.path, "rbe");
    if (!stream)
        return sb_raise_file(error, "read", part.path);

    *file = (sb_array_file){.bytes = (uint64_t)status.st_size};
    const bool ok =
        inspect_stream(stream, part, file, error) || sb_raise_at(error, "%s", part.path);
    fclose(stream);
    return ok;
}

/* Walks a Fortran-ordered file, and tracks where each element belongs in C order. */
typedef struct transposer {
    uint64_t coordinates[SB_MOST_DIMENSIONS];
    uint64_t strides[SB_MOST_DIMENSIONS];
    uint64_t place;
} transposer;

static transposer start_transposing(const sb_shape *shape)
{
    transposer walk = {0};
    uint64_t stride = 1;
    for (uint32_t axis = shape->rank; axis-- > 0;) {
        walk.strides[axis] = stride;
        stride *= shape->extents[axis];
    }
    return walk;
}

static void step(transposer *walk, const sb_shape *shape)
{
    for (uint32_t axis = 0; axis < shape->rank; axis++) {
        walk->place += walk->strides[axis];
        if (++walk->coordinates[axis] < shape->extents[axis])
            return;
        walk->place -= walk->strides[axis] * shape->extents[axis];
        walk->coordinates[axis] = 0;
    }
}

static bool read_rearranged(FILE *stream, const sb_array_header *header, void *elements)
{
    const uint32_t bytes = sb_types[header->dtype].bytes;
    transposer walk = start_transposing(&header->shape);
    void *chunk = sb_allocated(malloc(CHUNK_BYTES));
    uint64_t done = 0;
    while (done < header->items) {
        const size_t count = SB_MIN(header->items - done, CHUNK_BYTES / bytes);
        if (fread(chunk, bytes, count, stream) != count)
            break;
        for (size_t i = 0; i < count; i++, done++) {
            uint64_t bits = sb_load(chunk, i, bytes);
            if (header->is_big_endian)
                bits = __builtin_bswap64(bits) >> (64 - 8 * bytes);
            sb_put(elements, header->is_fortran_order ? walk.place : done, bytes, bits);
            step(&walk, &header->shape);
        }
    }
    free(chunk);
    return done == header->items;
}

bool sb_asks_for_characters(const sb_array_file *file, sb_dtype dtype, uint64_t items)
{
    return !file->is_named_table && sb_types[dtype].bytes == 1 && items == file->bytes && items > 1;
}

static bool reject_change(const char *path, sb_error *error)
{
    return sb_reject(error, "%s changed while it was in use", path);
}

bool sb_read_elements(const char *path, sb_dtype dtype, uint64_t items, void *elements,
                      sb_error *error)
{
    sb_array_file file;
    if (!sb_inspect_array_file(path, &file, error))
        return false;
    sb_text_table table;
    if (file.format == SB_TEXT_FILE && !sb_asks_for_characters(&file, dtype, items))
        return sb_read_text_table(path, &sb_types[dtype], elements, items, &table, error) &&
               (table.rows * table.columns == items || reject_change(path, error));

    const sb_array_header *header = &file.header;
    const uint32_t element_bytes = sb_types[dtype].bytes;
    if (sb_has_header(&file) &&
        (header->items != items || sb_types[header->dtype].bytes != element_bytes))
        return reject_change(path, error);
    FILE *stream = fopen(sb_split_path(path).path, "rbe");
    if (!stream)
        return sb_raise_file(error, "read", path);

    bool ok = fseeko(stream, (off_t)header->data_offset, SEEK_SET) == 0;
    if (ok && (header->is_big_endian || header->is_fortran_order))
        ok = read_rearranged(stream, header, elements);
    else if (ok && items > 0)
        ok = fread(elements, element_bytes, items, stream) == items;
    fclose(stream);
    return ok || sb_reject(error, "%s could not be read to its end", path);
}

void sb_advise_integers(const char *what, sb_error *error)
{
    static const char *const for_keys[] = {"; give a ", "; write nan", "; remove it, or write nan",
                                           "; save it as an integer"};
    for (size_t i = 0; i < SB_COUNT(for_keys); i++) {
        char *remedy = strstr(error->text, for_keys[i]);
        if (remedy)
            snprintf(remedy, sizeof error->text - (size_t)(remedy - error->text),
                     "; %s must be whole numbers of up to 64 bits, with none missing", what);
    }
}
