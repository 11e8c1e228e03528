#include "input/safetensors.h"

#include "base/memory.h"
#include "base/names.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 100000000 /* the format's own limit */, LENGTH_BYTES = 8 };

static bool load_header(FILE *stream, uint64_t bytes, uint64_t *length, json_t **tensors,
                        sb_error *error)
{
    if (bytes < LENGTH_BYTES || fread(length, LENGTH_BYTES, 1, stream) != 1)
        return sb_reject(error, "it is too short to be a .safetensors file");
    if (memcmp(length, "version ", LENGTH_BYTES) == 0)
        return sb_reject(error, "it is a Git LFS pointer; fetch the file with `git lfs pull`");
    if (*length > LONGEST_HEADER || *length > bytes - LENGTH_BYTES)
        return sb_reject(error,
                         "it is cut short, or not a .safetensors file: its header claims %" PRIu64
                         " bytes",
                         *length);
    char *text = sb_allocated(malloc(*length + 1));
    json_error_t problem;
    *tensors = json_loadb(text, fread(text, 1, *length, stream), JSON_REJECT_DUPLICATES, &problem);
    free(text);
    json_object_del(*tensors, "__metadata__");
    return json_is_object(*tensors) || sb_reject(error, "its .safetensors header is damaged: %s",
                                                 *tensors ? "it is a list" : problem.text);
}

static bool choose_tensor(json_t *tensors, const char *name, json_t **tensor, sb_error *error)
{
    const size_t count = json_object_size(tensors);
    if (count == 0)
        return sb_reject(error, "it holds no tensors");
    *tensor = name         ? json_object_get(tensors, name)
              : count == 1 ? json_object_iter_value(json_object_iter(tensors))
                           : NULL;
    if (*tensor)
        return true;

    sb_suggestion suggestion = {.typed = name ? name : ""};
    for (void *each = json_object_iter(tensors); each; each = json_object_iter_next(tensors, each))
        sb_offer(&suggestion, json_object_iter_key(each));
    return name ? sb_reject_unknown(&suggestion, "tensor", error)
                : sb_reject(error, "it holds %zu tensors; pick one as FILE:NAME from %s", count,
                            suggestion.choices);
}

static bool read_shape(const json_t *list, sb_shape *shape)
{
    if (!json_is_array(list) || json_array_size(list) > SB_MOST_DIMENSIONS)
        return false;
    for (shape->rank = 0; shape->rank < json_array_size(list); shape->rank++) {
        const json_t *extent = json_array_get(list, shape->rank);
        if (!json_is_integer(extent) || json_integer_value(extent) < 0)
            return false;
        shape->extents[shape->rank] = (uint64_t)json_integer_value(extent);
    }
    return true;
}

static bool read_tensor(json_t *tensor, uint64_t data_bytes, sb_array_header *header,
                        sb_error *error)
{
    const char *dtype = NULL;
    json_t *shape = NULL;
    json_int_t start = 0;
    json_int_t end = 0;
    if (json_unpack(tensor, "{s:s, s:o, s:[II!]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &start, &end) != 0 ||
        !read_shape(shape, &header->shape) || start < 0 || end < start)
        return sb_reject(error, "the tensor's dtype, shape or data_offsets is damaged");
    if (!sb_parse_dtype(dtype, &header->dtype, error))
        return sb_reject(error,
                         "its dtype '%.40s' cannot be read here; save it as an integer type or "
                         "as F16, BF16, F32 or F64",
                         dtype);
    if (!sb_count_items(&header->shape, &header->items, error))
        return false;

    const uint64_t needed = header->items * sb_types[header->dtype].bytes;
    if ((uint64_t)(end - start) != needed)
        return sb_reject(error,
                         "the tensor is damaged: its shape needs %" PRIu64
                         " bytes, and it is given %" PRIu64,
                         needed, (uint64_t)(end - start));
    header->data_offset += (uint64_t)start;
    return (uint64_t)end <= data_bytes ||
           sb_reject(error,
                     "it is cut short (truncated): the tensor ends %" PRIu64 " bytes past the file",
                     (uint64_t)end - data_bytes);
}

bool sb_find_tensor(FILE *stream, uint64_t bytes, const char *name, sb_array_header *header,
                    sb_error *error)
{
    uint64_t length = 0;
    json_t *tensors = NULL;
    json_t *tensor = NULL;
    bool ok = load_header(stream, bytes, &length, &tensors, error) &&
              choose_tensor(tensors, name, &tensor, error);
    *header = (sb_array_header){.data_offset = LENGTH_BYTES + length};
    ok = ok && read_tensor(tensor, bytes - header->data_offset, header, error);
    json_decref(tensors);
    return ok;
}
