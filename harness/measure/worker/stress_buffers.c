#include "worker/stress_buffers.h"

#include "base/memory.h"

#include <stdlib.h>

/* The noise repeats one tile, whose odd length keeps rows from lining up with it. */
enum { TILE_WORDS = 8191, TILE_BYTES = 8 * TILE_WORDS };

static uint64_t noise_word(const sb_open_device *device, uint64_t place)
{
    return sb_random_at(~device->noise_seed, place % TILE_WORDS);
}

/* It holds the tile twice, so that a whole one can begin at any word. */
static bool draw_noise(sb_open_device *device, uint64_t seed, sb_reply *reply)
{
    uint64_t *words = sb_allocate_zeroed(2, TILE_BYTES);
    device->noise_seed = seed;
    for (uint64_t place = 0; place < 2 * (uint64_t)TILE_WORDS; place++)
        words[place] = noise_word(device, place);
    const bool ok = sb_device_upload(device, sb_slice(&device->noise, 0, 2 * (uint64_t)TILE_BYTES),
                                     words, NULL, reply);
    free(words);
    return ok;
}

bool sb_prepare_stress_buffers(sb_open_device *device, uint64_t seed, sb_reply *reply)
{
    if (device->noise.bytes > 0)
        return device->noise_seed == seed || draw_noise(device, seed, reply);

    const uint64_t room = SB_COUNT((sb_arrays){0}.of) * SB_SMALL_ARRAY_BYTES;
    sb_enter_harness("setting up the case");
    device->gathered_on_host = sb_allocate_zeroed(room, 1);
    if ((sb_has_host_pointers(device) ||
         sb_device_allocate(device, room, &device->gathered, reply)) &&
        sb_device_allocate(device, 2 * (uint64_t)TILE_BYTES, &device->noise, reply) &&
        draw_noise(device, seed, reply))
        return true;
    sb_release_stress_buffers(device);
    return false;
}

void sb_release_stress_buffers(sb_open_device *device)
{
    sb_device_release(device, &device->noise);
    sb_device_release(device, &device->gathered);
    free(device->gathered_on_host);
    device->gathered_on_host = NULL;
}

bool sb_scramble(const sb_open_device *device, const sb_array *array, uint64_t turn,
                 uint64_t most_bytes, sb_reply *reply)
{
    const uint64_t bytes = SB_MIN(array->data.bytes, most_bytes);
    uint64_t done = SB_MIN(bytes, TILE_BYTES);
    bool ok = sb_device_copy(device, sb_slice(&array->data, 0, done),
                             sb_slice(&device->noise, turn % TILE_WORDS * 8, done), reply);
    for (; ok && done < bytes; done *= 2) {
        const uint64_t more = SB_MIN(done, bytes - done);
        ok = sb_device_copy(device, sb_slice(&array->data, done, more),
                            sb_slice(&array->data, 0, more), reply);
    }
    return ok;
}

bool sb_is_unwritten(const sb_open_device *device, const sb_array *array, uint64_t turn,
                     uint64_t start, uint64_t bytes)
{
    for (uint64_t at = start; at < start + bytes; at++) {
        const uint64_t word =
            turn ? noise_word(device, turn % TILE_WORDS + at / 8) : array->guard_word;
        if (((const uint8_t *)array->host)[at] != ((const uint8_t *)&word)[at % 8])
            return false;
    }
    return true;
}

/* `copy` is where the range will lie on the host. */
static bool gather(const sb_open_device *device, sb_buffer range, uint64_t *used,
                   const uint8_t **copy, sb_reply *reply)
{
    const sb_buffer to = sb_slice(&device->gathered, *used, range.bytes);
    *copy = device->gathered_on_host + *used;
    *used += (range.bytes + 255) / 256 * 256;
    return sb_device_copy(device, to, range, reply);
}

static bool gather_array(const sb_open_device *device, sb_array *array, uint64_t *used,
                         sb_reply *reply)
{
    sb_snapshot *snapshot = &array->snapshot;
    const sb_buffer before = sb_array_guard(array, false);
    if (!sb_array_is_small(array))
        return gather(device, before, used, &snapshot->guards[0], reply) &&
               gather(device, sb_array_guard(array, true), used, &snapshot->guards[1], reply);
    const bool ok = gather(device, array->allocation, used, &snapshot->guards[0], reply);
    snapshot->data = snapshot->guards[0] + before.bytes;
    snapshot->guards[1] = snapshot->data + array->data.bytes;
    return ok;
}

bool sb_take_snapshots(const sb_open_device *device, const sb_arrays *arrays, sb_reply *reply)
{
    uint64_t used = 0;
    for (size_t i = 0; !sb_has_host_pointers(device) && i < SB_COUNT(arrays->of); i++) {
        if (arrays->of[i]->data.bytes > 0 && !gather_array(device, arrays->of[i], &used, reply))
            return false;
    }
    return sb_device_download(device, device->gathered_on_host,
                              sb_slice(&device->gathered, 0, used), NULL, reply);
}
