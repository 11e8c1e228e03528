"""The Markdown tables of docs/results.md."""

from collections import Counter
from collections.abc import Iterable, Sequence

from stored_runs import (
    ABSENT,
    AUTO,
    CUB,
    LARGE,
    LONGEST_BATCHED_ROW,
    NUMPY,
    PORTABLE,
    TORCH,
    Case,
    Ratios,
    Run,
    listed,
    ratio_text,
    size_text,
    time_text,
)


def timed_against(case: Case, kernel: str, peer: str) -> str:
    ratio = case.speed_up(kernel, peer)
    return time_text(case.time(kernel)) + f" ({ratio_text(ratio)})" * bool(ratio)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def times_table(cases: Iterable[Case], kernels: Sequence[str], peer: str = CUB) -> str:
    """A case to a row: the peer's time, then each kernel's with its speed-up."""
    return table(
        ["Case", *(f"`{kernel}`" for kernel in [peer, *kernels])],
        (
            [case.name(), time_text(case.time(peer))]
            + [timed_against(case, kernel, peer) for kernel in kernels]
            for case in cases
            if any(kernel in case.results for kernel in kernels)
        ),
    )


def spread_table(heading: str, groups: Iterable[tuple[str, Ratios]]) -> str:
    return table(
        [heading, "Cases", "Worst", "Mean", "Best", "The worst case"],
        ([name, *ratios.cells(), ratios.worst_case()] for name, ratios in groups),
    )


def in_order(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (case.work(), case.size("n"), case.size("rows")))


def cub_mark(case: Case) -> str:
    """Empty where CUB has a call that is made for the case."""
    if "topk=unsorted" not in case.results[CUB]["traits"]:
        return " ²"
    return " ¹" if case.size("rows") > 1 and case.size("n") > LONGEST_BATCHED_ROW else ""


def topk_table(run: Run) -> str:
    def cells(case: Case) -> list[str]:
        ours = case.results.get(AUTO, {})
        return [
            f"{case.facts['dtype']}, {case.shape()}",
            *(time_text(case.time(kernel)) for kernel in [AUTO, *PORTABLE]),
            time_text(case.time(CUB)) + (cub_mark(case) if CUB in case.results else ""),
            time_text(case.time(TORCH)),
            f"{float(ours['roof_share']):.0%}" if ours.get("roof_share") else ABSENT,
        ]

    kernels = [f"`{kernel}`" for kernel in [AUTO, *PORTABLE, CUB]]
    return table(["Case", *kernels, "`torch.topk`", "Roof"], map(cells, run.cases))


def distributions_table(run: Run) -> str:
    normal = {(case.work(), case.shape()): case for case in run.where(dist="normal")}

    def worst(dist: str, kernel: str) -> str:
        costs = [
            ours / usual
            for case in run.where(dist=dist)
            if (same_shape := normal.get((case.work(), case.shape())))
            and (ours := case.time(kernel))
            and (usual := same_shape.time(kernel))
        ]
        return ratio_text(max(costs, default=None))

    kernels = [AUTO, *PORTABLE]
    dists = [dist for dist in run.distinct("dist") if dist != "normal"]
    return table(
        ["Keys", *(f"`{kernel}`" for kernel in kernels)],
        ([f"`{dist}`", *(worst(dist, kernel) for kernel in kernels)] for dist in dists),
    )


def against_best_strategy(run: Run) -> Ratios:
    return Ratios(
        (case.best_time() / time, case) for case in run.cases if (time := case.time(AUTO))
    )


def random_shapes_table(strategies: Run, apis: Run) -> str:
    groups = [
        (f"`{AUTO}` over PyTorch", Ratios.of(strategies.cases, AUTO, TORCH)),
        (f"`{AUTO}` over our best CUDA strategy", against_best_strategy(strategies)),
    ]
    for kernel in PORTABLE:
        groups.append((f"`{kernel}` over `{AUTO}`", Ratios.of(apis.cases, kernel, AUTO)))
    return spread_table("Speed-up of", groups)


