"""What each scanner writes gives the right volume from one command, or one line that says what is wrong."""

import json
import os
import shutil
import struct
from pathlib import Path

import clvox
import h5py
import numpy as np
import pytest
import scanners
import SimpleITK as sitk
import tifffile
from scanners import assert_beads, beads, chords, command, refused


def write_nxtomo_folder(folder, **settings):
    folder.mkdir()
    return scanners.write_nxtomo(folder / "scan.nx", **settings)


WRITERS = {
    "NXtomo": write_nxtomo_folder,
    "NXtomo, mirrored": lambda folder: write_nxtomo_folder(folder, flipped=True),
    "Bruker": scanners.write_bruker,
    "Bruker, older": lambda folder: scanners.write_bruker(folder, reference=False),
    "Elekta": scanners.write_elekta,
    "Varian, XIM": scanners.write_truebeam,
    "Varian, XIM without air": lambda folder: scanners.write_truebeam(folder, air_scan=False),
    "Varian, HND": scanners.write_obi,
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    made = {}

    def folder_and_radius(name):
        if name not in made:
            folder = tmp_path_factory.mktemp("scan") / "scan"
            made[name] = folder, WRITERS[name](folder)
        return made[name]

    return folder_and_radius


@pytest.fixture
def copied(written, tmp_path):
    return lambda name: Path(shutil.copytree(written(name)[0], tmp_path / "scan"))


def real_file(name):
    path = Path(os.environ.get("CLVOX_TEST_DATA", ""), "scanners", name)
    if not path.exists():
        pytest.skip(f"CLVOX_TEST_DATA has no scanners/{name}")
    return path


def described(path):
    return json.loads(command("info", path, "--json").stdout)


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize("name", WRITERS)
def test_a_folder_gives_the_beads_with_no_flags(written, tmp_path, name):
    folder, radius = written(name)
    command("fdk", folder, tmp_path / "out.mha")
    assert_beads(tmp_path / "out.mha", radius)
    assert f"scan       {name.split(',')[0]}\n" in command("info", folder).stdout


def test_the_views_decide_a_brukers_sense_of_rotation(tmp_path):
    radius = scanners.write_bruker(tmp_path / "scan", sense=-1, drift=0.2)
    assert "other sense" in command("fdk", tmp_path / "scan/rat_2.log", tmp_path / "out.mha").stderr
    assert_beads(tmp_path / "out.mha", radius)


def test_python_describes_a_scan_and_gives_the_commands_volume(written, tmp_path):
    folder, _ = written("NXtomo")
    scan = clvox.open_scan(folder, views=slice(10, 50, 2))
    with h5py.File(folder / "scan.nx") as file:
        frames = file["entry0000/instrument/detector/data"][()]
    np.testing.assert_array_equal(scan.projections, np.r_[frames[5:45], frames[46:96]][10:50:2])
    np.testing.assert_array_equal(scan.flats, frames[[2, 3, 4, 96]])
    assert [scan.frames.count(kind) for kind in ("view", "flat", "dark", "left_out")] == [20, 4, 2, 72]
    assert [view.gantry_angle for view in scan.geometry.views] == pytest.approx(np.arange(20, 100, 4))
    assert (scan.format, scan.energy, scan.distance) == ("NXtomo", 19, pytest.approx(50))

    command("fdk", folder, tmp_path / "out.mha", "--views", "1::2", "--bin", "2")
    expected = np.asarray(clvox.read_image(tmp_path / "out.mha"))
    np.testing.assert_allclose(clvox.reconstruct(folder, views=slice(1, None, 2), bin=2), expected, atol=1e-3)
    with pytest.raises(clvox.InvalidArgument, match="^angles and arc both"):
        clvox.reconstruct(folder, angles=np.arange(90), arc=180)


def test_picked_views_keep_their_angles_and_their_flats(written, tmp_path):
    folder, radius = written("Varian, XIM")
    command("fdk", folder, tmp_path / "out.mha", "--views", "1::2")
    assert_beads(tmp_path / "out.mha", radius)
    assert "not among the scan's 120" in refused("fdk", folder, tmp_path / "out.mha", "--views", "100:121")
    lines = chords(beads(20), np.arange(0, 180, 1.5), (48, 28))
    sitk.WriteImage(sitk.GetImageFromArray(lines), tmp_path / "stack.mha", useCompression=True)
    words = "fdk", tmp_path / "stack.mha", tmp_path / "out.mha", "--parallel"
    assert "--arc" in command(*words, "--views", ":100", status=2).stderr
    command(*words, "--views", "::2", "--arc", "180")
    assert_beads(tmp_path / "out.mha", 20)


def test_flags_amend_a_scanners_geometry_and_keep_the_rest(copied, tmp_path):
    folder = copied("Bruker")
    own = described(folder)["scan"]["geometry"]
    flags = "--sid", "11", "--offset-x", "1", "--first-angle", "5", "--write-geometry", tmp_path / "orbit.xml"
    command("preprocess", folder, tmp_path / "lines.mha", *flags)
    views = np.array(clvox.read_geometry(tmp_path / "orbit.xml").views)
    np.testing.assert_allclose(views[:, :2], [[11, 40]] * 110)
    np.testing.assert_allclose(views[:, 2], 5 + 2 * np.arange(110))
    np.testing.assert_allclose(views[:, 3], own["ProjectionOffsetX"] - np.mean(own["ProjectionOffsetX"]) + 1)
    np.testing.assert_allclose(views[:, 4], own["ProjectionOffsetY"])


@pytest.mark.parametrize(
    "name, frames, kinds, times",
    [("i13-half-turn", "pco1-24888", [91, 10, 10], 2), ("i12-full-turn", "pco1-112482", [3601, 100, 50], 2)],
)
def test_diamonds_master_files_open(tmp_path, name, frames, kinds, times):
    shutil.copy(real_file(f"nxtomo/{name}.nxs"), tmp_path)
    assert f"{frames}.hdf" in refused("info", tmp_path)
    with h5py.File(tmp_path / f"{frames}.hdf", "w") as file:
        file["entry/instrument/detector/data"] = np.zeros((sum(kinds), 2, 4), "u2")
    scan = described(tmp_path)["scan"]
    assert [scan["frames"].count(kind) for kind in ("view", "flat", "dark")] == kinds
    assert len(set(scan["flat_times"])) == times and scan["energy"] is None and scan["distance"] is None


def test_a_real_bruker_log_gives_nrecons_voxels(tmp_path):
    shutil.copy(real_file("bruker/skyscan1272-two-parts.log"), tmp_path)
    tifffile.imwrite(tmp_path / "frame", np.zeros((896, 1075), "u2"))
    for number in range(471):
        os.link(tmp_path / "frame", tmp_path / f"P21_3~00{number:08d}.tif")
    scan = clvox.open_scan(tmp_path)
    assert clvox.field_of_view(scan.projections.grid, scan.geometry).spacing[0] == pytest.approx(0.019797722)
    assert (scan.flat_level, scan.voltage, scan.geometry.views[-1].gantry_angle) == (57000, 60, pytest.approx(188))


@pytest.mark.parametrize(
    "name, file, change, words",
    [
        ("Bruker", "rat_200000109.tif", None, "rat_2.log: Number of Files is 110, but rat_200000109.tif is missing"),
        ("Bruker", "rat_2.log", (b"110", b"100"), "Number of Files is 100, but there are 110 frames"),
        ("Bruker", "rat_2.log", (b"   32", b"   64"), 'Number of Rows is "64"; it must be the frames\' 32'),
        ("Bruker", "rat_2.log", (b"Object to", b"Object of"), "rat_2.log: it has no Object to Source (mm)"),
        ("Bruker", "rat_2.log", (b"=CC", b"=CC\nScanning Trajectory=SPIRAL"), 'Scanning Trajectory is "SPIRAL"'),
        ("Bruker", "rat_2_TS.csv", (b"\n7,", b"\n#"), "rat_2_TS.csv: it has 109 shifts"),
        ("Elekta", "_Frames.xml", None, "_Frames.xml is missing"),
        ("Elekta", "00120.1.3.46.127.his", None, "_Frames.xml: it has 120 Frame elements, but there are 119 frames"),
        ("Elekta", "_Frames.xml", (b"177.0", b"x"), '_Frames.xml: GantryAngle of Frame 2 is "x"'),
        ("Elekta", "_Frames.xml", (b"</ProjectionSet>", b""), "it is damaged or cut off"),
        ("Elekta", "00002.1.3.46.9.his", (b"D\0d\0", b"D\0\7\0"), "00002.1.3.46.9.his: its HeaderVersion is 7"),
        ("Varian, XIM", "Scan.xml", None, "Scan.xml is missing"),
        ("Varian, XIM", "Scan.xml", (b"<SID>1500</SID>", b""), "Scan.xml: it has no SID"),
        ("Varian, XIM", "Acquisitions/123/Proj_00007.xim", None, "Proj_00007.xim is missing"),
        ("Varian, XIM", "Acquisitions/123/Proj_00007.xim", (b"\0\0\3", b"\0\0\11"), "its format version is 9"),
        (
            "Varian, XIM",
            "Acquisitions/123/Proj_00007.xim",
            (b"SourceRtn", b"SourceRtm"),
            "7.xim: it has no KVSourceRtn",
        ),
        ("Varian, HND", "Scan0/Proj_00003.hnd", (struct.pack("<2I", 48, 36), struct.pack("<2I", 480, 360)), "cut off"),
    ],
)
def test_a_fault_is_one_line_with_the_file_and_the_field(copied, tmp_path, name, file, change, words):
    folder = copied(name)
    edit(folder / file, *change) if change else (folder / file).unlink()
    assert words in refused("fdk", folder, tmp_path / "out.mha")


def test_nxtomo_must_be_of_one_scan_and_agree_with_itself(copied):
    path = copied("NXtomo") / "scan.nx"
    scanners.write_nxtomo(path, "entry0001")
    assert "name one, as in scan.nx:/entry0000" in refused("center", path)
    assert described(f"{path}:/entry0001")["size"] == [48, 28, 90]
    with h5py.File(path, "a") as file:
        del file["entry0001/sample/rotation_angle"]
        file["entry0001/sample/rotation_angle"] = np.arange(90.0)
    assert "rotation_angle has 90 values, but there are 98 frames" in refused("center", f"{path}:/entry0001")


@pytest.mark.parametrize("name, files", [("Bruker", ["rat_2.log", "rat_2_TS.csv"]), ("Elekta", ["_Frames.xml"])])
def test_text_means_the_same_however_it_was_saved(copied, name, files):
    folder = copied(name)
    expected = described(folder)["scan"]
    texts = {file: (folder / file).read_text() for file in files}
    for saved in [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \r").encode("utf-8-sig"),
        lambda text: text.replace(", ", ";").replace(".", ",").replace("1,0", "1.0", "<" in text).encode(),
    ]:
        for file, text in texts.items():
            (folder / file).write_bytes(saved(text))
        assert described(folder)["scan"] == expected


def test_a_frame_is_an_image_that_is_only_read(tmp_path):
    frame = np.random.default_rng(0).integers(0, 10 ** np.repeat([1, 3, 5], 8)[:, None], (24, 31))
    scanners.write_xim(tmp_path / "a.xim", frame, PixelWidth=0.0388, PixelHeight=0.0776)
    image = clvox.read_image(tmp_path / "a.xim")
    np.testing.assert_array_equal(image, frame)
    assert image.grid.spacing == pytest.approx((0.388, 0.776))
    assert "only read" in refused("cast", tmp_path / "a.xim", tmp_path / "b.xim")


@pytest.mark.parametrize("name", ["Elekta", "Varian, XIM without air", "Varian, HND"])
def test_pixels_and_geometry_equal_rtks(written, name):
    itk = pytest.importorskip("itk")
    if not hasattr(itk, "RTK"):
        pytest.skip("itk-rtk is not installed")
    folder, _ = written(name)
    frames = sorted(str(path) for path in folder.rglob("*") if path.suffix in (".his", ".xim", ".hnd"))
    xml = str(next(folder.glob("*.xml")))
    if name == "Elekta":
        reader = itk.ElektaXVI5GeometryXMLFileReader.New()
        reader.SetFilename(xml)
        reader.GenerateOutputInformation()
    else:
        reader = (itk.VarianObiGeometryReader if "HND" in name else itk.VarianProBeamGeometryReader).New()
        reader.SetXMLFileName(xml)
        reader.SetProjectionsFileNames(frames)
        reader.UpdateOutputData()
    orbit = reader.GetGeometry()
    pixels = itk.ProjectionsReader[itk.Image[itk.F, 3]].New(FileNames=frames)
    pixels.Update()
    lines, geometry = clvox.open_scan(folder).line_integrals()
    np.testing.assert_allclose(lines, itk.array_from_image(pixels.GetOutput()), atol=1e-5)
    first = pixels.GetOutput().GetLargestPossibleRegion().GetIndex()
    assert lines.grid.origin[:2] == pytest.approx(tuple(pixels.GetOutput().TransformIndexToPhysicalPoint(first))[:2])
    assert lines.grid.spacing[:2] == pytest.approx(tuple(pixels.GetOutput().GetSpacing())[:2])
    matrices = [itk.array_from_matrix(orbit.GetMatrix(view)) for view in range(len(frames))]
    np.testing.assert_allclose(geometry.matrices, matrices, atol=1e-6)
