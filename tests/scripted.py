"""Builds of the `scripted` backend, whose timings are written down and not measured."""

import shutil

from program import plugin

SORT = ("--op", "sort", "--dtype", "u32")


def scripted_build(folder, steps, device="gpu Scripted GPU"):
    """A plugin folder. `steps` maps n, or (kernel, n), to what each trial does in turn."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    shutil.copy(plugin("scripted"), folder)
    lines = []
    for key, value in steps.items():
        kernel, n = key if isinstance(key, tuple) else ("sort", key)
        lines.append(
            " ".join(map(str, [kernel, n, *(value if isinstance(value, list) else [value])]))
        )
    (folder / "scripted.so.script").write_text("\n".join([f"device {device}", *sorted(lines)]))
    return folder


def sizes_of(*builds):
    sizes = {key[1] if isinstance(key, tuple) else key for steps in builds for key in steps}
    return ("--n", ",".join(map(str, sorted(sizes))))
