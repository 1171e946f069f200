# shellcheck shell=sh
# Each example starts by reading this file, which runs the example again under an agent of its own,
# with the allot.conf beside it. The agent needs no root, and leaves nothing behind.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ "${ALLOT_EXAMPLE:-}" != "$here" ]; then
  export ALLOT_EXAMPLE="$here" PATH="$PATH:$here/../../../bin"
  exec allot agent --config "$here/allot.conf" -- "$here/run"
fi

# Starts a command in the background, and returns once its job has joined the earlier ones in the queue.
queued=0
background() {
  queued=$((queued + 1))
  "$@" &
  while [ "$(allot queue --af ClusterId | wc -l)" -lt "$queued" ]; do
    kill -0 $!
  done
}
