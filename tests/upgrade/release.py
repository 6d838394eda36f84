"""The previous release."""

import os
from pathlib import Path

from support.icelatch import BINARY, run_icelatch

SOURCE = Path(os.environ["ICELATCH_RELEASE"])
OLD, NEW = SOURCE / "icelatch", BINARY


def lay_out(store, binary):
    result = run_icelatch("schema", "init", "--store", store.url, binary=binary)
    assert result.returncode == 0, result.stderr
    return store
