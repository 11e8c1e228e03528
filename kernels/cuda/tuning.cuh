// The tuning table: each number that timing chose, with its reason. Sizes that a kernel's data
// layout fixes stay beside that layout.
//
// All were measured on an H100 or H200, and every kernel fits 64 registers a thread unless it says
// so. A limit whose reason is the size of the device is scaled to the device in hand. The scaling
// follows from the reason, and has not been timed on other cards.
#pragma once

#include "kernels/cuda/primitives/intrinsics.cuh"

namespace sortbench {

template <int DeviceLimits::*Limit, int OnH100>
struct Scaled {
    uint64_t on_h100;

    uint64_t on(const DeviceLimits &device) const
    {
        return on_h100 * (device.*Limit) / OnH100;
    }
};

using ByMultiprocessors = Scaled<&DeviceLimits::multiprocessors, 132>;
using ByL2 = Scaled<&DeviceLimits::l2_bytes, 50 << 20>;

// Left for the static variables of a kernel whose dynamic shared memory grows to fit the device.
constexpr size_t kStaticSharedBytes = 2 << 10;

namespace sorting {

// ---- Choices of `auto`

// Up to here, one launch that reads a row in every block beats a grid group, and one block on
// skewed keys. Grid groups sort narrow keys in two passes, so they catch up sooner.
constexpr ByMultiprocessors kMostTalliedItems = {32 << 10};
constexpr ByMultiprocessors kMostNarrowTalliedItems = {20 << 10};

// A few long rows leave most of the device idle if each has one block, so grid groups take them.
constexpr uint64_t kLongestFewBlockRow = 8704;
constexpr ByMultiprocessors kMostFewRowItems = {1 << 18};

// Binning windows by length takes a dozen launches, which only so many keys repay.
constexpr ByMultiprocessors kMostUnbinnedItems = {1 << 22};

// From here, counting 8- and 16-bit keys repays its table of counters.
constexpr uint64_t shortest_counted_row(int key_bytes)
{
    return key_bytes == 1 ? 3 << 19 : 1 << 21;
}

// Beyond this, a grid group's passes with values outgrow the L2, and radix is quicker on skew.
constexpr ByL2 kLongestGridGroupPairs = {1 << 21};

// With values, the sample sort is level with the others on even keys and far ahead on most skewed
// ones: in a batch, and in a row between these lengths. Its runs shorten as the row grows.
constexpr ByL2 longest_unsampled_row(int key_bytes)
{
    return key_bytes == 4 ? kLongestGridGroupPairs : ByL2{3 << 19};
}

constexpr ByL2 kLongestSampledPairs = {31'000'000};
constexpr uint64_t kFewestBatchRows = 8;
constexpr uint64_t kLongestBatchRow = 1 << 20;

constexpr ByMultiprocessors fewest_batch_items(int key_bytes)
{
    return {key_bytes == 4 ? 1u << 20 : 1u << 22};
}

// Each row costs the hybrid five or six launches, so it takes more rows than this only if they are
// long. On an H100 every shorter row fits a grid group.
constexpr uint64_t kMostHybridRows = 32;
constexpr uint64_t kShortestLoneRow = 1 << 20;

// ---- On-chip sorts

// Odd, so that threads reading their own stretches meet no bank conflicts; and just over 16, so
// that buckets whose mean size is a power of two fit.
constexpr int kThreadWords = 17;

// About two words a bin: half the counters of one a bin, and the networks still finish the job.
constexpr int kThreadBins = 9;

// Even keys almost never put this many in a bin, so it shows that the bins need spreading.
constexpr uint32_t kCrowdedBin = 13;

// A block with a multiprocessor to itself is quicker with fewer words a thread, and so more warps.
// They search their bins, and that takes as long as spreading them once a bin is this full.
constexpr int kFewestThreadWords = 5;
constexpr int kFewThreadWords = 9;
constexpr uint32_t kCrowdedSearchedBin = 24;

// A bin this full is too long to search, and spans more stretches than merging their seams can put
// in order.
constexpr uint32_t kHopelessBin = 40;

// If a larger part of the seams is still out of order, more rounds of merging them rarely succeed.
constexpr int kStretchesPerBadSeam = 4;

constexpr int kLaneWords = 8;
constexpr int kLongestWarpRow = kLaneWords * kLanes;

// A small job leaves each multiprocessor a few thousand keys. Few words a thread then beat sorting
// by digits, and with values three passes by bytes beat one into buckets and their sorts.
constexpr ByMultiprocessors kMostSmallJobItems = {600'000};

// Keys of up to 32 bits gain from few words a thread only in still smaller jobs.
constexpr ByMultiprocessors kMostSmallNarrowItems = {270'000};
constexpr uint32_t kLongestSmallNarrowRow = 2048;

// Two blocks of this size share a multiprocessor, so one loads while the other sorts.
constexpr int kBucketThreads = 512;

// The warp sort's top bits are tried while its doubt is below the most. A failure adds to the doubt
// and each other turn takes one off, so rows that always fail try once in seven turns.
constexpr int kDoubtOfFailure = 6;
constexpr int kMostDoubt = 16;

// Up to this length, 32-bit keys sort as fast as memory moves them, and top bits gain nothing.
constexpr int kLongestPlainWarpRow = 32;

// One less than a power of two fills a search tree. A longer chunk takes too long to sort by
// comparing every pair.
constexpr int kShortestTalliedChunk = 15;
constexpr int kLongestTalliedChunk = 255;

// ---- Sorting by digits on chip

constexpr int kDigitSortItems = 24; // a thread; each takes a register while it is ranked

// Wider digits have too many counters to sum, and at narrower ones too many lanes meet.
constexpr int kMostBlockDigitBits = 10;
constexpr int kFewestBlockDigitBits = 6;

// Blocks share a multiprocessor if it has this much shared memory, and up to this many need to.
constexpr int kLeastSharedForTwoBlocks = 128 << 10;
constexpr int kMostSharingBlocks = 8;

// Lanes that add to one counter take a cycle each. From this many it pays to pool their additions.
constexpr int kCommonDigitLanes = 10;

// Interpolation fails on a row of wide range if this many threads hold two keys that differ in only
// their low bits. Shorter rows have too few counters to sort quickly by digits, and the test would
// slow rows that fill a multiprocessor.
constexpr int kClumpBits = 12;
constexpr int kFewestClumpedThreads = 16;
constexpr int kFewestClumpedRangeBits = 27;
constexpr int kFewestDigitSortThreads = 256;

// Such rows are left to a second launch, which is lost in the time of this many keys.
constexpr ByMultiprocessors kFewestTwoLaunchItems = {1 << 23};

// Keys share their digits with under one other on average where the closest pair differs, and a few
// bits further down hardly any do. A pair that agrees in many bits shows clumps, which need more.
__device__ inline int bits_below_closest(int agreeing_bits)
{
    return max(3, agreeing_bits / 4);
}

// If 32 neighbouring places need more swaps, or a key is further from its place, more digits are
// quicker.
constexpr int kMostMendingSwaps = 24;
constexpr int kMostMendingRounds = 16;

// ---- Sample sort

constexpr int kSampleTileItems = 40;             // a thread
constexpr int kFewestHeldItems = 1024;           // by a block, or the sort is of no use
constexpr uint64_t kLongestSampledRow = 1 << 26; // more than the largest blocks can take

// Blocks of half the usual size suit a batch, and tiles of twice the size a row of this many bytes.
constexpr uint64_t kFewestLargeTileBytes = 32 << 20;

// Buckets that fill a multiprocessor sort more slowly, but from here their longer runs repay that.
constexpr uint64_t kShortestLargeBucketRow = 5 << 22;

// Wider digits would take shared memory that the gather needs as L1, unless the blocks are small.
constexpr int kBucketDigitBits = 9;

// Smaller ones would spread a short row wider, but take no less time.
constexpr uint32_t kFewestSampleTileItems = 2048;
constexpr uint32_t kFewestBucketItems = 800;

// Fuller buckets spread a block's fixed costs wider, but need a larger sample. One that overflows
// takes three times as long, and that has a chance of under exp(-kOverflowRarity).
constexpr int bucket_fill_percent(uint64_t row_length)
{
    return row_length < 7'000'000 ? 55 : 80;
}

// Equal steps cut even keys into buckets that differ by about 1%. The rest is for unevenness that
// the sample cannot show.
constexpr int kEvenFillPercent = 92;

// A sorted sample shows uneven keys if a stretch of it is this many standard deviations too narrow,
// or is displaced by this many times the root of the sample's size. Chance seldom does either.
constexpr float kMostEvenDeviations = 4;
constexpr float kMostEvenDrift = 2;
// So does one stretch in this many that is off by two deviations, which is twice as many as by
// chance.
constexpr int kStretchesPerOutlier = 10;

constexpr int kOverflowRarity = 9;
constexpr int kLeastOverflowRarity = 7; // while the sample is small enough to tally
constexpr uint32_t kFewestBucketSamples = 8;
constexpr uint32_t kMostBucketOverflow = 3; // chance never fills a bucket this many times over

// The table of runs grows with the square of the length. These keep it a small part of scratch.
constexpr uint64_t kRowBytesPerRunByte = 14;
constexpr uint64_t kFreeRunBytes = 8 << 20;

constexpr uint32_t kShortestDeclinedRow = 1 << 20; // from here, a pass outweighs the idle launches
constexpr uint32_t kMostUnlistedSplitters = 256;   // picking more in every tile would cost a launch

// ---- Grid groups

// Counts are summed over groups of tiles and then over the groups, in a register each.
constexpr int kPartialSumTiles = 12;
constexpr int kMostGridGroupTiles = kPartialSumTiles * kPartialSumTiles;

// Smaller tiles reach more multiprocessors, but trading their counts takes what that saves.
constexpr uint64_t kFewestGridGroupTileItems = 768;

// One less than kThreadWords, so that a tile's worth of whole buckets still fits a block.
constexpr int kGridGroupThreadItems = 16;

// Normal keys put 2.6 times the mean in their fullest bucket, and short rows can afford more.
constexpr int kMostMeansInBucket = 4;
constexpr int kMostTilesInBucket = 3;

// A key is heavy if this many like it would fill a bucket, so that one which overfills a bucket by
// itself is hardly ever missed by the sample.
constexpr uint32_t kHeavyKeysInBucket = 4;

// Splitters beat a pass for each byte only on keys with values that vary in more bits than this.
constexpr int most_unsplit_bits(bool is_small)
{
    return is_small ? 48 : 40;
}

// With one sampled key in this many in one step, as at low entropy, passes by bytes are quicker.
constexpr uint32_t kSamplesPerClumped = 6;

// Keys of the splitters' sample for the longest bucket allowed, and at least for each digit.
constexpr int kLongestBucketSamples = 32;
constexpr int kFewestDigitSamples = 4;

// Keys of the sample beyond a bucket's part and a half, before chance is ruled out as their cause.
constexpr uint32_t kSampleSlack = 4;

// ---- Device-wide passes: radix and hybrid

// A byte: every digit has a thread of its own, and a tile still has long runs of each.
constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;

// Two blocks share a multiprocessor, so that one moves data while the other ranks. With 512
// threads each, they have too few registers for tiles as large.
constexpr int kPassThreads = 384;
constexpr int kPassWarps = kPassThreads / kLanes;
constexpr int kPassBlocks = 2;

// Loads of 16 bytes that a thread has in flight while it counts. A pass has few threads.
constexpr int kUsualLoads = 4;
constexpr int kPassLoads = 8;

// Keys without values are prefetched into the L2 this many tiles ahead. Tiles with values gain
// nothing by it, since it pushes out sectors that are half written.
constexpr uint32_t kTilesAhead = 64;

// Items a thread, by the bytes of the wider of a key and its value. A larger tile writes longer
// runs, until registers run out or its shared memory passes 98 KiB and starves the L1.
constexpr int stable_items(int widest_bytes)
{
    return widest_bytes <= 4 ? 32 : 20;
}

// Moves in any order keep no places in registers.
constexpr int free_items(int key_bytes)
{
    return key_bytes == 4 ? 44 : 20;
}

// Shorter tiles would spread a small job wider, but lengthen its look-back.
constexpr uint64_t kFewestTileItems = 3200;

// ---- Hybrid

constexpr int kSampleThreads = 128;        // a small block, since all else waits for it
constexpr uint32_t kMostRootCells = 32768; // their counters fill most of a block's shared memory
constexpr uint32_t kMostCells = 4096;      // of any other region; their counters fit a pass's block
constexpr uint32_t kMostTableCells = kMostRootCells / 2; // more would leave the L1 too small
constexpr uint32_t kKeysPerCell = 64;                    // at least, which keeps the tables small
constexpr uint64_t kRootKeysPerCell = 1024;              // leaves a few cells to a bucket

// 32-bit floats nearly always need a second count, so the first can be coarser and quicker to
// split.
constexpr uint32_t kFloatRootCells = 8192;
constexpr uint64_t kFloatKeysPerCell = 8192;

// Uneven keys are cut into at least this many parts, which sets each of a hundred values apart.
constexpr uint32_t kFewestUnevenParts = 128;

// Two passes of the radix sort always beat the hybrid, and with values three do up to this length.
constexpr uint32_t kLongestThreePassRow = 1 << 25;

// Gaps cost the hybrid a third level and slower buckets, which is still less than more passes than
// this.
constexpr int kMostPassesForGaps = 5;

// When the sample sends the row to the radix sort.
struct Roughness {
    int gap_tenths;      // a stretch of the sample is rough if one gap spans this much of it
    int affordable_bits; // of the range, that the first levels can part
    int most_percent;    // of the stretches that may be rough or clumped
    bool minds_ties;     // if the keys have values
};

// Keys that differ in more than four bytes cost the radix sort more, so the hybrid keeps more.
__device__ inline Roughness roughness_for(int varying_bits)
{
    return varying_bits <= 32 ? Roughness{4, 15, 6, true} : Roughness{5, 26, 12, false};
}

// ---- Counting and bitonic

constexpr uint64_t kFewestCountedBlockKeys = 16384; // to repay clearing and merging its counters

// One block twice as large would save a tenth of the passes, but leave memory idle as it computes.
constexpr int kLargestBitonicBlock = 512;
constexpr int kSmallestSharingBitonicBlock = 128; // smaller ones would add many passes
constexpr int kLargestRaggedBitonicBlock = 256;   // most ragged rows are short, and each takes one

} // namespace sorting

namespace topk {

// ---- Choices of `auto`: where the strategies' times cross

constexpr ByMultiprocessors kBusyKeys = {1 << 21}; // from here, work counts for more than launches
constexpr uint64_t kLongestShortSegment = 1024;    // what a warp holds in registers
constexpr uint64_t kUnevenRatio = 16; // of longest to typical, where even shares leave threads idle

// The network sorts every key, so it wins only while a segment is a few times k. Narrow keys share
// a register with their index, which halves its work; ragged rows waste the warp strategy's lanes.
constexpr uint64_t kLongestNetworkArgmax = 12;
constexpr uint64_t kNetworkKeysPerLane = 5;
constexpr uint64_t kNarrowNetworkKeysPerLane = 12;
constexpr uint64_t kLongestNetworkSegment = 256; // for k above 32

constexpr uint64_t longest_narrow_network_segment(uint64_t k)
{
    return k <= 64 ? 1024 : 640;
}

constexpr uint64_t kLargestStridedNetworkK = 128; // beyond it, each lane writes its own sectors

// Ragged rows this short and this many would each waste a block of the sieve's.
constexpr uint64_t kLongestTypicalSplitSegment = 48;
constexpr ByMultiprocessors kFewestSplitSegments = {100'000};

constexpr uint64_t kLongestUnclusteredSegment = 4800; // one block is quicker up to here

// Clusters must all run at once. Large blocks take a multiprocessor each, and about one cluster is
// lost to the device's layout; the small blocks of a small job share theirs.
constexpr uint64_t kMultiprocessorsPerCluster = 8;
constexpr uint64_t kMultiprocessorsPerSmallCluster = 3;

// Reading a strided winner's group again costs a sector for each key. With more winners than this,
// transposing costs less.
constexpr uint64_t kLargestUntransposedK = 64;
constexpr uint64_t kStridedKeysPerWinner = 25;
constexpr uint64_t kLargestStridedSieveK = 4096;

// Keeping more than this, selecting leaves nearly as much to sort as there was. Floats of both
// signs crowd the bins of the sieve's last sort, so they cross sooner.
constexpr uint64_t kMostSievedFloatEighths = 4;
constexpr uint64_t kMostSievedIntegerEighths = 5;
constexpr uint64_t kLongestSievedIntegers = 2048;

// The sieve always sorts. For this many unsorted winners that costs more than select's extra
// passes, given segments enough to fill the device.
constexpr uint64_t kLargestUnsortedSieveK = 256;
constexpr uint64_t kUnsortedKeysPerWinner = 10;
constexpr ByMultiprocessors kFewestSelectSegments = {128};

// Beyond the sieve's k, select and a sort of its winners cost more than one sort of so few keys.
constexpr uint64_t kSortedKeysPerWinner = 3;

// ---- Sieve: fitted to timings of every plausible configuration of several hundred random shapes

constexpr uint64_t kLargestSieveK = 8192;       // its two lists then fill an H100's shared memory
constexpr uint64_t kListSlack = 48;             // for chance, which counts most when k is small
constexpr uint32_t kLeastGroupsPerWinner = 3;   // with fewer, too many keys pass the bound
constexpr uint32_t kFittingGroupsPerWinner = 2; // and with fewer, more than the list holds
constexpr uint32_t kThreadsPerWinner = 4;  // with as many, the threads' bests give a tight bound
constexpr double kGroupsPerRootOfWork = 3; // balances searching groups and reading them again

// A level costs a few barriers, which short segments repay only when they keep the device busy.
constexpr uint64_t kLongestPlainSegment = 4000;
constexpr ByMultiprocessors kMostPlainKeys = {400'000};

// A pyramid's launch takes as long as one block needs to read this.
constexpr uint64_t kBytesPerLaunch = 24 << 10;
// Blocks on this share of the multiprocessors read as fast as the whole device.
constexpr double kSaturatingShare = 0.6;
// Longer segments get a pyramid however many they are, or the last blocks would run alone.
constexpr uint64_t kLongestBlockBytes = 1 << 20;
// The top level is read three times by one block, so it is kept to a little over 8192.
constexpr uint64_t kMostTopEntries = 8192 + 512;

// On adverse keys one block reads the listed groups several times; these limit their keys.
constexpr uint64_t kFewestGatheredKeys = 1 << 16;
constexpr uint64_t kMostGatheredKeys = 1 << 18;
constexpr uint64_t kKeysPerGatheredKey = 128;

// Sharing a descent costs a launch, which taking this many vectors off one block repays. Few
// shares take off less, so they need three times as many.
constexpr uint64_t kVectorsPerLaunch = 4096;
constexpr uint64_t kFewestShares = 8;
constexpr uint64_t kLaunchesOfFewShares = 3;
constexpr uint64_t kMostShares = 64;

// One wave of blocks reads padded rows, since each further wave would wait for the windows again.
constexpr ByMultiprocessors kWindowBlocks = {792};

// Strided keys are gathered one sector each, and summarised by one thread for a few groups.
constexpr int kWidestColumnShift = 1;
constexpr uint64_t kNarrowestBand = 32; // bytes; narrower columns share sectors, and need no pass
constexpr uint64_t kMostCopiedBytes = 32 << 10;

// Ragged rows share one configuration, so its groups suit most lengths. They are twice as large
// where few are read again.
constexpr uint64_t kFewestRaggedGroups = 128;
constexpr int kRaggedGroupShift = 2;
constexpr uint64_t kSmallRaggedK = 16;

// A block's threads grow as the square root of its work, since each has a fixed cost.
constexpr double kWorkThreadsFactor = 6;
constexpr double kLittleWorkThreadsFactor = 4; // under kLittleWork, in under kFewSegments
constexpr uint64_t kLittleWork = 4096;
constexpr uint64_t kFewSegments = 16;
constexpr double kStragglerThreadsFactor = 45; // for a ragged row far longer than the rest

// On a full device smaller blocks waste less, until a thread has more than this to do.
constexpr double kWinnersPerThread = 6;
constexpr double kTopVectorsPerThread = 16;
constexpr double kStreamThreadsFactor = 1.33;
constexpr uint64_t kResidentThreads = 1024; // on a multiprocessor, as registers allow

// ---- Choices of `auto`: tournament, filter and resident

// Beyond the most keys, `warp` and `network` are quicker, since they share a warp among segments.
constexpr uint64_t kFewestTournamentKeys = 128; // that a warp's fixed costs amount to
constexpr ByMultiprocessors kMostTournamentKeys = {4 << 20};
constexpr uint64_t kLongestNetworkTournament = 48; // the network is quicker on such segments
constexpr ByMultiprocessors kMostTinyTournaments = {6000}; // if there are more than this
constexpr uint64_t kShortestBusyTournament = 257; // it wins for k = 1, or up to 8 of 2-byte keys

// The filter against the sieve, fitted to both on a thousand random shapes. This many of the
// filter's threads read at a multiprocessor's share of the memory's speed. One with more blocks
// than the others reads faster than its share, once they have ended. A cost is the bytes that a
// multiprocessor would read in the time.
constexpr uint64_t kFairShareThreads = 384;
constexpr uint64_t kBusiestCostPercent = 60;
constexpr uint64_t kFilterBlockCost = 15 << 10; // its sample, and choosing from its list
constexpr uint64_t kSieveJobCost = 96 << 10;    // its extra launches
// Each of them waits for the windows, and takes nearly as long if those are short.
constexpr uint64_t kSieveWindowCost = 96 << 10;
// The sieve descends and sorts with the device idle. It sorts even where the filter need not.
constexpr uint64_t kSieveWinnerCost[] = {256, 128}; // unsorted, and sorted
constexpr uint64_t kMostCostedWinners = 2048;       // since blocks share the descent for more
constexpr uint64_t kSieveWaveWinnerCost = 64;
constexpr uint64_t kUnevenFilterRatio = 4; // of longest to typical; its blocks suit the longest
constexpr uint64_t kLeadOverSelect = 4; // times the sieve's cost, since select reads several times

// Resident does more for each key than the filter, and less for each segment and winner. So it
// takes short segments, small jobs and large k. `warp` is no slower on what it can hold.
constexpr uint64_t kLongestBusyResident = 8192;
constexpr uint64_t kShortestResident = 300;

// Sorted.
constexpr ByMultiprocessors kMostSharedResidentKeys = {2'200'000};
constexpr ByMultiprocessors kMostPairedResidentKeys = {8'500'000}; // twice that of 4-byte keys
constexpr uint64_t kResidentKeysPerWinner = 10;
constexpr uint64_t kLargestSortedResidentK = 6500;

// Unsorted. With a large k, resident wins wherever its blocks go in pairs or its clusters all run
// at once. A cluster has slots for a power of two of keys.
constexpr uint64_t kLargeResidentK = 1024;
constexpr uint64_t kMostPairedResidentWaves = 10;
constexpr ByMultiprocessors kMostResidentSlots = {132 << 15};
constexpr ByMultiprocessors kMostUnsortedSharedKeys = {3'000'000};
constexpr uint64_t kClusterKeysPerWinner = 7; // up to which it wins with any number of clusters

// The longest segments on which its largest blocks win, by the number of their waves.
constexpr uint64_t longest_unsorted_resident(uint64_t waves, uint64_t k)
{
    return waves <= 1 ? UINT64_MAX : waves <= 2 ? 16384 + 7 * k : waves <= 4 ? 10 * k : 7 * k;
}

// Among this many segments, the sieve's smaller blocks win on short, sorted ones.
constexpr ByMultiprocessors kManySegments = {1000};
constexpr ByMultiprocessors kMostFilteredBytes = {4 << 20}; // of 1-byte keys, which it tests singly

// ---- Windows

// A job waits for memory twice, for its windows and then for its keys, unless it asks for whole
// rows at once. Up to this size, that wastes under a microsecond if the windows are short.
constexpr uint64_t kMostPrefetchedBytes = 2 << 20;

// ---- Filter

// A sample's bound lets too few keys pass in about one segment of 10,000, if they are in no order.
constexpr float kSampleDeviations = 3.5F;
constexpr uint32_t kSampleSpares = 3;
constexpr uint32_t kListSpares = 7; // a few sampled winners can stand for far more keys than usual
constexpr uint32_t kRetrySpares = 16; // more than a thread samples, in case its keys were all good
constexpr uint32_t kSampleTolerance = 8; // a bound that lets 1/8 more pass is not worth a step
constexpr uint32_t kBinsPerOctave = 128; // all of a bf16's; the fewest bins then cover 4 octaves

// A sample costs more than it saves unless it rules out half of the keys, and the keys are many.
constexpr uint64_t kKeysPerSampledListEntry = 2;
constexpr uint64_t kFewestSampledThreadKeys = 8;
constexpr uint64_t kMostWholeThreadKeys = 16;

// Joining lists takes as long as one block needs for 32 KiB. Clusters above 2 leave some
// multiprocessors out, and are slower if two blocks share one.
constexpr uint32_t kMostUnsharedBytes = 32 << 10;
constexpr uint64_t kFewestShareBytes = 8 << 10;
constexpr uint64_t kFewestPairedBytes = 128 << 10;
constexpr ByMultiprocessors kMostClusteredBlocks = {112};

// Of a segment, for each thread: with 1, 2 and more segments for each multiprocessor, and in a
// cluster.
constexpr uint64_t kThreadBytes[] = {24, 128, 512};
constexpr uint64_t kSharedThreadBytes = 64;
constexpr uint64_t kBusySortedWinnersPerThread = 8;

// ---- Resident

// A cluster's exchanges take as long as one block needs for about 10,000 keys. With more segments
// than this, only those too long for one block get a cluster.
constexpr uint64_t kLeastSharedResidentWork = 13000;
constexpr uint64_t kLongestLoneResident = 16384;
constexpr ByMultiprocessors kMostResidentClusters = {48};
constexpr uint64_t kLeastResidentShareWork = 2200;
constexpr uint64_t kResidentWinnerKeys[] = {2, 8}; // the work for a winner: unsorted, and sorted
constexpr uint64_t kLargestBusySortedShareK = 400; // each block of a cluster gets every winner

// What a thread is given, with one block for each multiprocessor, with a few, and with more.
struct ResidentLoad {
    uint64_t keys;
    uint64_t most_threads; // that keys alone can ask for
    uint64_t winners;
    uint64_t sorted_winners;
};

constexpr ResidentLoad kResidentLoads[] = {{12, 512, 8, 2}, {12, 256, 16, 4}, {32, 128, 32, 6}};
constexpr uint64_t kFewestSharedThreadKeys = 16; // in a cluster, or where windows may be short
constexpr uint64_t kFewResidentWaves = 4;

// Comparisons of candidates for each thread, beyond which another way is quicker: one more
// histogram of the undecided, and sorting the winners by their bins.
constexpr uint64_t kMostUndecidedPairs = 112;
constexpr uint64_t kMostSortingPairs = 8;

// Comparisons within bins for a block, beyond which a sort with bins of its own is quicker.
constexpr uint32_t kMostBinPairs = 200'000;

// ---- Sorting a list of candidates

constexpr uint32_t kLongestUnbinnedList = 64; // comparing all pairs beats the barriers of binning
constexpr uint32_t kFullestBin = 160;         // beyond it, binning again by samples is less work
constexpr int kWidestSubWarpShift = 2;        // more lanes for a candidate would mostly add up
constexpr uint32_t kMostSplitters = 256;      // they are sorted by comparing all pairs

// ---- The other strategies

// Small blocks reach more multiprocessors. Many rows get large ones, as each takes time to start.
constexpr int kTournamentThreads = 128;
constexpr int kBusyTournamentThreads = 256;
constexpr ByMultiprocessors kFewestBusyTournaments = {1000};

constexpr uint64_t kMostUnsplitRounds = 4;   // of argmax's loads; a second launch costs about that
constexpr uint64_t kFewestArgmaxColumns = 8; // a thread for each then reads whole sectors
constexpr uint64_t kBusyThreads = 512;       // of the network's, on a multiprocessor

constexpr uint64_t kLongestUsualClusterBytes = 320 << 10; // then 16 blocks repay a slower start
constexpr int kFewestClusterThreads = 256;                // to rank a short list in one round

constexpr int kSelectThreads = 512;                      // and so digits of 11 bits
constexpr int kFewestSelectThreads = 64;                 // digits of 8 bits
constexpr uint64_t kMostSelectCachedBytes = 40 << 10;    // with the histogram, within 48 KiB
constexpr uint64_t kShortestSelectPieceBytes = 32 << 10; // shorter ones do not repay their launches
constexpr uint64_t kFewestSelectPieces = 8;              // nor do fewer

constexpr uint64_t kPiecesPerMultiprocessor = 4; // select's blocks then fill one
constexpr uint64_t kShortestPickedPiece = 4096;  // repays the second launch of heap and bitonic
constexpr size_t kHeapBytes = 32 << 10; // leaves room for several blocks on a multiprocessor

} // namespace topk
} // namespace sortbench
