"""verdicts.py PROGRAMS OUT [SEED]: asks a real API server and scheduler, and writes api.json and scheduler.json."""

import asyncio
import json
import random
import sys
from pathlib import Path
from typing import Any

from cluster import Cluster, isolate

Json = dict[str, Any]
PODS = "/api/v1/namespaces/default/pods"
ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
HTTP = "httpGet: {port: 8080}"

CONTAINER_CASES = [
    *(
        f"{probe}Probe: {{{HTTP}, {field}}}"
        for probe in ("liveness", "readiness", "startup")
        for field in (
            "successThreshold: 6",
            "successThreshold: 0",
            "terminationGracePeriodSeconds: 5",
            "terminationGracePeriodSeconds: 0",
        )
    ),
    *(
        f"livenessProbe: {{{HTTP}, {field}}}"
        for field in (
            "periodSeconds: 0, timeoutSeconds: 0, failureThreshold: 0",
            "periodSeconds: -1",
            "initialDelaySeconds: -5",
            "failureThreshold: -1",
            "timeoutSeconds: 30, periodSeconds: 5",
            'periodSeconds: "10"',
            "periodSeconds: 10s",
            "periodSeconds: 2.5",
            "periodSeconds: 10.0",
            "periodSeconds: 010",
            "periodSeconds: 0x10",
            "periodSeconds: 1_000",
            "periodSeconds: 1e2",
            "periodSeconds: +7",
            "periodSeconds: null",
            "periodSeconds: 2147483647",
            "periodSeconds: 2147483648",
            "periodSeconds: 5, periodSeconds: 7",
            "periodseconds: 5",
            "timeout: 5",
            "enabled: true",
            "tcpSocket: {port: 8080}",
            "terminationGracePeriodSeconds: 90",
        )
    ),
    *(
        f"livenessProbe: {{{handler}}}"
        for handler in (
            "",
            "periodSeconds: 5",
            "httpGet: {path: /}",
            "httpGet: {port: 0}",
            "httpGet: {port: 65536}",
            'httpGet: {port: "8080"}',
            "httpGet: {port: undeclared}",
            "httpGet: {port: a-name-of-16-chr}",
            "httpGet: {port: Web}",
            "httpGet: {port: 80, scheme: https}",
            "httpGet: {port: 80, scheme: HTTPS}",
            "httpGet: {port: 80, path: healthz}",
            "httpGet: {port: 80, initialDelaySeconds: 30}",
            'httpGet: {port: 80, httpHeaders: [{name: "a b", value: c}]}',
            "exec: {command: []}",
            "exec: {command: true}",
            "exec: {command: [true]}",
            "exec: {command: [cat, /ok]}",
            "grpc: {port: 9090}",
            "grpc: {port: grpc}",
            "tcpSocket: {}",
            "tcpSocket: {port: 5432}",
        )
    ),
    "livenessProbe: null",
    *(f"lifecycle: {{preStop: {{sleep: {{seconds: {seconds}}}}}}}" for seconds in (0, 30, 31, -1)),
]
POD_CASES = [
    f"initContainers: [{{name: i, image: i, readinessProbe: {{{HTTP}}}}}]",
    f"initContainers: [{{name: i, image: i, restartPolicy: Always, readinessProbe: {{{HTTP}}}}}]",
    "initContainers: [{name: i, image: i, lifecycle: {preStop: {sleep: {seconds: 1}}}}]",
    "initContainers: [{name: app, image: i}]",
    "restartPolicy: always",
    "restartPolicy: OnFailure",
    "terminationGracePeriodSeconds: 0",
    f"livenessProbe: {{{HTTP}}}",
]
DEPLOYMENT_CASES = [
    "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}",
    "strategy: {rollingUpdate: {maxUnavailable: 101%}}",
    "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}",
    "strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}",
    "minReadySeconds: 600",
    "minReadySeconds: 599",
    "replicas: -1",
]


def manifests() -> list[str]:
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: app\n    image: app\n"
    deployment = (
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: d}\nspec:\n  selector: {matchLabels: {a: b}}\n"
        "  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}\n"
    )
    return (
        [f"{pod}    {case}\n" for case in CONTAINER_CASES]
        + [f"{pod}  {case}\n" for case in POD_CASES]
        + [f"{deployment}  {case}\n" for case in DEPLOYMENT_CASES]
    )


async def ask_api(cluster: Cluster, text: str) -> Json:
    code, output = await cluster.kubectl("apply", "--dry-run=server", "-o", "json", "-f", "-", stdin=text)
    if code:
        return {"yaml": text, "accepted": False, "message": output.strip()}
    spec = json.loads(output[output.index("{\n") :])["spec"]
    stored = spec.get("containers", [{}])[0]
    return {
        "yaml": text,
        "accepted": True,
        "stored": {key: value for key, value in stored.items() if key.endswith("Probe")},
    }


