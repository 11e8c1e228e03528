/* Seeded randomness from integer arithmetic alone, so that it is the same on every machine. */
#ifndef SB_BASE_RANDOM_H
#define SB_BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64's finaliser (Steele, Lea and Flood, 2014). It is one to one. */
static inline uint64_t sb_mix(uint64_t word)
{
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31);
}

/* Word `counter` of a stream, in any order: this is what makes results independent of threads. */
static inline uint64_t sb_random_at(uint64_t stream, uint64_t counter)
{
    return sb_mix(stream + (counter + 1) * 0x9e3779b97f4a7c15U);
}

static inline uint64_t sb_random_next(uint64_t *state)
{
    *state = sb_random_at(*state, 0);
    return *state;
}

/* Maps a random word evenly onto 0 to bound - 1. */
static inline uint64_t sb_below(uint64_t word, uint64_t bound)
{
    return (uint64_t)(((unsigned __int128)word * bound) >> 64);
}

static inline uint64_t sb_draw_below(uint64_t bound, uint64_t *state)
{
    return sb_below(sb_random_next(state), bound);
}

/* `number` is at least 1. */
static inline uint64_t sb_floor_log2(uint64_t number)
{
    return 63 - (uint64_t)__builtin_clzll(number);
}

/* From 1 to `most`, with each octave as likely as the next. */
static inline uint64_t sb_draw_size(uint64_t most, uint64_t *state)
{
    const uint64_t first = (uint64_t)1 << sb_draw_below(sb_floor_log2(most) + 1, state);
    const uint64_t left = most - first + 1;
    return first + sb_draw_below(first < left ? first : left, state);
}

static inline void sb_swap(uint64_t *left, uint64_t *right)
{
    const uint64_t kept = *left;
    *left = *right;
    *right = kept;
}

/* Folds a string into a running digest. */
static inline uint64_t sb_digest_text(uint64_t digest, const char *text)
{
    do {
        digest = sb_random_at(digest, (unsigned char)*text);
    } while (*text++);
    return digest;
}

#endif
