"""Projects a volume with the clvox command and with RTK, and compares. Usage: compare_joseph_with_rtk.py CLVOX"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import itk
import numpy as np
from compare_with_rtk import TOLERANCE

# Each row gives the detector's radius, and each view's arguments to RTK's AddProjection. No ray lies between two axes.
ANGLES = np.arange(12) * 30.0 + 1.7
SCANS: dict[str, tuple[float, list[tuple[float, ...]]]] = {
    "flat": (0, [(300, 450, a) for a in ANGLES]),
    "flat, wide cone": (0, [(70, 130, a) for a in ANGLES]),
    "cylindrical": (130, [(70, 130, a) for a in ANGLES]),
    "cylindrical, offset": (200, [(100, 160, a, 6, -3, 5, 8, 2, 1) for a in ANGLES]),
    "tilted": (0, [(300, 450, a, 1, -2, a / 5, 14, 2, -1) for a in ANGLES]),
    "detector inside": (0, [(100, 110, a) for a in ANGLES]),
    "parallel": (0, [(300, 0, a, 1.3, 0.2, 7) for a in ANGLES]),
}


def rtk_joseph(volume: Any, geometry: Any, like: Any) -> Any:
    zeros = itk.image_from_array(np.zeros_like(itk.array_from_image(like)))
    zeros.CopyInformation(like)
    joseph = itk.RTK.JosephForwardProjectionImageFilter[type(volume), type(volume)].New(Geometry=geometry)
    joseph.SetInput(0, zeros)
    joseph.SetInput(1, volume)
    joseph.Update()
    return itk.array_from_image(joseph.GetOutput())


def joseph_difference(clvox: Path, radius: float, views: list[tuple[float, ...]], folder: Path) -> float:
    geometry = itk.RTK.ThreeDCircularProjectionGeometry.New()
    for view in views:
        geometry.AddProjection(*map(float, view))
    geometry.SetRadiusCylindricalDetector(radius)
    writer = itk.RTK.ThreeDCircularProjectionGeometryXMLFileWriter.New(Filename=str(folder / "g.xml"), Object=geometry)
    writer.WriteFile()

    # Noise up to the volume's faces leaves no slip in a weight or at an edge unseen.
    volume = itk.image_from_array(np.random.default_rng(1).random((44, 40, 48), dtype=np.float32))
    volume.SetSpacing((1.0, 1.2, 0.9))
    volume.SetOrigin((-22.0, -24.5, -18.0))
    itk.imwrite(volume, folder / "v.mha")
    command = "project v.mha p.mha --geometry g.xml --detector 96,80 --pixel 1.3 --quiet"
    subprocess.run([clvox, *command.split()], cwd=folder, check=True)
    ours = itk.imread(folder / "p.mha")
    expected = rtk_joseph(volume, geometry, ours)
    return float(np.abs(itk.array_from_image(ours) - expected).max() / np.ptp(expected))


def main() -> int:
    found = {}
    for name, scan in SCANS.items():
        with tempfile.TemporaryDirectory() as folder:
            found[name] = joseph_difference(Path(sys.argv[1]).resolve(), *scan, Path(folder))
        print(f"Joseph, {name}: {found[name]:.1e} of RTK's range")
    passed = sum(difference <= TOLERANCE for difference in found.values())
    print(f"{passed} passed, {len(found) - passed} failed")
    return 0 if passed == len(found) else 1


if __name__ == "__main__":
    sys.exit(main())
