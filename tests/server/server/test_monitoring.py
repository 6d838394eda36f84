"""The dashboard and the alert rules in etc/ ask only for what a node gives."""

import json
import re

import pytest
import yaml

from support.http_port import HTTP, fetch
from support.process import ROOT
from support.rest import REST, Rest, append, rest_port

# Prometheus adds these to all that it scrapes.
TARGET_LABELS = {"job", "instance"}
METRIC = r"\bicelatch_\w+"


def alert_queries():
    [group] = yaml.safe_load((ROOT / "etc/alerts.yml").read_text())["groups"]
    return [(rule["expr"], rule["annotations"]["summary"]) for rule in group["rules"]]


def dashboard_queries():
    dashboard = json.loads((ROOT / "etc/grafana.json").read_text())
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", [])]
    return [(target["expr"], target["legendFormat"]) for target in targets] + [
        (variable["query"], "") for variable in dashboard["templating"]["list"]
    ]


def metrics_in(queries):
    return {name for query, _ in queries for name in re.findall(METRIC, query)}


def labels_in(query, caption):
    grouped = re.findall(r"\w+", " ".join(re.findall(r"\bby \((.*?)\)", query)))
    matched = re.findall(r'(\w+)(?:=|!=|=~|!~)"', query)
    shown = re.findall(r"{{ *(?:\$labels\.)?(\w+)", caption)
    return {*grouped, *matched, *shown} - TARGET_LABELS


def labels_by_metric(node):
    samples = re.findall(r"^(\w+)(\S*) ", fetch(node, "/metrics").text, re.MULTILINE)
    return {name: set(re.findall(r'(\w+)="', labels)) for name, labels in samples}


@pytest.fixture
def fresh_node(tmp_path, start_node):
    return lambda settings: start_node(f"sqlite:{tmp_path}/fresh.db", HTTP | settings)


def test_a_fresh_node_has_a_value_for_each_alert(fresh_node):
    """A counter that first appears at 1 would show no increase."""
    named = metrics_in(alert_queries())
    assert named and named <= labels_by_metric(fresh_node({})).keys()


def test_a_fresh_node_declares_each_metric_of_the_dashboard(fresh_node):
    page = fetch(fresh_node(REST), "/metrics").text
    types = dict(re.findall(r"^# TYPE (\w+) (\w+)", page, re.MULTILINE))
    types |= {f"{name}_bucket": "counter" for name, kind in types.items() if kind == "histogram"}
    named = metrics_in(dashboard_queries())
    assert named and named <= types.keys()
    for query, _ in dashboard_queries() + alert_queries():
        for rate, name in re.findall(rf"(rate\(|increase\(|)({METRIC})", query):
            assert types[name] == ("counter" if rate else "gauge"), query


def test_a_node_at_work_has_each_metric_with_its_labels(fresh_node):
    node = fresh_node(REST)
    with Rest(rest_port(node)) as rest:
        created = rest.create("default", "t")
        rest.post("namespaces/default/tables/t", append(created["metadata"])).expect()
    given = labels_by_metric(node)
    for query, caption in dashboard_queries() + alert_queries():
        for name in re.findall(METRIC, query):
            assert labels_in(query, caption) <= given[name], query
