"""Writes _filters.py and _operations.py from the table in the compiled module: write_filters.py MODULE FOLDER.

Each operation becomes an annotated function with a docstring, which editors and type checkers can read. An options
struct of tomography becomes a TypedDict, and several results become a class.
"""

import importlib.util
import re
import sys
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

HEAD = '''"""The build writes this file with write_filters.py."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._calls import Progress, beside, borrow, call_options, centered, grid_handle
from ._context import Context, FilePath, context_handle
from ._geometry import Geometry, RotationAxis, geometry_handle
from ._grid import Grid, Integers, Lengths, Numbers
from ._image import Image, ImageLike, wrap
from ._label_table import LabelTable
from ._option_types import DetectorBox, Iteration, PaganinOptions, borrow_all, flattened
from ._output import OutputFile, open_handle
from ._phantoms import Ellipsoid
from ._transform import Transform
from ._volume_wise import volume_wise
'''

BARE_VIEWS = "Indexed [view, v, u]. A bare array is a centred detector with the geometry's `pixel_size`, else 1"

# For each type of input: its annotation, how it goes to the compiled module, and what the docstring adds to its help.
INPUTS = {
    "image": ("ImageLike", "borrow({})", ""),
    "images": ("Iterable[ImageLike]", "borrow_all({})", ""),
    "projections": ("ImageLike", "borrow({}, centered)", BARE_VIEWS),
    "volume": ("ImageLike", "borrow({}, centered)", "A bare array is centred, with a spacing of 1"),
    "context": ("Context | None = None", "context_handle({})", ""),
    "geometry": ("Geometry", "geometry_handle({})", ""),
    "grid": ("Grid", "grid_handle({})", ""),
    "field_of_view": ("Grid | None = None", "None if {0} is None else grid_handle({0})", ""),
    "transform": ("Transform", "Transform._handle_of({})", ""),
    "phantom": ("Iterable[Ellipsoid]", "list({})", ""),
    "preprocess_options": ("PreprocessOptions | None = None", "flattened({} or {{}}, first)", ""),
    "fdk_options": ("FdkOptions | None = None", "dict({} or {{}})", ""),
}
KEYWORD_INPUTS = {"context", "preprocess_options", "fdk_options"}

# For each type of result: its annotation, and how it is made from what the compiled module gives.
RESULTS = dict.fromkeys(("image", "projections", "volume"), ("Image", "wrap({})")) | {
    "images": ("list[Image]", "[wrap(each) for each in {}]"),
    "geometry": ("Geometry", "Geometry._of({})"),
    "transform": ("Transform", "Transform._of({})"),
    "axis": ("RotationAxis", "RotationAxis(*{})"),
    "table": ("LabelTable", "LabelTable._of(wrap({}))"),
    "flag": ("bool", "bool({})"),
    "integer": ("int", "int({})"),
    "number": ("float", "float({})"),
    "integers": ("NDArray[np.int64]", "np.array({}, np.int64)"),
    "numbers": ("NDArray[np.float64]", "np.array({}, np.float64)"),
}


def entry(name: str, *sentences: str) -> str:
    """One argument or attribute of a docstring."""
    text = ". ".join(filter(None, sentences))
    return text and textwrap.fill(f"{name}: {text}.", 116, initial_indent=" " * 8, subsequent_indent=" " * 12)


def docstring(summary: str, details: str, heading: str, entries: list[str]) -> list[str]:
    paragraphs = [textwrap.indent(textwrap.fill(line, 112), "    ") + "\n" for line in details.splitlines()]
    return [f'    """{summary}.\n', *paragraphs, f"    {heading}:", *filter(None, entries), '    """']


class Value(NamedTuple):
    name: str
    type: str
    help: str


class Option(NamedTuple):
    name: str
    type: str
    default: object = None
    meaning: str = ""
    worded_default: str = ""
    range: str = ""
    required: bool = False

    def parameter(self) -> str:
        follows_data = self.type.startswith(("Numbers", "float"))
        no_default = self.default == () or (self.type.endswith(" | None") and not follows_data)
        if self.required and (no_default or self.type.startswith("Literal")):  # The others have a default in C++.
            return f"{self.name}: {self.type.removesuffix(' | None')}"
        return f"{self.name}: {self.type} = {self.default!r}"

    def argument(self) -> str:
        if self.type.startswith("ImageLike"):
            return f"beside({self.name}, first)"
        if self.type.startswith("Grid"):
            return f"None if {self.name} is None else grid_handle({self.name})"
        if self.type.startswith("Transform"):
            return f"None if {self.name} is None else Transform._handle_of({self.name})"
        return self.name

    def documentation(self, *, with_default: bool = False) -> str:
        """`with_default` is for where no signature shows the default."""
        text = re.sub(r": \.tfm.*", "", self.meaning)  # The command line's files.
        text = re.sub(r"\b\d(,\d)+\b", lambda numbers: f"({numbers[0].replace(',', ', ')})", text)
        usual = self.worded_default or (repr(self.default) if with_default and self.default else "")
        return entry(self.name, f"{text} ({self.range})" if self.range else text, usual and f"By default {usual}")


DTYPE = Option("dtype", "DTypeLike | None", meaning="The result's pixel type. By default the operation's own")
PROGRESS = Option("progress", "Progress | None", meaning="Is told the fraction done, and cancels by returning False")
AXES = Option("axes", "str | None", meaning='Those of an array that is a series or has colours, such as "TCZYX"')
OUT = Option("out", "FilePath | OutputFile | None", meaning="A file that takes the result as it is computed")
MONITOR = Option(
    "monitor",
    "Callable[[Iteration], object] | None",
    meaning="Is given each `Iteration`. Returning False ends the solver with the image that it has",
)


