// What each piece of a radix select keeps in the table between runs.

#define SHORTEST_PIECE 8192u // the same for both programs, whatever their tiles

#define RECORD_PREFIX DIGITS
#define RECORD_TIES_WANTED (DIGITS + 2u)
#define RECORD_BETTER (DIGITS + 3u)
#define RECORD_TIES (DIGITS + 4u)

FUNCTION Address record_word(Group group, u32 slot, u32 word)
{
    return word_at(buffers[TABLE], u64(slot) * SELECT_RECORD_WORDS + word);
}

// The cut after `digits` digits.
FUNCTION Cut load_cut(Group group, Piece piece, u32 digits)
{
    const u32 slot = slot_of(piece);
    Cut cut = no_cut(min(pass.keep, piece.row.size));
    if (digits > 0u) {
        cut.prefix = Word(load_u64(record_word(group, slot, RECORD_PREFIX)));
        cut.mask = WORD_MAX << shift_of(group, digits - 1u);
        cut.ties_wanted = load_u32(record_word(group, slot, RECORD_TIES_WANTED));
    }
    return cut;
}
