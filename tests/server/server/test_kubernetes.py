"""The pods of etc/kubernetes/, as processes with the example's arguments and variables. Only the
addresses, the account and the Secret's folder are the test's."""

import re
import subprocess

import yaml

from support.client import Client
from support.http_port import fetch_from
from support.icelatch import BINARY
from support.mock_s3 import MockS3
from support.process import ROOT, end_process, free_port, port_is_open, wait_until
from support.rest import Rest, append
from support.stores import PASSWORD, USER

EXAMPLE = {
    document["kind"]: document
    for path in ROOT.glob("etc/kubernetes/*.yaml")
    for document in yaml.safe_load_all(path.read_text())
}
SETTINGS = EXAMPLE["ConfigMap"]["data"]


def container_of(kind):
    [container] = EXAMPLE[kind]["spec"]["template"]["spec"]["containers"]
    return container


PORTS = {port["name"]: port["containerPort"] for port in container_of("Deployment")["ports"]}


def service_links():
    """What the kubelet sets for the Service, if a site turns enableServiceLinks on again."""
    host, ports = "127.0.0.1", EXAMPLE["Service"]["spec"]["ports"]
    first = ports[0]["port"]
    links = {"SERVICE_HOST": host, "SERVICE_PORT": first, "PORT": f"tcp://{host}:{first}"}
    for port in ports:
        number = port["port"]
        links[f"SERVICE_PORT_{port['name'].upper()}"] = number
        parts = {"": f"tcp://{host}:{number}", "_PROTO": "tcp", "_PORT": number, "_ADDR": host}
        links |= {f"PORT_{number}_TCP{suffix}": value for suffix, value in parts.items()}
    return {f"ICELATCH_{name}": str(value) for name, value in links.items()}


def start_pod(kind, stand_ins, secret_folder, more_variables):
    container = container_of(kind)
    assert container["envFrom"][0]["configMapRef"] == EXAMPLE["ConfigMap"]["metadata"]
    [mount] = container["volumeMounts"]
    stand_ins = stand_ins | {mount["mountPath"]: str(secret_folder)}
    pattern = re.compile("|".join(map(re.escape, stand_ins)))
    variables = {
        name: pattern.sub(lambda found: stand_ins[found[0]], value)
        for name, value in SETTINGS.items()
    }
    # Nothing may stay open to other machines, or lead to them.
    assert not re.search(r"0\.0\.0\.0|example\.com", str(variables))
    return subprocess.Popen([BINARY, *container["args"]], env=variables | more_variables)


def test_the_service_and_the_budget_lead_to_the_pods():
    deployment = EXAMPLE["Deployment"]["spec"]
    labels = deployment["template"]["metadata"]["labels"]
    assert EXAMPLE["Service"]["spec"]["selector"] == labels
    assert EXAMPLE["PodDisruptionBudget"]["spec"]["selector"] == {"matchLabels": labels}
    assert deployment["selector"] == {"matchLabels": labels}
    assert {port["targetPort"] for port in EXAMPLE["Service"]["spec"]["ports"]} <= PORTS.keys()


def test_the_pods_pass_their_probes_and_share_a_catalog(postgres, cleanup, tmp_path):
    store = postgres.new_store(layout=None)
    s3 = cleanup.enter_context(MockS3())
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    database = {
        "db.example.com:5432/metastore": f"127.0.0.1:{postgres.port}/{store.name}",
        "hive": USER,
    }
    keys = {"AWS_ACCESS_KEY_ID": "access", "AWS_SECRET_ACCESS_KEY": "hidden"}
    variables = service_links() | keys | {"ICELATCH_S3_ENDPOINT": s3.url}

    def start(kind):
        ports = {name: free_port() for name in PORTS}
        addresses = {f"0.0.0.0:{PORTS[name]}": f"127.0.0.1:{ports[name]}" for name in PORTS}
        process = start_pod(kind, database | addresses, tmp_path, variables)
        cleanup.callback(end_process, process)
        return process, ports

    def start_replica():
        process, ports = start("Deployment")
        wait_until(
            lambda: process.poll() is not None or all(map(port_is_open, ports.values())), "a pod"
        )
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            request = container_of("Deployment")[probe]["httpGet"]
            assert fetch_from(ports[request["port"]], request["path"]).status == 200
        return process, ports

    job, _ = start("Job")
    assert job.wait(120) == 0
    (first, first_ports), (_, second_ports) = (
        start_replica() for _ in range(EXAMPLE["Deployment"]["spec"]["replicas"])
    )
    with Rest(first_ports["rest"]) as rest:
        created = rest.create("default", "t")
        committed = rest.post("namespaces/default/tables/t", append(created["metadata"])).expect()
    assert end_process(first) == 0
    with Client(second_ports["thrift"]) as client:
        pointer = client.get_table("default", "t").parameters["metadata_location"]
    assert pointer == committed["metadata-location"]
    assert pointer.removeprefix("s3://") in s3.objects
