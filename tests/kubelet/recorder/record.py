"""record.py PROGRAMS PLAN.json OUT: runs a plan's scenarios on a real kubelet and writes OUT/trace.jsonl."""

import asyncio
import json
import logging
import os
import random
import signal
import sys
import time
from pathlib import Path
from typing import Any

import runtime
from cluster import CRI_SOCKET, NODE, Cluster, isolate

CORE = "/api/v1/namespaces/default"
POLICY = "/apis/policy/v1/namespaces/default"
APPS = "/apis/apps/v1/namespaces/default"


async def follow_pods(cluster: Cluster, log: runtime.Log) -> None:
    known: dict[str, dict[str, Any]] = {}
    async for change, pod in cluster.watch(f"{CORE}/pods"):
        name, status = pod["metadata"]["name"], pod["status"]
        now = {
            "ready": any(c["type"] == "Ready" and c["status"] == "True" for c in status.get("conditions", [])),
            "phase": "Gone" if change == "DELETED" else status["phase"],
            "deleting": "deletionTimestamp" in pod["metadata"],
        }
        if known.get(name) != now:
            known[name] = now
            log(name, "pod", **now)


async def follow_endpoints(cluster: Cluster, log: runtime.Log) -> None:
    known: dict[str, set[str]] = {}
    async for _, part in cluster.watch("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices"):
        ready = {
            e["targetRef"]["name"] for e in part["endpoints"] or [] if "targetRef" in e and e["conditions"]["ready"]
        }
        for pod in ready ^ known.get(part["metadata"]["name"], set()):
            log(pod, "endpoint", ready=pod in ready)
        known[part["metadata"]["name"]] = ready


async def run_scenario(cluster: Cluster, apps: runtime.Runtime, scenario: dict[str, Any], spread: float) -> None:
    name, log = scenario["name"], apps.log
    metadata = {"labels": {"app": name}, "annotations": {"script": json.dumps(scenario["script"])}}
    await asyncio.sleep(random.uniform(0, spread / 4))
    await cluster.send(
        "POST",
        f"{CORE}/services",
        {"metadata": {"name": name}, "spec": {"selector": {"app": name}, "ports": [{"port": 8080}]}},
    )

    async def run_pod(pod: str) -> None:
        await asyncio.sleep(random.uniform(0, spread))
        await cluster.send("POST", f"{CORE}/pods", {"metadata": {"name": pod, **metadata}, "spec": scenario["spec"]})
        if "deleteAt" in scenario:
            await asyncio.sleep(scenario["deleteAt"])
            log(pod, "delete")
            await cluster.send("DELETE", f"{CORE}/pods/{pod}")

    if "controller" not in scenario:
        await asyncio.gather(*(run_pod(f"{name}-{n}") for n in range(scenario["pods"])))
        return
    kind = scenario["kind"]
    collection = f"{APPS}/{kind.lower()}s"
    await cluster.send(
        "POST",
        collection,
        {
            "metadata": {"name": name},
            "spec": {
                "selector": {"matchLabels": {"app": name}},
                "template": {"metadata": metadata, "spec": scenario["spec"]},
                **scenario["controller"],
            },
        },
    )
    if "budget" in scenario:
        budget = {"selector": {"matchLabels": {"app": name}}, **scenario["budget"]}
        await cluster.send("POST", f"{POLICY}/poddisruptionbudgets", {"metadata": {"name": name}, "spec": budget})
    for revision in range(10**6):
        while not rolled_out(kind, await cluster.send("GET", f"{collection}/{name}")):
            await asyncio.sleep(0.25)
        log(name, "rolledOut")
        await asyncio.sleep(scenario["restFor"])
        if revision >= scenario.get("rollouts", 10**6):
            return await strike(cluster, apps, scenario)
        log(name, "rollout")
        await cluster.send(
            "PATCH",
            f"{collection}/{name}",
            {"spec": {"template": {"metadata": {"annotations": {"revision": str(revision)}}}}},
        )


