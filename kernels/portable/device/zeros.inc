// Sparse floats have more zeros than a bucket holds. If a sample of bare keys has many, and no -0,
// the partition sort only counts them. Its first scatter *drops* them, its finish leaves a gap,
// and partition_restore.kernel fills that.

#define MANY_SAMPLED_ZEROS 64u
#define MAY_BE_SHORT (HAS_WINDOWS || uses(METHOD_ZEROS)) // so that some groups have no work

FUNCTION bool drops_zeros(Group group)
{
    return uses(METHOD_ZEROS) && keys_are_floats(group) &&
           load_u32(word_at(buffers[PARTITION_STATE], STATE_SAMPLED_ZEROS)) >= MANY_SAMPLED_ZEROS &&
           load_u32(word_at(buffers[PARTITION_STATE], STATE_NEGATIVE_ZERO)) == 0u;
}

// Once they are counted.
FUNCTION u32 dropped_zeros(Group group)
{
    return uses(METHOD_ZEROS) ? load_u32(word_at(buffers[PARTITION_STATE], STATE_DROPPED)) : 0u;
}

#define ZERO_ORDINAL (SIGN_BIT ^ Word(pass.key_flip))

// After the first scatter the keys are ordinals, and their row is shorter.
FUNCTION Piece without_dropped(Group group, Piece piece)
{
    if (!uses(METHOD_ZEROS) || keys_are_floats(group))
        return piece;
    piece.row.size -= dropped_zeros(group);
    piece.count = divide_up(piece.row.size, piece.spacing);
    piece.end = piece.begin < piece.row.size ? min(piece.end, piece.row.size) : 0u;
    return piece;
}
