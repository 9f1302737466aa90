"""measure.py PLAN.json TRACE.jsonl: prints each scenario of the plan with the durations in its trace."""

import json
import re
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Samples = dict[str, list[Any]]


def measure_pod(events: list[Json], samples: Samples) -> None:
    marks: dict[str, float] = {}
    in_endpoints = False
    exits: dict[str, float] = {}
    waits: list[float] = []

    def since(mark: str, quantity: str, now: float) -> None:
        if mark in marks:
            samples[quantity].append(round(now - marks.pop(mark), 2))

    for event in events:
        kind, now, container = event["event"], event["t"], event.get("container", "")
        if kind == "exit":
            exits[container] = now
        elif kind == "start" and container in exits:
            waits.append(round(now - exits.pop(container), 2))
        if container not in ("", "app"):
            continue
        if kind == "sandbox":
            marks["sandbox"] = now
        elif kind == "start":
            marks["booting"] = now
            marks.pop("started", None)
            if not in_endpoints:
                marks["started"] = now
        elif kind == "booted":
            marks.pop("booting", None)
        elif kind == "fault":
            marks.pop("healed", None)
            marks.pop("started", None)
            marks["failing"] = now
            if in_endpoints:
                marks["failingInEndpoints"] = now
        elif kind == "healed":
            marks.pop("failing", None)
            marks.pop("failingInEndpoints", None)
            if not in_endpoints:
                marks["healed"] = now
        elif kind == "delete":
            marks["deleted"] = marks["deletedInEndpoints"] = now
        elif kind in ("hook", "sigterm") and not {"killed", "deleted"} & marks.keys():
            marks["killed"] = now
            since("failing", "kill", now)
            since("booting", "killFromStart", now)
        elif kind == "exit":
            since("killed", "stop", now)
            since("deleted", "deleteToExit", now)
        elif kind == "endpoint" and event["ready"]:
            in_endpoints = True
            since("healed", "recovery", now)
            since("started", "firstReady", now)
            since("sandbox", "podReady", now)
        elif kind == "endpoint":
            in_endpoints = False
            since("failingInEndpoints", "removal", now)
            since("deletedInEndpoints", "deleteToRemoval", now)
            since("nodeLost", "nodeLossToRemoval", now)
        elif kind == "nodeLost":
            marks["nodeLost"] = marks["nodeLostEarlier"] = now
        elif kind == "pod" and event["deleting"]:
            since("nodeLostEarlier", "nodeLossToEviction", now)
        elif kind == "rollout":
            marks["rollout"] = now
        elif kind == "rolledOut":
            since("rollout", "rollout", now)
    if waits:
        samples["restartWaits"].append(waits)


def measure_stops(events: list[Json], samples: Samples) -> None:
    """From a pod's deletion to each container's SIGTERM and exit."""
    deleted = next((e["t"] for e in events if e["event"] == "delete"), None)
    for event in events:
        if deleted is not None and event["t"] >= deleted and event["event"] in ("sigterm", "exit"):
            samples[f"deleteTo{event['event'].title()}:{event['container']}"].append(round(event["t"] - deleted, 2))


def measure_faults(events: list[Json], samples: Samples) -> None:
    """What became of each fault: a stall that was missed, removed or killed, or an outage through a restart."""
    starts = [n for n, e in enumerate(events) if e["event"] == "fault"]
    for start, end in pairwise(starts):
        after: dict[str, float] = {}
        for event in events[start:end]:
            kind = event["event"]
            name = ("back" if event["ready"] else "removed") if kind == "endpoint" else kind
            after.setdefault(name, round(event["t"] - events[start]["t"], 2))
        if "healed" in after:
            samples["stallRemoved" if "removed" in after else "stallKept"].append(after["healed"])
            samples["stallKilled" if "sigterm" in after else "stallSurvived"].append(after["healed"])
        elif "back" in after and after["start"] - after["exit"] < 1:
            samples["outage"].append(after["back"])


