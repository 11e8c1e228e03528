// cuda/bitonic: bitonic sort of any length. Rows are shorter than 2^32, and a pass over memory does
// 9 to 14 steps of the network.
//
// Each merge starts by comparing mirrored halves, so every comparator puts the smaller word first.
// Words past the end of a row can then be taken as larger than all others and never stored. A block
// holds a tile in its registers, and trades words through shared memory between rounds of up to
// five steps. bitonic_passes.cuh says which words make a tile. Keys with values are sorted with
// their positions, which makes the sort stable, and the values are gathered at the end.

#include "kernels/cuda/sort/bitonic_places.cuh"
#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"
#include "kernels/cuda/sort/words.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kLastWindow = 9;
static_assert(kLargestBitonicBlock == 1 << kLastWindow);
// Up to this window, each warp holds the same stretch of the tile.
constexpr int kWidestWarpWindow = 5;

template <class Order>
struct Bitonic {
    using Word = typename Words<Order>::Word;
    // A thread holds 128 bytes, which is also a cache line.
    static constexpr int kBits = sizeof(Word) == 4 ? 5 : sizeof(Word) == 8 ? 4 : 3;
    static constexpr int kWords = 1 << kBits;
    static constexpr size_t kSharedBytesPerThread = (kWords + 1) * sizeof(Word);

    Order order;
    Tiles tiles;
    Arrays input;
    Arrays output;
    int value_bytes;
    Word *work;
};

template <class Word>
__device__ void load(Word &word, const Word &memory)
{
    word = memory;
}

template <class Word>
__device__ void store(Word &memory, Word word)
{
    memory = word;
}

// In one access each, where the compiler would make two and leave a hole.
__device__ void load(WideWord &word, const WideWord &memory)
{
    const ulonglong2 halves = reinterpret_cast<const ulonglong2 &>(memory);
    word = {halves.x, uint32_t(halves.y)};
}

__device__ void store(WideWord &memory, WideWord word)
{
    reinterpret_cast<ulonglong2 &>(memory) = {word.rank, word.position};
}

// The steps on those of a thread's strides, from Stride down, that are in the mask.
template <int Stride, class Word, int Count>
__device__ void order_at_strides(Word (&words)[Count], uint32_t strides)
{
    if constexpr (Stride > 0) {
        if (strides & Stride)
            order_at_stride<Stride>(words);
        order_at_strides<Stride / 2>(words, strides);
    }
}

template <class Word, int Count>
__device__ void compare(Word (&words)[Count], BitonicRound round)
{
    if (round.steps == Count - 1 && !round.is_mirrored)
        return order_from_stride<Count / 2>(words); // with no branches, no words change registers
    if (round.is_mirrored) {
#pragma unroll
        for (int item = 0; item < Count / 2; item++)
            order_pair(words[item], words[Count - 1 - item]);
    }
    order_at_strides<Count / 2>(words, round.is_mirrored ? round.steps - Count / 2 : round.steps);
}

// Saves gathering the key, except for zeros and NaNs.
template <class Rank, class Word>
__device__ bool recover_key(const StableOrder<Rank> &stable, const Word &word, Rank &bits)
{
    Rank rank;
    if constexpr (std::is_same_v<Word, WideWord>)
        rank = word.rank;
    else
        rank = Rank(word >> 32);
    const Rank spare = (Rank(1) << stable.width.spare_bits()) - 1;
    return stable.order.recover(rank << stable.width.spare_bits() | (stable.order.flip & spare),
                                bits);
}

template <class Order>
class TileSorter {
public:
    using Params = Bitonic<Order>;
    using Word = typename Params::Word;

    __device__ TileSorter(const Params &params, const BitonicPass &pass, const Tile &tile,
                          const TilePlaces &places)
        : params_(params), pass_(pass), places_(places), row_start_(tile.row.from),
          last_(uint32_t(tile.row.length - 1))
    {
    }

