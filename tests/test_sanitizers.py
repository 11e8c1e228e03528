"""The sanitizers reach into plugins, which borrow the program's runtime."""

import subprocess

import pytest
from installed import call
from program import BUILD, EXECUTABLE

pytestmark = pytest.mark.skipif(
    "SORTBENCH_SANITIZE:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text(),
    reason="this build has no sanitizers",
)


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("bytes[size] = 0", "heap-buffer-overflow"),
        ("memset(bytes, 0, size + 1)", "heap-buffer-overflow"),
        ("size += INT_MAX", "runtime error: signed integer overflow"),
        ("while (size--) bytes = malloc(9)", "detected memory leaks"),
    ],
)
def test_a_fault_in_a_plugin_is_reported(sortbench, fault, report):
    source = f"""
        #include <limits.h>
        #include <stdlib.h>
        #include <string.h>
        int size = 8;
        __attribute__((constructor)) void begin(void) {{ char *bytes = malloc(size); {fault}; }}
    """
    sortbench.write("mine.c", source)
    call("cc", "-c", "-fPIC", "-fsanitize=address,undefined", "mine.c", cwd=sortbench.folder)
    call("cc", "-shared", "mine.o", "-o", "mine.so", cwd=sortbench.folder)
    command = [EXECUTABLE, "list", "kernels", "--plugin", sortbench.folder / "mine.so"]
    assert report in subprocess.run(command, capture_output=True, text=True, check=False).stderr