def sizes_table(run: Run) -> str:
    counts = Counter(case.size("n") for case in run.cases)
    return spread_table(
        "n",
        (
            (size_text(n), Ratios.of(run.where(n=n), AUTO, CUB))
            for n in sorted(counts)
            if counts[n] >= 10
        ),
    )


def windows_table(run: Run) -> str:
    def dense_twin(case: Case) -> Case:
        axes = {axis: case.facts[axis] for axis in ["op", "dtype", "rows", "k"]}
        twins = run.where(lengths="", **axes)
        return min(twins, key=lambda twin: abs(twin.size("keys") - case.size("keys")))

    def cells(cases: list[Case], kernel: str) -> list[str]:
        costs = Ratios(
            (windowed / dense, case)
            for case in cases
            if (windowed := case.time(kernel)) and (dense := dense_twin(case).time(kernel))
        )
        worst = costs.pairs[-1][1]
        times = " against ".join(time_text(c.time(kernel)) for c in [worst, dense_twin(worst)])
        keys = f", {size_text(worst.size('keys'))} keys" * (not worst.matches(lengths="full"))
        return [*costs.cells(), f"{worst.work()}, {worst.shape()}{keys}: {times}"]

    calls = {
        "top-k, `full` lengths": run.where(lengths="full"),
        "top-k, `short` lengths": run.where(lengths="short"),
        "a sort of half its bound or more": [
            case for case in run.cases if case.facts["lengths"] and not case.matches(op="topk")
        ],
    }
    return table(
        ["Call", "Kernel", "Cases", "Best", "Mean", "Worst", "The worst case"],
        (
            [call, f"`{kernel}`", *cells(cases, kernel)]
            for call, cases in calls.items()
            for kernel in [AUTO, *PORTABLE]
            if any(kernel in case.results for case in cases)
        ),
    )


def serving_use(case: Case) -> str:
    rows, n, k = (case.size(axis) for axis in ["rows", "n", "k"])
    is_sorted = case.matches(sorted=1)
    is_decode_shape = rows <= 512 and n.bit_count() == 1 and k in (512, 1024, 2048)
    uses = {
        "routing, k = 8, up to 4096 rows": n <= 512 and k == 8 and rows <= 4096,
        "routing, the rest": n <= 512,
        "decode, by index": case.matches(sorted="index"),
        "prefill": case.matches(lengths="causal"),
        "decode, unsorted windows": not case.matches(lengths=""),
        "decode, unsorted, n to 16384": case.matches(outputs="indices") and n <= 16384,
        "decode, unsorted, n above 16384": case.matches(outputs="indices"),
        "decode, sorted": is_sorted and is_decode_shape,
        "sampling": is_sorted and rows <= 256 and n % 64 == 0 and n <= 2**18 and k <= 1024,
        "search, sorted": is_sorted,
        "search, unsorted, k from 8192": k >= 8192,
    }
    return next((use for use, fits in uses.items() if fits), "search, unsorted, the rest")


def over_best_rival(cases: Iterable[Case], kernel: str = AUTO) -> Ratios:
    return Ratios((case.speed_up(kernel, case.best_rival()), case) for case in cases)


def serving_table(run: Run) -> str:
    groups = [
        (use, over_best_rival(case for case in run.cases if serving_use(case) == use))
        for use in sorted(set(map(serving_use, run.cases)))
    ]
    text = spread_table("Use", [*groups, ("all", over_best_rival(run.cases))])
    alone = sum(case.best_rival() == ABSENT for case in run.cases)
    missing = sum(AUTO not in case.results for case in run.cases)
    text += f"\n\nCases that no rival answered, and are left out: {alone}." * (alone > 0)
    return text + f"\n\n**Cases where `{AUTO}` has no time: {missing}.**" * (missing > 0)


