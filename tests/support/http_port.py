"""A node's HTTP port."""

import contextlib
import http.client
import re

from support.client import PATIENCE

HTTP = {"http.listen": "127.0.0.1:0"}


def fetch(node, path, method="GET", headers=None):
    port = int(node.wait_for_log(r"serving HTTP at http://\S+:(\d+)/")[1])
    return fetch_from(port, path, method, headers)


def fetch_from(port, path, method="GET", headers=None):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def metrics(node):
    samples = re.findall(r"^icelatch_(\S+) (\S+)$", fetch(node, "/metrics").text, re.MULTILINE)
    return {name: float(value) for name, value in samples}
