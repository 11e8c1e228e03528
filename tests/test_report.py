"""`report`, read as HTML and in a real browser."""

import json
import re
import shutil
import subprocess
import urllib.parse
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

import pytest
from scripted_store import DEVICE, HOSTILE_NAMES, add_gate, add_run, cases, sizes

CHROMIUM = shutil.which("chromium")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.section = None
        self.text = {}
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "section":
            self.section = dict(attributes)["id"]
        if tag in ("td", "th", "dd"):
            self.handle_data("|")

    def handle_data(self, data):
        self.text[self.section] = self.text.get(self.section, "") + data.replace("\xa0", " ")

    def addresses(self):
        names = ["src", "srcset", "href"]
        return [found[name] for _, found in self.tags for name in names if name in found]


def report(sortbench, *words, **options):
    done = sortbench("report", "--db", sortbench.db, "--out", "out/page.html", *words, **options)
    assert done.stdout == "out/page.html\n"
    return Page(sortbench.folder / "out" / "page.html")


def test_the_findings_say_who_wins_where_and_what_failed(sortbench):
    def outcome(kernel, case):
        if kernel == "gpu/broken":
            return "hang"
        return 400 if kernel == "gpu/peer" else {256: 800, 1024: 200, 4096: 50}[case["n"]]

    kernels = ["gpu/radix", "gpu/peer", "gpu/broken"]
    facts = {"config_text": "sweeps: [mine]", "git_commit": "c0ffee", "seed": 77}
    add_run(sortbench, kernels, cases(n=sizes(8, 12)), outcome, **facts)
    page = report(sortbench)
    assert list(page.text)[1:] == ["findings", "figures", "results", "conformance", "reproduce"]
    for finding in [
        "6 verified and timed3 failed",
        "|gpu/broken|hang|3|sort u32 1x256 asc uniform|it was hang",
        f"sort on {DEVICE}",
        "2.00× on geometric average, and is ahead in 2 of 3 cases",
        "from 0.50× (u32, n = 256) to 8.00× (u32, n = 4096)",
        "|gpu/radix|2 of 3|4.00×|n 1024 to 4096",
        "|gpu/peer|1 of 3|2.00×|n = 256",
    ]:
        assert finding in page.text["findings"]
    for fact in ["sortbench run", "sweeps: [mine]", "c0ffee", "seed|77", DEVICE, "3000 GB/s"]:
        assert fact in page.text["reproduce"]
    assert all(address.startswith(("#", "data:")) for address in page.addresses())
    assert [path.name for path in (sortbench.folder / "out").iterdir()] == ["page.html"]


def test_a_kernels_losses_are_not_hidden_by_anothers_wins(sortbench):
    times = {"gpu/auto": [50, 125], "gpu/radix": [400, 50], "gpu/peer": [100, 100]}
    add_run(
        sortbench,
        list(times),
        cases(n=[256, 257]),
        lambda kernel, case: times[kernel][case["n"] % 2],
    )
    findings = report(sortbench).text["findings"]
    assert "gpu/auto runs at 1.26× on geometric average, and is ahead in 1 of 2" in findings
    assert "|gpu/radix|1 of 2|0.71×|0.25× (u32, n = 256)" in findings


def test_the_conformance_table_has_each_kernels_newest_verdicts(sortbench):
    for verdicts in [[("ties", 0, 1)], [("ties", 1, 0), ("nans", 2, 3)]]:
        run = add_run(sortbench, ["gpu/radix"], [], kind="verify")
        for verdict in verdicts:
            sortbench.query(
                "INSERT INTO verdicts (run_id, kernel_id, level, against_contract, unsupported, "
                "not_run, fault_class, passed, failed) VALUES (?, ?, 'quick', 0, 0, 0, ?, ?, ?)",
                *(run, run, *verdict),
            )
    page = report(sortbench)
    assert "|ties|nans" in page.text["conformance"]
    assert "run 2|✓|✗" in page.text["conformance"]
    assert "|gpu/radix|failed verify|3|nans" in page.text["findings"]


def test_without_gnuplot_the_page_says_why_it_has_no_figures(sortbench):
    add_run(sortbench, ["gpu/radix"], cases())
    page = report(sortbench, env={"PATH": "/nonexistent"}, expect=4)
    assert "apt install gnuplot" in page.text["figures"]
    assert "gpu/radix" in page.text["results"]


def test_the_store_is_never_overwritten(sortbench):
    add_run(sortbench, ["gpu/radix"], cases())
    sortbench("report", "--db", sortbench.db, "--out", "./store.db", expect=2)
    assert len(sortbench.results()) == 1


def test_hostile_names_stay_text(sortbench):
    for name in HOSTILE_NAMES:
        facts = dict.fromkeys(["label", "git_commit", "command", "config_text"], name)
        run = add_run(sortbench, [name], cases(input=name), device=name, **facts)
    add_gate(sortbench, run, HOSTILE_NAMES[6], [("same", 1)])
    page = report(sortbench, "--title", HOSTILE_NAMES[6])
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert not list(sortbench.folder.rglob("pwned"))
    for name in HOSTILE_NAMES:
        for section in ["findings", "results", "reproduce"]:
            assert name.replace("\r", "\n") in page.text[section]
    pictures = [address for address in page.addresses() if address.startswith("data:")]
    assert len(pictures) == 2 * (len(HOSTILE_NAMES) + 1)
    for address in pictures:
        assert not ET.fromstring(urllib.parse.unquote_to_bytes(address.split(",", 1)[1])).findall(
            ".//{*}script"
        )


def nanoseconds(cells):
    scales = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
    return [float(cell.split()[0]) * scales[cell.split()[1]] for cell in cells if cell]


@pytest.mark.unsanitized
@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
@pytest.mark.parametrize("width", [1400, 500])
def test_a_browser_shows_the_page_and_sorts_and_filters_its_table(sortbench, width):
    def outcome(kernel, case):
        return "wrong" if case["n"] == 4 else case["n"] * (7 if kernel == "gpu/slow" else 1)

    swept = cases(dtype=["u8", "u32", "f64"], n=sizes(0, 29, step=1))
    add_run(sortbench, ["gpu/fast", "gpu/slow"], swept, outcome, label=HOSTILE_NAMES[6])
    report(sortbench)
    path = sortbench.folder / "out" / "page.html"
    probe = Path(__file__).with_name("report_probe.js").read_text()
    path.write_text(path.read_text().replace("</body>", f"<script>{probe}</script></body>"))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += [f"--user-data-dir={sortbench.folder}/profile", f"--window-size={width},900"]
    document = subprocess.check_output([CHROMIUM, *flags, "--dump-dom", path.as_uri()], timeout=120)
    seen = json.loads(urllib.parse.unquote(re.search(rb'data-seen="(.*?)"', document)[1]))

    assert seen["title"] == f"sortbench: {HOSTILE_NAMES[6]}"
    assert seen["fitsWidth"]
    assert seen["imageWidths"]
    assert all(0 < image_width <= width for image_width in seen["imageWidths"])
    times = sorted(nanoseconds(seen["all"]))
    assert (len(seen["atFirst"]), len(seen["all"]), seen["all"][-6:]) == (100, 180, [""] * 6)
    assert nanoseconds(seen["ascending"]) == times[:100]
    assert nanoseconds(seen["descending"]) == times[::-1][:100]
    assert seen["filteredKernels"] == ["gpu/slow"] * 29
    assert all("f64" in case for case in seen["filteredCases"])
