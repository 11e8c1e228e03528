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

/* Folds a string into a running digest. */
static inline uint64_t sb_digest_text(uint64_t digest, const char *text)
{
    do {
        digest = sb_random_at(digest, (unsigned char)*text);
    } while (*text++);
    return digest;
}

#endif
