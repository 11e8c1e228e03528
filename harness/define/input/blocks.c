/* What the building blocks share. */
#include "input/blocks.h"

#include "base/memory.h"

#include <string.h>

uint64_t sb_pick_near_power(sb_codes *codes, uint64_t most)
{
    const uint64_t top = sb_floor_log2(most);
    const uint64_t any = sb_pick(codes, top + 1);
    const uint64_t exponents[] = {top, top / 8 * 8, any, any};
    const uint64_t power = (uint64_t)1 << exponents[sb_pick(codes, SB_COUNT(exponents))];
    const uint64_t near = power - 1 + sb_pick(codes, 3);
    return SB_MAX(SB_MIN(near, most), 1);
}

uint64_t sb_pick_tile(sb_codes *codes)
{
    const uint64_t top = sb_floor_log2(SB_MAX(codes->count - 1, 2));
    const uint64_t power = (uint64_t)2 << sb_pick(codes, SB_MIN(top, 16));
    const uint64_t lengths[] = {power, power,     power,     power,
                                power, power - 1, power + 1, power / 2 * 3};
    const uint64_t length = lengths[sb_pick(codes, SB_COUNT(lengths))];
    return SB_MIN(length, codes->count);
}

uint64_t sb_pick_special(sb_codes *codes)
{
    static const double limits[] = {1,      0x1p7,  0x1p8,  0x1p11, 0x1p15,
                                    65504,  0x1p16, 0x1p24, 0x1p31, 0x1p32,
                                    0x1p53, 1e4,    1e9,    1e30,   0x1.fffffep127};
    const sb_type *type = codes->type;
    const uint64_t all = sb_all_bits(type);
    const uint64_t sign = sb_pick(codes, 2) * sb_sign_bit(type);
    const double limit = limits[sb_pick(codes, SB_COUNT(limits))];
    const uint64_t keys[] = {
        sb_lowest_key(type),
        sb_highest_key(type),
        sign,
        all ^ sign,
        (uint64_t)1 << type->mantissa_bits | sign,
        sb_key_from_double(type, sign ? -limit : limit),
        sb_key_from_double(type, sign ? -1 : 1),
        all >> sb_pick(codes, 8 * (uint64_t)type->bytes),
    };
    const uint64_t key = keys[sb_pick(codes, SB_COUNT(keys))];
    const uint64_t neighbour = (key + (sb_pick(codes, 3) ? 0 : 2 * sb_pick(codes, 2) - 1)) & all;
    return sb_code_of(codes, sb_is_nan(type, neighbour) ? sign : neighbour);
}

uint64_t sb_draw_nan(sb_codes *codes)
{
    const sb_type *type = codes->type;
    const uint64_t word = sb_noise(codes);
    if (type->kind != SB_KEY_FLOAT)
        return sb_code_of(codes, sb_highest_key(type));
    const uint64_t all = ((uint64_t)1 << type->mantissa_bits) - 1;
    const uint64_t payloads[] = {1, all / 2 + 1, all, 1 + sb_below(word, all)};
    return sb_code_of(codes, (word & 4 ? sb_sign_bit(type) : 0) | sb_infinity_bits(type) |
                                 payloads[word % SB_COUNT(payloads)]);
}

static void insertion_sort(uint64_t *codes, uint64_t count)
{
    for (uint64_t next = 1; next < count; next++) {
        const uint64_t code = codes[next];
        uint64_t place = next;
        for (; place > 0 && codes[place - 1] > code; place--)
            codes[place] = codes[place - 1];
        codes[place] = code;
    }
}

enum { BUCKETS = 256, LONGEST_LEFT_UNSORTED = 24, FEWEST_SHARED_CODES = 1 << 14 };

/* By the highest eight bits in which the codes differ. False if that leaves them sorted. */
static bool distribute(uint64_t *codes, uint64_t *spare, uint64_t count,
                       uint64_t starts[BUCKETS + 2])
{
    uint64_t differing = 0;
    for (uint64_t i = 0; i < count; i++)
        differing |= codes[i] ^ codes[0];
    if (differing == 0)
        return false;

    const uint64_t shift = SB_MAX(sb_floor_log2(differing), 7) - 7;
    memset(starts, 0, (BUCKETS + 2) * sizeof *starts);
    for (uint64_t i = 0; i < count; i++)
        starts[2 + (codes[i] >> shift) % BUCKETS]++;
    for (size_t digit = 2; digit <= BUCKETS; digit++)
        starts[digit] += starts[digit - 1];
    for (uint64_t i = 0; i < count; i++)
        spare[starts[1 + (codes[i] >> shift) % BUCKETS]++] = codes[i];
    memcpy(codes, spare, count * sizeof *codes);
    return shift > 0;
}

/* Leaves only short buckets unsorted. */
// NOLINTNEXTLINE(misc-no-recursion)
static void sort_roughly(uint64_t *codes, uint64_t *spare, uint64_t count)
{
    uint64_t starts[BUCKETS + 2];
    if (count <= LONGEST_LEFT_UNSORTED || !distribute(codes, spare, count, starts))
        return;
    for (size_t digit = 0; digit < BUCKETS; digit++) {
        if (starts[digit + 1] - starts[digit] > LONGEST_LEFT_UNSORTED)
            sort_roughly(codes + starts[digit], spare, starts[digit + 1] - starts[digit]);
    }
}

static void sort_alone(uint64_t *codes, uint64_t *spare, uint64_t count)
{
    sort_roughly(codes, spare, count);
    insertion_sort(codes, count);
}

void sb_sort_codes(sb_codes *codes, uint64_t first, uint64_t end)
{
    uint64_t *at = codes->at + first;
    uint64_t starts[BUCKETS + 2];
    if (end - first < FEWEST_SHARED_CODES) {
        sort_alone(at, codes->spare, end - first);
    } else if (distribute(at, codes->spare, end - first, starts)) {
#pragma omp parallel for schedule(dynamic)
        for (size_t digit = 0; digit < BUCKETS; digit++)
            sort_alone(at + starts[digit], codes->spare + starts[digit],
                       starts[digit + 1] - starts[digit]);
    }
}

void sb_shuffle_codes(sb_codes *codes, uint64_t first, uint64_t end)
{
    /* The places are drawn a batch ahead, so that their loads from memory overlap. */
    enum { BATCH = 64 };
    uint64_t *at = codes->at;
    for (uint64_t last = end; last > first + 1;) {
        const uint64_t count = SB_MIN(last - first - 1, BATCH);
        uint64_t *others[BATCH];
        for (uint64_t i = 0; i < count; i++) {
            others[i] = &at[first + sb_below(sb_noise(codes), last - i - first)];
            __builtin_prefetch(others[i], 1);
        }
        for (uint64_t i = 0; i < count; i++)
            sb_swap(&at[--last], others[i]);
    }
}
