/*
 * The sample sort, which no distribution slows much. A short row takes one launch: of
 * sample_tally.kernel, or else of sample_sort.kernel. For a longer one, a sample gives splitters,
 * each tile is split by them, and a group gathers and sorts each bucket. If one split cannot make
 * enough buckets, it makes batches of them, and a second one splits those.
 */
#include "arrays.h"
#include "strategies.h"

static portable_step sample_step(const portable_step *job, portable_program program,
                                 portable_constants constants)
{
    if (job->pass.source_inner <= 1)
        constants.method |= METHOD_PLAIN;
    return job_step(job, program, constants);
}

static void give_each_row(portable_step *step, uint64_t groups)
{
    step->pass.span = (uint32_t)groups;
    step->groups = step->pass.rows * groups;
}

/* One row whose length only the device knows. A fallback's is no such case, being n or 0. */
static bool is_lone_window(const portable_step *job)
{
    return job->pass.rows == 1 && job->pass.flags & HAS_LENGTHS && !job->is_fallback;
}

/* What to tune for, of a number that goes with the row's length. */
static uint64_t likely_share(const portable_device *device, const portable_step *job,
                             uint64_t whole)
{
    const bool may_shrink =
        is_lone_window(job) && job->pass.n <= device->tuning.sample.longest_usual_row;
    return may_shrink ? whole * device->tuning.sample.likely_percent / 100 : whole;
}

/* Places `draws` keys of each row, with as many groups as run at once. */
static portable_step tally_step(const portable_device *device, const portable_step *job,
                                uint64_t draws)
{
    const portable_tuning *tuning = &device->tuning;
    const uint64_t units = steady_units(device);
    const bool is_alone = job->pass.rows == 1 ||
                          job->pass.rows * divide_up(draws, tuning->sample.tally.capacity) <= units;
    portable_constants constants = fit_shape(
        device, job->pass.key_bytes, is_alone ? tuning->sample.lone_tally : tuning->sample.tally);
    constants.capacity = (uint32_t)smaller(constants.capacity, constants.group_size);
    portable_step step = sample_step(job, PROGRAM_sample_tally, constants);
    const uint64_t most = divide_up(draws, tuning->sample.fewest_tallied);
    give_each_row(&step, larger(divide_up(draws, constants.capacity - 1),
                                smaller(units / job->pass.rows, most)));
    return step;
}

/* Of one row, with no more groups than run at once. */
static uint32_t longest_tally(const portable_device *device, const portable_step *job)
{
    const uint64_t a_group = tally_step(device, job, 1).constants.capacity - 1;
    return (uint32_t)smaller(device->tuning.sample.longest_tally, a_group * steady_units(device));
}

/* An upper bound on OnChip in listing.inc. */
static uint64_t on_chip_bytes(const portable_step *job, portable_constants constants)
{
    const uint64_t warps =
        constants.group_size / (constants.lanes > 1 ? constants.lanes : EMULATED_WARP);
    const uint64_t entry_bytes = job_word_bytes(job) + sizeof(uint32_t);
    return tile_of(constants) * (job_word_bytes(job) + sizeof(uint16_t)) + tile_of(constants) / 8 +
           constants.capacity * (warps * sizeof(uint16_t) + entry_bytes) + sundry_bytes(constants);
}

static portable_constants fit_list(const portable_device *device, const portable_step *job,
                                   tile_shape shape)
{
    const portable_tuning *tuning = &device->tuning;
    shape = override_shape(shape, tuning->sample.chosen);
    shape.group_size = (uint32_t)larger(shape.group_size, 2 * (uint64_t)device->lanes);
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    constants.items = tuning->sample.chosen.items ? constants.items : shape.items;
    constants.capacity = (uint32_t)smaller(constants.capacity, device->largest_group);
    while (on_chip_bytes(job, constants) > device->on_chip_bytes) {
        const bool has_wide_digits = constants.capacity > DIGITS;
        if (constants.items > (has_wide_digits ? 12 : 8) && !tuning->sample.chosen.items)
            constants.items -= 4;
        else if (has_wide_digits)
            constants.capacity /= 2;
        else
            constants.group_size /= 2;
    }
    constants.capacity = (uint32_t)smaller(constants.capacity, tile_of(constants));
    constants.method = device->ranking & (METHOD_BACKWARDS | METHOD_SKEWED);
    return constants;
}