    // Leaves out the merges into runs longer than the row needs.
    __device__ void run()
    {
        BitonicRound round = pass_.rounds[0];
        if (pass_.first_run_bits == 0)
            read_input(round);
        else
            read_work(round);
#pragma unroll 1
        for (int next = 1;; next++) {
            compare(words_, round);
            while (next < pass_.round_count && pass_.rounds[next].run_bits > bit_width(last_))
                next++;
            if (next >= pass_.round_count)
                break;
            give(round);
            if (max(round.window, pass_.rounds[next].window) <= kWidestWarpWindow)
                __syncwarp();
            else
                __syncthreads();
            round = pass_.rounds[next];
            take(round);
        }
        if (bit_width(last_) <= pass_.sorted_bits)
            write_output(round);
        else
            write_work(round);
        __syncthreads();
    }

private:
    using Padded = PaddedPlaces<Word, Params::kBits>;

    __device__ static Word padding()
    {
        return Words<Order>::join(kAllBits<typename Order::Rank>, UINT32_MAX);
    }

    __device__ static Word &shared(uint32_t byte)
    {
        return *reinterpret_cast<Word *>(&dynamic_shared<char>() + byte);
    }

    // Calls `action(word, places(place))` for the words that this thread holds in the round.
    template <class Places, class Action>
    __device__ void each_word(BitonicRound round, const Places &places, Action action)
    {
        constexpr int kHalf = Params::kWords / 2;
        const uint32_t below = (1u << round.window) - 1;
        const uint32_t lower = (threadIdx.x & ~below) << Params::kBits | (threadIdx.x & below);
        const uint32_t upper = (round.is_mirrored ? lower ^ below : lower) | kHalf << round.window;
        const uint32_t halves[] = {places(lower), places(upper)};
        uint32_t offsets[kHalf] = {};
#pragma unroll
        for (int bit = 1; bit < kHalf; bit *= 2) {
            offsets[bit] = places.spread(bit << round.window);
#pragma unroll
            for (int item = 1; item < bit; item++)
                offsets[bit + item] = offsets[bit] + offsets[item];
        }
#pragma unroll
        for (int item = 0; item < kHalf; item++) {
            action(words_[item], halves[0] + offsets[item]);
            action(words_[kHalf + item], halves[1] + offsets[item]);
        }
    }

    __device__ Word *work_row() const
    {
        return in_global<Word>(kept_whole(params_.work + row_start_));
    }

    // With a constant window, each word lies at a constant offset in shared memory.
    template <int Least = 0, int Most = kLastWindow, class Action>
    __device__ void each_shared_word(BitonicRound round, Action action)
    {
        constexpr int kMiddle = (Least + Most) / 2;
        if constexpr (Least == Most) {
            each_word({Least, 0, round.is_mirrored}, Padded{}, action);
            keep_branch_apart();
        } else if (round.window <= kMiddle) {
            each_shared_word<Least, kMiddle>(round, action);
        } else {
            each_shared_word<kMiddle + 1, Most>(round, action);
        }
    }

    __device__ void give(BitonicRound round)
    {
        each_shared_word(round, [](Word word, uint32_t place) { store(shared(place), word); });
    }

    __device__ void take(BitonicRound round)
    {
        each_shared_word(round, [](Word &word, uint32_t place) { load(word, shared(place)); });
    }

    __device__ void read_work(BitonicRound round)
    {
        const Word *row = work_row();
        each_word(round, places_, [&](Word &word, uint32_t place) {
            word = padding();
            if (place <= last_)
                load(word, row[place]);
        });
    }

    __device__ void write_work(BitonicRound round)
    {
        Word *row = work_row();
        each_word(round, places_, [&](Word word, uint32_t place) {
            if (place <= last_)
                store(row[place], word);
        });
    }

    __device__ void read_input(BitonicRound round)
    {
        const Order &order = params_.order;
        order.width.with_type([&](auto key) {
            const auto *keys = in_global<decltype(key)>(params_.input.keys) + row_start_;
#pragma unroll 8
            for (int item = 0; item < Params::kWords; item++) {
                const uint32_t place = item * blockDim.x + threadIdx.x;
                const uint32_t index = uint32_t(places_.first()) + place;
                const auto rank = order.rank(order.width.widen(keys[min(index, last_)]));
                store(shared(Padded{}(place)),
                      index <= last_ ? Words<Order>::join(rank, index) : padding());
            }
        });
        __syncthreads();
        take(round);
        sort_registers(words_);
    }

