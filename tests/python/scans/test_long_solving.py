"""Solvers that stop by themselves, and that go on after a kill."""

import signal
import subprocess
import time

import clvox
import numpy as np
import pytest
from scanners import beads, chords, command, refused
from support import COMMAND

ANGLES = np.arange(0, 180, 6.0)
LINES = chords(beads(12), ANGLES, (24, 4)) + np.random.default_rng(0).normal(0, 0.02, (30, 4, 24)).astype("f4")


@pytest.mark.parametrize("solver", [clvox.cgls, clvox.os_sart])
def test_a_solver_stops_where_the_residual_levels_off(solver):
    orbit = clvox.Geometry.at_angles(ANGLES, clvox.CircularView())
    system = clvox.Projector(orbit, clvox.Grid.centered((24, 4, 30)), clvox.Grid.centered((24, 4, 24)))
    residuals = []
    solver(system, LINES, iterations=40, monitor=lambda now: residuals.append(now.residual))
    calm = np.abs(np.diff(residuals)) <= 0.03 * np.array(residuals[:-1])
    expected = 4 + int(np.argmax(calm[:-2] & calm[1:-1] & calm[2:]))
    assert 4 < expected < 40
    np.testing.assert_array_equal(solver(system, LINES, tolerance=0.03), solver(system, LINES, iterations=expected))


@pytest.mark.parametrize("method", ["cgls", "tv"])
def test_solve_resumes_after_a_kill_with_the_same_result(tmp_path, method):
    clvox.write_image(clvox.Image(LINES), tmp_path / "scan.mha")
    flags = ["--parallel", "--arc", "180", "--center", "11.5", "--method", method, "--iterations", "200", "--residuals"]
    whole = command("solve", tmp_path / "scan.mha", tmp_path / "whole.mha", *flags).stdout
    words = ["solve", tmp_path / "scan.mha", tmp_path / "out.mha", *flags]
    state = tmp_path / ".out.mha.solver"
    # The state is saved by the clock, so the run is held up most of the time.
    with subprocess.Popen([COMMAND, *words], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not state.exists():
            run.send_signal(signal.SIGSTOP)
            time.sleep(0.03)
            run.send_signal(signal.SIGCONT)
            time.sleep(0.002)
        run.kill()
    assert state.exists() and not (tmp_path / "out.mha").exists()
    assert "other inputs or flags" in refused(*words, "--nonnegative", "--resume")
    rest = command(*words, "--resume").stdout
    assert rest and len(rest) < len(whole) and whole.endswith(rest)
    assert (tmp_path / "out.mha").read_bytes() == (tmp_path / "whole.mha").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.mha", "scan.mha", "whole.mha"]
