"""Running the operator's commands against a node."""

import json

from support.icelatch import run_icelatch

FAILURE, USAGE = 1, 2


def command(uri, *arguments, status=0, **options):
    """Run a command that must end with that status, and return its output or its error."""
    result = run_icelatch(*arguments, "--server", uri, **options)
    assert result.returncode == status, result.stderr
    assert (result.stdout if status else result.stderr) == ""
    return result.stderr if status else result.stdout


def ask(binary, node, *arguments):
    """What a command prints with --json."""
    return json.loads(command(node.uri, *arguments, "--json", binary=binary))
