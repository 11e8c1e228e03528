// The backend's own kernels. `never` is 0, which the compiler cannot know, so it keeps the work.

// memory.c sizes its launches by the same number.
#define VECTORS_PER_THREAD 8

// Reads memory once, for the read roof and to flush caches.
kernel void read_once(global uint4 *source, ulong count, uint never)
{
    const ulong first = get_group_id(0) * get_local_size(0) * VECTORS_PER_THREAD + get_local_id(0);
    uint4 folded = 0;
    for (uint item = 0; item < VECTORS_PER_THREAD; item++)
        folded ^= source[min(first + item * get_local_size(0), count - 1)];
    if ((folded.x ^ folded.y ^ folded.z ^ folded.w) & never)
        source[0] = folded;
}

// Keeps the queue busy for a time in proportion to `rounds`.
kernel void delay(global uint *nowhere, uint rounds, uint never)
{
    uint state = rounds;
    for (uint round = 0; round < rounds; round++)
        state = (state ^ (state >> 7)) * 0x9e3779b1u;
    if (state & never)
        *nowhere = state;
}
