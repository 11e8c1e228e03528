/*
 * Counts each output key up and each input key down in a hash table. The two sides are equally
 * long, so they are the same if no count goes below zero. Whole keys are stored, so this is exact:
 * the hash only places them. To bound memory, a long lane takes a fixed number of passes, each
 * over the keys of one range of hashes.
 */
#include "check/multiset.h"

#include "base/memory.h"
#include "base/random.h"
#include "cases/dtype.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING = 512, BATCH = 2048, MOST_PROBES = 4096 };

typedef struct table_slot {
    _Atomic uint64_t key; /* 0 marks an empty slot, so key 0 has the slot past the end */
    _Atomic int64_t count;
} table_slot;

typedef struct key_table {
    table_slot *slots;
    uint64_t capacity;
    uint64_t multiplier; /* of the pass hash, which must be cheap */
    uint64_t passes;
    uint32_t key_bytes;
    const sb_lane *lane;
    _Atomic bool is_crowded; /* the hashes fell badly, and the check must start again */
    _Atomic bool differs;
    _Atomic uint64_t lost;
} key_table;

/*
 * A thread holds each key back for a while. That gives its slot time to arrive from memory, and
 * lets repeats of a frequent key add up without every core fighting over one slot.
 */
typedef struct pending_key {
    uint64_t key;
    int64_t change;
} pending_key;

static uint64_t home_of(const key_table *table, uint64_t hash)
{
    return sb_below(hash, table->capacity);
}

static table_slot *find_slot(key_table *table, uint64_t key, bool may_add)
{
    if (key == 0)
        return &table->slots[table->capacity];
    uint64_t place = home_of(table, sb_mix(key ^ table->multiplier));
    for (int probe = 0; probe < MOST_PROBES; probe++, place++) {
        if (place == table->capacity)
            place = 0;
        table_slot *slot = &table->slots[place];
        uint64_t held = atomic_load_explicit(&slot->key, memory_order_relaxed);
        if (held == 0 && !may_add)
            return NULL;
        if (held == 0 && atomic_compare_exchange_strong(&slot->key, &held, key))
            return slot;
        if (held == key)
            return slot;
    }
    table->is_crowded = true;
    return NULL;
}

static void settle(key_table *table, pending_key pending)
{
    if (pending.change == 0)
        return;
    table_slot *slot = find_slot(table, pending.key, pending.change > 0);
    if (slot && atomic_fetch_add(&slot->count, pending.change) + pending.change >= 0)
        return;
    table->lost = pending.key;
    table->differs = true;
}

/* Copies out the keys that belong to this pass, with no branch on them. */
static inline size_t gather_as(const key_table *table, const void *keys, uint32_t key_bytes,
                               uint64_t first, uint64_t count, uint64_t pass, uint64_t *gathered)
{
    const uint64_t stride = table->lane->stride;
    const uint64_t multiplier = table->multiplier;
    const uint64_t last_in_pass = UINT64_MAX / table->passes;
    const uint64_t pass_start = pass * (last_in_pass + 1);
    /* The last range must not wrap round into the first. */
    const uint64_t span = SB_MIN(last_in_pass, UINT64_MAX - pass_start);
    size_t kept = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t key = sb_load(keys, first + i * stride, key_bytes);
        gathered[kept] = key;
        kept += key * multiplier - pass_start <= span;
    }
    return kept;
}

static size_t gather(const key_table *table, const void *keys, uint64_t first, uint64_t count,
                     uint64_t pass, uint64_t *gathered)
{
    if (table->key_bytes == 4)
        return gather_as(table, keys, 4, first, count, pass, gathered);
    if (table->key_bytes == 8)
        return gather_as(table, keys, 8, first, count, pass, gathered);
    return gather_as(table, keys, table->key_bytes, first, count, pass, gathered);
}