/* A launch that lists keys. */
static portable_step list_step(const portable_device *device, const portable_step *job,
                               portable_program program, portable_constants constants)
{
    const Pass *pass = &job->pass;
    if (larger(pass->source_inner, pass->target_inner) <= 1 &&
        larger(pass->source_value_bytes, pass->target_value_bytes) <= sizeof(uint32_t) &&
        !device->tuning.few_programs)
        constants.method |= METHOD_PLAIN;
    if (pass->target_value_bytes || device->tuning.few_programs)
        constants.method |= METHOD_VALUES;
    return job_step(job, program, constants);
}

/* The first list that holds `keys`, or else the longest. */
static portable_constants list_for(const portable_device *device, const portable_step *job,
                                   const tile_shape shapes[SAMPLE_LISTS], uint64_t keys)
{
    size_t index = 0;
    while (index + 1 < SAMPLE_LISTS && shapes[index + 1].items &&
           tile_of(fit_list(device, job, shapes[index])) < keys)
        index++;
    return fit_list(device, job, shapes[index]);
}

static portable_constants whole_row_list(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const bool is_few = job->pass.rows <= tuning->sample.groups_per_unit * steady_units(device);
    return list_for(device, job, is_few ? tuning->sample.lone_lists : tuning->sample.lists,
                    job->pass.n);
}

static bool fits_a_list(const portable_device *device, const portable_step *job)
{
    return job->pass.n <= tile_of(whole_row_list(device, job));
}

static bool suits_tally(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const portable_step step = tally_step(device, job, job->pass.n);
    const bool beats_list = !fits_a_list(device, job) ||
                            job->pass.n / step.pass.span < tuning->sample.most_tallied_of_a_list;
    const bool may_be_longer = is_lone_window(job) && job->pass.key_bytes < 8;
    const uint64_t longest = larger(tuning->sample.longest_tally,
                                    may_be_longer ? tuning->sample.longest_tallied_bound : 0);
    return step.groups <= steady_units(device) && job->pass.n <= longest && beats_list;
}

static bool takes_one_launch(const portable_device *device, const portable_step *job)
{
    return fits_a_list(device, job) || suits_tally(device, job);
}

/* How a row is cut into buckets. */
typedef struct cutting {
    portable_constants list;
    uint32_t bucket_keys; /* on average */
    uint32_t draws_a_bucket;
    uint32_t buckets;
    uint32_t batch_bits;
    uint32_t batches;
    uint32_t longest_split_once; /* of a window, where n needs two splits; or 0 */
} cutting;

static bool tallies_draws(const portable_device *device, const portable_step *job,
                          const cutting *cut)
{
    const uint64_t draws = (uint64_t)cut->buckets * cut->draws_a_bucket;
    return tally_step(device, job, draws).groups * likely_share(device, job, draws) <=
           device->tuning.sample.most_tallied * steady_units(device);
}

static uint64_t wanted_bucket(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint64_t groups = steady_units(device) * tuning->sample.groups_per_unit;
    const uint64_t keys = larger(divide_up(job_items(job), groups), tuning->sample.least_bucket);
    const uint64_t quick = is_lone_window(job) ? tuning->sample.quick_bucket : 0;
    return keys <= 2 * quick ? smaller(keys, quick) : keys;
}

