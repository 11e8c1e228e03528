"""examples/cuda/mine.cu as a CuPy RawKernel: sortbench verify --plugin raw_kernel.py"""

# mypy: disable-error-code="no-untyped-def"
import cupy
import sortbench

LONGEST_ROW = 256
rank_sort = cupy.RawKernel(
    """
    extern "C" __global__ void rank_sort(const unsigned *keys, unsigned *sorted, unsigned flip)
    {
        __shared__ unsigned row[256];
        const size_t start = size_t{blockIdx.x} * blockDim.x;
        const unsigned key = keys[start + threadIdx.x] ^ flip;
        row[threadIdx.x] = key;
        __syncthreads();

        unsigned rank = 0;
        for (unsigned other = 0; other < blockDim.x; other++)
            rank += row[other] < key || (row[other] == key && other < threadIdx.x);
        sorted[start + rank] = key ^ flip;
    }
    """,
    "rank_sort",
)


@sortbench.kernel(op="sort", arrays="cupy", dtypes=["u32"], supports=lambda n: n <= LONGEST_ROW)
def raw_kernel(keys, descending, out_values):
    rows, n = keys.shape
    if keys.size > 0:
        rank_sort((rows,), (n,), (keys, out_values, cupy.uint32(2**32 - 1 if descending else 0)))
