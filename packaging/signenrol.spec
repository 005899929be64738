# The PyInstaller specification for Linux, Windows and macOS. packaging/build.py runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.append(SPECPATH)
import contents
from build_tools import PROJECT
from icon import render_icon
from notices import write_notices

import signenrol

package, work_directory = Path(signenrol.__file__).parent, Path(workpath)
analysis = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    datas=[
        *collect_data_files("signenrol"),
        # Alembic reads its scripts from files.
        *collect_data_files("signenrol", include_py_files=True, includes=["**/migrations/**/*.py"]),
        *copy_metadata("signenrol"),
    ],
    hiddenimports=[*collect_submodules("signenrol"), *contents.HIDDEN_IMPORTS],
    excludes=contents.EXCLUDED_MODULES,
)
binaries, datas = contents.filter_entries(analysis.binaries, analysis.datas)
notices = write_notices([*analysis.pure, *binaries], work_directory / "NOTICES.txt")
datas.append((notices.name, str(notices), "DATA"))
icon = str(render_icon(package / "resources/icons/signenrol.svg", work_directory / "signenrol.png"))

modules = PYZ(analysis.pure)


def create_executable(name, console):
    program_icon = None if sys.platform == "linux" else icon
    return EXE(modules, analysis.scripts, name=name, console=console, icon=program_icon,
               exclude_binaries=True, upx=False)


# A Windows program has a console or has none, so the window and the commands get one each.
executables = [create_executable("signenrol", console=True)]
if sys.platform != "linux":
    executables.append(create_executable("signenrol-window", console=False))
bundle = COLLECT(*executables, binaries, datas, name="signenrol", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        bundle,
        name="signenrol.app",
        icon=icon,
        version=PROJECT["version"],
        info_plist={"CFBundleExecutable": "signenrol-window", "LSBackgroundOnly": False},
    )
