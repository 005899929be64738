"""Compile the kernels into the installed package, once for each CPU target."""

import sys

from build_tools import run_command

from signenrol.shipped_kernels import (
    BUILD_TARGET_VARIABLE,
    KERNEL_DIRECTORY,
    get_supported_cpu_targets,
)

if __name__ == "__main__":
    KERNEL_DIRECTORY.mkdir()
    for target in get_supported_cpu_targets():
        variables = {BUILD_TARGET_VARIABLE: target}
        run_command(sys.executable, "-P", "-m", "signenrol", "warm-up", **variables)
