#!/usr/bin/env bash
# record.sh PLAN VERSION: measures a real kubelet. Needs root on Linux; see docs/evidence.md.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

plan=$1
version=$2
[ "$(uname)" = Linux ] && [ "$(id -u)" = 0 ] || fail "recording needs root on Linux"
for tool in unshare ip openssl python3; do have $tool || fail "recording needs $tool"; done

programs="$TOOLS/kubernetes-$version"
if [ ! -x "$programs/bin/kubelet" ]; then
  have micromamba || fail "recording needs micromamba, to install Kubernetes $version"
  say "installing Kubernetes $version into $programs"
  micromamba create -q -y -p "$programs" -c conda-forge \
    "kubernetes-node=$version" "kubernetes-server=$version" "kubernetes-client=$version" etcd
fi
need_python_packages recorder aiohttp grpcio container-runtime-interface-api

out="$PWD/target/recordings/$plan-$version"
recorder=tests/kubelet/recorder
mkdir -p "$out"
python $recorder/plans.py "$plan" >"$out/plan.json"
say "recording; keep the machine idle until this ends"
python $recorder/record.py "$programs/bin" "$out/plan.json" "$out"
python $recorder/measure.py "$out/plan.json" "$out/trace.jsonl" >"$out/observed-$plan-${version%.*}.json"
say "wrote $out/observed-$plan-${version%.*}.json; copy it to tests/kubelet/ to have it checked"
