/* The arguments of every kernel. The host, GLSL and OpenCL C all read this file. */
#ifndef SORTBENCH_PORTABLE_PASS_H
#define SORTBENCH_PORTABLE_PASS_H

#define DIGIT_BITS 8u
#define DIGITS 256u

#define MODE_DENSE 0u
#define MODE_RAGGED 1u  /* lengths come from the offsets, and are cut to n */
#define MODE_STANDBY 2u /* dense, and only if a partition sort gave up */

/* In place of an `inner`: each row starts at its offset. */
#define BY_OFFSETS 0u

/* How a program does its work, where it knows two ways. */
#define METHOD_PORTABLE 0u
#define METHOD_BALLOTS 1u /* radix: subgroup ballots rank the digits */
#define METHOD_BINS 1u    /* filter: candidates are sorted through bins */

/* The words that radix select keeps for each piece: its digit counts, then its state. */
#define SELECT_RECORD_WORDS (DIGITS + 8u)

/* The words of a partition sort's state. The first two are read together. */
#define STATE_GAVE_UP 0u
#define STATE_GAVE_UP_LATE 1u
#define STATE_INVERTED_LEAST 2u
#define STATE_GREATEST 3u
#define STATE_CROWDED 4u
#define STATE_WORDS 64u

/* With 512 threads, these cells and counts together fill 48 KiB on chip. Floats of both signs span
 * just over 2^31 ranks, so a few more than 2048 cells give eight to each power of two. */
#define CELLS_PER_THREAD 5u
#define COUNT_WORDS_PER_THREAD 18u
#define SAMPLE_RUN 8u /* one memory sector */

/* Rows that are transposed together. */
#define BLOCK_ROWS 32u

/* With six addresses it fills the 128 bytes of push constants that every Vulkan device has. */
STRUCT(Pass)
{
    u64 key_flip;     /* the sign bit of signed integers, and every bit again if descending */
    u64 key_infinity; /* 0 for integers */
    u32 key_bytes;
    u32 source_value_bytes; /* 0 makes a key's position its value */
    u32 target_value_bytes; /* 0 for bare keys */

    u32 rows; /* counting each column of a strided tensor as a row */
    u32 mode;
    u32 n;    /* the source is (rows, n, source_inner) */
    u32 keep; /* the target is (rows, keep, target_inner); later places are dropped */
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
