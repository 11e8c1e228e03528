// A partition sort gives up on keys that it cannot spread evenly, and raises a flag in its state.
// A radix sort is queued behind it as a predicated fallback, whose launches return at once unless
// the flag is up.

FUNCTION bool has_given_up(Group group)
{
    return load_u32(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP)) != 0u;
}

FUNCTION void give_up(Group group)
{
    raise_in_memory(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP), 1u);
}

// For a kernel that itself asks has_given_up, whose threads must all get the same answer.
FUNCTION void give_up_late(Group group)
{
    raise_in_memory(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP_LATE), 1u);
}

FUNCTION bool is_idle_fallback(Group group)
{
    return pass.mode == MODE_FALLBACK &&
           load_u64(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP)) == u64(0);
}
