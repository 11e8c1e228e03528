// Keys, their order, and loads of any width. Every program starts with this.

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
#define has_flag(flag) (uses(METHOD_PADDED) && (pass.flags & (flag)) != 0u)
#define REPEAT(index, count) FOR_UNROLLED (u32 index = 0u; index < (count); index++)
#define EACH_ITEM(item) REPEAT (item, ITEMS)

// An array that only a branch fills would hold its registers from the program's start.
#define ZEROED(name)                                                                               \
    u32 name[ITEMS];                                                                               \
    EACH_ITEM (zeroed)                                                                             \
    name[zeroed] = 0u

// Compilers hold in registers all that a loop derives from a word that never changes, until few
// groups fit. This hides from them that it does not.
#define renew(word) word ^= HIDDEN_ZERO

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

// A key's ordinal is an unsigned number that is smaller the earlier the key comes in the output.
// The i8 keys -128, 0 and 127 have the ordinals 0, 128 and 255, or if descending 255, 127 and 0.
// Both zeros of a float share one, and so do all NaNs. These keys are "special": their ordinals do
// not give their bits back. Nor do those of a bit range, which lies at the bottom of a 4-byte word
// and at the top of an 8-byte one.

#define KEY_BITS (uses(METHOD_BIT_RANGE) ? pass.key_bits : 8u * KEY_BYTES)
#define HAS_BIT_RANGE (KEY_BITS != 8u * KEY_BYTES)
#define KEY_DIGITS ((KEY_BITS + DIGIT_BITS - 1u) / DIGIT_BITS)
#define LOWEST_DIGIT (WIDE_KEYS != 0 ? 8u - KEY_DIGITS : 0u)

FUNCTION Word integer_ordinal(Group group, Word key)
{
    const Word number = key ^ Word(pass.key_flip);
    if (!uses(METHOD_BIT_RANGE))
        return number;
#if WIDE_KEYS
    return number >> pass.begin_bit << (64u - pass.key_bits);
#else
    return number >> pass.begin_bit & WORD_MAX >> (32u - pass.key_bits);
#endif
}

FUNCTION Word float_ordinal(Group group, Word key)
{
    const Word infinity = Word(pass.key_infinity);
    const Word number = (key ^ SIGN_BIT) <= infinity ? SIGN_BIT - (key - SIGN_BIT)
                                                     : SIGN_BIT + min(key, infinity + 1u);
    return number ^ Word(pass.key_flip);
}

// A program for one width and a bit range meets only integers.
FUNCTION bool keys_are_floats(Group group)
{
    return !(uses(METHOD_BIT_RANGE) && FIXED_KEY_BYTES == 4u) && pass.key_infinity != u64(0);
}

FUNCTION Word ordinal_of(Group group, Word key)
{
    return keys_are_floats(group) ? float_ordinal(group, key) : integer_ordinal(group, key);
}

// One of the keys that have this ordinal.
FUNCTION Word key_of(Group group, Word ordinal)
{
    const Word number = ordinal ^ Word(pass.key_flip);
    if (!keys_are_floats(group))
        return number;
    return number >= SIGN_BIT ? number - SIGN_BIT : SIGN_BIT + (SIGN_BIT - number);
}

FUNCTION bool is_zero(Group group, Word key)
{
    return (key & (SIGN_BIT - 1u)) == Word(0);
}

FUNCTION bool is_special(Group group, Word key)
{
    return keys_are_floats(group) && (key & (SIGN_BIT - 1u)) - 1u >= Word(pass.key_infinity);
}

FUNCTION void turn_into_ordinals(Group group, INOUT Word keys[ITEMS])
{
    if (keys_are_floats(group)) {
        EACH_ITEM (item)
            keys[item] = float_ordinal(group, keys[item]);
    } else {
        EACH_ITEM (item)
            keys[item] = integer_ordinal(group, keys[item]);
    }
}

// Bins and buckets go by the upper 32 bits, since those have atomics on every device.
FUNCTION u32 coarse_ordinal(Word ordinal)
{
    return u32(ordinal >> FINE_BITS);
}

// A tagged rank is a key's rank among those of one counter, with that counter's index in the upper
// half. The counter holds the tag too, since compilers would put off joining the halves, and keep
// a register for each.
#define tag_for(counter) ((counter) << 16)
#define counter_of(tagged_rank) ((tagged_rank) >> 16)
#define rank_in(tagged_rank) ((tagged_rank)&0xffffu)

FUNCTION u32 digit_of(Word ordinal, u32 shift)
{
    return u32(ordinal >> shift) & (DIGITS - 1u);
}
