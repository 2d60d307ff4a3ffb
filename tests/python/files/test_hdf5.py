"""HDF5, beside h5py, hdf5plugin and SimpleITK."""

import json
import os
from pathlib import Path

import clvox
import h5py
import hdf5plugin
import numpy as np
import pytest
import SimpleITK as sitk
from stack_support import assert_reads, assert_reads_series, assert_refused, command, info, values

PIXELS = "ITKImage/0/VoxelData"
FILTERS = {
    "none": {},
    "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "lzf": {"compression": "lzf", "shuffle": True},
    "blosc": hdf5plugin.Blosc(),
    "blosc-zstd": hdf5plugin.Blosc("zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
    "lz4": hdf5plugin.LZ4(nbytes=1000),
    "zstd": hdf5plugin.Zstd(),
    "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
    "bitshuffle-lz4": hdf5plugin.Bitshuffle(),
    "bitshuffle-zstd": hdf5plugin.Bitshuffle(nelems=136, cname="zstd"),
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(array, name="a.h5", attributes=(), **layout):
    with h5py.File(name, "w") as file:
        file.create_dataset("data", data=array, **layout).attrs.update(attributes)
    return array


def save_virtual(name, sources, shape, dtype="u2"):
    layout = h5py.VirtualLayout((len(sources), *shape), dtype)
    for place, (source, dataset) in enumerate(sources):
        layout[place] = h5py.VirtualSource(source, dataset, shape)
    with h5py.File(name, "a") as file:
        file.create_virtual_dataset("data", layout)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f2", "f4", "f8"])
@pytest.mark.parametrize("name", FILTERS)
def test_filters_are_built_in(name, dtype):
    data = values((7, 45, 70), dtype) // 8
    data[:3] = np.frombuffer(np.random.default_rng(2).bytes(data[:3].nbytes), dtype).reshape(3, 45, 70)
    save(data, chunks=(3, 43, 67), **FILTERS[name])
    assert_reads("a.h5", data)
    for step in 1, 2:  # Whole sources are unpacked by clvox, and parts of them by the library.
        layout = h5py.VirtualLayout((2 * len(data[::step]), 45, 70), dtype)
        source = h5py.VirtualSource("a.h5", "data", data.shape)[::step]
        layout[: len(data[::step])], layout[len(data[::step]) :] = source, source
        with h5py.File("b.h5", "w") as file:
            file.create_virtual_dataset("data", layout)
        assert_reads("b.h5", np.vstack([data[::step]] * 2))


@pytest.mark.parametrize("dtype", ["f2", ">f2", ">u4", "i8", "?", "g"])
def test_plain_datasets_of_any_number(dtype):
    assert_reads("a.h5", save(values((3, 5, 7), dtype)))


def test_what_only_the_library_can_unpack_and_what_was_never_written():
    data = save(values((7, 45, 70)), chunks=(3, 20, 32), scaleoffset=0, compression="lzf")
    assert_reads("a.h5", data)
    part = clvox.crop(clvox.open_image("a.h5"), (17, 9, 1), upper=(13, 6, 1))
    np.testing.assert_array_equal(part, data[1:-1, 9:-6, 17:-13])
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        sparse = file.create_dataset("data", (4, 9, 9), ">u2", chunks=(2, 4, 4), fillvalue=5, compression="gzip")
        sparse[3, 5:] = 9
        expected = sparse[()]
        file["plain"] = data
    assert_reads("a.h5:/data", expected)
    assert_reads("a.h5:/plain", data)


@pytest.mark.parametrize("chunks", [None, 2])
@pytest.mark.parametrize("axes", ["TYX", "CZYX", "ZCYX", "TCZYX", "CTZYX", "XYZT", "TCXZY"])
def test_named_axes_are_heeded(axes, chunks):
    data = values((3, 4, 5, 6, 7)[-len(axes) :])
    save(data, attributes={"DIMENSION_LABELS": list(axes.lower())}, chunks=chunks and (chunks,) * len(axes))
    assert_reads_series("a.h5", data, axes)


@pytest.mark.parametrize(
    "attributes",
    [
        {"axes": "TZYXC"},
        {"axes": "time:z:y:x:channel"},
        {"axistags": json.dumps({"axes": [{"key": k} for k in "tzyxc"]})},
    ],
)
def test_channels_that_come_last_are_components(attributes):
    data = save(values((2, 4, 5, 6, 3)), attributes=attributes, chunks=(1, 3, 3, 3, 2))
    assert_reads("a.h5", data[1], time=1)
    assert_reads("a.h5", data[1, ..., 2], time=1, channel=2)


def test_axes_that_are_open_are_asked_for():
    data = save(values((2, 5, 6, 7)))
    assert_refused("a.h5", "2 x 5 x 6 x 7.*channels or times.*--input-axes")
    command("cast a.h5 b.h5 --input-axes ZCYX")
    assert_reads_series("b.h5", data, "ZCYX")
    save(data[:1, ..., None])
    assert_reads("a.h5", data[0])


@pytest.mark.parametrize(
    ("attributes", "unit", "spacing"),
    [
        ({"element_size_um": np.float32([2, 0.26, 0.13])}, "um", [0.13e-3, 0.26e-3, 2e-3]),
        ({"resolution": [40, 4, 4], "unit": "nm"}, "nm", [4e-6, 4e-6, 40e-6]),
        ({"voxel_size_mm": 0.5}, "mm", [0.5] * 3),
        ({"resolution": [40, 4, 4], "units": "counts"}, "none", [1] * 3),
    ],
)
def test_a_spacing_with_its_unit_is_kept(attributes, unit, spacing):
    save(values((3, 5, 7)), attributes=attributes)
    command("cast a.h5 b.h5")
    for seen in info("a.h5"), info("b.h5"):
        assert (seen["unit"], seen["spacing"]) == (unit, pytest.approx(spacing, rel=1e-12))
    with h5py.File("b.h5") as file:
        written = list(file[PIXELS].attrs.get("element_size_um", []))
    assert written == ([] if unit == "none" else pytest.approx(1e3 * np.array(spacing[::-1])))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("shape", [(9, 11), (3, 601, 700), (3, 5, 7, 2)])
def test_itk_reads_ours_and_is_read(shape, compress):
    data = values(shape, "i2") // 16
    image = sitk.GetImageFromArray(data, isVector=len(shape) == 4)
    axes = image.GetDimension()
    image.SetSpacing((0.5, 2, 3)[:axes])
    image.SetOrigin((4, -5, 6)[:axes])
    image.SetDirection((0.6, -0.8, 0.8, 0.6) if axes == 2 else (0, -1, 0, 0.6, 0, -0.8, 0.8, 0, 0.6))
    sitk.WriteImage(image, "a.h5")
    clvox.write_image(clvox.read_image("a.h5"), "a.h5", compress=compress)
    back = sitk.ReadImage("a.h5")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(back), data)
    for part in "GetSpacing", "GetOrigin", "GetDirection":
        assert getattr(back, part)() == getattr(image, part)()
    with h5py.File("a.h5") as file:
        assert file[PIXELS].compression == ("gzip" if compress else None)


@pytest.mark.parametrize("compress", ["", "--compress"])
def test_a_series_is_written_with_its_axes(compress):
    data = save(values((3, 2, 5, 6, 7)), attributes={"axes": "TCZYX", "channel_names": ["a", "b"]})
    command(f"cast a.h5 b.h5 {compress}")
    with h5py.File("b.h5") as file:
        assert [axis.label for axis in file[PIXELS].dims] == list("tczyx")
        np.testing.assert_array_equal(file[PIXELS], data)
    assert_reads_series("b.h5", data, "TCZYX")
    assert info("b.h5")["channel_names"] == ["a", "b"]


def test_data_exchange_gives_flats_and_angles():
    views, flats = values((12, 4, 16), ">u2") + 200, np.full((2, 4, 16), 400, "f4")
    with h5py.File("a.h5", "w") as file:
        file["exchange/data"], file["exchange/data_white"] = views, flats
        file["exchange/theta"] = np.arange(12) * np.pi / 12
        file["exchange/theta"].attrs["units"] = np.bytes_("radians")
    assert_reads("a.h5", views)
    assert_reads("a.h5:/exchange/data_white", flats)
    assert_refused("a.h5:/gone", "no dataset /gone")
    with h5py.File("b.h5", "w") as file:
        file["exchange/data"], file["exchange/data_white"] = views / 400, flats / 400
        file["exchange/theta"] = np.arange(12) * 15
    for name in "ab":
        command(f"fdk {name}.h5 {name}.mha --pixel 1 --center 7.5")
    np.testing.assert_allclose(clvox.read_image("a.mha"), clvox.read_image("b.mha"), atol=1e-5)


def test_links_lead_to_their_own_file_or_are_refused():
    data = save(values((3, 5, 7)), "scan.hdf")
    with h5py.File("scan.nxs", "w") as file:
        file["far"], file["notes"] = h5py.ExternalLink("scan.hdf", "data"), np.zeros(5000)
        file["group/near"] = h5py.SoftLink("/far")
    assert_reads(str(Path("scan.nxs:/far").resolve()), data)
    command("cast scan.nxs:/far scan.hdf", 1)
    os.remove("scan.hdf")
    for name in "scan.nxs:/far", "scan.nxs:/group/near":
        assert_refused(name, "linked to scan.hdf:data, which is missing")


def test_a_virtual_dataset_needs_all_its_sources():
    Path("scan").mkdir()
    data = values((2, 5, 7))
    for number in 0, 1:
        save(data[number], f"scan/{number}.h5")
    save_virtual("scan/a.h5", [("0.h5", "data"), ("/moved/since/1.h5", "data")], (5, 7))
    assert_reads("scan/a.h5", data)
    save_virtual("scan/b.h5", [("0.h5", "other")], (5, 7))
    assert_refused("scan/b.h5", "0.h5: it has no dataset other")
    save_virtual("scan/c.h5", [(".", "data")], (5, 7))
    assert_refused("scan/c.h5", "in a circle")
    save(data[0, :4], "scan/0.h5")
    assert_refused("scan/a.h5", "0.h5: data there is smaller")
    os.remove("scan/0.h5")
    assert_refused("scan/a.h5", "0.h5, which is missing")


def test_a_virtual_dataset_may_have_more_files_than_a_process_can_open():
    data = values((200, 5, 7))
    for number, frame in enumerate(data):
        save(frame, f"{number}.h5")
    save_virtual("a.h5", [(f"{number}.h5", "data") for number in range(200)], (5, 7))
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        assert_reads("a.h5", data)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_virtual_dataset_may_grow_with_its_source():
    data = save(values((4, 5, 7)), maxshape=(None, 5, 7))
    layout = h5py.VirtualLayout((1, 5, 7), "u2", maxshape=(None, 5, 7))
    source = h5py.VirtualSource("a.h5", "data", (1, 5, 7), maxshape=(None, 5, 7))
    layout[: h5py.h5s.UNLIMITED] = source[: h5py.h5s.UNLIMITED]
    with h5py.File("b.h5", "w") as file:
        file.create_virtual_dataset("data", layout)
    assert_reads("b.h5", data)


def test_an_unknown_codec_is_named():
    save(values((3, 50, 70)), **hdf5plugin.BZip2())
    assert_refused("a.h5", 'filter 307 \\("bzip2')


@pytest.mark.parametrize("name", list(FILTERS)[1:])
def test_a_chunk_that_is_cut_is_refused(name):
    save(values((3, 50, 70)) // 32, chunks=(1, 50, 70), **FILTERS[name])
    with h5py.File("a.h5", "r+") as file:
        skipped, chunk = file["data"].id.read_direct_chunk((1, 0, 0))
        file["data"].id.write_direct_chunk((1, 0, 0), chunk[:-9], skipped)
    assert_refused("a.h5", "damaged")


def test_a_damaged_string_is_refused():
    """The library alone crashes or hangs on these."""
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file.create_dataset("data", data=values((2, 3, 4))).attrs.update({"axes": "TYX", "channel_names": [""]})
    assert_reads("a.h5", values((2, 3, 4))[1], time=1)
    whole = Path("a.h5").read_bytes()
    heap = whole.index(b"GCOL")
    for place, damage in (25, b"\x10"), (26, b"\xe1"), (16, bytes(64)):
        Path("a.h5").write_bytes(whole[: heap + place] + damage + whole[heap + place + len(damage) :])
        assert_refused("a.h5", "damaged: one of its strings")


def test_a_file_is_replaced_only_if_it_holds_one_image_and_no_more():
    data = values((2, 3))
    clvox.write_image(data, "a.h5")
    with h5py.File("a.h5", "r+") as file:
        file.attrs["sample"] = 7
    with pytest.raises(OSError, match="has attributes"):
        clvox.write_image(data, "a.h5")
    clvox.write_image(data, "a.h5", force=True)
    with h5py.File("a.h5", "r+") as file:
        file["linked"] = h5py.ExternalLink("b.h5", PIXELS)
    with pytest.raises(OSError, match="it holds /linked"):
        clvox.write_image(data, "a.h5")


@pytest.mark.parametrize(
    ("name", "shape", "words"),
    [
        ("exchange/data", (100_000,) * 3, "the limit is 2\\^48"),
        ("exchange/data", (4096,) * 3, "too many to unpack"),
        ("exchange/theta", (10**9,), "too many to unpack"),
        ("TransformGroup/0/TransformParameters", (10**9,), "too many to unpack"),
    ],
)
def test_a_dataset_that_claims_far_more_than_its_file_holds_is_refused(name, shape, words):
    with h5py.File("a.h5", "w") as file:
        for each in name, "TransformGroup/0/TransformType":
            file.create_dataset(each, shape, "f4", chunks=(4,) * len(shape))
    if name == "exchange/theta":
        with h5py.File("a.h5", "a") as file:
            file["exchange/data"] = np.ones((4, 4, 4), "f4")
        assert words in command("fdk a.h5 b.mha", 1).stderr
        return
    with pytest.raises(OSError, match=words):
        (clvox.read_image if name == "exchange/data" else clvox.read_transform)("a.h5")
