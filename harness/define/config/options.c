#include "config/options.h"

#include "base/names.h"
#include "base/sizes.h"

#include <stdlib.h>

static SB_PARSER(parse_axis)
{
    char *end = NULL;
    value->number = (uint64_t)strtoll(text, &end, 10);
    return *end == '\0' || sb_reject(error, "'%.80s' is not an axis such as 0 or -1", text);
}

static SB_PARSER(parse_glob)
{
    value->text = sb_intern(text);
    return true;
}

static SB_PARSER(parse_number)
{
    return sb_parse_size(text, &value->number, error);
}

static SB_PARSER(parse_seed)
{
    return sb_parse_size(text, &value->number, error) &&
           (value->number <= INT64_MAX || sb_reject(error, "a seed must be below 2^63"));
}

static SB_PARSER(parse_sample_count)
{
    return sb_parse_size(text, &value->number, error) &&
           ((value->number >= 1 && value->number <= 100000) ||
            sb_reject(error, "a number of samples must be from 1 to 100000"));
}

static SB_PARSER(parse_duration)
{
    return sb_parse_duration(text, &value->real, error);
}

static SB_PARSER(parse_percent)
{
    return sb_parse_percent(text, &value->real, error);
}

static const sb_choice cache_modes[] = {{"cold", false}, {"warm|hot", true}, {0}};

static const sb_option other_options[SB_OPTION_COUNT] = {
    [SB_OPTION_DIMENSION] = {"axis|dim", "A",
                             "the input's axis to order along (default -1, the last)", parse_axis},
    [SB_OPTION_SHAPE] = {"shape", "AxB", "the shape of a raw or text input file", parse_number},
    [SB_OPTION_KERNELS] = {"kernel|kernels", "GLOB",
                           "such as cuda/auto, 'cuda/*' or peers (a sweep's default is all)",
                           parse_glob},
    [SB_OPTION_PARAMETERS] = {"param|params|parameter|parameters", "NAME=LIST",
                              "a kernel's parameter, as block=128,256; repeat it for others"},
    [SB_OPTION_SEED] = {"seed", "S", "seeds the distributions (default 1)", parse_seed},
    [SB_OPTION_CACHE] = {"cache", "MODE", "cold flushes it before each sample (default), or warm",
                         sb_parse_choice, "cache mode", cache_modes},
    [SB_OPTION_NOISE] = {"noise", "PERCENT", "stop once the median is this certain (default 1)",
                         parse_percent},
    [SB_OPTION_MAX_TIME] = {"max-time", "TIME",
                            "or after sampling this long (default 0.5s; 20ms in check)",
                            parse_duration},
    [SB_OPTION_MIN_SAMPLES] = {"min-samples", "N", "but take at least this many (default 3)",
                               parse_sample_count},
    [SB_OPTION_MAX_SAMPLES] = {"max-samples", "N",
                               "and at most this many (default 1000; 15 in check)",
                               parse_sample_count},
    [SB_OPTION_TIMEOUT] =
        {"timeout", "TIME",
         "a launch this long is a hang (default 60s + 1s per 2^20 keys; verify adapts it)",
         parse_duration},
};

const sb_option *sb_option_at(sb_option_id id)
{
    return id < SB_AXIS_COUNT ? &sb_axis_table[id].option : &other_options[id];
}

sb_option_id sb_find_option(const char *name, uint64_t allowed)
{
    sb_option_id id = 0;
    while (id < SB_OPTION_COUNT &&
           !((allowed & SB_OPTION(id)) && sb_is_spelling(name, sb_option_at(id)->spellings)))
        id++;
    return id;
}
