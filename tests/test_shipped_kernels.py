import os
import subprocess
import sys

from signenrol.shipped_kernels import BUILD_TARGET_VARIABLE, get_supported_cpu_targets

PROGRAM = """
import pathlib, sys
from signenrol import shipped_kernels
from signenrol.compiled import compiled

shipped_kernels.KERNEL_DIRECTORY = pathlib.Path(__file__).with_name("kernels")

@compiled
def double(value):
    return 2 * value

print(*(double(eval(argument)) for argument in sys.argv[1:]), len(double.stats.cache_hits))
"""


def test_kernels_load_from_a_moved_directory_without_writing_to_it(tmp_path):
    def run_program(directory, *arguments, **variables):
        command = [sys.executable, "-B", directory / "program.py", *arguments]
        return subprocess.check_output(command, env=os.environ | variables, text=True).split()

    built = tmp_path / "built"
    (built / "kernels").mkdir(parents=True)
    (built / "program.py").write_text(PROGRAM)
    assert run_program(built, "3", **{BUILD_TARGET_VARIABLE: get_supported_cpu_targets()[0]}) == [
        "6",
        "0",
    ]

    installed = built.rename(tmp_path / "installed")
    shipped_paths = set(installed.rglob("*"))
    # The int overload is loaded from the cache; the float overload is compiled in memory.
    assert run_program(installed, "4", "0.25") == ["8", "0.5", "1"]
    assert set(installed.rglob("*")) == shipped_paths
