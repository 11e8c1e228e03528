// k = 1 as a reduction, in one read.
//
// A team of threads, from one to a block, takes a line or a piece of one. Each thread keeps its
// best vector and looks inside it only at the end. A second kernel joins the pieces of a line.

#include "kernels/cuda/common/launch.cuh"
#include "kernels/cuda/topk/collectives.cuh"
#include "kernels/cuda/topk/strategies.cuh"

#include <cmath>

namespace sortbench::topk {
namespace {

constexpr uint32_t kThreads = 256;
constexpr uint64_t kThreadsPerMultiprocessor = 2048;
constexpr uint64_t kLongestUnsplitLine = 4; // in rounds of loads; a second launch costs about that

struct Teams {
    int shift; // a team has 2^shift threads
    uint32_t pieces;

    __device__ uint32_t size() const
    {
        return 1u << shift;
    }

    __device__ uint32_t member() const
    {
        return threadIdx.x & (size() - 1);
    }

    __device__ uint64_t number() const
    {
        return (uint64_t(blockIdx.x) * kThreads + threadIdx.x) >> shift;
    }

    uint64_t blocks(uint64_t teams) const
    {
        return divide_up<uint64_t>(teams << shift, kThreads);
    }

    // A team is a block or at most a warp.
    static int shift_for(uint64_t threads)
    {
        return log2_up(threads > 2 * kLanes ? kThreads : std::min<uint64_t>(threads, kLanes));
    }