static cutting cutting_for(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const bool is_few =
        likely_share(device, job, job_items(job)) <= tuning->sample.most_keys_for_few;
    const sample_filling *filling = is_few ? &tuning->sample.few : &tuning->sample.many;
    const uint64_t wanted = wanted_bucket(device, job);
    uint64_t list_keys = wanted * 100 / filling->percent;
    if (job->pass.n <= tuning->sample.longest_usual_row)
        list_keys = smaller(list_keys, tuning->sample.usual_list);
    const tile_shape *lists = is_few ? tuning->sample.lone_lists : tuning->sample.lists;
    cutting cut = {.list = list_for(device, job, lists, list_keys),
                   .draws_a_bucket = filling->draws};
    const uint32_t parts = cut.list.capacity;
    const uint64_t fullest = tile_of(cut.list) * tuning->sample.fullest_percent / 100;
    uint64_t keys = smaller(wanted, tile_of(cut.list) * filling->percent / 100);
    /* Fuller buckets may spare a split. */
    const uint64_t most = job->pass.n <= parts * fullest ? parts : parts * parts;
    keys = larger(keys, divide_up(job->pass.n, most));
    cut.bucket_keys = (uint32_t)keys;
    cut.buckets = (uint32_t)divide_up(job->pass.n, keys);
    cut.batch_bits = cut.buckets <= parts
                         ? 0
                         : (uint32_t)smaller((log2_up(cut.buckets) + 1) / 2 +
                                                 (cut.buckets > tuning->sample.most_even_buckets),
                                             log2_up(parts));
    cut.batches = (uint32_t)divide_up(cut.buckets, 1U << cut.batch_bits);
    if (cut.batch_bits && is_lone_window(job) && keys <= fullest && fullest < 2 * keys &&
        tallies_draws(device, job, &cut))
        cut.longest_split_once = (uint32_t)(parts * fullest);
    return cut;
}

bool sample_takes(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    if (pass->n == 0 || pass->rows == 0 || takes_one_launch(device, job))
        return true;
    const cutting cut = cutting_for(device, job);
    return pass->mode != MODE_RAGGED && pass->n <= INT32_MAX &&
           cut.bucket_keys <= tile_of(cut.list);
}

static void plan_draws(portable_plan *plan, portable_step step, uint32_t draws)
{
    step.pass.keep = draws;
    step.groups = step.pass.rows * divide_up(draws, step.constants.group_size);
    plan_add(plan, &step);
}

/* Draws the sample into scratch, sorts it, and takes the splitters from it. */
static void plan_sorted_sample(portable_plan *plan, const portable_step *job, const cutting *cut)
{
    const portable_device *device = plan->device;
    portable_step draw = job_step(job, PROGRAM_sample_draw,
                                  fit_shape(device, job->pass.key_bytes, device->tuning.streaming));
    draw.arguments.sample_draw.buckets = cut->buckets;
    draw.pass.span = cut->draws_a_bucket;
    draw.pass.target_value_bytes = sizeof(uint32_t);
    portable_step sort = draw;
    sort.pass.span = 1;
    sort.pass.n = sort.pass.longest = cut->buckets * cut->draws_a_bucket;
    sort.pass.flags = job_has_windows(job) ? HAS_LENGTHS : 0;
    sort.pass.source_inner = 1;
    sort.top_k = false;
    draw.buffers[SAMPLE_LENGTHS] = sort.buffers[LENGTHS] =
        plan_scratch(plan, job->pass.rows * sizeof(uint32_t));
    const array drawn = spare_array(plan, &sort);
    const array sorted = spare_array(plan, &sort);
    write_to(&draw, &drawn);
    plan_draws(plan, draw, sort.pass.n);

    read_from(&sort, &drawn);
    write_to(&sort, &sorted);
    portable_step take = sort;
    sort.pass.piece_length = 0;
    plan_sample(plan, &sort);
    read_from(&take, &sorted);
    take.pass.span = cut->draws_a_bucket;
    plan_draws(plan, take, cut->buckets);
}

/*
 * The job has the table, and the splitters go just before it. Any other scratch is free again.
 * Returns the length up to which this sorts a window itself.
 */
