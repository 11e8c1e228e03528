/* Random numbers of given laws. libm may differ between machines, so these use basic arithmetic. */
#ifndef SB_INPUT_VARIATES_H
#define SB_INPUT_VARIATES_H

#include <stddef.h>
#include <stdint.h>

/* For powers within +-700. */
double sb_portable_exp(double power);

enum { SB_MOST_NORMALS = 256 };
/* One for each word. Many at once take a fraction of the time, since none waits for another. */
void sb_standard_normals(const uint64_t *words, size_t count, double *normals);
/* From 1 to below 2^octaves, with a chance that goes as 1 / value. */
uint64_t sb_zipf(uint64_t state, uint64_t octaves);

/* Evenly over [0, 1). */
static inline double sb_fraction(uint64_t word)
{
    return (double)(int64_t)(word >> 11) * 0x1p-53;
}

#endif
