"""Drifting flats, stripes and scatter, the geometry that the views show, and the window of an integer volume."""

import clvox
import numpy as np
import pytest
import tifffile
from scanners import chords, command
from scipy import ndimage

HALF_TURN = np.arange(180.0)
PARALLEL = clvox.Geometry.at_angles(HALF_TURN, clvox.CircularView())


def rod(x, z, radius, mu):
    return np.array([x, 0, z]), np.array([radius, 1e6, radius]), mu


def test_flats_from_before_and_after_are_interpolated(tmp_path):
    lines = chords([rod(3, 0, 12, 0.03)], HALF_TURN[::6], (32, 4))
    first, last = np.random.default_rng(0).uniform(1, 1.3, (2, 4, 32)) * [[[20000]], [[12000]]]
    share = ((np.arange(30) + 0.5) / 30)[:, None, None]
    (tmp_path / "scan").mkdir()
    frames = {f"view{n}": frame for n, frame in enumerate((first + share * (last - first)) * np.exp(-lines))}
    for name, frame in (frames | {"flat_before1": first, "flat_before2": first, "flat_after1": last}).items():
        tifffile.imwrite(tmp_path / f"scan/{name}.tif", frame.astype("f4"))
    flats = "--flat", tmp_path / "scan/flat_before*", "--flat-after", tmp_path / "scan/flat_after1.tif"
    for scan in ([tmp_path / "scan"], [tmp_path / "scan/view*", *flats]):
        command("preprocess", *scan, tmp_path / "lines.mha", "--parallel", "--arc", "180", "--views", "3::2")
        np.testing.assert_allclose(clvox.read_image(tmp_path / "lines.mha"), lines[3::2], atol=1e-5)


def test_an_air_scan_is_interpolated_round_the_circle_also_in_tiles():
    flats = np.random.default_rng(0).uniform(900, 1100, (3, 6, 16)).astype("f4")
    angles, at, doses = np.arange(-170, 190, 10.0), [350, 100, -160], np.linspace(0.9, 1.1, 36)
    beams = np.apply_along_axis(lambda pixel: np.interp(angles, at, pixel, period=360), 0, flats)
    frames = (0.5 * beams * doses[:, None, None]).astype("f4")
    orbit = clvox.Geometry.at_angles(angles, clvox.CircularView())
    for context in clvox.Context(), clvox.Context(memory_budget=8000):
        lines, _ = clvox.preprocess(
            clvox.Image(frames, context=context), orbit, flats=flats, flat_angles=at, exposures=doses
        )
        np.testing.assert_allclose(lines, np.full(frames.shape, np.log(2)), atol=1e-5)
    with pytest.raises(clvox.InvalidArgument, match="number of flat_angles is 2"):
        clvox.preprocess(frames, orbit, flats=flats, flat_angles=[0, 1])


def striped_scans():
    """The counts without stripes, and with each kind of them."""
    sample = [rod(15, 5, 90, 0.008), rod(40, 20, 12, 0.01), rod(-30, -40, 6, 0.02), rod(0, 50, 20, -0.004)]
    random = np.random.default_rng(0)
    clean = random.poisson(20000 * np.exp(-chords(sample, HALF_TURN, (256, 1))[:, 0])).astype("f4")
    x = np.arange(256)
    return clean, {
        "dead": np.where((x == 70) | ((x > 150) & (x < 159)), 0, clean),
        "stuck": np.where((x == 92) | ((x > 180) & (x < 184)), 12000, clean),
        "wide": clean * np.exp(0.08 * ((x > 60) & (x < 75)) - 0.06 * ((x > 150) & (x < 170))),
        "narrow": clean * np.exp(random.normal(0, 0.02, 256)),
        "nonlinear": clean * (clean / 20000) ** (0.1 * np.isin(x, [70, 110, 160, 161])),
    }


def ring_error(counts, clean, **options):
    lines = [
        clvox.preprocess(c[:, None].astype("f4"), PARALLEL, flat_level=20000, **o).image
        for c, o in ((counts, options), (clean, {}))
    ]
    return np.sqrt(np.mean(np.square(clvox.fdk(lines[0] - lines[1], PARALLEL, line_integrals=True))))


@pytest.mark.parametrize("kind", ["dead", "stuck", "wide", "narrow", "nonlinear"])
def test_stripes_go(kind):
    clean, striped = striped_scans()
    left = ring_error(striped[kind], clean, stripe_width=25)
    assert left < (0.1 if kind in ("dead", "stuck") else 0.5) * ring_error(striped[kind], clean, as_is=True)


@pytest.mark.parametrize("kind", ["dead", "stuck", "wide", "narrow", "nonlinear"])
def test_stripes_go_as_well_as_by_algotom(kind):
    removal = pytest.importorskip("algotom.prep.removal")
    clean, striped = striped_scans()
    theirs = ring_error(20000 * removal.remove_all_stripe(striped[kind] / 20000), clean, as_is=True)
    ours = ring_error(striped[kind], clean, stripe_width=25)
    print(f"{kind}: {ours / 0.008:.4f} of the object's attenuation is left, and by Algotom {theirs / 0.008:.4f}")
    assert ours <= theirs