static uint32_t plan_splitters(portable_plan *plan, portable_step job, const cutting *cut)
{
    const uint32_t draws = cut->buckets * cut->draws_a_bucket;
    const bool may_sort = is_lone_window(&job) && !job.top_k;
    job.pass.piece_length = cut->bucket_keys;
    job.pass.flags &= ~SKIPS_SHORT_ROWS;
    if (!tallies_draws(plan->device, &job, cut)) {
        const uint64_t used = plan->scratch_used;
        job.pass.source_value_bytes = 0;
        plan_sorted_sample(plan, &job, cut);
        plan->scratch_used = used;
        return 0;
    }
    const uint32_t longest = may_sort ? longest_tally(plan->device, &job) : 0;
    portable_step step = tally_step(plan->device, &job, larger(draws, longest));
    if (may_sort)
        step.pass.LONGEST_TALLIED = longest;
    else
        step.pass.source_value_bytes = 0;
    step.pass.LONGEST_SPLIT_ONCE = cut->longest_split_once;
    step.arguments.sample_tally.buckets = cut->buckets;
    step.pass.keep = draws;
    plan_add(plan, &step);
    return longest;
}

/* A row gets `groups`. A fallback gets fewer, which cost less if idle, and take several turns. */
static void plan_lists(portable_plan *plan, const portable_step *job, portable_program program,
                       const cutting *cut, uint32_t method, uint64_t groups)
{
    const portable_device *device = plan->device;
    portable_step step = list_step(device, job, program, cut->list);
    step.arguments.sample = (sample_arguments){cut->buckets, cut->batch_bits};
    step.constants.method |= method | (device->tuning.few_programs ? METHOD_GRID_STRIDE : 0);
    if (job->is_fallback) {
        const uint64_t least =
            steady_units(device) * device->tuning.sample.fallback_groups_per_unit;
        step.constants.method |= METHOD_GRID_STRIDE;
        groups = smaller(groups, larger(least, least << log2_up(groups / least) / 2 >> 1));
    }
    /* Idle groups would crowd the busy ones onto few compute units. */
    if (cut->longest_split_once && !(method & METHOD_RUNS)) {
        step.constants.method |= METHOD_GRID_STRIDE;
        groups = divide_up(groups, 2);
    }
    give_each_row(&step, groups);
    plan_add(plan, &step);
}

static void plan_scan(portable_plan *plan, const portable_step *job, const cutting *cut)
{
    portable_step scan =
        job_step(job, PROGRAM_sample_scan,
                 fit_shape(plan->device, job->pass.key_bytes, plan->device->tuning.sample.scan));
    scan.constants.capacity = tile_of(cut->list);
    scan.arguments.sample = (sample_arguments){cut->buckets, cut->batch_bits};
    give_each_row(&scan, cut->batches);
    plan_add(plan, &scan);
}

/* Leaves the job reading the buckets. A short window gets them from the first split. */
static void plan_splits(portable_plan *plan, portable_step *job, const cutting *cut)
{
    const uint32_t tile = tile_of(cut->list);
    portable_step spares = *job;
    if (cut->longest_split_once) /* either array may take what the first split writes */
        spares.pass.source_value_bytes = job->pass.target_value_bytes;
    const array in_buckets = spare_array(plan, &spares);
    const array split = cut->batch_bits ? second_spare_array(plan, &spares) : in_buckets;
    write_to(job, &split);
    job->pass.piece_length = cut->longest_split_once;
    portable_step first = *job;
    if (cut->longest_split_once) {
        const uint64_t table = job->buffers[TABLE].offset;
        first.pass.BUCKET_KEYS_OFFSET = (uint32_t)(in_buckets.keys.offset - table);
        first.pass.BUCKET_VALUES_OFFSET =
            (uint32_t)(larger(in_buckets.values.offset, table) - table);
    }
    plan_lists(plan, &first, PROGRAM_sample_split, cut, 0, divide_up(job->pass.n, tile));
    if (cut->batch_bits) {
        portable_step second = *job;
        second.pass.shortest = (uint32_t)larger(job->pass.shortest, cut->longest_split_once + 1);
        read_from(&second, &split);
        plan_scan(plan, &second, cut);
        write_to(&second, &in_buckets);
        plan_lists(plan, &second, PROGRAM_sample_split, cut, METHOD_RUNS,
                   job->pass.n / tile + cut->batches);
    }
    read_from(job, &in_buckets);
}

