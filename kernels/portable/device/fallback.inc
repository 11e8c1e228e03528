// A partition sort gives up on keys that it cannot spread evenly. The sample sort, or else the
// radix sort, is queued behind it as a predicated fallback: its row is a window whose length is 0
// until then.

FUNCTION bool has_given_up(Group group)
{
    return load_u32(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP)) != 0u;
}

// For a kernel that itself asks has_given_up, whose threads must all get the same answer.
FUNCTION void give_up_late(Group group)
{
    raise_in_memory(word_at(buffers[PARTITION_STATE], STATE_FALLBACK_LENGTH),
                    length_of_row(group, 0u));
}

FUNCTION void give_up(Group group)
{
    raise_in_memory(word_at(buffers[PARTITION_STATE], STATE_GAVE_UP), 1u);
    give_up_late(group);
}
