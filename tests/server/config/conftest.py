import json
import os

import pytest

from support.icelatch import run_icelatch


class Shown:
    """What `config show --json` printed."""

    def __init__(self, result):
        self.log = result.stderr
        self.settings = {each["name"]: each for each in json.loads(result.stdout)["settings"]}

    def __getitem__(self, name):
        return self.settings[name]["value"]

    def place_of(self, name):
        return self.settings[name]["from"]


@pytest.fixture
def run(tmp_path):
    """Runs a command with these variables, and none of the machine's that bear on settings."""
    kept = {key: value for key, value in os.environ.items() if "SAN_" in key}
    kept["HOME"] = str(tmp_path)
    return lambda *arguments, **variables: run_icelatch(*arguments, env=kept | variables)


@pytest.fixture
def show(run):
    def show_settings(*arguments, **variables):
        result = run("config", "show", "--json", *arguments, **variables)
        assert result.returncode == 0, result.stderr
        return Shown(result)

    return show_settings