static void plan_buckets(portable_plan *plan, portable_step job)
{
    const cutting cut = cutting_for(plan->device, &job);
    const uint64_t tiles = divide_up(job.pass.n, tile_of(cut.list));
    const uint64_t short_tiles = divide_up(cut.longest_split_once, tile_of(cut.list));
    plan_scratch(plan, (uint64_t)job.pass.rows * cut.buckets * job_entry_bytes(&job));
    job.buffers[TABLE] = plan_scratch(
        plan, job.pass.rows * larger(SAMPLE_TABLE_BYTES(tiles, cut.batches, cut.batch_bits),
                                     SAMPLE_TABLE_BYTES(short_tiles, cut.list.capacity, 0)));
    job.pass.shortest = plan_splitters(plan, job, &cut) + 1;

    const array target = target_of(&job);
    plan_splits(plan, &job, &cut);
    write_to(&job, &target);
    plan_lists(plan, &job, PROGRAM_sample_sort, &cut, METHOD_RUNS, cut.buckets);
}

void plan_sample(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    if (suits_tally(device, job)) {
        const portable_step step = tally_step(device, job, job->pass.n);
        plan_add(plan, &step);
    } else if (fits_a_list(device, job)) {
        portable_step step =
            list_step(device, job, PROGRAM_sample_sort, whole_row_list(device, job));
        give_each_row(&step, 1);
        plan_add(plan, &step);
    } else {
        plan_buckets(plan, *job);
    }
}

/* Ragged rows get a group each, unless they are many and short. */
bool lists_suit(const portable_device *device, const portable_step *job, uint32_t longest)
{
    const portable_tuning *tuning = &device->tuning;
    return job->pass.mode == MODE_RAGGED && job_digits(job) > 1 &&
           tile_of(list_for(device, job, tuning->sample.lists, longest)) >= longest &&
           (job->pass.rows <= tuning->bitonic.fewest_rows_per_unit * steady_units(device) ||
            job_items(job) / job->pass.rows >= tuning->sample.shortest_row);
}

void plan_ragged_lists(portable_plan *plan, const portable_step *job, uint32_t longest)
{
    const portable_device *device = plan->device;
    const portable_tuning *tuning = &device->tuning;
    const bool is_few =
        job->pass.rows <= tuning->bitonic.fewest_rows_per_unit * steady_units(device);
    const uint32_t usual =
        is_few ? longest : (uint32_t)smaller(tuning->sample.usual_ragged_row, longest);
    const uint32_t ends[] = {0, usual, longest};
    for (size_t index = 1; index < 3 && ends[index] > ends[index - 1]; index++) {
        portable_step step = list_step(device, job, PROGRAM_sample_sort,
                                       list_for(device, job, tuning->sample.lists, ends[index]));
        step.pass.shortest = ends[index - 1] + 1;
        step.pass.longest = ends[index];
        give_each_row(&step, 1);
        plan_add(plan, &step);
    }
}

bool sample_suits(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint32_t digits = job_digits(job);
    if (job->pass.source_inner != 1 || !sample_takes(device, job))
        return false;
    const bool is_bare = digits <= 4 && !job->pass.target_value_bytes && !job->is_fallback;
    if (likely_share(device, job, job->pass.n) >
        (is_bare || digits <= 3 ? tuning->sample.longest_narrow_row : tuning->sample.longest_row))
        return false;
    if (digits <= 2 && !(digits == 2 && fits_a_list(device, job)))
        return job_items(job) <= tuning->sample.most_keys_by_digits[digits - 1];
    return true;
}

bool sample_suits_top_k(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    if (job->in_index_order || !sample_suits(device, job))
        return false;
    const bool is_short = fits_a_list(device, job);
    if (!job->sorted)
        return is_short && suits_tally(device, job);
    const bool keeps_many = job_kept(job) > job->pass.n / tuning->sample.keys_per_winner;
    if (!filter_takes(device, job))
        return keeps_many || job_items(job) <= tuning->sample.most_keys_for_top_k;
    if (suits_tally(device, job))
        return keeps_many || is_short;
    return keeps_many && is_short && job->pass.rows <= steady_units(device);
}
