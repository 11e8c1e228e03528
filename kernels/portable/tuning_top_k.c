/* The shapes of the top-k programs. */
#include "tuning.h"

typedef struct filter_shape {
    uint32_t longest_row;
    uint32_t largest_k; /* at most half the capacity */
    tile_shape shape;
} filter_shape;

/* The first that fits is taken: smaller groups and buffers mean cheaper barriers and sorts. */
static const filter_shape filter_shapes[] = {
    {16384, 128, {64, 16, 512}},
    {UINT32_MAX, 256, {256, 16, 1024}},
    {UINT32_MAX, 1024, {512, 16, 2048}},
    {UINT32_MAX, 2048, {512, 12, 4096}}, /* with 16 items, Vulkan fits only one group at a time */
};
static const tile_shape small_bins_shape = {64, 8, 512};
static const tile_shape small_network_shape = {64, 8, 2048};

/* Groups that may run alone are large. With few keys, fetching the code takes most of the time. */
static const tile_shape short_code_shape = {512, 4};
static const uint64_t most_keys_for_short_code = 1U << 21;
/* One group may have to go through a whole row, within lavapipe's limit on loops. */
static const uint32_t longest_software_filter = 1U << 22;

static const tile_shape teams_shape = {64, 16};
/* 32 strided rows to a group make runs of a cache line. */
static const tile_shape strided_teams_shape = {1024, 16};

static uint64_t entry_bytes_on_chip(const portable_step *job)
{
    return larger(job->pass.key_bytes, sizeof(uint32_t)) + sizeof(uint32_t);
}

/* An upper bound on OnChip in candidates.inc. */
static uint64_t filter_bytes(const portable_step *job, portable_constants constants)
{
    const uint64_t bins =
        constants.method & METHOD_BINS ? constants.capacity / 2 : constants.group_size;
    return constants.capacity * entry_bytes_on_chip(job) + bins * sizeof(uint32_t) +
           sundry_bytes(constants);
}

static tile_shape filter_shape_for(const portable_device *device, const portable_step *job,
                                   uint32_t method)
{
    if (device->small_tiles)
        return method == METHOD_BINS ? small_bins_shape : small_network_shape;
    const filter_shape *last = filter_shapes + sizeof filter_shapes / sizeof *filter_shapes - 1;
    const filter_shape *choice = filter_shapes;
    while (choice < last &&
           (job->pass.n > choice->longest_row || job_kept(job) > choice->largest_k))
        choice++;
    return choice->shape;
}

static portable_constants fit_filter(const portable_device *device, const portable_step *job,
                                     tile_shape shape, uint32_t method)
{
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    constants.method = method | (device->small_tiles ? METHOD_SHARING : 0);
    constants.capacity = (uint32_t)larger(constants.capacity, 2 * (uint64_t)constants.group_size);
    while (filter_bytes(job, constants) > device->on_chip_bytes)
        constants.capacity /= 2;
    return constants;
}

portable_constants tune_filter(const portable_device *device, const portable_step *job,
                               uint32_t method)
{
    portable_constants constants =
        fit_filter(device, job, filter_shape_for(device, job, method), method);
    if (job_kept(job) > constants.capacity / 2 ||
        (device->software && job->pass.n > longest_software_filter))
        constants.capacity = 0;
    return constants;
}

portable_constants tune_shared_filter(const portable_device *device, const portable_step *job,
                                      uint32_t method)
{
    tile_shape shape = filter_shape_for(device, job, method);
    if (!device->small_tiles) {
        shape.group_size = short_code_shape.group_size;
        shape.items = job_items(job) <= most_keys_for_short_code ? short_code_shape.items : 16;
    }
    return fit_filter(device, job, shape, method | METHOD_SHARING);
}

/* An upper bound on OnChip in teams.kernel. */
static uint64_t teams_bytes(const portable_step *job, portable_constants constants)
{
    return constants.group_size * (5 * entry_bytes_on_chip(job) / 2 + 2 * sizeof(uint32_t));
}

team_tuning tune_teams(const portable_device *device, const portable_step *job)
{
    /* Ranking is quadratic in a team's size. A row that takes a team several turns is read twice,
     * which for a strided one is cheaper than transposing it. */
    enum { LARGEST_TEAM = 64, USUAL_STRIDED_TEAM = 32, MOST_TURNS = 2, MOST_STRIDED_TURNS = 8 };
    const bool strided = job->pass.source_inner >= WIDE_STRIDE;
    team_tuning tuning = {.constants = fit_or_small(device, job->pass.key_bytes,
                                                    strided ? strided_teams_shape : teams_shape)};
    while (teams_bytes(job, tuning.constants) > device->on_chip_bytes)
        tuning.constants.group_size /= 2;

    const uint64_t for_one_turn = divide_up(job->pass.n, tuning.constants.items);
    const uint64_t for_turns = divide_up(for_one_turn, strided ? MOST_STRIDED_TURNS : MOST_TURNS);
    const uint64_t least = larger(larger(for_turns, 2 * (uint64_t)job_kept(job)), LEAST_TEAM);
    if (least > LARGEST_TEAM)
        return tuning;
    const uint64_t wanted = smaller(for_one_turn, strided ? USUAL_STRIDED_TEAM : LARGEST_TEAM);
    tuning.team_size = 1U << log2_up(larger(least, wanted));
    if (!device->small_tiles && !strided)
        tuning.constants.capacity = tuning.team_size;
    return tuning;
}
