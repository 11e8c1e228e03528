"""The harness's layers point one way, in the order that docs/architecture.md gives them."""

import re

from program import ROOT

HARNESS = ROOT / "harness"
MANUAL = (ROOT / "docs" / "architecture.md").read_text()
FOLDERS = re.findall(r"^\| `harness/((?!include)[a-z/]+)` \|", MANUAL, re.MULTILINE)
PLACES = {folder.split("/")[-1]: place for place, folder in enumerate(FOLDERS)}


def sources(folder):
    return [path for path in (HARNESS / folder).rglob("*") if path.suffix in (".c", ".h")]


def includes(path):
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text(), re.MULTILINE)


def layers_used_by(path):
    return {name.split("/")[0] for name in includes(path)} & PLACES.keys()


def test_the_manual_lists_every_folder():
    found = {path.parent for path in HARNESS.rglob("*") if path.suffix in (".c", ".sql")}
    found = {str(path.relative_to(HARNESS)).removesuffix("/sql") for path in found}
    assert found - {"."} == set(FOLDERS)


def test_a_folder_includes_only_those_before_it():
    backwards = [
        f"{path.relative_to(HARNESS)} includes {used}/"
        for place, folder in enumerate(FOLDERS)
        for path in sources(folder)
        for used in layers_used_by(path)
        if PLACES[used] > place
    ]
    assert not backwards


def test_no_include_goes_round_the_layers():
    stages = {folder.split("/")[0] for folder in FOLDERS} - PLACES.keys()
    for path in (path for folder in FOLDERS for path in sources(folder)):
        for parts in (name.split("/") for name in includes(path)):
            assert parts[0] not in stages | {"", "."}, path
            assert ".." not in parts, path
        assert set(re.findall(r'#include "(\w+)/', path.read_text())) <= PLACES.keys(), path


def test_the_store_and_its_readers_know_nothing_of_workers():
    for folder in FOLDERS:
        if folder.startswith(("record/", "present/")):
            for path in sources(folder):
                assert not layers_used_by(path) & {"worker", "plugins", "checker"}, path