def measure_fewest_ready(name: str, trace: list[Json], samples: Samples) -> None:
    ready: set[str] = set()
    fewest = None
    for event in trace:
        if event["event"] == "endpoint" and re.fullmatch(
            rf"{name}(-[a-z0-9]{{8,10}})?-([a-z0-9]{{5}}|\d)", event["pod"]
        ):
            (ready.add if event["ready"] else ready.discard)(event["pod"])
            fewest = None if fewest is None else min(fewest, len(ready))
        elif event["pod"] == name and event["event"] == "rollout":
            fewest = len(ready)
        elif event["pod"] == name and event["event"] == "rolledOut" and fewest is not None:
            samples["fewestReady"].append(fewest)
            fewest = None


def measure_incidents(scenario: Json, trace: list[Json]) -> list[Json]:
    """Each time that a Deployment's story began: its Ready replicas from then on, its restarts and how long it took."""
    name, story = scenario["name"], scenario["story"]
    own = [e for e in trace if re.fullmatch(rf"{name}(-[a-z0-9]{{6,10}}-[a-z0-9]{{5}})?", e["pod"])]
    starts = [e["t"] for e in own if e["event"] == story]
    ended = next(e["t"] for e in trace if e["event"] == "end")
    incidents = []
    for start, end in pairwise([*starts, ended]):
        ready: set[str] = set()
        counts = {}
        for event in (e for e in own if e["event"] == "endpoint" and e["t"] < end):
            (ready.add if event["ready"] else ready.discard)(event["pod"])
            counts[max(0, round(event["t"] - start, 2))] = len(ready)
        during = [e for e in own if start <= e["t"] < end]
        last = {"rollout": "rolledOut", "drain": "exit"}.get(story)
        incidents.append(
            {
                "watched": round(end - start),
                "ready": list(counts.items()),
                "restarts": sum(e["event"] == "start" and e["attempt"] > 0 for e in during),
                "took": max((round(e["t"] - start, 2) for e in during if e["event"] == last), default=None),
            }
        )
    return incidents


def manifest(scenario: Json) -> Json:
    metadata = {"name": scenario["name"]}
    if "controller" not in scenario:
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": scenario["spec"]}
    labels = {"app": scenario["name"]}
    return {
        "apiVersion": "apps/v1",
        "kind": scenario["kind"],
        "metadata": metadata,
        "spec": {
            "selector": {"matchLabels": labels},
            **scenario["controller"],
            "template": {"metadata": {"labels": labels}, "spec": scenario["spec"]},
        },
    }


def main(plan: Json, trace: list[Json]) -> None:
    rows = []
    for scenario in plan["scenarios"]:
        name = scenario["name"]
        if "story" in scenario:
            told = {key: scenario[key] for key in ("name", "script", "story", "duration", "budget") if key in scenario}
            incidents = measure_incidents(scenario, trace)
            rows.append(json.dumps({**told, "manifest": manifest(scenario), "incidents": incidents}))
            continue
        samples: Samples = defaultdict(list)
        subjects = [name] if "controller" in scenario else [f"{name}-{n}" for n in range(scenario["pods"])]
        for subject in subjects:
            events = [e for e in trace if e["pod"] == subject or e["event"] == "nodeLost"]
            for measure in (measure_pod, measure_stops, measure_faults):
                measure(events, samples)
        measure_fewest_ready(name, trace, samples)
        node = {"backOffCap": plan["backOffCap"]} if "backOffCap" in plan else {}
        row = {"name": name, "manifest": manifest(scenario), "script": scenario["script"], **node, "seconds": samples}
        rows.append(json.dumps(row))
    print("[\n" + ",\n".join(rows) + "\n]")


if __name__ == "__main__":
    main(
        json.loads(Path(sys.argv[1]).read_text()),
        [json.loads(line) for line in Path(sys.argv[2]).read_text().splitlines()],
    )
