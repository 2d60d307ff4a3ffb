"""The images that the filters are timed on. clvox reads them from files, and the peers take the same arrays."""

import importlib
from functools import cached_property
from pathlib import Path
from typing import Any

numpy: Any = importlib.import_module("numpy")

META_TYPES = {
    "float32": "MET_FLOAT",
    "int16": "MET_SHORT",
    "uint8": "MET_UCHAR",
    "uint16": "MET_USHORT",
    "uint32": "MET_UINT",
}


def write_metaimage(values: Any, file: Path) -> None:
    size = " ".join(map(str, values.shape[::-1]))
    element = META_TYPES[values.dtype.name]
    header = f"NDims = {values.ndim}\nDimSize = {size}\nElementType = {element}\nElementDataFile = LOCAL\n"
    with file.open("wb") as out:
        out.write(header.encode())
        values.tofile(out)


def write_affine(rows: Any, file: Path) -> None:
    parameters = " ".join(map(str, [*rows[:, :3].flat, *rows[:, 3]]))
    file.write_text(
        "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\n"
        f"Parameters: {parameters}\nFixedParameters: 0 0 0\n"
    )


class Inputs:
    """Each is an attribute, with its axes in the order z, y, x and a spacing of 1."""

    def __init__(self, side: int, folder: Path) -> None:
        self.side = side
        self.folder = folder

    def path(self, name: str) -> str:
        file = self.folder / (f"{name}.tfm" if name == "turn" else f"{name}.mha")
        if not file.exists():
            (write_affine if name == "turn" else write_metaimage)(getattr(self, name), file)
        return str(file)

    @cached_property
    def turn(self) -> Any:
        """No image, but the matrix and offset of turns by 10° about z and x through the middle. Its x is first."""
        c, s = numpy.cos(numpy.pi / 18), numpy.sin(numpy.pi / 18)
        matrix = numpy.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ numpy.array([[1, 0, 0], [0, c, -s], [0, s, c]])
        middle = numpy.full(3, self.side / 2)
        return numpy.column_stack([matrix, middle - matrix @ middle])

    @cached_property
    def noise(self) -> Any:
        return numpy.random.default_rng(1).random((self.side,) * 3, dtype=numpy.float32) * 128

    @cached_property
    def other(self) -> Any:
        return numpy.roll(self.noise, 1, axis=2)

    @cached_property
    def awkward(self) -> Any:
        return self.noise[9:, 3:, 1:].copy()

    @cached_property
    def int16(self) -> Any:
        return self.noise.astype(numpy.int16)

    @cached_property
    def smooth(self) -> Any:
        """Noise on every eighth pixel, interpolated linearly."""
        values = numpy.random.default_rng(2).random((self.side // 8 + 1,) * 3, dtype=numpy.float32)
        cell, eighths = numpy.divmod(numpy.arange(self.side), 8)
        for axis in (2, 1, 0):
            share = (eighths / 8).astype(numpy.float32).reshape((-1,) + (1,) * (2 - axis))
            values = values.take(cell, axis) * (1 - share) + values.take(cell + 1, axis) * share
        return values

    @cached_property
    def blobs(self) -> Any:
        """A mask of smooth blobs, which are 255."""
        return (self.smooth > 0.68).astype(numpy.uint8) * 255

    @cached_property
    def labels(self) -> Any:
        """The blobs, numbered by the cube of 32 pixels that each pixel lies in."""
        cube = numpy.arange(self.side, dtype=numpy.uint16) // 32
        count = self.side // 32
        return (1 + cube + count * (cube[:, None] + count * cube[:, None, None])) * (self.blobs > 0)

    @cached_property
    def small_kernel(self) -> Any:
        return self.noise[:5, :5, :5] / 8000

    @cached_property
    def large_kernel(self) -> Any:
        return self.noise[:33, :33, :33] / (64 * 33**3)