def random_case(pick: random.Random) -> tuple[list[Json], list[Json], Json]:
    def maybe(chance: float, value: Json) -> Json:
        return value if pick.random() < chance else {}

    def box(name: str, cpus: list[str]) -> Json:
        amounts = {"cpu": pick.choice(cpus), "memory": pick.choice(["256Mi", "1Gi", "1500M", "3Gi"])}
        return {"name": name, "image": "app", "resources": {pick.choice(["requests", "requests", "limits"]): amounts}}

    def pod(name: str, spec: Json) -> Json:
        metadata = {"name": name, "namespace": "default", "labels": {"app": pick.choice(["web", "web", "db"])}}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    def term() -> Json:
        return {
            "labelSelector": {"matchLabels": {"app": pick.choice(["web", "db"])}},
            "topologyKey": pick.choice([ZONE, HOST]),
        }

    def expression() -> Json:
        return pick.choice(
            [
                {"key": "disk", "operator": pick.choice(["In", "NotIn"]), "values": ["ssd"]},
                {"key": "disk", "operator": pick.choice(["Exists", "DoesNotExist"])},
                {"key": "tier", "operator": pick.choice(["Gt", "Lt"]), "values": ["2"]},
            ]
        )

    effects, required = (
        ["NoSchedule", "NoExecute", "PreferNoSchedule"],
        "requiredDuringSchedulingIgnoredDuringExecution",
    )
    nodes = [
        {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {
                "name": f"node{n}",
                "labels": {
                    HOST: f"node{n}",
                    "tier": str(pick.randint(1, 3)),
                    **maybe(0.9, {ZONE: "ab"[n % 2]}),
                    **maybe(0.6, {"disk": pick.choice(["ssd", "hdd"])}),
                },
            },
            "spec": {
                **maybe(0.08, {"unschedulable": True}),
                **maybe(0.3, {"taints": [{"key": "team", "value": pick.choice("xy"), "effect": pick.choice(effects)}]}),
            },
            "status": {
                "allocatable": {
                    "cpu": pick.choice(["2", "3500m"]),
                    "memory": pick.choice(["6Gi", "8Gi"]),
                    "pods": "110",
                }
            },
        }
        for n in range(4)
    ]
    running = [
        pod(f"running{n}", {"nodeName": f"node{pick.randrange(4)}", "containers": [box("app", ["250m", "0.5"])]})
        for n in range(pick.randint(0, 4))
    ]
    affinity = {
        **maybe(
            0.4,
            {
                "nodeAffinity": {
                    required: {
                        "nodeSelectorTerms": [
                            {"matchExpressions": [expression() for _ in range(pick.randint(1, 2))]}
                            for _ in range(pick.randint(1, 2))
                        ]
                    }
                }
            },
        ),
        **maybe(0.2, {"podAffinity": {required: [term()]}}),
        **maybe(0.3, {"podAntiAffinity": {required: [term()]}}),
    }
    toleration = pick.choice(
        [
            {"operator": "Exists"},
            {"key": "team", "operator": "Exists", "effect": "NoSchedule"},
            {"key": "team", "value": "x"},
        ]
    )
    return (
        nodes,
        running,
        pod(
            "new",
            {
                "containers": [box("app", ["500m", "1", "2"])],
                "affinity": affinity,
                **maybe(
                    0.3,
                    {
                        "initContainers": [
                            {**box("first", ["500m", "1"]), **maybe(0.5, {"restartPolicy": "Always"})},
                            box("second", ["1", "3"]),
                        ]
                    },
                ),
                **maybe(0.2, {"nodeSelector": {"disk": "ssd"}}),
                **maybe(0.4, {"tolerations": [toleration]}),
                **maybe(
                    0.4, {"topologySpreadConstraints": [{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **term()}]}
                ),
            },
        ),
    )


async def ask_scheduler(cluster: Cluster, nodes: list[Json], running: list[Json], pod: Json) -> Json:
    for node in nodes:
        await cluster.send("POST", "/api/v1/nodes", node)
        await cluster.send(
            "PATCH", f"/api/v1/nodes/{node['metadata']['name']}", {"spec": {"taints": node["spec"].get("taints")}}
        )
    for other in running:
        await cluster.send("POST", PODS, other)
    await asyncio.sleep(0.4)  # The scheduler's cache has to catch up.
    seen = await cluster.send("POST", PODS, pod)
    while not seen["status"].get("conditions"):
        await asyncio.sleep(0.05)
        seen = await cluster.send("GET", f"{PODS}/new")
    await cluster.send("DELETE", PODS, {"gracePeriodSeconds": 0})
    await cluster.send("DELETE", "/api/v1/nodes")
    return {
        "objects": [*nodes, *running, pod],
        "boundTo": seen["spec"].get("nodeName"),
        "message": seen["status"]["conditions"][0]
        .get("message", "")
        .partition(" no new claims")[0]
        .partition(" preemption:")[0],
    }


async def main(programs: Path, out: Path, seed: int) -> None:
    def write(name: str, rows: list[Json]) -> None:
        (out / name).write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")

    cluster, pick = Cluster(programs, out), random.Random(seed)
    await cluster.start_api()
    cluster.start_scheduler()
    write("api.json", [await ask_api(cluster, text) for text in manifests()])
    write("scheduler.json", [await ask_scheduler(cluster, *random_case(pick)) for _ in range(100)])
    await cluster.http.close()


if __name__ == "__main__":
    isolate()
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    asyncio.run(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0))
