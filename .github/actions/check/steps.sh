#!/usr/bin/env bash
# The steps of action.yml. Its inputs come as variables, so that none is read as shell.
set -euo pipefail

source=$(cd "$(dirname "$0")/../../.." && pwd)
# Outside the checkout, so that a change under review cannot bring proofs of its own.
work=$RUNNER_TEMP/thermite
forge=$work/forge/bin/forge
export FORGE_CACHE_DIR=$work/proofs

digest() { git hash-object --stdin | cut -c1-16; }

names() {
  {
    echo "source=$(cd "$source" && find Cargo.lock ./*.md forge-cli thermite-* -type f | LC_ALL=C sort | git hash-object --stdin-paths | digest)"
    echo "package=thermite-$RUNNER_OS-$RUNNER_ARCH-$(digest <<<"$PACKAGE")"
    echo "run=$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
    echo "shard=${SHARD//[^0-9]/-}"
  } >>"$GITHUB_OUTPUT"
}

install() {
  if [[ -n $WHEEL ]]; then
    # Without -I, a `venv.py` in the checkout would run.
    python3 -I -m venv "$work/forge"
    "$work/forge/bin/pip" install --quiet -- "$WHEEL"
  elif [[ ! -x $forge ]]; then
    (cd "$source" && cargo install --locked --path forge-cli --root "$work/forge")
  fi
}

check() {
  if [[ -n $SHARD ]]; then
    exec "$forge" check --shard="$SHARD" -- "./$PACKAGE"
  fi
  local status=0
  "$forge" check -- "./$PACKAGE" || status=$?
  # This finds the report in the store. Any other status than these means that there is none.
  if ((status <= 1)); then
    "$forge" check --sarif -- "./$PACKAGE" >"$work/forge.sarif" || (($? == 1))
    echo "sarif=$work/forge.sarif" >>"$GITHUB_OUTPUT"
  fi
  return "$status"
}

compare() {
  # A checkout has only its own commit, as a rule.
  local commit
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$BASE^{commit}"); then
    git fetch --quiet --depth=1 -- origin "$BASE"
    commit=$(git rev-parse FETCH_HEAD)
  fi
  cd "./$PACKAGE"
  "$forge" diff "$commit" --deny-weakening
}

case $1 in
  names | install | check | compare) "$1" ;;
  *) echo "there is no step $1" >&2 && exit 2 ;;
esac
