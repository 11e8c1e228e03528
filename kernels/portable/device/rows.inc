// Where rows lie, and how they are shared out.
//
// With pass.piece_length 0, work item w is row w, if its length is from pass.shortest to
// pass.longest. Otherwise the rows that are longer than piece_length are cut into pieces. Each
// piece has a slot, its place in the tables in scratch, and a work item stands for pass.span
// pieces in a row.
//
// A ragged row's first slot is its offset over half a piece. That leaves some slots idle, but no
// two long rows overlap, and nothing has to be counted beforehand.
//
// Windows get the launches and slots of rows of n keys. If those are cut into pieces, so is every
// window, even if it makes just one. From here on, a row is its window.

#define FIXED_PIECES 0u
#define HAS_WINDOWS has_flag(HAS_LENGTHS | HAS_STARTS)
#define SOURCE_STRIDE (uses(METHOD_PLAIN) ? 1u : max(pass.source_inner, 1u))

STRUCT(Row)
{
    u64 source; // the first element's index in the source buffers
    u64 target;
    u32 size;   // its length; 0 if the row is not this pass's, or need not be read
    u32 unread; // its length in that last case
    u32 padded; // the places from `size` up to this one are left to pad_places
};

STRUCT(Piece)
{
    Row row;
    u32 row_index;
    u32 begin; // positions in the row; both 0 if there is nothing to do
    u32 end;
    u32 index; // among the row's pieces
    u32 count;
    u32 spacing; // the length of all but the last
    u32 first_slot;
};

FUNCTION u64 offset_of(Group group, u32 row)
{
    return load_u64(buffers[OFFSETS] + u64(row) * 8u);
}

FUNCTION u64 start_of_row(Group group, u32 row, u32 pitch, u32 inner, u32 gap)
{
    const u64 own_gap = uses(METHOD_PADDED) ? u64(gap) : u64(0);
    if (inner == 1u)
        return u64(row) * pitch + row * own_gap;
    if (inner == BY_OFFSETS)
        return offset_of(group, row);
    return u64(row - row % inner) * pitch + row % inner + row / inner * own_gap;
}

// Reads a signed start or length, and clamps it.
FUNCTION u32 load_clamped(Group group, Address numbers, u32 row, u32 greatest)
{
    const u32 number = load_u32(word_at(numbers, row));
    return number >= 0x80000000u ? 0u : min(number, greatest);
}

FUNCTION u32 start_of_window(Group group, u32 row)
{
    return has_flag(HAS_STARTS) ? load_clamped(group, buffers[STARTS], row, pass.n) : 0u;
}

FUNCTION u32 length_of_row(Group group, u32 row)
{
    if (row >= pass.rows)
        return 0u;
    u32 length = pass.n;
    if (pass.mode == MODE_RAGGED)
        length = min(u32(offset_of(group, row + 1u) - offset_of(group, row)), pass.n);
    if (has_flag(HAS_LENGTHS))
        length = load_clamped(group, buffers[LENGTHS], row, pass.n);
    length = min(length, pass.n - start_of_window(group, row));
    return length >= pass.shortest && length <= pass.longest ? length : 0u;
}

FUNCTION Row row_at(Group group, u32 index)
{
    Row row;
    const u32 existing = min(index, pass.rows - 1u);
    const u32 start = start_of_window(group, existing);
    row.source = start_of_row(group, existing, pass.n, pass.source_inner, pass.source_gap) + start;
    row.target = start_of_row(group, existing, pass.keep, pass.target_inner, pass.target_gap) +
                 (has_flag(KEEPS_START) ? start : 0u);
    row.size = length_of_row(group, index);
    row.unread = has_flag(SKIPS_SHORT_ROWS) && row.size <= pass.keep ? row.size : 0u;
    row.size -= row.unread;
    row.padded = has_flag(PADS) && index < pass.rows ? pass.keep : row.unread;
    return row;
}

