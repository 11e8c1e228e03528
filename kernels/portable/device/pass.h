/* The arguments of every kernel. The host, GLSL and OpenCL C all read this file. */
#ifndef SORTBENCH_PORTABLE_PASS_H
#define SORTBENCH_PORTABLE_PASS_H

#define DIGIT_BITS 8u
#define DIGITS 256u

/* In place of an `inner`: each row starts at its offset. */
#define BY_OFFSETS 0u

/* How a program does its work, where it knows two ways. */
#define METHOD_PORTABLE 0u
#define METHOD_BALLOTS 1u /* radix: subgroup ballots rank the digits */
#define METHOD_BINS 1u    /* filter: candidates are sorted through bins */

/* The words that radix select keeps for each piece: its digit counts, then its state. */
#define SELECT_RECORD_WORDS (DIGITS + 8u)

/* With six addresses it fills the 128 bytes of push constants that every Vulkan device has. */
STRUCT(Pass)
{
    u64 key_flip;     /* the sign bit of signed integers, and every bit again if descending */
    u64 key_infinity; /* 0 for integers */
    u32 key_bytes;
    u32 source_value_bytes; /* 0 makes a key's position its value */
    u32 target_value_bytes; /* 0 for bare keys */

    u32 rows;   /* counting each column of a strided tensor as a row */
    u32 ragged; /* lengths come from the offsets, and are cut to n */
    u32 n;      /* the source is (rows, n, source_inner) */
    u32 keep;   /* the target is (rows, keep, target_inner); later places are dropped */
    u32 source_inner;
    u32 target_inner;

    /* Which work a group does: see rows.inc. */
    u32 first_group;
    u32 piece_length;
    u32 span;
    u32 shortest;
    u32 longest;

    /* Each kernel says what it takes these to mean. */
    u32 step;
    u32 width;
};

#endif
