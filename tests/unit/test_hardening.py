"""What configure's hardening flags leave in the binary, and in each library linked into it."""

import os
import platform
import re
import subprocess

import pytest

from support.icelatch import BINARY

pytestmark = pytest.mark.skipif("ICELATCH_SANITIZED" in os.environ, reason="not a release build")


def readelf(option, path=BINARY):
    command = ["readelf", "--wide", option, path]
    return subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"})


def test_it_is_position_independent():
    assert re.search(r"FLAGS_1.*\bPIE\b", readelf("--dynamic"))


def test_relocations_are_all_read_only():
    assert "GNU_RELRO" in readelf("--segments")
    assert "BIND_NOW" in readelf("--dynamic")


def test_the_stack_is_not_executable():
    assert re.search(r"GNU_STACK.* RW ", readelf("--segments"))


def test_library_calls_are_fortified():
    assert re.search(r"\b__\w+_chk@", readelf("--dyn-syms"))


@pytest.mark.parametrize("library", ["libicelatch.a", "libgenerated.a"])
def test_stacks_and_branches_are_protected(library):
    assert "__stack_chk_fail" in readelf("--syms", BINARY.parent / library)
    # The linker drops this note if the system's start-up code lacks it, as Debian 12's does.
    if platform.machine() == "x86_64":
        assert "IBT, SHSTK" in readelf("--notes", BINARY.parent / library)