static void tally(key_table *table, const void *keys, int64_t change, uint64_t pass, uint64_t begin,
                  uint64_t end)
{
    const uint64_t pending_mask = end - begin > 8 * MOST_PENDING ? MOST_PENDING - 1 : 0;
    pending_key pending[MOST_PENDING];
    memset(pending, 0, (pending_mask + 1) * sizeof *pending);

    uint64_t gathered[BATCH];
    for (; begin < end && !table->is_crowded; begin += BATCH) {
        const size_t count = gather(table, keys, table->lane->start + begin * table->lane->stride,
                                    SB_MIN(end - begin, BATCH), pass, gathered);
        for (size_t i = 0; i < count; i++) {
            const uint64_t hash = sb_mix(gathered[i] ^ table->multiplier);
            pending_key *held = &pending[hash & pending_mask];
            if (held->key != gathered[i]) {
                __builtin_prefetch(&table->slots[home_of(table, hash)], 1, 2);
                settle(table, *held);
                *held = (pending_key){gathered[i], 0};
            }
            held->change += change;
        }
    }
    for (uint64_t i = 0; i <= pending_mask; i++)
        settle(table, pending[i]);
}

static uint64_t share_start(uint64_t count, int thread, int threads)
{
    return (uint64_t)((unsigned __int128)count * (unsigned)thread / (unsigned)threads);
}

static void wait_for_team(int threads)
{
    if (threads > 1) {
#pragma omp barrier
    }
}

static void tally_share(key_table *table, const void *input, const void *output, int thread,
                        int threads)
{
    const uint64_t first_slot = share_start(table->capacity + 1, thread, threads);
    const uint64_t end_slot = share_start(table->capacity + 1, thread + 1, threads);
    const uint64_t begin = share_start(table->lane->length, thread, threads);
    const uint64_t end = share_start(table->lane->length, thread + 1, threads);
    for (uint64_t pass = 0; pass < table->passes; pass++) {
        memset(table->slots + first_slot, 0, (end_slot - first_slot) * sizeof(table_slot));
        wait_for_team(threads);
        tally(table, output, +1, pass, begin, end);
        wait_for_team(threads);
        tally(table, input, -1, pass, begin, end);
        wait_for_team(threads);
    }
}

uint64_t sb_same_keys_bytes(uint64_t length, uint32_t key_bytes)
{
    return 2 * length * key_bytes / 5 + 8 * SB_MIB;
}

/* Keys of one or two bytes are few enough for each thread to count them all directly. */
static bool same_narrow_keys(const void *input, const void *output, uint32_t key_bytes,
                             const sb_lane *lane, uint64_t *lost)
{
    const size_t values = (size_t)1 << 8 * key_bytes;
    int64_t *surplus = sb_allocate_zeroed(values, sizeof *surplus);
#pragma omp parallel for reduction(+ : surplus[:values])
    for (uint64_t i = 0; i < lane->length; i++) {
        surplus[sb_load(output, lane->start + i * lane->stride, key_bytes)]++;
        surplus[sb_load(input, lane->start + i * lane->stride, key_bytes)]--;
    }
    for (*lost = 0; *lost < values && surplus[*lost] >= 0;)
        ++*lost;
    free(surplus);
    return *lost == values;
}

bool sb_same_keys(const void *input, const void *output, uint32_t key_bytes, const sb_lane *lane,
                  bool in_parallel, uint64_t *lost)
{
    if (key_bytes <= 2 && in_parallel)
        return same_narrow_keys(input, output, key_bytes, lane, lost);

    const uint64_t distinct = key_bytes <= 2 ? SB_MIN(lane->length, 1 << 16) : lane->length;
    const uint64_t slots = distinct + distinct / 2 + 1;
    const uint64_t most_slots = sb_same_keys_bytes(lane->length, key_bytes) / sizeof(table_slot);
    key_table table = {
        .passes = in_parallel ? (slots + most_slots - 1) / most_slots : 1,
        .key_bytes = key_bytes,
        .lane = lane,
    };
    table.capacity = slots / table.passes;
    table.slots = sb_allocated(sb_allocate_array((table.capacity + 1) * sizeof(table_slot)));
    do {
        table.multiplier = sb_random_at(table.multiplier, 0) | 1;
        table.is_crowded = false;
        table.differs = false;
        if (in_parallel) {
#pragma omp parallel
            tally_share(&table, input, output, omp_get_thread_num(), omp_get_num_threads());
        } else {
            tally_share(&table, input, output, 0, 1);
        }
    } while (table.is_crowded);
    free(table.slots);
    *lost = table.lost;
    return !table.differs;
}