// The last row that starts at or before `element`, or row 0.
FUNCTION u32 row_holding(Group group, u64 element)
{
    u32 low = 0u;
    u32 high = pass.rows;
    while (high - low > 1u) {
        const u32 middle = low + (high - low) / 2u;
        if (offset_of(group, middle) <= element)
            low = middle;
        else
            high = middle;
    }
    return low;
}

FUNCTION Piece whole_row(Group group, u32 work)
{
    Piece piece;
    piece.row = row_at(group, work);
    piece.row_index = work;
    piece.begin = 0u;
    piece.end = piece.row.size;
    piece.index = 0u;
    piece.count = 1u;
    piece.spacing = piece.row.size;
    piece.first_slot = 0u;
    return piece;
}

// A short window's pieces shrink, in steps of `least` keys, so that it still gets many groups.
FUNCTION Piece share_of_row(Group group, u32 work, u32 least)
{
    Piece piece;
    u32 row;
    if (pass.mode == MODE_RAGGED) {
        const u32 half_piece = pass.piece_length / 2u;
        row = row_holding(group, (u64(work) + 1u) * half_piece - 1u);
        piece.first_slot = u32(offset_of(group, row) / half_piece);
        piece.index = work - piece.first_slot;
    } else {
        const u32 count = divide_up(pass.n, pass.piece_length);
        const u32 launched = divide_up(count, pass.span);
        // Neighbouring columns share cache lines, so they run together.
        const bool strided = max(pass.source_inner, pass.target_inner) > 1u;
        row = strided ? work % pass.rows : work / launched;
        piece.first_slot = row * count;
        piece.index = (strided ? work / pass.rows : work % launched) * pass.span;
    }
    piece.row = row_at(group, row);
    piece.row_index = row;
    piece.spacing = pass.piece_length;
    if (HAS_WINDOWS && least != FIXED_PIECES && piece.row.size < pass.n) {
        const u32 even = divide_up(piece.row.size, divide_up(pass.n, pass.piece_length));
        piece.spacing = min(max(divide_up(even, least), 1u) * least, pass.piece_length);
    }
    if (pass.mode == MODE_RAGGED && piece.row.unread <= pass.piece_length)
        piece.row.padded = 0u;
    piece.count = divide_up(piece.row.size, piece.spacing);
    const bool busy = (piece.count > 1u || HAS_WINDOWS) && piece.index < piece.count &&
                      piece.index % pass.span == 0u;
    piece.begin = busy ? piece.index * piece.spacing : 0u;
    piece.end = busy ? piece.begin + min(piece.spacing, piece.row.size - piece.begin) : 0u;
    return piece;
}

FUNCTION Piece piece_of_row(Group group, u32 work)
{
    return share_of_row(group, work, FIXED_PIECES);
}

FUNCTION Piece locate(Group group, u32 work, u32 least)
{
    if (pass.piece_length == 0u)
        return whole_row(group, work);
    return share_of_row(group, work, least);
}

// A pass over one row may launch fewer groups than it has pieces, in a grid-stride loop. That
// keeps neighbouring pieces together in time, so that the cache joins the sectors that they share.
FUNCTION Piece next_piece(Group group, Piece piece)
{
    piece.index += LAUNCHED_GROUPS;
    const bool busy = uses(METHOD_GRID_STRIDE) && pass.rows == 1u && pass.mode != MODE_RAGGED &&
                      piece.index < piece.count;
    piece.begin = busy ? piece.index * pass.piece_length : 0u;
    piece.end = busy ? piece.begin + min(pass.piece_length, piece.row.size - piece.begin) : 0u;
    return piece;
}

FUNCTION u32 slot_of(Piece piece)
{
    return piece.first_slot + piece.index;
}

FUNCTION u64 source_element(Group group, Row row, u32 position)
{
    return row.source + u64(position) * SOURCE_STRIDE;
}

