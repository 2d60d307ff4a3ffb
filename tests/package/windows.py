"""Tries the command that CLVOX names on what differs most on Windows: names, open files, line ends and killed runs."""

import itertools
import os
import random
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

COMMAND = os.environ["CLVOX"]
ENDINGS = ".mhd", ".nrrd", ".nii.gz", ".tif", ".h5", ".zarr", ".dcm", ".png"


def clvox(folder, *words):
    done = subprocess.run([COMMAND, *words], cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"{words}: {done.stderr}"
    return done


def write_noise(path, size):
    pixels = random.Random(1).randbytes(size[0] * size[1] * size[2])
    header = "NDims = 3\nDimSize = {} {} {}\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n".format(*size)
    path.write_bytes(header.encode() + pixels)
    return pixels


class Windows(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "Åke 細胞"
        self.folder.mkdir()

    def test_every_format_takes_names_in_other_scripts(self):
        for ending in ENDINGS:
            with self.subTest(ending):
                pixels = write_noise(self.folder / "срез.mha", (20, 12, 1 if ending in (".png", ".dcm") else 5))
                clvox(self.folder, "cast", "срез.mha", f"δείγμα 图{ending}", "--type", "uint8")
                self.assertTrue((self.folder / f"δείγμα 图{ending}").exists())
                clvox(self.folder, "cast", f"δείγμα 图{ending}", "назад.mha", "--type", "uint8", "--force")
                self.assertTrue((self.folder / "назад.mha").read_bytes().endswith(pixels))

    def test_every_format_is_filtered_in_place_whether_it_is_read_whole_or_in_parts(self):
        for ending, limit in itertools.product(ENDINGS, [(), ("--host-memory", "1M", "--memory", "1M")]):
            with self.subTest(ending=ending, limit=limit):
                pixels = write_noise(self.folder / "in.mha", (256, 256, 1 if ending in (".png", ".dcm") else 24))
                clvox(self.folder, "cast", "in.mha", f"图{ending}", "--type", "uint8", "--force")
                clvox(self.folder, "shift-scale", f"图{ending}", f"图{ending}", "--shift=-255", "--scale=-1", *limit)
                clvox(self.folder, "cast", f"图{ending}", "out.mha", "--type", "uint8", "--force")
                self.assertTrue((self.folder / "out.mha").read_bytes().endswith(bytes(255 - value for value in pixels)))

    def test_printed_text_is_utf_8_with_plain_line_ends(self):
        missing = subprocess.run([COMMAND, "info", "/нет 𠮷.mha"], capture_output=True, check=False)
        self.assertRegex(missing.stderr.decode(), "^clvox: cannot read /нет 𠮷.mha: [^\r]*\n$")

    def test_a_killed_run_leaves_the_old_output_and_is_resumed(self):
        write_noise(self.folder / "in.mha", (256, 256, 400))
        median = "median", "in.mha", "图.mha", "--radius", "2"
        clvox(self.folder, *median)
        output = self.folder / "图.mha"
        expected = output.read_bytes()
        write_noise(output, (4, 4, 4))
        old, before = output.read_bytes(), set(self.folder.iterdir())
        with subprocess.Popen([COMMAND, *median, "--memory", "2M", "--resume"], cwd=self.folder) as run:
            while run.poll() is None and not any(
                f.read_text().count("\n") > 4 for f in self.folder.glob(".clvox-*/tiles")
            ):
                time.sleep(0.005)
            run.kill()
        self.assertLess(run.returncode, 0, "the run ended before it could be killed")
        self.assertEqual(output.read_bytes(), old)
        time.sleep(1)  # Wine's server lets go of the killed run's files.
        clvox(self.folder, *median, "--memory", "2M", "--resume")
        self.assertTrue(output.read_bytes() == expected)
        self.assertEqual(set(self.folder.iterdir()), before)


if __name__ == "__main__":
    unittest.main()