def test_a_water_cylinder_with_scatter_and_a_bow_tie_filter_is_flat():
    water, pixel, angles = 0.02, 3.0, np.arange(0, 360, 4.0)
    lines = chords([rod(8, 0, 100, water)], angles, (130, 24), pixel, 1000, 1500)
    beam = 60000 * np.exp(-1.5 * np.linspace(-1, 1, 130) ** 2) * np.ones((24, 1))
    primary = beam * np.exp(-lines)
    source = primary * np.exp(0.15 * lines) * lines
    scatter = sum(
        a * ndimage.gaussian_filter(source, (0, s / pixel, s / pixel), mode="constant")
        for a, s in ((0.05, 30), (0.4, 120))
    )
    orbit = clvox.Geometry.at_angles(angles, clvox.CircularView(1000, 1500)).with_pixel_size(pixel)

    def rings_in_hounsfield(**options):
        made = clvox.preprocess((primary + scatter).astype("f4"), orbit, flats=beam.astype("f4"), **options)
        volume = np.asarray(clvox.fdk(*made, clvox.Grid.centered((64, 1, 64), 4.0), window="hann"))[:, 0]
        z, x = 4 * (np.indices((64, 64)) - 31.5)
        ring = np.hypot(x - 8, z) // 10
        return np.array([1000 * (volume[ring == number].mean() / water - 1) for number in range(9)])

    assert np.ptp(rings_in_hounsfield()) > 60
    corrected = rings_in_hounsfield(scatter=[0.05, 0.4], scatter_widths=[30, 120], scatter_exponents=[-0.15, 1])
    assert np.abs(corrected).max() < 10
    with pytest.raises(clvox.InvalidArgument, match="scatter_widths"):
        rings_in_hounsfield(scatter=[0.1])


def scattered_beads(radius, height):
    random = np.random.default_rng(1)
    places = random.uniform(-1, 1, (14, 3)) * [0.5 * radius, height, 0.5 * radius]
    return [rod(1, 0, 0.85 * radius, 0.3 / radius)] + [
        (p, random.uniform(0.06, 0.14) * radius, 1.5 / radius) for p in places
    ]


@pytest.mark.parametrize("rows_off", [-5, 3])
def test_centre_tilt_and_offset_are_found_together(rows_off):
    angles = np.arange(0, 360, 4.0)
    lines = chords(scattered_beads(28, 18), angles, (64, 48), 2, 110, 220, (3.4, 2 * rows_off), tilt=1.2)
    lines += np.random.default_rng(0).normal(0, 0.005, lines.shape).astype("f4")
    found = clvox.align(lines, clvox.Geometry.at_angles(angles, clvox.CircularView(110, 220)).with_pixel_size(2)).views[
        0
    ]
    assert found.projection_offset_x == pytest.approx(3.4, abs=0.3)
    assert found.projection_offset_y == pytest.approx(2 * rows_off, abs=2)
    assert found.in_plane_angle == pytest.approx(1.2, abs=0.2)


@pytest.mark.parametrize("arc, sid", [(180, 0), (360, 75)])
def test_drift_is_found_but_for_a_move_of_the_whole_object(arc, sid):
    angles, time = np.arange(90) * arc / 90, np.linspace(0, 1, 90)[:, None]
    drift = np.random.default_rng(0).normal(0, 0.4, (90, 2)) + [3, -2] * time**2
    lines = chords(scattered_beads(*((13, 6) if sid else (26, 12))), angles, (64, 40), 1, sid, 2 * sid, drift)
    orbit = clvox.Geometry.at_angles(angles, clvox.CircularView(sid, 2 * sid))
    errors = np.array(clvox.align(lines, orbit, offset=False, tilt=False, drift=True).views)[:, 3:5] - drift
    moves = np.stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))], 1)
    across = errors[:, 0] - moves @ np.linalg.lstsq(moves, errors[:, 0], rcond=None)[0]
    assert np.sqrt(np.mean(across**2)) < 0.2 and errors[:, 1].std() < 0.25


def test_a_few_bright_voxels_do_not_set_the_window(tmp_path):
    lines = chords([rod(0, 0, 24, 0.01), (np.array([5.5, 0.5, 3.5]), 0.7, 0.8)], HALF_TURN, (64, 48))
    clvox.write_image(clvox.Image(lines), tmp_path / "scan.mha")
    flags = "--parallel", "--arc", "180", "--center", "31.5", "--type", "uint8"
    command("fdk", tmp_path / "scan.mha", tmp_path / "out.mha", *flags)
    volume = np.asarray(clvox.read_image(tmp_path / "out.mha")).astype(float)
    assert volume[32, 5, 32] - volume[32, 5, 3] > 40
