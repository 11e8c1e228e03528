"""The rivals' adapters. These need a Hopper GPU, and a build with SORTBENCH_RIVALS_DIR."""

import pytest
from program import ONE_SAMPLE, require_kernel

FORMS = """
defaults: {op: topk, dtype: [f32, bf16], dist: normal, outputs: [both, indices]}
sweeps:
  - {rows: 5, n: 256, k: 8, sorted: [true, false, index]}
  - {rows: 3, n: 8192, k: [50, 512, 4096], sorted: [true, false, index]}
  - {rows: 80, n: 2^15, k: 512, sorted: [true, false, index], dtype: bf16}
  - {rows: 40, n: 2^17, k: 512, sorted: [false, index], lengths: [none, uniform], outputs: indices}
"""
UNSORTED = {("0", "indices"), ("index", "indices")}
EVERY_FORM = {(order, what) for order in ["0", "1", "index"] for what in ["both", "indices"]}
WITH_VALUES = [
    "sglang/v2",
    "deepselect/topk",
    "deepselect/multiwave",
    "flashinfer/filtered",
    "flashinfer/radix",
    "flashinfer/clusters",
    "cub/batched",
    "trtllm/warp",
    "trtllm/prefilter",
    "raft/select-k",
    "raft/radix",
]


@pytest.mark.parametrize("kernel", [*WITH_VALUES, "sglang/ragged", "sglang/bf16-small"])
def test_a_rival_answers_every_form_that_it_can_in_full(sortbench, kernel):
    require_kernel(kernel)
    sortbench.run(sortbench.write("forms.yaml", FORMS), "--kernel", kernel, *ONE_SAMPLE)
    right = [row for row in sortbench.results() if row["status"] == "ok"]
    forms = {(str(row["sorted"]), row["outputs"]) for row in right}
    assert forms == (EVERY_FORM if kernel in WITH_VALUES else UNSORTED)
    assert not [row for row in right if "less work" in row["message"]]