    __device__ void write_output(BitonicRound round)
    {
        give(round);
        __syncthreads();
#pragma unroll 4
        for (int item = 0; item < Params::kWords; item++) {
            const uint32_t place = item * blockDim.x + threadIdx.x;
            if (places_(place) <= last_)
                write_item(row_start_ + places_(place), shared(Padded{}(place)));
        }
    }

    __device__ void write_item(uint64_t to, Word word) const
    {
        const auto &width = params_.order.width;
        if constexpr (Order::kStable) {
            const uint32_t position = Words<Order>::position(word);
            typename Order::Rank bits;
            if (!recover_key(params_.order, word, bits))
                bits = width.load(params_.input.keys, row_start_ + position);
            width.store(params_.output.keys, to, bits);
            move_value(params_.value_bytes, params_.input, row_start_, position, params_.output,
                       to);
        } else {
            width.store(params_.output.keys, to, params_.order.bits(word));
        }
    }

    const Params &params_;
    const BitonicPass &pass_;
    const TilePlaces &places_;
    uint64_t row_start_;
    uint32_t last_;
    Word words_[Params::kWords];
};

template <class Order>
__global__ void __launch_bounds__(kLargestBitonicBlock, 2)
    run_pass(const __grid_constant__ Bitonic<Order> params,
             const __grid_constant__ BitonicPass pass)
{
    await_earlier_kernels();
    const uint64_t count = params.tiles.count();
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Tile tile = params.tiles[pass.goes_backwards ? count - 1 - number : number];
        if (bit_width(tile.row.length - 1) < pass.first_run_bits)
            continue;
        // Tiles that reach past the row's end are partly empty, so there are more than were listed.
        for (uint32_t index = tile.index;; index += tile.row_tiles) {
            const TilePlaces places(pass, index);
            if (places.first() >= tile.row.length)
                break;
            TileSorter<Order>(params, pass, tile, places).run();
        }
    }
}

// The largest tile that fits, unless smaller ones suffice or would share the work better.
template <class Params>
int block_threads(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t share = problem.items / job.device.multiprocessors / Params::kWords;
    const uint64_t wanted =
        std::min({std::max<uint64_t>(share, kSmallestSharingBitonicBlock),
                  divide_up<uint64_t>(problem.n, Params::kWords),
                  uint64_t(problem.ragged ? kLargestRaggedBitonicBlock : kLargestBitonicBlock)});
    int threads = std::max(1 << log2_up(wanted), kLanes);
    while (threads * Params::kSharedBytesPerThread > size_t(job.device.shared_bytes_per_block))
        threads /= 2;
    return threads;
}

template <class Order>
void plan_network(const Job &job, Plan &plan, const Order &order)
{
    using Params = Bitonic<Order>;
    const int threads = block_threads<Params>(job);
    const int tile_bits = log2_up(threads) + Params::kBits;
    BitonicSchedule schedule(log2_up(job.problem.n), tile_bits, Params::kBits);
    Params params = {order, take_tiles(job, plan, 1 << tile_bits), input_of(job), output_of(job),
                     value_bytes_of(job)};
    const bool works_in_output = job.problem.key_bytes == sizeof *params.work && !Order::kStable;
    if (works_in_output)
        params.work = static_cast<typename Params::Word *>(job.out_keys);
    else if (!schedule.is_done())
        params.work = plan.take<typename Params::Word>(job.problem.items);

    const LaunchShape shape = {std::clamp<uint64_t>(params.tiles.most, 1, INT32_MAX), threads,
                               threads * Params::kSharedBytesPerThread, kDependent};
    list_tiles(job, plan, params.tiles);
    plan.launch(run_pass<Order>, shape, params, schedule.first());
    while (!schedule.is_done())
        plan.launch(run_pass<Order>, shape, params, schedule.next());
}

} // namespace

void bitonic_rows(const Job &job, Plan &plan)
{
    with_order(job, [&](auto order) { plan_network(job, plan, order); });
}

} // namespace sortbench::sorting
