// How keys come to a list (listing.inc) from the runs of a sample sort, and how they leave it.
//
// A list takes the keys of a part from the index `begin` on. The slot at which a run begins is a
// *head*, and so is every 32nd. It has a bit in `heads`, and holds the way from slot to position.

#include "runs.inc"

// A barrier must come before runs are marked.
FUNCTION void clear_heads(Group group)
{
    if (THREAD < TILE / 32u)
        on_chip.heads[THREAD] = 0u;
}

FUNCTION void mark_run(Group group, u32 begin, u32 index, u32 size, u32 position)
{
    const u32 end = min(index + size, begin + TILE);
    FOR_FEW (u32 head = max(index, begin); head < end; head = (head | 31u) + 1u) {
        on_chip.words[head - begin] = Word(position - index + begin);
        add_on_chip(on_chip.heads[(head - begin) / 32u], 1u << head % 32u);
    }
}

STRUCT(Listed)
{
    Row row;
    u32 begin;
    u32 count;
    u32 first; // of the slots that this thread loads and stores, which lie WARP_SIZE apart
};

#define IS_HELD(item) ((item)*WARP_SIZE < reach_from(listed.first, listed.count))

FUNCTION u32 position_at(Group group, Listed listed, u32 item)
{
    const u32 slot = listed.first + item * WARP_SIZE;
    if (!uses(METHOD_RUNS))
        return listed.begin + slot;
    const u32 ahead = WARP_SIZE % 32u == 0u ? 0u : item * WARP_SIZE; // if it changes the bit
    const u32 word = (listed.first + ahead) / 32u + (item * WARP_SIZE - ahead) / 32u;
    const u32 heads = on_chip.heads[word] & ((2u << (listed.first + ahead) % 32u) - 1u);
    return slot + u32(on_chip.words[word * 32u + bit_length(heads | 1u) - 1u]);
}

FUNCTION void load_listed(Group group, Listed listed, u32 positions[ITEMS], OUT Word keys[ITEMS])
{
    const Address start = buffers[SOURCE_KEYS] + listed.row.source * KEY_BYTES;
    EACH_ITEM (item)
        keys[item] = load_key(group, start + u64(positions[item]) * (SOURCE_STRIDE * KEY_BYTES));
}

// Slots beyond the count repeat the thread's first, if it has any.
FUNCTION void gather_keys(Group group, Listed listed, OUT u32 positions[ITEMS],
                          OUT Word keys[ITEMS])
{
    EACH_ITEM (item) {
        positions[item] = 0u;
        keys[item] = Word(0);
    }
    if (!IS_HELD(0u))
        return;
    EACH_ITEM (item)
        positions[item] = position_at(group, listed, item);
    if (!IS_HELD(ITEMS - 1u)) {
        EACH_ITEM (item)
            positions[item] = IS_HELD(item) ? positions[item] : positions[0];
    }
    load_listed(group, listed, positions, keys);
}

FUNCTION void stage_keys(Group group, Listed listed, Word keys[ITEMS])
{
    EACH_ITEM (item)
        on_chip.words[listed.first + item * WARP_SIZE] = keys[item];
}

#define SOURCE_VALUE_BYTES (uses(METHOD_PLAIN) ? 4u : pass.source_value_bytes)
#define TARGET_VALUE_BYTES (uses(METHOD_PLAIN) ? 4u : pass.target_value_bytes)
#define TARGET_STRIDE (uses(METHOD_PLAIN) ? 1u : max(pass.target_inner, 1u))
#define HAS_VALUES (uses(METHOD_VALUES) && pass.target_value_bytes != 0u)
#define HAS_PAYLOAD (HAS_VALUES && (uses(METHOD_RUNS) || pass.source_value_bytes != 0u))

FUNCTION Address value_word_at(Group group, Listed listed, u32 position, u32 word)
{
    return word_at(buffers[SOURCE_VALUES] + listed.row.source * SOURCE_VALUE_BYTES, word) +
           u64(position) * SOURCE_STRIDE * SOURCE_VALUE_BYTES;
}

FUNCTION void load_values(Group group, Listed listed, u32 positions[ITEMS], u32 word,
                          INOUT u32 values[ITEMS])
{
    if (HAS_PAYLOAD && IS_HELD(0u)) {
        EACH_ITEM (item)
            values[item] = load_u32(value_word_at(group, listed, positions[item], word));
    }
}

