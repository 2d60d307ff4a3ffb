"""Runs programs under the OpenCL layer of the tests, whose settings are in tests/layer."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support import COMMAND

needs_layer = pytest.mark.skipif(
    "CLVOX_TEST_LAYER" not in os.environ, reason="set CLVOX_TEST_LAYER to libclvox_layer.so"
)
needs_command = pytest.mark.skipif(not COMMAND, reason="set CLVOX to the command, or put it on PATH")


def run_under(settings, folder, *words, **environment):
    layer = {"OPENCL_LAYERS": os.environ["CLVOX_TEST_LAYER"], "CLVOX_LAYER": settings}
    return subprocess.run(
        words, cwd=folder, env=os.environ | layer | environment, capture_output=True, text=True, check=False
    )


def python_under(settings, folder, source):
    done = run_under(settings, folder, sys.executable, "-c", "import clvox, numpy as np\n" + textwrap.dedent(source))
    assert done.returncode == 0, done.stderr
    return done.stdout


def own_cache(folder):
    """The variables that give clvox an empty cache, and leave PoCL's where it is."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return {"XDG_CACHE_HOME": str(folder), "POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR", f"{shared}/pocl/kcache")}
