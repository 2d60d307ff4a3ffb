"""Scans of unequal beads from closed-form chords, written as each scanner writes them."""

import struct
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from support import COMMAND

# Centre, radius and attenuation times length, in units of the field of view's radius.
BEADS = [((0.5, 0, 0), 0.2, 1.0), ((0, 0.25, 0.05), 0.2, 2.0), ((-0.1, -0.1, 0.5), 0.2, 3.0)]
PATIENT = "Doe^Jane"


def command(*words, status=0):
    if not COMMAND:
        pytest.skip("the command is not built; CLVOX names it")
    done = subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    assert PATIENT not in done.stdout + done.stderr
    return done


def refused(*words):
    lines = command(*words, status=1).stderr.splitlines()
    assert len(lines) == 1
    return lines[0]


def chords(balls, angles, size, pixel=1.0, sid=0.0, sdd=0.0, offsets=(0.0, 0.0), tilt=0.0):
    """Line integrals [view, v, u] in RTK's conventions. A ball's radius may be one for each axis."""
    offsets = np.broadcast_to(offsets, (len(angles), 2))
    u, v = ((np.arange(n) - (n - 1) / 2) * pixel for n in size)
    lines = np.zeros((len(angles), size[1], size[0]), np.float32)
    up, cos, sin = np.array([0, 1.0, 0]), np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    for view, angle, (du, dv) in zip(lines, np.radians(angles), offsets, strict=True):
        level, to_source = np.array([np.cos(angle), 0, -np.sin(angle)]), np.array([np.sin(angle), 0, np.cos(angle)])
        point = (u + du)[None, :, None] * (cos * level + sin * up) + (v + dv)[:, None, None] * (cos * up - sin * level)
        point = point + (sid - sdd) * to_source
        ray = point - sid * to_source if sdd else np.broadcast_to(to_source, point.shape)
        ray = ray / np.linalg.norm(ray, axis=-1, keepdims=True)
        for middle, radius, mu in balls:
            p, d = (point - middle) / radius, ray / radius
            a, b, c = (d * d).sum(-1), (p * d).sum(-1), (p * p).sum(-1) - 1
            view += mu * 2 * np.sqrt(np.maximum(b * b - a * c, 0)) / a
    return lines


def beads(radius):
    return [(radius * np.array(middle), radius * size, mu / radius) for middle, size, mu in BEADS]


def assert_beads(path, radius):
    """Each bead has its density, its size and its place, and so the volume its scale and its hand."""
    image = sitk.ReadImage(str(path))
    values = sitk.GetArrayFromImage(image)
    steps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    places = np.indices(values.shape)[::-1].transpose(1, 2, 3, 0) @ steps.T + image.GetOrigin()
    for middle, size, mu in beads(radius):
        distance = np.linalg.norm(places - middle, axis=-1)
        assert values[distance < size / 2].mean() == pytest.approx(mu, rel=0.04)
        inside = (distance < 1.25 * size) & (values > mu / 2)
        assert inside.sum() * np.prod(image.GetSpacing()) == pytest.approx(4 / 3 * np.pi * size**3, rel=0.15)
        assert np.linalg.norm(places[inside].mean(0) - middle) < 0.1 * size


def write_nxtomo(path, entry="entry0000", flipped=False):
    """As the ESRF's converter writes it. The beam loses a third of its strength, and moves. Returns the radius."""
    angles = np.arange(0, 180, 2.0)
    lines = chords(beads(0.048), angles, (48, 28), 0.002, offsets=(0.003, 0))[..., :: -1 if flipped else 1]
    first, last = np.full((28, 48), 30000.0), 20000 * np.linspace(0.9, 1.1, 48) * np.ones((28, 1))
    share = ((np.arange(90) + 0.5) / 90)[:, None, None]
    views = ((1 - share) * first + share * last) * np.exp(-lines)
    frames = np.concatenate([[0 * first] * 2, [first] * 3, views[:40], [0 * first], views[40:], [last], views[:1]])
    keys = [2] * 2 + [1] * 3 + [0] * 40 + [3] + [0] * 50 + [1]
    with h5py.File(path, "a") as file:
        group = file.create_group(entry)
        group["definition"] = "NXtomo"
        detector = group.create_group("instrument/detector")
        detector.create_dataset("data", data=np.round(frames + 100).astype("u2"), chunks=(3, 28, 48), compression=1)
        detector["image_key"], detector["image_key_control"] = [*keys, 0], [*keys, -1]
        detector.create_dataset("transformations/ry", data=180.0 * flipped).attrs["units"] = "degree"
        all_angles = np.radians(np.r_[[0] * 5, angles[:40], 79, angles[40:], 178, 0])
        for name, value, unit in [
            ("sample/rotation_angle", all_angles, "rad"),
            ("instrument/detector/x_pixel_size", 2e-6, "m"),
            ("instrument/detector/y_pixel_size", 2e-6, "m"),
            ("instrument/detector/distance", 0.05, "m"),
            ("instrument/beam/incident_energy", 19, "keV"),
        ]:
            group.create_dataset(name, data=value).attrs["units"] = unit
    return 0.048


