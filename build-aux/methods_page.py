"""Write docs/methods.md, or with --check only compare it.

Usage: methods_page.py SERVICE.json [--check]
"""

import json
import sys
from pathlib import Path

import access_table

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/methods.md"


def hive_methods() -> set[str]:
    lines = (ROOT / "thrift/hive_methods.txt").read_text().splitlines()
    return {name for line in lines if not line.startswith("#") for name in line.split()}


def row(name: str, served: set[str], declared: dict[str, access_table.Declaration]) -> str:
    if name in served:
        return f"| `{name}` | served | {declared[name].action} |"
    return f"| `{name}` | forwarded | |"


def page(served: set[str]) -> str:
    hive = hive_methods()
    declared = access_table.parse(ROOT / "thrift/access.txt")
    rows = [row(name, served, declared) for name in sorted(hive)]
    others = ", ".join(f"`{name}` ({declared[name].action})" for name in sorted(served - hive))
    return "\n".join(
        [
            "# Methods",
            "",
            "`make -C build methods-page` writes this page. [api.md](api.md) explains each status.",
            "",
            f"Of Hive 4's {len(hive)} methods, {len(hive & served)} are served and"
            f" {len(hive - served)} are forwarded.",
            f"These, from other versions and from fb303, are served too: {others}.",
            "",
            "The action is what a served method does to its main object, or `none` if it has none."
            " `thrift/access.txt` lists all its objects.",
            "",
            "| Method | Status | Action |",
            "|---|---|---|",
            *rows,
            "",
        ]
    )


def main() -> None:
    service = json.loads(Path(sys.argv[1]).read_text())["services"][0]
    current = page({m["name"] for m in service["functions"]})
    if "--check" not in sys.argv:
        PAGE.write_text(current)
    elif not PAGE.exists() or PAGE.read_text() != current:
        sys.exit("docs/methods.md is out of date; run `make -C build methods-page`")


if __name__ == "__main__":
    main()
