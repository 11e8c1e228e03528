#include "input/array_file.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 1 << 20 };

static bool inspect_start(const char *path, const char *start, size_t length, sb_array_file *file,
                          sb_error *error)
{
    file->is_npy = sb_has_npy_magic(start, length);
    if (!file->is_npy) {
        const bool is_named_numpy = sb_ends_with(path, ".npy") || sb_ends_with(path, ".npz");
        if (is_named_numpy && length >= 2 && memcmp(start, "PK", 2) == 0)
            return sb_reject(error, "it is a .npz archive; save one array with numpy.save");
        return !is_named_numpy ||
               sb_reject(error, "it is not a .npy file: %s",
                         length ? "it does not start with NumPy's magic bytes" : "it is empty");
    }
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

bool sb_inspect_array_file(const char *path, sb_array_file *file, sb_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return sb_raise_file(error, "read", path);
    if (!S_ISREG(status.st_mode))
        return sb_reject(error, "cannot read %s: it is not a plain file", path);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return sb_raise_file(error, "read", path);

    *file = (sb_array_file){.bytes = (uint64_t)status.st_size};
    const size_t wanted = SB_MIN(file->bytes, SB_NPY_LONGEST_HEADER + 64);
    char *start = sb_allocated(malloc(wanted + 1));
    const size_t length = fread(start, 1, wanted, stream);
    const bool ok =
        inspect_start(path, start, length, file, error) || sb_raise_at(error, "%s", path);
    free(start);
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

static bool read_rearranged(FILE *stream, const sb_npy_header *header, void *elements)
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

bool sb_read_elements(const char *path, uint32_t element_bytes, uint64_t items, void *elements,
                      sb_error *error)
{
    sb_array_file file;
    if (!sb_inspect_array_file(path, &file, error))
        return false;
    const sb_npy_header *header = &file.header;
    if (file.is_npy && (header->items != items || sb_types[header->dtype].bytes != element_bytes))
        return sb_reject(error, "%s changed while it was in use", path);
    FILE *stream = fopen(path, "rbe");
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