def write_bruker(folder, sense=1, reference=True, drift=1.5):
    """A short scan with its optical axis off the middle, and a shift for each view. Returns the radius."""
    folder.mkdir()
    fields = {
        "Filename Prefix": "rat_2",
        "Number Of Files": "  110",
        "Number Of Rows": "   32",
        "Number Of Columns": "   48",
        "Optical Axis (line)": "   18",
        "Object to Source (mm)": "10.000",
        "Camera to Source (mm)": "40.000",
        "Image Pixel Size (um)": "50.000000",
        "Source Voltage (kV)": "  60",
        "Rotation Step (deg)": "2.000",
        "Rotation Direction": "CC",
    } | ({"Reference Intensity": "57000"} if reference else {})
    text = ["[System]", "Camera Pixel Size (um)=101.0", "[User]", f"User Name={PATIENT}", "[Acquisition]"]
    (folder / "rat_2.log").write_bytes("\r\n".join(text + [f"{k}={v}" for k, v in fields.items()] + [""]).encode())
    shifts = np.random.default_rng(0).uniform(-drift, drift, (110, 2)).round(2)
    rows = [f"{number}, {x}, {y}" for number, (x, y) in enumerate(shifts)]
    (folder / "rat_2_TS.csv").write_bytes("\r\n".join([" ,Shifts", " ,Pixels", " ,", " , Y1, Y2", *rows, ""]).encode())
    lines = chords(beads(1.2), sense * 2.0 * np.arange(110), (48, 32), 0.2, 10, 40, 0.2 * (shifts + [1.3, 2]))
    for number, frame in enumerate(np.round(57000 * np.exp(-lines)).astype("u2")):
        tifffile.imwrite(folder / f"rat_2{number:08d}.tif", frame)
    tifffile.imwrite(folder / "rat_2arc.tif", np.zeros((4, 4), "u2"))
    return 1.2


def write_elekta(folder):
    """A half-fan scan whose panel sags as it turns. Returns the radius."""
    folder.mkdir()
    angles = 180 - np.arange(0, 360, 3.0)
    offsets = np.stack([-115 + 3 * np.sin(np.radians(angles)), 4 * np.cos(np.radians(angles))], 1)
    header = struct.pack("<HHHIHHHHHHHdH", 0x7000, 68, 100, 100 + 2 * 64 * 64, 32, 1, 1, 64, 64, 1, 0, 0.0, 4)
    for number, frame in enumerate(chords(beads(160), angles, (64, 64), 6.4, 1000, 1536, offsets), 1):
        stored = np.round(65536 * (1 - np.exp(-frame))).astype("<u2")
        (folder / f"{number:05d}.1.3.46.{number + 7}.his").write_bytes(header.ljust(100, b"\0") + stored.tobytes())
    frames = [
        f"<Frame><Seq>{number}</Seq><GantryAngle>{angle}</GantryAngle><Exposed>True</Exposed>"
        f"<UCentre>{-u}</UCentre><VCentre>{-v}</VCentre></Frame>"
        for number, (angle, (u, v)) in enumerate(zip(angles, offsets, strict=True), 1)
    ]
    start = f'<?xml version="1.0"?>\n<ProjectionSet><Patient><LastName>{PATIENT}</LastName></Patient>'
    (folder / "_Frames.xml").write_text(
        "\n".join([start, "<Image><kV>120</kV></Image><Frames>", *frames, "</Frames></ProjectionSet>\n"])
    )
    return 160


def differences(frame):
    """Varian's compression: the table of lengths, and the pixels."""
    width, p = frame.shape[1], frame.ravel().astype(np.int64)
    steps = p[width + 1 :] - p[width:-1] - p[1:-width] + p[: -width - 1]
    kinds = (np.abs(steps) > 127).astype(int) + (np.abs(steps) > 32767)
    table = (np.r_[kinds, [0] * (-len(kinds) % 4)].reshape(-1, 4) @ [1, 4, 16, 64]).astype("u1").tobytes()
    packed = steps.astype("<i4").view("u1").reshape(-1, 4)[np.arange(4) < 2 ** kinds[:, None]]
    return table, p[: width + 1].astype("<i4").tobytes() + packed.tobytes()