FUNCTION u64 target_element(Group group, Row row, u32 place)
{
    return row.target + u64(place) * max(pass.target_inner, 1u);
}

FUNCTION Word key_at(Group group, Row row, u32 position)
{
    return load_key(group, buffers[SOURCE_KEYS] + source_element(group, row, position) * KEY_BYTES);
}

// Loads the keys at first, first + spacing and so on. Positions from `end` on repeat the last key.
FUNCTION void load_keys(Group group, Row row, u32 first, u32 spacing, u32 end, OUT Word keys[ITEMS])
{
    const Address start = buffers[SOURCE_KEYS] + source_element(group, row, first) * KEY_BYTES;
    if (SOURCE_STRIDE == 1u && first + (ITEMS - 1u) * spacing < end) {
        EACH_ITEM (item)
            keys[item] = load_key(group, start + item * spacing * KEY_BYTES);
        return;
    }
    // Clamping each position would take a register pair for each address.
    const Word last = key_at(group, row, end - 1u);
    const u64 pitch = u64(spacing) * SOURCE_STRIDE * KEY_BYTES;
    const u32 left = end - min(first, end);
    Address address = start;
    EACH_ITEM (item) {
        keys[item] = Word(0);
        if (item * spacing < left)
            keys[item] = load_key(group, address);
        address += pitch;
    }
    EACH_ITEM (item)
        keys[item] = item * spacing < left ? keys[item] : last;
}

FUNCTION void load_ordinals(Group group, Row row, u32 first, u32 spacing, u32 end,
                            OUT Word ordinals[ITEMS])
{
    load_keys(group, row, first, spacing, end, ordinals);
    turn_into_ordinals(group, ordinals);
}

FUNCTION void store_item(Group group, u64 element, Word key, u64 value)
{
    if (!has_flag(DROPS_KEYS))
        store_key(group, buffers[TARGET_KEYS] + element * KEY_BYTES, key);
    if (pass.target_value_bytes == 4u)
        store_u32(buffers[TARGET_VALUES] + element * 4u, u32(value));
    else if (pass.target_value_bytes == 8u)
        store_u64(buffers[TARGET_VALUES] + element * 8u, value);
}

FUNCTION u64 value_at(Group group, u64 element, u32 position)
{
    if (pass.source_value_bytes == 4u)
        return u64(load_u32(buffers[SOURCE_VALUES] + element * 4u));
    if (pass.source_value_bytes == 8u)
        return load_u64(buffers[SOURCE_VALUES] + element * 8u);
    return u64(position);
}

// Copies a key and its value from the source to their place in the target.
FUNCTION void emit(Group group, Row row, u32 position, u32 place)
{
    const u64 from = source_element(group, row, position);
    const Word key = has_flag(DROPS_KEYS) ? Word(0) : key_at(group, row, position);
    store_item(group, target_element(group, row, place), key, value_at(group, from, position));
}

// Of the places first, first + spacing and so on before `end`, writes those that get no key.
FUNCTION void pad_places(Group group, Row row, u32 first, u32 spacing, u32 end)
{
    if (!uses(METHOD_PADDED) || row.size >= min(end, row.padded))
        return;
    FOR_FEW (u32 place = first; place < min(end, row.padded); place += spacing) {
        if (place >= row.size)
            store_item(group, target_element(group, row, place), Word(0),
                       place < row.unread ? u64(place) : ~u64(0));
    }
}

FUNCTION void pad_row(Group group, Row row)
{
    pad_places(group, row, THREAD, GROUP_SIZE, pass.keep);
}

// Each piece that a row of n keys would have, busy or not, takes the places at its own positions.
FUNCTION void pad_piece(Group group, Piece piece)
{
    const u64 begin = u64(piece.index) * pass.piece_length;
    if (begin < piece.row.padded)
        pad_places(group, piece.row, u32(begin) + THREAD, GROUP_SIZE,
                   u32(begin) + min(pass.piece_length, pass.keep - u32(begin)));
}
