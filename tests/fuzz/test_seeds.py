"""Replay each fuzz target's seeds, which include every input that once found a fault."""

import os
import subprocess
from pathlib import Path

import pytest
from fuzz.write_seeds import write_seeds

from support.icelatch import BINARY

TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in Path(__file__).parent.glob("fuzz_*.c"))


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    write_seeds(folder)
    return folder


@pytest.mark.parametrize("target", TARGETS)
def test_seeds(seeds, target):
    files = sorted((seeds / target).iterdir())
    result = subprocess.run(
        [BINARY.parent / "tests" / "fuzz" / f"fuzz_{target}", os.devnull, *files],
        env=os.environ | {"G_DEBUG": "gc-friendly,fatal-warnings"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=60,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stderr.count("replaying ") > len(files) > 0