def write_xim(path, frame, **properties):
    table, data = differences(frame)
    parts = [b"VMS.XI\0\0", struct.pack("<7i", 3, *frame.shape[::-1], 32, 4, 1, len(table)), table]
    parts += [struct.pack("<i", len(data)), data, struct.pack("<5i", 4 * frame.size, 2, 7, 7, len(properties) + 1)]
    parts += [struct.pack("<i", 4), b"Note", struct.pack("<2i", 2, len(PATIENT)), PATIENT.encode()]
    parts += [struct.pack(f"<i{len(name)}sid", len(name), name.encode(), 1, x) for name, x in properties.items()]
    path.write_bytes(b"".join(parts))


def write_truebeam(folder, air_scan=True):
    """With an air scan, a bow-tie filter sags as it turns, and the pulses vary. Returns the radius."""
    frames, air = folder / "Acquisitions" / "123", folder / "Calibrations" / "Air-Half-Bowtie-125KV" / "Current"
    frames.mkdir(parents=True)
    pixels = {"PixelWidth": 0.8, "PixelHeight": 0.8, "KVKiloVolts": 125}

    def beam(source):
        across = np.linspace(-1, 1, 48) + 0.1 * np.sin(np.radians(source))
        return np.ones((36, 1)) * (200000 * np.exp(-(across**2)) if air_scan else np.full(48, 139000))

    sources = np.arange(0, 360, 3.0) - 90
    lines = chords(beads(150), 180 - sources, (48, 36), 8, 1000, 1500, (-100, 5))
    doses = np.random.default_rng(0).uniform(0.8, 1.2, 120) if air_scan else np.ones(120)
    for number, (frame, source, dose) in enumerate(zip(lines, sources, doses, strict=True)):
        place = {"KVSourceRtn": source, "KVDetectorLat": -10, "KVDetectorLng": 0.5, "KVNormChamber": 500 * dose}
        write_xim(frames / f"Proj_{number:05d}.xim", np.round(dose * beam(source) * np.exp(-frame)), **pixels, **place)
    for number, source in enumerate(np.arange(0, 360, 20.0) if air_scan else []):
        air.mkdir(parents=True, exist_ok=True)
        for sense, dose in ("CC", 0.5), ("CW", 0.3):
            name = air / f"FilterBowtie_{sense}_{number}.xim"
            write_xim(name, np.round(dose * beam(source)), **pixels, KVSourceRtn=source, KVNormChamber=250)
    (folder / "Scan.xml").write_text(
        f'<?xml version="1.0"?>\n<Scan xmlns="urn:cbct" Version="2.7.0.0">\n<Patient>{PATIENT}</Patient>\n'
        "<Acquisitions>\n<SAD>1000</SAD>\n<SID>1500</SID>\n<Bowtie>Half</Bowtie>\n</Acquisitions>\n</Scan>\n"
    )
    return 150


def write_obi(folder):
    """Returns the radius."""
    (folder / "Scan0").mkdir(parents=True)
    angles = np.arange(0, 360, 3.0) - 178
    for number, frame in enumerate(chords(beads(150), angles, (48, 36), 8, 1000, 1500, (-98, 3))):
        header = bytearray(b"VARIAN_VA_INTERNAL_HND_1.0".ljust(60, b"\0") + PATIENT.encode()).ljust(1024, b"\0")
        struct.pack_into("<2I", header, 120, 48, 36)
        struct.pack_into("<2d", header, 352, 8, 8)
        struct.pack_into("<d", header, 432, angles[number])
        table, data = differences(np.round(139000 * np.exp(-frame)))
        Path(folder, "Scan0", f"Proj_{number:05d}.hnd").write_bytes(header + table + data + b"\0")
    fields = {"CalibratedSAD": 1000, "CalibratedSID": 1500, "CalibratedDetectorOffsetX": 2, "FanType": "HalfFan"}
    fields |= {"CalibratedDetectorOffsetY": 3, "DetectorPosLat": -100}
    elements = "".join(f"<{name}>{value}</{name}>\n" for name, value in fields.items())
    (folder / "ProjectionInfo.xml").write_text(f"<ProjectionInfo>\n{elements}</ProjectionInfo>\n")
    return 150
