// The sample sort's tables in scratch, which say where the runs lie. A tile has SPLIT_TILE keys,
// and its *parts* are the buckets or batches that it was split into.

#include "sampling.inc"

#define ROW_TILES divide_up(pass.n, SPLIT_TILE)
#define BATCH_BITS arguments.batch_bits
#define BATCHES (((arguments.buckets - 1u) >> BATCH_BITS) + 1u)

// A window that is short enough for one split, though n needs two.
#define is_split_once(row) (HAS_WINDOWS && (row).size <= pass.piece_length)

FUNCTION u32 buckets_of(Group group, u32 row)
{
    return HAS_WINDOWS ? position_in(load_entry(splitters_of(group, row), u64(0)))
                       : arguments.buckets;
}

// The keys that a split ordered a tile at a time: a row, or one of its batches.
STRUCT(Tiles)
{
    u32 offset; // in the row
    u32 size;
    u32 first_slot;
    u32 parts;
};

FUNCTION Tiles tiles_of_row(Row row, u32 parts)
{
    Tiles tiles;
    tiles.offset = 0u;
    tiles.size = row.size;
    tiles.first_slot = 0u;
    tiles.parts = parts;
    return tiles;
}

STRUCT(Tables)
{
    Address run_starts; // for each slot: where each part's run starts in the tile, and their end
    Address batches;    // for each: its offset and its size
    Address slots;      // for each of theirs: the batch, and the row's tile that has its first key
    Address indices;    // for each batch and tile of the row: how many of its keys lie earlier
    Address starts;     // and a copy of its run's start, since the slots are used again
};

FUNCTION Tables tables_of(Group group, u32 row)
{
    const u32 row_tiles = ROW_TILES;
    Tables tables;
    tables.run_starts =
        buffers[TABLE] + u64(row) * SAMPLE_TABLE_BYTES(row_tiles, BATCHES, BATCH_BITS);
    tables.batches = tables.run_starts + RUN_START_BYTES(row_tiles, BATCHES, BATCH_BITS);
    tables.slots = word_at(tables.batches, 2u * BATCHES);
    tables.indices = word_at(tables.slots, 2u * (row_tiles + BATCHES));
    tables.starts = word_at(tables.indices, row_tiles * BATCHES);
    return tables;
}

FUNCTION Tiles tiles_of_batch(Group group, Tables tables, u32 batch)
{
    Tiles tiles;
    tiles.offset = load_u32(word_at(tables.batches, 2u * batch));
    tiles.size = load_u32(word_at(tables.batches, 2u * batch + 1u));
    tiles.first_slot = tiles.offset / SPLIT_TILE + batch;
    tiles.parts = 1u << BATCH_BITS;
    return tiles;
}

FUNCTION Address run_start_at(Tables tables, Tiles tiles, u32 tile, u32 part)
{
    return tables.run_starts +
           2u * ((tiles.first_slot + tile) * RUN_STARTS_FOR(tiles.parts) + part);
}

// A part's keys in one tile.
STRUCT(Run)
{
    u32 start;
    u32 size;
};

FUNCTION Run run_at(Group group, Tables tables, Tiles tiles, u32 tile, u32 part)
{
    Run found;
    found.start = 0u;
    found.size = 0u;
    if (u64(tile) * SPLIT_TILE < tiles.size) {
        found.start = load_u16(run_start_at(tables, tiles, tile, part));
        found.size = load_u16(run_start_at(tables, tiles, tile, part + 1u)) - found.start;
    }
    return found;
}
