// Keys, their order, and loads of any width.

#if WIDE_KEYS
#define Word u64
#define WORD_MAX (~u64(0))
#define KEY_BYTES 8u
#define FINE_BITS 32u
#else
#define Word u32
#define WORD_MAX (~0u)
#define KEY_BYTES (FIXED_KEY_BYTES != 0u ? FIXED_KEY_BYTES : pass.key_bytes)
#define FINE_BITS 0u
#endif

#define SIGN_BIT (Word(1) << (8u * KEY_BYTES - 1u))
#define TILE (GROUP_SIZE * ITEMS)
#define uses(method) ((METHOD & (method)) != 0u)
#define REPEAT(index, count) FOR_UNROLLED (u32 index = 0u; index < (count); index++)
#define EACH_ITEM(item) REPEAT (item, ITEMS)

// Compilers hold in registers all that a loop derives from a word that never changes, until few
// groups fit. This hides from them that it does not.
#define renew(word) word ^= pass.key_bytes >> 4

FUNCTION u32 divide_up(u32 count, u32 size)
{
    return count == 0u ? 0u : (count - 1u) / size + 1u;
}

FUNCTION Address word_at(Address words, u64 index)
{
    return words + index * 4u;
}

FUNCTION Word load_key(Group group, Address address)
{
#if WIDE_KEYS
    return load_u64(address);
#else
    if (KEY_BYTES == 4u)
        return load_u32(address);
    return KEY_BYTES == 2u ? load_u16(address) : load_u8(address);
#endif
}

FUNCTION void store_key(Group group, Address address, Word key)
{
#if WIDE_KEYS
    store_u64(address, key);
#else
    if (KEY_BYTES == 4u)
        store_u32(address, key);
    else if (KEY_BYTES == 2u)
        store_u16(address, key);
    else
        store_u8(address, key);
#endif
}

// A rank is an unsigned number that is smaller the earlier its key comes in the output. The zeros
// share one, and so do the NaNs. These are twins: equal keys with different bits.

FUNCTION Word integer_rank(Group group, Word key)
{
    return key ^ Word(pass.key_flip);
}

FUNCTION Word float_rank(Group group, Word key)
{
    const Word infinity = Word(pass.key_infinity);
    const Word number = (key ^ SIGN_BIT) <= infinity ? SIGN_BIT - (key - SIGN_BIT)
                                                     : SIGN_BIT + min(key, infinity + 1u);
    return number ^ Word(pass.key_flip);
}

FUNCTION bool keys_are_floats(Group group)
{
    return pass.key_infinity != u64(0);
}

FUNCTION Word rank_of(Group group, Word key)
{
    return keys_are_floats(group) ? float_rank(group, key) : integer_rank(group, key);
}

// One of the keys that have this rank.
FUNCTION Word key_of(Group group, Word rank)
{
    const Word number = rank ^ Word(pass.key_flip);
    if (!keys_are_floats(group))
        return number;
    return number >= SIGN_BIT ? number - SIGN_BIT : SIGN_BIT + (SIGN_BIT - number);
}

FUNCTION bool is_zero(Group group, Word key)
{
    return (key & (SIGN_BIT - 1u)) == Word(0);
}

FUNCTION bool has_twins(Group group, Word key)
{
    return keys_are_floats(group) && (key & (SIGN_BIT - 1u)) - 1u >= Word(pass.key_infinity);
}

FUNCTION void turn_into_ranks(Group group, INOUT Word keys[ITEMS])
{
    if (keys_are_floats(group)) {
        EACH_ITEM (item)
            keys[item] = float_rank(group, keys[item]);
    } else {
        EACH_ITEM (item)
            keys[item] = integer_rank(group, keys[item]);
    }
}

// Bins and buckets go by the upper 32 bits, since those have atomics on every device.
FUNCTION u32 coarse_rank(Word rank)
{
    return u32(rank >> FINE_BITS);
}

// A ticket is a counter's index and a number drawn there, in one register. The counter holds whole
// tickets, since compilers would put off joining the halves, and keep both.
#define first_ticket(counter) ((counter) << 16)
#define counter_of(ticket) ((ticket) >> 16)
#define number_on(ticket) ((ticket)&0xffffu)

FUNCTION u32 digit_of(Word rank, u32 shift)
{
    return u32(rank >> shift) & (DIGITS - 1u);
}