    template <class Key>
    __device__ Candidate<Key> best(Candidate<Key> candidate) const
    {
        candidate = warp_min(candidate, min(size(), kLanes));
        if (size() > kLanes)
            candidate = warp_min(across_warps(candidate, Candidate<Key>::none()));
        return candidate;
    }
};

template <class Key>
__device__ Candidate<Key> best_seen_by_thread(const Row<Key> &row, Teams teams)
{
    // Slots before the row tie with the last possible key, so key 0 stands for all such keys.
    const Rank<Key> last_rank = row.last_rank();
    Candidate<Key> best = {0, last_rank};
    KeyVector<Key> best_ranks = KeyVector<Key>::filled(Key(last_rank));
    visit_row(row, teams.member(), teams.size(), [&](uint32_t vector, const KeyVector<Key> &ranks) {
        if (ranks.best() < best.rank) {
            best = {row.first_index(vector), ranks.best()};
            best_ranks = ranks;
        }
    });
    best.index += __ffs(best_ranks.at_most(best.rank)) - 1;
    return row.count == 0 ? Candidate<Key>::none() : best;
}

// A piece at the buffer's edge still has most of its keys read in whole vectors.
template <class Key>
__device__ Candidate<Key> best_seen_by_thread(const Lines<Key> &lines, const Line &piece,
                                              Teams teams)
{
    const bool is_trimmed = lines.inner == 1 && lines.is_at_edge(piece);
    const LooseKeys loose =
        is_trimmed ? LooseKeys::of(lines.keys + piece.start, piece.length) : LooseKeys{};
    const Row<Key> row = lines.row(piece.without(loose));
    Candidate<Key> best = best_seen_by_thread(row, teams);
    if (row.count > 0)
        best.index += loose.head;
#pragma unroll 1
    for (uint32_t number = teams.member(); number < loose.count(); number += teams.size()) {
        const Candidate<Key> other = lines.loose_key(piece, loose, number);
        best = other < best ? other : best;
    }
    return best;
}

template <class Key>
__device__ void write_best(const Lines<Key> &lines, const Line &line, Candidate<Key> best)
{
    if (line.length > 0)
        lines.write_winner(line, 0, best.rank, best.index);
    lines.pad(line, 0, 1);
}

// Neighbouring teams take neighbouring lines if those are columns, and else pieces of one line.
template <class Key>
__global__ void __launch_bounds__(kThreads)
    reduce_pieces(Lines<Key> lines, Teams teams, Candidate<Key> *piece_bests)
{
    await_earlier_kernels();
    const uint64_t team = teams.number();
    const bool has_work = team < lines.count * teams.pieces;
    uint64_t line_number = team;
    uint32_t piece_number = 0;
    if (teams.pieces > 1) {
        const uint64_t band = team / lines.inner;
        piece_number = uint32_t(band % teams.pieces);
        line_number = band / teams.pieces * lines.inner + team % lines.inner;
    }
    const Line line = has_work ? lines[line_number] : Line{};
    const Piece piece = lines.piece(line, piece_number, teams.pieces);
    Candidate<Key> best = teams.best(best_seen_by_thread(lines, piece.keys, teams));
    if (!has_work || teams.member() != 0)
        return;
    if (teams.pieces == 1)
        return write_best(lines, line, best);
    if (piece.keys.length > 0)
        best.index += uint32_t(piece.first);
    piece_bests[line_number * teams.pieces + piece_number] = best;
}

template <class Key>
__global__ void __launch_bounds__(kThreads)
    join_pieces(Lines<Key> lines, Teams teams, const Candidate<Key> *piece_bests)
{
    await_earlier_kernels();
    const uint64_t line_number = teams.number();
    const uint32_t pieces = line_number < lines.count ? teams.pieces : 0;
    Candidate<Key> best = Candidate<Key>::none();
#pragma unroll 4
    for (uint32_t piece = teams.member(); piece < pieces; piece += teams.size()) {
        const Candidate<Key> other = piece_bests[line_number * pieces + piece];
        best = other < best ? other : best;
    }
    best = teams.best(best);
    if (pieces > 0 && teams.member() == 0)
        write_best(lines, lines[line_number], best);
}

Teams plan_teams(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t lines = line_count(problem);
    const auto rounds_of = [&](uint64_t length) {
        return divide_up<uint64_t>(length * problem.key_bytes, 16 * kUsualInFlight<uint32_t>);
    };
    const uint64_t wanted_threads = job.device.multiprocessors * kThreadsPerMultiprocessor;
    const bool by_column = problem.inner >= 8;
    // Ragged rows get teams that suit a length between the typical and the longest.
    const uint64_t length =
        uint64_t(std::sqrt(double(typical_length(problem)) * double(problem.n)));
    const int shift = by_column ? 0 : Teams::shift_for(rounds_of(length) / 2);
    const uint64_t rounds = rounds_of(problem.n) >> shift;
    if (rounds <= (by_column ? 1 : kLongestUnsplitLine))
        return {shift, 1};
    return {shift, uint32_t(std::clamp<uint64_t>(wanted_threads / (lines << shift), 1, rounds))};
}

template <class Key>
cudaError_t run(const Job &job, Scratch &scratch)
{
    const Lines<Key> lines = Lines<Key>::of(job);
    const Teams teams = plan_teams(job);
    auto *piece_bests =
        scratch.take<Candidate<Key>>(teams.pieces > 1 ? lines.count * teams.pieces : 0);
    if (scratch.sizing())
        return cudaSuccess;
    SB_CUDA_TRY(launch(job, reduce_pieces<Key>,
                       {teams.blocks(lines.count * teams.pieces), kThreads}, lines, teams,
                       piece_bests));
    if (teams.pieces == 1)
        return cudaSuccess;
    const Teams joiners = {Teams::shift_for(teams.pieces), teams.pieces};
    return launch(job, join_pieces<Key>, {joiners.blocks(lines.count), kThreads, 0, 1, true}, lines,
                  joiners, piece_bests);
}

} // namespace

const char *argmax_refusal(const Job &job)
{
    return job.problem.k > 1 ? "k is above 1" : row_length_refusal(job);
}

cudaError_t run_argmax(const Job &job, Scratch &scratch)
{
    return with_key_type(job, [&](auto key) { return run<decltype(key)>(job, scratch); });
}

} // namespace sortbench::topk
