/* The passes over keys of KEY_BITS bits, written so that the compiler vectorises them. */

#define KEY PASTE(PASTE(uint, KEY_BITS), _t)
#define SIGNED_KEY PASTE(PASTE(int, KEY_BITS), _t)
#define SIGN ((KEY)((KEY)1 << (KEY_BITS - 1)))
#define NAMED(name) PASTE(name, KEY_BITS)

/* ordinal_of, without branches and in the key's own width. */
SPECIALISED KEY NAMED(ordinal_)(key_order order, bool is_float, KEY key)
{
    if (!is_float)
        return key ^ (KEY)order.flip;
    const KEY magnitude = key & (KEY)~SIGN;
    const KEY from_zero = (SIGNED_KEY)key < 0 ? (KEY)((KEY)-order.by_bits - magnitude) : key;
    const SIGNED_KEY last_number = (SIGNED_KEY)(order.by_bits ? (KEY)~SIGN : order.infinity);
    const KEY if_nan = (KEY) - ((SIGNED_KEY)magnitude > last_number);
    return ((KEY)(from_zero + (KEY)(order.infinity + 1)) | if_nan) ^ (KEY)order.flip;
}

SPECIALISED ordinal_range NAMED(range_loop_)(key_order order, bool is_float, const KEY *keys,
                                             size_t count)
{
    KEY low = (KEY)UINT64_MAX;
    KEY high = 0;
    for (size_t index = 0; index < count; index++) {
        const KEY ordinal = NAMED(ordinal_)(order, is_float, keys[index]);
        low = ordinal < low ? ordinal : low;
        high = ordinal > high ? ordinal : high;
    }
    return (ordinal_range){low, high};
}

static ordinal_range NAMED(find_range_)(const key_order *order, const void *keys, size_t count)
{
    return FOR_KIND(NAMED(range_loop_), order, keys, count);
}

SPECIALISED void NAMED(encode_loop_)(key_order order, bool is_float, const KEY *restrict keys,
                                     uint32_t count, word_format format, uint32_t *restrict words)
{
    const uint32_t index_mask = (UINT32_C(1) << format.index_bits) - 1;
    for (uint32_t index = 0; index < count; index++) {
        const KEY offset = (KEY)(NAMED(ordinal_)(order, is_float, keys[index]) - (KEY)format.low);
        words[index] =
            (uint32_t)(offset >> format.shift) << format.index_bits | (index & index_mask);
    }
}

static void NAMED(encode_)(const key_order *order, const void *keys, size_t count,
                           word_format format, uint32_t *words)
{
    FOR_KIND(NAMED(encode_loop_), order, keys, (uint32_t)count, format, words);
}

SPECIALISED void NAMED(decode_loop_)(key_order order, bool is_float, const uint32_t *restrict words,
                                     size_t count, KEY low, KEY *restrict keys)
{
    for (size_t index = 0; index < count; index++) {
        const KEY number = (KEY)(words[index] + low) ^ (KEY)order.flip;
        const KEY from_zero = (KEY)(number - (KEY)(order.infinity + 1));
        const KEY as_float = (SIGNED_KEY)from_zero < 0 ? from_zero ^ (KEY)~SIGN : from_zero;
        keys[index] = is_float ? as_float : number;
    }
}

static void NAMED(decode_)(const key_order *order, const uint32_t *words, size_t count,
                           uint64_t low, void *keys)
{
    FOR_KIND(NAMED(decode_loop_), order, words, count, (KEY)low, keys);
}

SPECIALISED void NAMED(groups_loop_)(key_order order, bool is_float, const KEY *restrict keys,
                                     size_t groups, size_t group_size, KEY *restrict ordinals)
{
    const size_t whole_units = group_size / GROUP_UNIT * GROUP_UNIT; /* spares a scalar tail */
    for (size_t group = 0; group < groups; group++, keys += group_size) {
        prefetch_ahead(keys, smaller(group_size * sizeof(KEY), PREFETCH_BYTES));
        KEY best = (KEY)UINT64_MAX;
        for (size_t index = 0; index < whole_units; index++) {
            const KEY ordinal = NAMED(ordinal_)(order, is_float, keys[index]);
            best = ordinal < best ? ordinal : best;
        }
        ordinals[group] = best;
    }
}

static void NAMED(ordinal_groups_)(const key_order *order, const void *keys, size_t groups,
                                   size_t group_size, void *ordinals)
{
    FOR_KIND(NAMED(groups_loop_), order, keys, groups, group_size, ordinals);
}

SPECIALISED void NAMED(flag_loop_)(key_order order, bool is_float, const KEY *restrict keys,
                                   size_t count, KEY bound, uint8_t *restrict flags)
{
    for (size_t index = 0; index < count; index++)
        flags[index] = NAMED(ordinal_)(order, is_float, keys[index]) <= bound;
}

static void NAMED(flag_within_)(const key_order *order, const void *keys, size_t count,
                                uint64_t bound, uint8_t *flags)
{
    FOR_KIND(NAMED(flag_loop_), order, keys, count, (KEY)bound, flags);
}

SPECIALISED bool NAMED(falls_loop_)(key_order order, bool is_float, const KEY *restrict keys,
                                    size_t count, uint8_t *restrict flags)
{
    uint8_t any = 0;
    for (size_t index = 0; index < count; index++) {
        flags[index] = NAMED(ordinal_)(order, is_float, keys[index + 1]) <
                       NAMED(ordinal_)(order, is_float, keys[index]);
        any |= flags[index];
    }
    return any;
}

static bool NAMED(flag_falls_)(const key_order *order, const void *keys, size_t count,
                               uint8_t *flags)
{
    return FOR_KIND(NAMED(falls_loop_), order, keys, count, flags);
}

static float_ties NAMED(count_ties_)(uint64_t infinity, const void *keys, size_t count)
{
    KEY zeros = 0;
    KEY nans = 0;
    for (size_t index = 0; index < count; index++) {
        const SIGNED_KEY magnitude = (SIGNED_KEY)(((const KEY *)keys)[index] & (KEY)~SIGN);
        zeros += magnitude == 0;
        nans += magnitude > (SIGNED_KEY)infinity;
    }
    return (float_ties){(uint8_t)zeros, (uint8_t)nans};
}

static bool NAMED(has_odd_float_)(uint64_t infinity, const void *keys, size_t count)
{
    KEY any = 0;
    for (size_t index = 0; index < count; index++) {
        const KEY key = ((const KEY *)keys)[index];
        any |= (KEY)(key == SIGN) | (KEY)((SIGNED_KEY)(key & (KEY)~SIGN) > (SIGNED_KEY)infinity);
    }
    return any;
}

static void NAMED(fill_)(void *keys, size_t count, uint64_t key)
{
    for (size_t index = 0; index < count; index++)
        ((KEY *)keys)[index] = (KEY)key;
}

#undef KEY
#undef SIGNED_KEY
#undef SIGN
#undef NAMED
#undef KEY_BITS
