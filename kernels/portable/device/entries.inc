// An entry is an ordinal and its position in the row. No two are equal, so any sort of them is
// stable.

#define NO_POSITION (~0u)

#if WIDE_KEYS

// Three words, since a u64 would pad it to four on chip.
STRUCT(Entry)
{
    u32 high;
    u32 low;
    u32 position;
};
#define ENTRY_BYTES 16u

FUNCTION Entry make_entry(Word ordinal, u32 position)
{
    Entry entry;
    entry.high = u32(ordinal >> 32);
    entry.low = u32(ordinal);
    entry.position = position;
    return entry;
}

FUNCTION Word ordinal_in(Entry entry)
{
    return u64(entry.high) << 32 | entry.low;
}

FUNCTION u32 position_in(Entry entry)
{
    return entry.position;
}

FUNCTION bool precedes(Entry first, Entry second)
{
    return ordinal_in(first) < ordinal_in(second) ||
           (ordinal_in(first) == ordinal_in(second) && first.position < second.position);
}

FUNCTION Entry load_entry(Address entries, u64 index)
{
    const Address address = entries + index * ENTRY_BYTES;
    return make_entry(load_u64(address), load_u32(address + 8u));
}

FUNCTION void store_entry(Address entries, u64 index, Entry entry)
{
    const Address address = entries + index * ENTRY_BYTES;
    store_u64(address, ordinal_in(entry));
    store_u32(address + 8u, entry.position);
}

#else

#define Entry u64
#define ENTRY_BYTES 8u

FUNCTION Entry make_entry(Word ordinal, u32 position)
{
    return u64(ordinal) << 32 | position;
}

FUNCTION Word ordinal_in(Entry entry)
{
    return u32(entry >> 32);
}

FUNCTION u32 position_in(Entry entry)
{
    return u32(entry);
}

FUNCTION bool precedes(Entry first, Entry second)
{
    return first < second;
}

FUNCTION Entry load_entry(Address entries, u64 index)
{
    return load_u64(entries + index * ENTRY_BYTES);
}

FUNCTION void store_entry(Address entries, u64 index, Entry entry)
{
    store_u64(entries + index * ENTRY_BYTES, entry);
}

#endif

FUNCTION Entry last_entry()
{
    return make_entry(WORD_MAX, NO_POSITION);
}

// The last entry that has this coarse ordinal.
FUNCTION Entry last_entry_of(u32 coarse)
{
    return make_entry(~(Word(~coarse) << FINE_BITS), NO_POSITION);
}

FUNCTION Entry earlier_of(Entry first, Entry second)
{
    if (precedes(second, first))
        return second;
    return first;
}

// The key is read again only if its ordinal does not give it back.
FUNCTION Word key_in(Group group, Row row, Entry entry)
{
    const Word key = key_of(group, ordinal_in(entry));
    if (!has_flag(DROPS_KEYS) && (HAS_BIT_RANGE || is_special(group, key)))
        return key_at(group, row, position_in(entry));
    return key;
}

// Writes a winner of top-k and its index.
FUNCTION void emit_entry(Group group, Row row, Entry entry, u32 place)
{
    store_item(group, target_element(group, row, place), key_in(group, row, entry),
               u64(position_in(entry)));
}

// The later entry of a pair in a step of a bitonic network, whose partner is `stride` away or its
// mirror image.
FUNCTION u32 later_of_pair(u32 pair, u32 stride)
{
    return pair + (pair & ~(stride - 1u)) + stride;
}