async def strike(cluster: Cluster, apps: runtime.Runtime, scenario: dict[str, Any]) -> None:
    """What happens to a Deployment once its rollouts are over."""
    name = scenario["name"]

    async def evict(pod: str) -> None:
        """As `kubectl drain` does: all at once, each again every 5 s while it is refused."""
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        while True:
            async with cluster.http.post(f"{CORE}/pods/{pod}/eviction", json=eviction) as reply:
                if reply.status != 429:
                    return reply.raise_for_status()
            await asyncio.sleep(5)

    if scenario["story"] == "dependency":
        apps.log(name, "dependency")
        apps.without_dependency.add(name)
        await asyncio.sleep(scenario["duration"])
        apps.without_dependency.remove(name)
    elif scenario["story"] == "drain":
        pods = await cluster.send("GET", f"{CORE}/pods?labelSelector=app%3D{name}")
        apps.log(name, "drain")
        await asyncio.gather(*(evict(pod["metadata"]["name"]) for pod in pods["items"]))


def rolled_out(kind: str, controller: dict[str, Any]) -> bool:
    """The test that `kubectl rollout status` applies, with every new pod also available."""
    status = controller.get("status", {})
    if kind == "DaemonSet":
        wanted, counts = status.get("desiredNumberScheduled"), ["updatedNumberScheduled", "numberAvailable"]
    else:
        wanted, counts = controller["spec"]["replicas"], ["replicas", "updatedReplicas", "availableReplicas"]
    seen = status.get("observedGeneration") == controller["metadata"]["generation"]
    return seen and all(status.get(count) == wanted for count in counts)


async def keep_witness_node(cluster: Cluster) -> None:
    """A second, healthy node: when every node is down, Kubernetes evicts nothing."""
    leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
    await cluster.send(
        "POST",
        "/api/v1/nodes",
        {
            "metadata": {"name": "witness"},
            "spec": {"unschedulable": True},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        },
    )
    await cluster.send("POST", leases, {"metadata": {"name": "witness"}})
    while True:
        now = time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime())
        await cluster.send("PATCH", f"{leases}/witness", {"spec": {"renewTime": now}})
        await asyncio.sleep(5)


async def main(programs: Path, plan: dict[str, Any], out: Path) -> None:
    trace, began = (out / "trace.jsonl").open("w", buffering=1), time.monotonic()

    def log(pod: str, event: str, **details: Any) -> None:
        print(json.dumps({"t": round(time.monotonic() - began, 3), "pod": pod, "event": event, **details}), file=trace)

    apps = runtime.Runtime(log)
    cluster, server = Cluster(programs, out), await runtime.serve(CRI_SOCKET, apps)
    await cluster.start_api()
    cluster.start_controllers()
    cluster.start_scheduler()
    kubelet = await cluster.start_kubelet(plan.get("kubelet", {}))
    await asyncio.sleep(35)  # A kubelet younger than a probe's period delays that probe at random.
    tasks = [
        asyncio.create_task(work)
        for work in (
            follow_pods(cluster, log),
            follow_endpoints(cluster, log),
            *(run_scenario(cluster, apps, scenario, plan["spread"]) for scenario in plan["scenarios"]),
        )
    ]
    for task in (await asyncio.wait(tasks, timeout=plan["seconds"], return_when=asyncio.FIRST_EXCEPTION))[0]:
        task.result()
    log(NODE, "end")
    for name, args in plan.get("capture", {}).items():
        (out / name).write_text((await cluster.kubectl(*args))[1])
    if "loseNodeFor" in plan:
        tasks.append(asyncio.create_task(keep_witness_node(cluster)))
        await asyncio.sleep(random.uniform(10, 20))
        log(NODE, "nodeLost")
        kubelet.send_signal(signal.SIGKILL)
        await asyncio.sleep(plan["loseNodeFor"])
    for task in tasks:
        if task.done():
            task.result()
    await server.stop(0)
    os._exit(0)  # As process 1 of its namespace, this also ends the cluster.


if __name__ == "__main__":
    isolate()
    logging.disable(logging.ERROR)  # grpc logs each optional call that the runtime leaves unimplemented.
    Path(sys.argv[3]).mkdir(parents=True, exist_ok=True)
    asyncio.run(main(Path(sys.argv[1]).resolve(), json.loads(Path(sys.argv[2]).read_text()), Path(sys.argv[3])))
