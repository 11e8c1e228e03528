// What a group of a top-k goes through: keys of a row, or the entries of its pool.
//
// The pieces of a long row share a pool in the table, with room for k entries from each. Those that
// share a guess also have a record in FILTER_RECORDS, of two entries' size: the bound, and then the
// pool's count.

STRUCT(Stream)
{
    Row row;
    u64 pool; // the index of its first entry
    bool pooled;
    u32 phase; // the filter's
    u32 begin;
    u32 end;
};

FUNCTION u64 record_of(Piece piece)
{
    return 2u * u64(piece.first_slot);
}

FUNCTION Address pool_count_at(Group group, Piece piece)
{
    return buffers[FILTER_RECORDS] + (record_of(piece) + 1u) * ENTRY_BYTES;
}

FUNCTION Stream keys_of(Group group, Piece piece)
{
    Stream stream;
    stream.row = piece.row;
    stream.pool = u64(piece.first_slot) * min(pass.keep, pass.n);
    stream.pooled = false;
    stream.begin = piece.begin;
    stream.end = piece.end;
    return stream;
}

// Loads the items at first, first + spacing and so on. Those from `end` on repeat the last.
FUNCTION void load_items(Group group, Stream stream, u32 first, u32 spacing, u32 end,
                         OUT Word ordinals[ITEMS], OUT u32 positions[ITEMS])
{
    if (uses(METHOD_SHARING) && stream.pooled) {
        EACH_ITEM (item) {
            const Entry entry =
                load_entry(buffers[TABLE], stream.pool + min(first + item * spacing, end - 1u));
            ordinals[item] = ordinal_in(entry);
            positions[item] = position_in(entry);
        }
    } else {
        load_ordinals(group, stream.row, first, spacing, end, ordinals);
        EACH_ITEM (item)
            positions[item] = first + item * spacing;
    }
}
