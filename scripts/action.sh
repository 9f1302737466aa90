#!/usr/bin/env bash
# The GitHub Action's one step; action.yml names its inputs.
set -euo pipefail

call=("$PROBETIME" --format markdown --fail-on "$FAIL_ON")
if [ -n "$BASE" ]; then
  # A checkout is shallow unless it was asked not to be.
  if ! git cat-file -e "$BASE^{commit}" 2>/dev/null; then
    git fetch --quiet --no-tags --depth=1 -- origin "$BASE"
    BASE=$(git rev-parse FETCH_HEAD)
  fi
  call+=(--base "$BASE" --only-new)
fi
read -r -d '' -a words <<<"$OPTIONS" || true
call+=(${words[@]+"${words[@]}"} --)
while IFS= read -r path; do
  [ -z "$path" ] || call+=("$path")
done <<<"$PATHS"

"${call[@]}" 2>&1 | tee -a "$GITHUB_STEP_SUMMARY"
