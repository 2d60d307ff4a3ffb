"""The Python package as a user's program has it."""

import inspect
from pathlib import Path

import clvox
import numpy as np
import pytest


def signatures():
    """A line for each public name, and one for each parameter with its place, if it has one, and its default."""
    items = {name: getattr(clvox, name) for name in clvox.__all__}
    for name, item in list(items.items()):
        if inspect.isclass(item):
            own = [base for base in item.__mro__ if base.__module__.startswith("clvox")]
            members = {member for base in own for member in [*vars(base), *vars(base).get("__annotations__", ())]}
            items |= {f"{name}.{member}": getattr(item, member, None) for member in members if member[0] != "_"}
    for name, item in items.items():
        yield name
        if inspect.isroutine(item) or inspect.isclass(item) and not issubclass(item, Exception):
            try:
                parameters = inspect.signature(item).parameters.values()
            except ValueError:
                continue
            for place, parameter in enumerate(parameters):
                where = "" if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD) else f"{place}:"
                default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
                yield f"{name} {where}{parameter.name}{default}"


def test_no_name_or_parameter_has_changed():
    released = set()
    for line in Path(__file__).with_name("python_signatures.txt").read_text().splitlines():
        name, *parameters = line.split("\t")
        released |= {name, *(f"{name} {parameter}" for parameter in parameters)}
    assert len(released) > 500
    assert released - set(signatures()) == set()


def test_arrays_filters_and_arithmetic():
    square = np.zeros((8, 12), np.float32)
    square[2:6, 4:8] = 1
    image = clvox.Image(square, spacing=(0.5, 2.0))
    assert image.shape == (8, 12) and image.grid.size == (12, 8)
    assert np.asarray(clvox.dilate(image, (1, 0), element="box"))[2].sum() == 6
    assert clvox.statistics(clvox.gaussian(image, sigma=0.25) * 2 + 1).sum == pytest.approx(128)
    assert np.asarray(clvox.binary_threshold(square, lower=0.5, dtype="uint8")).sum() == 16 * 255
    with pytest.raises(ValueError):
        clvox.gaussian(image, sigma=-1)


def test_tomography(tmp_path):
    orbit = clvox.Geometry.circle(60, clvox.CircularView(source_to_isocenter=200, source_to_detector=400))
    grid = clvox.Grid.centered((15, 15, 15), 2.0)
    views = clvox.project_phantom([clvox.Ellipsoid(semi_axes=(10, 10, 10))], orbit, clvox.Grid.centered((33, 33), 2.0))
    clvox.write_image(clvox.fdk(views, orbit, grid, window="hann"), tmp_path / "ball.mha")
    assert clvox.read_image(tmp_path / "ball.mha")[7, 7, 7] == pytest.approx(1, abs=0.05)
    system = clvox.Projector(orbit, views.grid, grid)
    assert clvox.sirt(system, views, iterations=20, nonnegative=True)[7, 7, 7] == pytest.approx(1, abs=0.2)
