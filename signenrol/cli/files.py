"""Commands on signature files, which need no store, and the options for reading such files."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from signenrol.cli.session import JsonOption
from signenrol.cli.terminal import print_json, print_line, print_warning
from signenrol.formats.errors import FileError
from signenrol.formats.options import (
    COLUMN_ROLES,
    DecimalMark,
    FileFormat,
    ReadOptions,
    TimeUnit,
    YAxis,
)
lazy from signenrol.formats.reading import read
lazy from signenrol.formats.recording import ASSUMED_PREFIX
lazy from signenrol.formats.summary import FileSummary
lazy from signenrol.formats.writing import write

_READ_OPTION_ANNOTATIONS = {
    "format": Annotated[
        FileFormat | None,
        typer.Option(help="The file's format, if its name and content do not tell."),
    ],
    "columns": Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="ROLE=NAME",
            help="The heading or number of the column for a role: "
            f"{', '.join(COLUMN_ROLES)}. Repeatable.",
        ),
    ],
    "time_unit": Annotated[
        TimeUnit | None, typer.Option(help="The unit of time, if the file names none.")
    ],
    "rate": Annotated[
        float | None, typer.Option(metavar="HZ", help="Points per second, if the file has no time.")
    ],
    "pressure_max": Annotated[
        float | None, typer.Option(metavar="NUMBER", help="Full pressure, if the file gives none.")
    ],
    "decimal": Annotated[
        DecimalMark | None,
        typer.Option(help="The decimal mark, if numbers like 1,234 leave it open."),
    ],
    "y_axis": Annotated[YAxis | None, typer.Option(help="Which way y grows in the file.")],
}
_DIRECTORY_OPTION_ANNOTATIONS = {
    kind: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN",
            help=f"The names of the {kind} files in a writer's directory: * is any text, and # a "
            "number. Repeatable.",
        ),
    ]
    for kind in ("genuine", "forged")
}


def _add_options(annotations: dict[str, Any], command: Callable[..., None]) -> Callable[..., None]:
    """Return `command` with its `options` parameter replaced by one for each of `annotations`."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        option_values = {name: arguments.pop(name) for name in annotations}
        option_values["columns"] = dict(map(_parse_column_option, option_values["columns"] or ()))
        command(**arguments, options=ReadOptions(**option_values))

    command_parameters = [
        p for p in signature(command, eval_str=True).parameters.values() if p.name != "options"
    ]
    option_parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]
    # Typer reads both of these.
    vars(run_command)["__signature__"] = signature(command).replace(
        parameters=command_parameters + option_parameters
    )
    run_command.__annotations__ = {
        parameter.name: parameter.annotation for parameter in command_parameters + option_parameters
    }
    return run_command


add_read_options = partial(_add_options, _READ_OPTION_ANNOTATIONS)
add_directory_options = partial(
    _add_options, _READ_OPTION_ANNOTATIONS | _DIRECTORY_OPTION_ANNOTATIONS
)


def _parse_column_option(text: str) -> tuple[str, str]:
    """Return the role and the column of a `--column ROLE=NAME` value."""
    role, separator, column = text.partition("=")
    if not separator:
        raise FileError(f"--column takes a role and a column, such as x=PosX, not {text!r}.")
    return role.strip().lower(), column


@add_read_options
def run_inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A signature file.")],
    as_json: JsonOption = False,
    *,
    options: ReadOptions,
) -> None:
    """Show what a signature file holds, and whether it can be enrolled."""
    summary = FileSummary.from_signature(read(file, options))
    if as_json:
        print_json(summary.to_json_dict())
        return
    lines = summary.format_fields()
    width = max(map(len, lines))
    for label, text in lines.items():
        print_line(f"{label:{width}}  {text}")


@add_read_options
def run_convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A signature file.")],
    target: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="Ends in .csv, .tsv, .inkml, .sdi, .svg or .png."),
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Write a signature file in another format, or as a picture."""
    source_signature = read(source, options)
    if target.exists() and not force:
        raise FileError(f"{target} exists already; add --force to replace it.")
    write(source_signature, target)
    for name, text in source_signature.details.items():
        if name.startswith(ASSUMED_PREFIX):
            print_warning(f"{name.capitalize()}: {text}.")
    print_line(f"Wrote {target}.")
