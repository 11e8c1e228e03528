/* The shapes of the top-k programs. */
#include "tuning.h"

typedef struct filter_shape {
    uint32_t longest_row;
    uint32_t largest_k;
    tile_shape shape;
} filter_shape;

/* The first that fits is taken: smaller groups and buffers mean cheaper barriers and sorts. */
static const filter_shape filter_shapes[] = {
    {24576, 224, {64, 16, 512}},
    {65536, 448, {128, 16, 1024}},
    {UINT32_MAX, 256, {256, 16, 1024}},
    {16384, 896, {256, 8, 2048}},
    {UINT32_MAX, 1024, {512, 16, 2048}},
    {UINT32_MAX, 2048, {512, 12, 4096}}, /* with 16 items, Vulkan fits only one group at a time */
    {UINT32_MAX, 4096, {512, 12, 5120}},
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

/* Many threads keep enough loads in flight with little code. */
static const tile_shape shortlist_shape = {1024, 4};

static uint64_t entry_bytes_on_chip(const portable_step *job)
{
    return larger(job->pass.key_bytes, sizeof(uint32_t)) + sizeof(uint32_t);
}

/* An upper bound on OnChip in candidates.inc. */
static uint64_t filter_bytes(const portable_step *job, portable_constants constants)
{
    const uint64_t bins =
        constants.method & METHOD_BINS ? FILTER_BINS_FOR(constants.capacity) : constants.group_size;
    return constants.capacity * entry_bytes_on_chip(job) + bins * sizeof(uint32_t) +
           sundry_bytes(constants);
}

static bool suits(const portable_device *device, const portable_step *job,
                  const filter_shape *choice)
{
    /* While all rows can have a larger group at once, that is sooner done. Vulkan's may need a few
     * registers too many for the last eighth of the threads. */
    const uint64_t threads = (uint64_t)job->pass.rows * choice->shape.group_size;
    const bool is_too_small =
        choice->shape.group_size < short_code_shape.group_size &&
        2 * threads <= (uint64_t)device->compute_units * THREADS_PER_UNIT * 7 / 8;
    return job->pass.n <= choice->longest_row && job_kept(job) <= choice->largest_k &&
           !is_too_small;
}

static tile_shape filter_shape_for(const portable_device *device, const portable_step *job,
                                   uint32_t method)
{
    if (device->small_tiles)
        return method == METHOD_BINS ? small_bins_shape : small_network_shape;
    const filter_shape *last = filter_shapes + sizeof filter_shapes / sizeof *filter_shapes - 1;
    const filter_shape *choice = filter_shapes;
    while (choice < last && !suits(device, job, choice))
        choice++;
    return choice->shape;
}

static portable_constants fit_filter(const portable_device *device, const portable_step *job,
                                     tile_shape shape, uint32_t method)
{
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    constants.method = method | (device->small_tiles ? METHOD_SHARING : 0);
    if (method & METHOD_BINS && (device->small_tiles || shape.group_size > LEAST_GROUP_SIZE))
        constants.method |= METHOD_TIES; /* which costs a small group more than it saves */
    constants.capacity = (uint32_t)larger(constants.capacity, 2 * (uint64_t)constants.group_size);
    while (filter_bytes(job, constants) > device->on_chip_bytes)
        constants.capacity /= 2;
    return constants;
}

/* Much of a row of floats reaches down to zero, which crowds the bins; a long list suffers most. */
static bool is_quicker_selected(const portable_step *job)
{
    enum { LONG_LIST = 2048, LEAST_KEYS_PER_WINNER = 3 };
    return job_kept(job) > LONG_LIST && job->pass.n / LEAST_KEYS_PER_WINNER < job_kept(job);
}

portable_constants tune_filter(const portable_device *device, const portable_step *job,
                               uint32_t method)
{
    portable_constants constants =
        fit_filter(device, job, filter_shape_for(device, job, method), method);
    /* A list that is cut to k must have room to grow. */
    if (job_kept(job) > constants.capacity * 4 / 5 || is_quicker_selected(job) ||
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
        if (job_items(job) <= most_keys_for_short_code)
            shape.items = short_code_shape.items;
    }
    return fit_filter(device, job, shape, method | METHOD_SHARING);
}

/* An upper bound on OnChip in teams.kernel. */
static uint64_t teams_bytes(const portable_step *job, portable_constants constants)
{
    return constants.group_size * (5 * entry_bytes_on_chip(job) / 2 + 2 * sizeof(uint32_t));
}

/* Ranking is quadratic in a team's size, and beyond this k its list overflows too often. */
enum { LARGEST_TEAM = 64, LARGEST_TEAM_K = 44 };

/* 0 if none will do. A row that takes a team several turns is read twice, which for a strided one
 * is cheaper than transposing it. */
static uint32_t choose_team_size(const portable_step *job, uint32_t usual_items,
                                 uint32_t most_items)
{
    enum { USUAL_STRIDED_TEAM = 32, MOST_TURNS = 2, MOST_STRIDED_TURNS = 8 };
    const bool strided = job->pass.source_inner >= WIDE_STRIDE;
    const uint64_t for_turns =
        divide_up(divide_up(job->pass.n, usual_items), strided ? MOST_STRIDED_TURNS : MOST_TURNS);
    if (for_turns > LARGEST_TEAM || job_kept(job) > LARGEST_TEAM_K)
        return 0;
    const uint64_t least = larger(larger(for_turns, 2 * (uint64_t)job_kept(job)), LEAST_TEAM);
    const uint64_t wanted =
        smaller(divide_up(job->pass.n, most_items), strided ? USUAL_STRIDED_TEAM : LARGEST_TEAM);
    return 1U << log2_up(smaller(larger(least, wanted), LARGEST_TEAM));
}

team_tuning tune_teams(const portable_device *device, const portable_step *job)
{
    const bool strided = job->pass.source_inner >= WIDE_STRIDE;
    team_tuning tuning = {.constants = fit_or_small(device, job->pass.key_bytes,
                                                    strided ? strided_teams_shape : teams_shape)};
    while (teams_bytes(job, tuning.constants) > device->on_chip_bytes)
        tuning.constants.group_size /= 2;

    /* A program for one size of team may hold half as many items as usual, or half as many more. */
    const bool is_fitted = !device->small_tiles && !strided;
    const uint32_t usual = tuning.constants.items;
    const uint32_t most = is_fitted ? usual + usual / 2 : usual;
    tuning.team_size = choose_team_size(job, usual, most);
    if (!is_fitted || tuning.team_size == 0)
        return tuning;
    const uint64_t halves = divide_up(divide_up(job->pass.n, tuning.team_size), usual / 2);
    if (halves * usual / 2 <= most)
        tuning.constants.items = (uint32_t)halves * usual / 2;
    tuning.constants.capacity = tuning.team_size;
    return tuning;
}

/* Ranking is quadratic in the hands, and a piece is read twice, so much work goes to the filter. */
static bool is_little_work(const portable_device *device, const portable_step *job, uint32_t hands)
{
    enum { MOST_HANDS = 256, USUAL_HANDS = 128, MOST_ROWS_PER_UNIT = 2 };
    /* Software devices gain nothing, and take a little only so that this code is tested. */
    const uint64_t keys_per_unit = device->software ? 4096 : 32768;
    const uint64_t units = steady_units(device);
    return hands <= MOST_HANDS && job->pass.rows <= units * MOST_ROWS_PER_UNIT &&
           job_items(job) <= units * keys_per_unit * USUAL_HANDS / larger(hands, USUAL_HANDS);
}

static uint32_t count_pieces(const portable_device *device, const portable_step *job, uint32_t tile)
{
    /* A second launch takes about as long as this many tiles. */
    enum { MOST_UNSHARED_TILES = 6, FEW_PIECES = 7 };
    const uint64_t tiles = divide_up(job->pass.n, tile);
    const uint64_t units = device->software ? UINT32_MAX : device->compute_units / job->pass.rows;
    if (tiles <= MOST_UNSHARED_TILES || units == 0)
        return 1;
    /* An odd number of pieces deals each one's list to different hands, which matters once the
     * lists outnumber the hands. One more than the tiles lets it be rounded down. */
    const uint32_t pieces = (uint32_t)smaller(tiles + 1, units);
    return pieces <= FEW_PIECES ? pieces : (pieces - 1) | 1;
}

shortlist_tuning tune_shortlist(const portable_device *device, const portable_step *job)
{
    enum { FEWEST_HANDS = 32 };
    const Pass *pass = &job->pass;
    shortlist_tuning tuning = {.constants = fit_or_small(device, pass->key_bytes, shortlist_shape)};
    tuning.constants.method = METHOD_PLAIN | METHOD_SHARING;
    if (pass->mode != MODE_DENSE || pass->source_inner != 1 ||
        pass->keep > tuning.constants.group_size / 2)
        return tuning;
    tuning.hands = 1U << log2_up(larger(2 * (uint64_t)pass->keep, FEWEST_HANDS));
    if (!is_little_work(device, job, tuning.hands))
        return tuning;
    tuning.pieces = count_pieces(device, job, tile_of(tuning.constants));
    return tuning;
}
