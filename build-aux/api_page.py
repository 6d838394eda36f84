"""Rewrite the table of methods at the end of docs/api.md, or with --check only compare it.

Usage: api_page.py SERVICE.json [--check]
"""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/api.md"
HEADING = "\n## Methods\n"


def hive_methods() -> set[str]:
    lines = (ROOT / "thrift/hive_methods.txt").read_text().splitlines()
    return {name for line in lines if not line.startswith("#") for name in line.split()}


def table(served: set[str]) -> str:
    hive = hive_methods()
    rows = [
        f"| `{name}` | {'served' if name in served else 'forwarded'} |" for name in sorted(hive)
    ]
    others = ", ".join(f"`{name}`" for name in sorted(served - hive))
    return "\n".join(
        [
            "",
            "`make -C build api-page` writes this section from the table of methods.",
            "",
            f"Of Hive 4's {len(hive)} methods, {len(hive & served)} are served and"
            f" {len(hive - served)} are forwarded.",
            f"These, from earlier versions and from fb303, are served too: {others}.",
            "",
            "| Method | Status |",
            "|---|---|",
            *rows,
            "",
        ]
    )


def main() -> None:
    service = json.loads(Path(sys.argv[1]).read_text())["services"][0]
    page = PAGE.read_text()
    current = page.split(HEADING)[0] + HEADING + table({m["name"] for m in service["functions"]})
    if "--check" not in sys.argv:
        PAGE.write_text(current)
    elif page != current:
        sys.exit("docs/api.md is out of date; run `make -C build api-page`")


if __name__ == "__main__":
    main()
