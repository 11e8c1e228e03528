/* Each work-item counts the keys of its row that go before its own. */

typedef struct {
    ulong keys_offset; /* a buffer may start anywhere in its cl_mem */
    ulong sorted_offset;
    ulong items;
    uint n;
    uint flip;
} arguments;

kernel void rank_sort(global const uint *keys, global uint *sorted, arguments given)
{
    if (get_global_id(0) >= given.items)
        return;
    const uint place = get_global_id(0) % given.n;
    const size_t start = get_global_id(0) - place;
    global const uint *row = keys + given.keys_offset / sizeof(uint) + start;
    const uint key = row[place] ^ given.flip;

    uint rank = 0;
    for (uint other = 0; other < given.n; other++) {
        const uint rival = row[other] ^ given.flip;
        rank += rival < key || (rival == key && other < place);
    }
    sorted[given.sorted_offset / sizeof(uint) + start + rank] = row[place];
}
