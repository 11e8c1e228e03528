// Short rows packed into a tile, each padded to a power of two. Needs `u32 busy` on chip.

FUNCTION u32 packed_position(Group group, u32 place)
{
    return place & ((1u << arguments.row_bits) - 1u);
}

FUNCTION u32 packed_row(Group group, u32 place)
{
    return GROUP * (TILE >> arguments.row_bits) + (place >> arguments.row_bits);
}

// Ragged rows are packed once for each class of lengths, and a tile may hold none of the class.
FUNCTION bool tile_has_work(Group group)
{
    if (THREAD == 0u)
        on_chip.busy = pass.mode == MODE_RAGGED ? 0u : 1u;
    group_barrier();
    if (pass.mode == MODE_RAGGED) {
        for (u32 place = THREAD << arguments.row_bits; place < TILE;
             place += GROUP_SIZE << arguments.row_bits) {
            if (length_of_row(group, packed_row(group, place)) != 0u)
                raise_on_chip(on_chip.busy, 1u);
        }
    }
    group_barrier();
    return on_chip.busy != 0u;
}

// Padding takes the last ordinal, and its positions put it behind real keys of that ordinal.
FUNCTION Word packed_ordinal(Group group, u32 place)
{
    const Row row = row_at(group, packed_row(group, place));
    const u32 position = packed_position(group, place);
    return position < row.size ? ordinal_of(group, key_at(group, row, position)) : WORD_MAX;
}

FUNCTION void emit_packed(Group group, u32 position, u32 place)
{
    const Row row = row_at(group, packed_row(group, place));
    if (packed_position(group, place) < min(row.size, pass.keep))
        emit(group, row, position, packed_position(group, place));
    pad_places(group, row, packed_position(group, place), 1u, packed_position(group, place) + 1u);
}
