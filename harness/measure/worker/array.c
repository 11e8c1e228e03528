#include "worker/array.h"

#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A band is this long, plus the shift or what rounding the allocation adds. */
enum { GUARD_BYTES = 4096, LONGEST_GUARD = GUARD_BYTES + 512 };
enum { COMPARED_BLOCK = 1 << 16 };

static bool allocate_guarded(const sb_open_device *device, uint64_t bytes, bool is_at_end,
                             sb_array *array, sb_reply *reply)
{
    if (!(device->info.flags & SB_DEVICE_GUARD_PAGES))
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "the device offers no guard pages");
    const uint64_t rounded = (bytes + 255) / 256 * 256;
    sb_buffer mapping = {0};
    if (!sb_accept(reply, device->backend->allocate_guarded(device->handle, rounded, &mapping,
                                                            &reply->message)))
        return false;
    array->mapping = mapping;
    array->allocation = sb_slice(&mapping, is_at_end ? mapping.bytes - rounded : 0, rounded);
    return true;
}

bool sb_array_allocate(const sb_open_device *device, const char *name, uint64_t bytes,
                       uint32_t element_bytes, sb_placement placement, sb_array *array,
                       sb_reply *reply)
{
    *array = (sb_array){.name = name};
    if (bytes == 0)
        return true;
    const uint64_t unit = SB_MAX(placement.alignment, element_bytes);
    const bool is_at_end = placement.guard_page == SB_GUARD_PAGE_AFTER;
    const uint64_t before = (placement.guard_page == SB_GUARD_PAGE_BEFORE ? 0 : GUARD_BYTES) +
                            (placement.misaligned ? unit : 0);
    const uint64_t whole = before + bytes + (is_at_end ? 0 : GUARD_BYTES);
    if (placement.guard_page ? !allocate_guarded(device, whole, is_at_end, array, reply)
                             : !sb_device_allocate(device, whole, &array->allocation, reply))
        return false;
    const uint64_t last_start = (array->allocation.bytes - bytes) / unit * unit;
    array->data = sb_slice(&array->allocation, is_at_end ? last_start : before, bytes);
    return true;
}

bool sb_array_protect(const sb_open_device *device, sb_array *array, bool is_read_only,
                      sb_reply *reply)
{
    if (array->mapping.bytes == 0 || array->is_read_only == is_read_only)
        return true;
    array->is_read_only = is_read_only;
    return sb_accept(reply, device->backend->protect(device->handle, &array->mapping, is_read_only,
                                                     &reply->message));
}

bool sb_array_add_host_view(const sb_open_device *device, sb_array *array, sb_reply *reply)
{
    if (array->data.bytes == 0)
        return true;
    array->host =
        sb_has_host_pointers(device) ? array->data.data : sb_allocate_array(array->data.bytes);
    return array->host ||
           sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "the host has no room for %s of %s",
                         sb_bytes_text((double)array->data.bytes).text, array->name);
}

void sb_array_release(const sb_open_device *device, sb_array *array)
{
    if (!sb_has_host_pointers(device))
        free(array->host);
    if (array->mapping.bytes > 0)
        device->backend->release_guarded(device->handle, &array->mapping);
    else
        sb_device_release(device, &array->allocation);
    *array = (sb_array){0};
}

sb_buffer sb_array_guard(const sb_array *array, bool is_after)
{
    const uint64_t data_start = array->data.offset - array->allocation.offset;
    const uint64_t data_end = data_start + array->data.bytes;
    return is_after ? sb_slice(&array->allocation, data_end, array->allocation.bytes - data_end)
                    : sb_slice(&array->allocation, 0, data_start);
}

/* What a part of the allocation holds where it is guard. */
static void draw_band(const sb_array *array, sb_buffer band, uint8_t *bytes)
{
    for (uint64_t i = 0; i < SB_MIN(band.bytes, 8); i++)
        bytes[i] = (uint8_t)(array->guard_word >> (band.offset + i) % 8 * 8);
    for (uint64_t done = 8; done < band.bytes; done *= 2)
        memcpy(bytes + done, bytes, SB_MIN(done, band.bytes - done));
}

/* Each word is mixed one to one with its place, so no change to a single word can hide. */
static uint64_t digest_of(const char *bytes, uint64_t size)
{
    uint64_t digest = 0;
    memcpy(&digest, bytes + size / 8 * 8, size % 8);
#pragma omp parallel for reduction(+ : digest) if (size > 2 * COMPARED_BLOCK)
    for (uint64_t i = 0; i < size / 8; i++) {
        uint64_t word;
        memcpy(&word, bytes + 8 * i, sizeof word);
        digest += sb_random_at(word, i);
    }
    return digest;
}

