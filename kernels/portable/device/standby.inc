// A partition sort gives up on keys that it cannot spread evenly, and raises a flag at `offsets`.
// The passes of a radix sort stand by behind it, and do nothing unless it has.

FUNCTION bool has_given_up(Group group)
{
    return load_u32(word_at(buffers.offsets, STATE_GAVE_UP)) != 0u;
}

FUNCTION void give_up(Group group)
{
    raise_in_memory(word_at(buffers.offsets, STATE_GAVE_UP), 1u);
}

// For a kernel that itself asks has_given_up, whose threads must all get the same answer.
FUNCTION void give_up_late(Group group)
{
    raise_in_memory(word_at(buffers.offsets, STATE_GAVE_UP_LATE), 1u);
}

FUNCTION bool stands_idle(Group group)
{
    return pass.mode == MODE_STANDBY && load_u64(buffers.offsets) == u64(0);
}
