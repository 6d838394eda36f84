"""Have promtool parse the alert rules, and each query of the dashboard.

Usage: check_queries.py ALERT_RULES DASHBOARD
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def main(alert_rules: str, dashboard: str) -> int:
    rules = [
        {"alert": panel["title"], "expr": re.sub(r"\$__(rate_interval|range)", "5m", each["expr"])}
        for panel in json.loads(Path(dashboard).read_text())["panels"]
        for each in panel.get("targets", [])
    ]
    groups = [{"name": str(number), "rules": [rule]} for number, rule in enumerate(rules)]
    with tempfile.NamedTemporaryFile("w", prefix="dashboard-") as as_rules:
        json.dump({"groups": groups}, as_rules)
        as_rules.flush()
        command = ["promtool", "check", "rules", "--lint=none", alert_rules, as_rules.name]
        return subprocess.run(command, stdout=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
