import os

import pytest
from program import Program

# PoCL would compile each program twice: for the binary that we cache, and then for its group size.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")


def pytest_collection_modifyitems(items):
    """The slow ones go first, so that quick ones are left to keep each worker busy to the end."""
    items.sort(key=lambda item: not item.get_closest_marker("unsanitized"))


@pytest.fixture
def sortbench(tmp_path):
    """The built program, run in a folder of its own with a store of its own."""
    return Program(tmp_path)