// The slots from `first` to `end` go to the target, where slot 0 has the `place`. With `goes_back`,
// every slot is also stored where its key came from, by the thread that loaded it.
STRUCT(Leaving)
{
    Address keys;
    Address values;
    u32 place;
    u32 first;
    u32 end;
    bool goes_back;
};

#define KEY_COLUMN 2u // 0 and 1 are the words of the values

// At `ahead` elements from the addresses.
FUNCTION void write_slot(Group group, Address key, Address value, u32 ahead, u32 column, u32 index,
                         Word word)
{
    const u64 elements = u64(ahead) * TARGET_STRIDE;
    const u32 value_word = column == KEY_COLUMN ? index : u32(word);
    if (column == KEY_COLUMN && !has_flag(DROPS_KEYS))
        store_key(group, key + elements * KEY_BYTES, word);
    if (column == KEY_COLUMN && (HAS_PAYLOAD || !HAS_VALUES))
        return;
    if (TARGET_VALUE_BYTES == 8u && SOURCE_VALUE_BYTES != 8u)
        store_u64(value + elements * 8u, u64(value_word));
    else
        store_u32(word_at(value + elements * TARGET_VALUE_BYTES, column % KEY_COLUMN), value_word);
}

FUNCTION void put_back(Group group, Listed listed, u32 positions[ITEMS], u32 column, Word flip)
{
    renew(listed.row.source);
    const Address keys = buffers[SOURCE_KEYS] + listed.row.source * KEY_BYTES;
    EACH_ITEM (item) {
        const u32 origin = u32(on_chip.origins[listed.first + item * WARP_SIZE]);
        if (IS_HELD(item) && column == KEY_COLUMN)
            store_key(group, keys + u64(positions[item]) * KEY_BYTES, on_chip.words[origin] ^ flip);
        else if (IS_HELD(item))
            store_u32(value_word_at(group, listed, positions[item], column),
                      u32(on_chip.words[origin]));
    }
}

// Writes the list's words, with these bits flipped. With the keys go their indices, if they are the
// values. It ends in a barrier.
FUNCTION void write_column(Group group, Listed listed, Leaving leaving, u32 positions[ITEMS],
                           u32 column, Word flip)
{
    FOR_FEW (u32 first = leaving.first + THREAD; first < leaving.end;
             first += ROUNDS_AT_A_TIME * GROUP_SIZE) {
        const u64 element = listed.row.target + u64(leaving.place + first) * TARGET_STRIDE;
        const Address key = leaving.keys + element * KEY_BYTES;
        const Address value = leaving.values + element * TARGET_VALUE_BYTES;
        u32 origins[ROUNDS_AT_A_TIME];
        Word words[ROUNDS_AT_A_TIME];
        REPEAT (turn, ROUNDS_AT_A_TIME) {
            origins[turn] = 0u;
            if (turn * GROUP_SIZE < leaving.end - first)
                origins[turn] = u32(on_chip.origins[first + turn * GROUP_SIZE]);
            words[turn] = on_chip.words[origins[turn]] ^ flip;
        }
        REPEAT (turn, ROUNDS_AT_A_TIME) {
            if (turn * GROUP_SIZE < leaving.end - first)
                write_slot(group, key, value, turn * GROUP_SIZE, column,
                           listed.begin + origins[turn], words[turn]);
        }
    }
    if (leaving.goes_back)
        put_back(group, listed, positions, column, flip);
    group_barrier();
}

// Takes the first word of the thread's values. Each word passes through the list's slots.
FUNCTION void write_values(Group group, Listed listed, Leaving leaving, u32 positions[ITEMS],
                           u32 values[ITEMS])
{
    const u32 words = HAS_PAYLOAD ? min(SOURCE_VALUE_BYTES, TARGET_VALUE_BYTES) / 4u : 0u;
    FOR_FEW (u32 word = 0u; word < words; word++) {
        if (word > 0u)
            load_values(group, listed, positions, word, values);
        if (IS_HELD(0u)) {
            EACH_ITEM (item)
                on_chip.words[listed.first + item * WARP_SIZE] = Word(values[item]);
        }
        group_barrier();
        write_column(group, listed, leaving, positions, word % KEY_COLUMN, Word(0));
    }
}