bool sb_array_publish(const sb_open_device *device, sb_array *array, uint64_t guard_word,
                      double *nanoseconds, sb_reply *reply)
{
    if (array->data.bytes == 0)
        return true;
    array->guard_word = guard_word;
    if (!sb_has_host_pointers(device) && !nanoseconds && sb_array_is_small(array)) {
        uint8_t whole[SB_SMALL_ARRAY_BYTES];
        draw_band(array, array->allocation, whole);
        memcpy(whole + sb_array_guard(array, false).bytes, array->host, array->data.bytes);
        return sb_device_upload(device, array->allocation, whole, NULL, reply);
    }
    for (int is_after = 0; is_after < 2; is_after++) {
        const sb_buffer band = sb_array_guard(array, is_after);
        uint8_t bytes[LONGEST_GUARD];
        draw_band(array, band, bytes);
        if (!sb_device_upload(device, band, bytes, NULL, reply))
            return false;
    }
    if (!sb_has_host_pointers(device))
        return sb_device_upload(device, array->data, array->host, nanoseconds, reply);
    array->digest = digest_of(array->host, array->data.bytes);
    return true;
}

/* `copy` is the range's snapshot, or NULL. */
static bool download(const sb_open_device *device, const uint8_t *copy, void *to, sb_buffer from,
                     double *nanoseconds, sb_reply *reply)
{
    if (!copy)
        return sb_device_download(device, to, from, nanoseconds, reply);
    memcpy(to, copy, from.bytes);
    return true;
}

bool sb_array_fetch(const sb_open_device *device, sb_array *array, double *nanoseconds,
                    sb_reply *reply)
{
    return sb_has_host_pointers(device) ||
           download(device, array->snapshot.data, array->host, array->data, nanoseconds, reply);
}

static bool same_bytes(const char *left, const char *right, uint64_t size)
{
    bool same = true;
#pragma omp parallel for reduction(&& : same) if (size > 2 * COMPARED_BLOCK)
    for (uint64_t start = 0; start < size; start += COMPARED_BLOCK)
        same =
            same && memcmp(left + start, right + start, SB_MIN(size - start, COMPARED_BLOCK)) == 0;
    return same;
}

bool sb_array_is_unchanged(const sb_open_device *device, const sb_array *array, bool *unchanged,
                           sb_reply *reply)
{
    const uint64_t size = array->data.bytes;
    *unchanged = true;
    if (size == 0)
        return true;
    if (sb_has_host_pointers(device)) {
        *unchanged = digest_of(array->host, size) == array->digest;
        return true;
    }

    if (array->snapshot.data) {
        *unchanged = memcmp(array->snapshot.data, array->host, size) == 0;
        return true;
    }

    const uint64_t piece_size = SB_MAX(SB_MIN(size, 8 * SB_MIB), size / 16);
    char *piece = sb_allocated(sb_allocate_array(piece_size));
    bool ok = true;
    for (uint64_t start = 0; ok && *unchanged && start < size; start += piece_size) {
        const uint64_t bytes = SB_MIN(size - start, piece_size);
        ok = sb_device_download(device, piece, sb_slice(&array->data, start, bytes), NULL, reply);
        *unchanged = ok && same_bytes(piece, (const char *)array->host + start, bytes);
    }
    free(piece);
    return ok;
}

bool sb_array_poison(const sb_open_device *device, sb_array *array, uint8_t byte,
                     uint64_t most_bytes, sb_reply *reply)
{
    const sb_buffer *whole = &array->allocation;
    array->guard_word = byte * 0x0101010101010101U;
    if (array->data.bytes <= most_bytes)
        return sb_device_fill(device, *whole, byte, reply);

    const uint64_t head = (sb_array_guard(array, false).bytes + most_bytes + 3) / 4 * 4;
    const uint64_t tail = (whole->bytes - sb_array_guard(array, true).bytes) / 4 * 4;
    return sb_device_fill(device, sb_slice(whole, 0, head), byte, reply) &&
           sb_device_fill(device, sb_slice(whole, tail, whole->bytes - tail), byte, reply);
}

bool sb_array_zero(const sb_open_device *device, sb_array *array, sb_reply *reply)
{
    static const uint8_t zeros[4];
    /* A fill takes whole words. */
    const uint64_t in_words = array->data.bytes / 4 * 4;
    return sb_array_poison(device, array, 0x6b, 0, reply) &&
           sb_device_fill(device, sb_slice(&array->data, 0, in_words), 0, reply) &&
           sb_device_upload(device, sb_slice(&array->data, in_words, array->data.bytes % 4), zeros,
                            NULL, reply);
}

bool sb_array_check_guards(const sb_open_device *device, const sb_array *array, sb_verdict *verdict,
                           sb_reply *reply)
{
    for (int is_after = 0; array->data.bytes > 0 && is_after < 2; is_after++) {
        const sb_buffer band = sb_array_guard(array, is_after);
        uint8_t expected[LONGEST_GUARD];
        uint8_t actual[LONGEST_GUARD];
        draw_band(array, band, expected);
        if (!download(device, array->snapshot.guards[is_after], actual, band, NULL, reply))
            return false;
        if (memcmp(actual, expected, band.bytes) == 0)
            continue;

        uint64_t first = 0;
        while (first < band.bytes && actual[first] == expected[first])
            first++;
        const uint64_t distance = is_after ? first + 1 : band.bytes - first;
        sb_wrong(verdict, SB_FAULT_BOUNDS, "out of bounds: it wrote %" PRIu64 " byte%s %s %s",
                 distance, sb_plural(distance), is_after ? "past the end of" : "before",
                 array->name);
    }
    return true;
}