class Operation(NamedTuple):
    name: str
    itk_name: str
    summary: str
    details: str
    is_filter: bool
    generated: bool
    second_input: str
    options_class: str
    result_class: str
    inputs: list[Value]
    options: list[Option]
    results: list[Value]


def function(operation: Operation) -> list[str]:
    options = {} if operation.options_class else {option.name: option for option in operation.options}
    for key, option in options.items():
        if operation.second_input and option.type.startswith("ImageLike"):
            options[key] = option._replace(name=operation.second_input)
    chooses_type = operation.results[0].type in ("image", "images")
    ordered = [*sorted(options.values(), key=lambda option: not option.required), *[DTYPE] * chooses_type, PROGRESS]
    ordered += [AXES] * (operation.inputs[0].type == "image" and "axes" not in options) + [OUT] * operation.is_filter
    # What is required may be given by position, or else a filter's or a measurement's first option if it is no flag.
    first_is_positional = bool(options) and operation.inputs[0].type == "image" and ordered[0].type != "bool"
    positional = sum(option.required for option in ordered) or int(first_is_positional)
    inputs = {f"{value.name}: {INPUTS[value.type][0]}": value.type in KEYWORD_INPUTS for value in operation.inputs}
    parameters = [
        *(parameter for parameter, is_keyword in inputs.items() if not is_keyword),
        *(option.parameter() for option in ordered[:positional]),
        "*",
        *(parameter for parameter, is_keyword in inputs.items() if is_keyword),
        *(option.parameter() for option in ordered[positional:]),
    ]
    entries = [entry(value.name, value.help, INPUTS[value.type][2]) for value in operation.inputs]
    entries += [option.documentation() for option in ordered]
    keywords = "{" + ", ".join(f'"{key}": {option.argument()}' for key, option in options.items()) + "}"
    if operation.options_class:
        parameters.append(f"**options: Unpack[{operation.options_class}]")
        entries.append(entry("options", f"See `{operation.options_class}`"))
        keywords = "flattened(options, first)"
    first, *others = (INPUTS[value.type][1].format(value.name) for value in operation.inputs)
    results = ", ".join(RESULTS[value.type][1].format(f"made[{i}]") for i, value in enumerate(operation.results))
    summary = operation.summary + (f", as itk::{operation.itk_name} does" if operation.itk_name else "")
    out = ", out=open_handle(out)" * operation.is_filter
    return [
        "@volume_wise",
        f"def {operation.name}(",
        *(f"    {parameter}," for parameter in parameters),
        f") -> {operation.result_class or RESULTS[operation.results[0].type][0]}:",
        *docstring(summary, operation.details, "Args", entries),
        f"    first = {first}",
        f"    call = call_options({'dtype' if chooses_type else None}, progress)",
        f'    made = _core.apply("{operation.name}", (first, {", ".join(others)}), {keywords}, call{out})',
        f"    return {operation.result_class}({results})" if operation.result_class else f"    return {results}",
    ]


def options_class(operation: Operation) -> list[str]:
    summary, details, options = f"The keywords of `{operation.name}`", "", operation.options
    if operation.name == "solve":  # Python has a function for each value of the first option, the method.
        summary, details, options = "The keywords of the solvers", operation.details, [*options[1:], MONITOR, PROGRESS]
    return [
        f"class {operation.options_class}(TypedDict, total=False):",
        *docstring(summary, details, "Attributes", [option.documentation(with_default=True) for option in options]),
        *(f"    {option.name}: {option.type}" for option in options),
    ]


def result_class(operation: Operation) -> list[str]:
    """Results that hold an image or an array can be unpacked."""
    name, types = operation.result_class, {value.name: RESULTS[value.type][0] for value in operation.results}
    unpacks = any(each.startswith(("Image", "NDArray")) for each in types.values())
    entries = [entry(value.name, value.help) for value in operation.results]
    return [
        f"class {name}(NamedTuple):" if unpacks else f"@dataclass(frozen=True)\nclass {name}:",
        *docstring(f"The result of `{operation.name}`", "", "Attributes", entries),
        *(f"    {member}: {each}" for member, each in types.items()),
    ]


def module(operations: list[Operation]) -> str:
    parts = {each.options_class: options_class(each) for each in operations if each.options_class}
    parts |= {each.result_class: result_class(each) for each in operations if each.result_class and each.generated}
    parts |= {each.name: function(each) for each in operations if each.generated}
    return "\n\n\n".join([f"{HEAD}\n__all__ = {sorted(parts)}", *map("\n".join, parts.values())]) + "\n"


def described(*members: Any) -> Operation:
    given = Operation(*members)
    inputs, results = ([Value(*value) for value in values] for values in (given.inputs, given.results))
    return given._replace(inputs=inputs, options=[Option(*option) for option in given.options], results=results)


def main(module_path: str, folder: str) -> None:
    spec = importlib.util.spec_from_file_location("_core", module_path)
    assert spec is not None and spec.loader is not None
    core = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    table = [described(*members) for members in core.operations()]
    for name, filters in ("_operations.py", False), ("_filters.py", True):
        Path(folder, name).write_text(module([each for each in table if each.is_filter == filters]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