def rival_wins_table(run: Run) -> str:
    regions: dict[tuple[str, str, str], list[Case]] = {}
    for ratio, case in over_best_rival(run.cases).pairs:
        if ratio < 1:
            region = (serving_use(case), case.facts["dtype"], f"`{case.best_rival()}`")
            regions.setdefault(region, []).append(case)

    def extent(cases: list[Case], axis: str) -> str:
        sizes = [case.size(axis) for case in cases]
        return " to ".join(map(size_text, sorted({min(sizes), max(sizes)})))

    def cells(cases: list[Case]) -> list[str]:
        worst, rival = cases[0], cases[0].best_rival()
        times = f"{time_text(worst.time(AUTO))} against {time_text(worst.time(rival))}"
        extents = [extent(cases, axis) for axis in ["rows", "n", "k"]]
        return [str(len(cases)), *extents, f"{ratio_text(worst.speed_up(AUTO, rival))}: {times}"]

    if not regions:
        return "No rival is faster on any case."
    return "Where a rival is faster:\n\n" + table(
        ["Use", "dtype", "Rival", "Cases", "Rows", "n", "k", "Worst"],
        ([*region, *cells(cases)] for region, cases in sorted(regions.items())),
    )


def serving_tables(run: Run) -> str:
    return f"{serving_table(run)}\n\n{rival_wins_table(run)}"


def cpu_table(run: Run) -> str:
    def cells(case: Case) -> list[str]:
        axes = {axis: case.facts[axis] for axis in ["op", "dtype", "rows", "n", "k", "dist"]}
        ours = case.results["cpu/auto"]
        alike = {name: row for each in run.where(**axes) for name, row in each.results.items()}
        with_peers = Case(case.facts, alike | {"cpu/auto": ours})
        threads = f" ({ours['threads_used']} threads vs 1)" * (ours["threads_used"] != "1")
        compiled = with_peers.time("cpu/vqsort") or with_peers.time("cpu/std-partial-sort")
        return [
            case.name(),
            *map(time_text, [case.time("cpu/auto"), compiled, with_peers.time(NUMPY)]),
            ratio_text(with_peers.speed_up("cpu/auto", with_peers.best_rival("cpu"))) + threads,
        ]

    cases = [case for case in in_order(run.cases) if "cpu/auto" in case.results]
    body = table(["Case", "`cpu/auto`", "C++ peer", "NumPy", "Over the faster"], map(cells, cases))
    return f"### {listed(run.distinct('device'))}\n\n{body}\n\n{run.source()}"


def application_groups(cases: list[Case]) -> list[tuple[str, Ratios]]:
    pairs = [case for case in cases if case.matches(op="pairs")]
    return [
        ("CUDA sort of applications' keys", over_best_rival(cases)),
        ("CUDA sort of applications' pairs", over_best_rival(pairs)),
        *(
            (f"{api} sort of applications' keys", over_best_rival(cases, kernel))
            for kernel, api in PORTABLE.items()
        ),
    ]


def by_keys_table(cases: list[Case]) -> str:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(f"`{case.facts['dist']}`, {case.work()}", []).append(case)
    kernels = [AUTO, *PORTABLE]
    return table(
        ["Keys", *(f"`{kernel}`" for kernel in kernels)],
        (
            [name, *(over_best_rival(group, kernel).span() for kernel in kernels)]
            for name, group in groups.items()
        ),
    )


def fresh_sort_groups(run: Run) -> list[tuple[str, Ratios]]:
    on_every_api = [case for case in run.cases if case.results.keys() & PORTABLE.keys()]
    uniform = [case for case in on_every_api if case.matches(dist="uniform")]
    short = [case for case in uniform if case.size("n") <= 2**20]
    long = [case for case in uniform if case.size("n") >= LARGE and case.matches(op="pairs")]
    of_any_keys = [case for case in run.cases if case not in on_every_api]
    return [
        *application_groups([case for case in on_every_api if case not in uniform]),
        ("CUDA sort of 32-bit pairs from 2^22, on 19 distributions", over_best_rival(of_any_keys)),
        *(
            (f"{api} sort of uniform u32 {what}", over_best_rival(cases, kernel))
            for what, cases in [("keys and pairs to 2^20", short), ("pairs from 2^22", long)]
            for kernel, api in PORTABLE.items()
        ),
    ]
