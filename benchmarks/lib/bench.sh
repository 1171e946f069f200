# shellcheck shell=bash disable=SC2034 # the parts use these variables
# What the parts share: a directory and a cgroup subtree that go when the part ends, agents, and the
# candidates for the timer. A part prints Markdown, and leaves its samples in $results.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
programs=$root/benchmarks/target/programs
results=$root/benchmarks/target/results
user=65534
agents=() candidates=() tree='' agent=''
export LC_ALL=C.UTF-8

# scaled COUNT: a share of it under `run -s PERCENT`.
scaled() { echo $((($1 * ${ALLOT_BENCH_PERCENT:-100} + 99) / 100)); }

as_user() { setpriv --reuid=$user --regid=$user --clear-groups "$@"; }

# set_up PARENT: the product is copied there, since the user may be unable to enter the clone.
set_up() {
  local mount
  if ! { mount=$(findmnt -fno TARGET -t cgroup2) && ((EUID == 0)) && [[ -w $mount ]]; }; then
    echo 'this benchmark needs root and a writable cgroup v2 mount' >&2
    exit 1
  fi
  umask 022
  work=$(mktemp -d -p "$1" allot-bench-XXXXXX)
  trap clean_up EXIT
  trap 'exit 130' INT TERM
  cp -R --preserve=timestamps "$root/target/allot" "$programs"/* "$work"
  chmod -R a+rX "$work"
  cd "$work" || exit
  allot=$work/allot/bin/allot
  [[ -d /run/guest ]] || "$work/allot/lib/archive-classes" # too slow to emulate

  tree=$mount/${work##*/}
  mkdir "$tree" "$tree/floor"
  level=watched floor_mode=pin
  if [[ $(grep -ow -e cpuset -e memory -e pids "$tree/cgroup.controllers" | wc -l) == 3 ]]; then
    level=kernel floor_mode=limit
    sed 's/[^ ]\+/+&/g' "$tree/cgroup.controllers" >"$tree/cgroup.subtree_control"
    echo +cpuset +memory +pids >"$tree/floor/cgroup.subtree_control"
  fi
}

clean_up() {
  ((${#agents[@]} == 0)) || kill "${agents[@]}" 2>/dev/null || true
  # shellcheck disable=SC2046 # one word a process
  kill $(jobs -p) 2>/dev/null || true
  [[ -z $tree ]] || echo 1 >"$tree/cgroup.kill"
  wait 2>/dev/null
  while [[ $tree ]] && ! find "$tree" -depth -type d -delete 2>/dev/null; do sleep 0.2; done
  rm -rf "$work"
}

# configure NAME [LINE...]: an agent with the shipped configuration, those lines and its own cgroup.
configure() {
  mkdir -p "$tree/$1"
  { cat "$work/allot/etc/allot.conf"; printf '%s\n' "CGROUP_ROOT = $tree/$1" "${@:2}"; } >"$work/$1.conf"
}

# start_agent NAME: returns once it listens, with its process in $agent and its socket exported.
start_agent() {
  export ALLOT_SOCKET=$work/$1.socket
  "$allot" agent --config "$work/$1.conf" --state "$work/$1.state" 2>"$work/$1.log" &
  agent=$!
  agents+=("$agent")
  until [[ -S $ALLOT_SOCKET ]]; do
    kill -0 "$agent" 2>/dev/null || { cat "$work/$1.log" >&2; exit 1; }
    sleep 0.005
  done
}

# add NAME UID LEFTOVERS COMMAND...: see launch/timer.c.
add() { candidates+=("$@" ';'); }

# add_floor NAME child|parent
add_floor() {
  add "$1" 0 "$tree/floor/j*" "$work/floor" "$floor_mode" "$2" "$tree/floor/j@ID@" @CPU@ /bin/true
}

# add_allot NAME AGENT run|exec [LEFTOVERS]
add_allot() {
  add "$1" $user "${4:-$tree/$2/*/slot*}" "ALLOT_SOCKET=$work/$2.socket" "$allot" "$3" -q -c 1 -m 128M /bin/true
}

timer() { "$work/timer" "$@" "${candidates[@]}"; }

# launch AGENT COUNT: that many jobs, two at a time.
launch() {
  local candidates=()
  add_allot jobs "$1" run -
  timer -j "$2" >/dev/null
}

# report PROGRAM [AWK_ARGUMENT...]: runs an awk program of this folder over "KIND NAME VALUE" lines.
report() { awk -f "$root/benchmarks/lib/samples.awk" -f "$root/benchmarks/lib/$1.awk" "${@:2}"; }

# median KIND NAME FILE
median() { report median -v kind="$1" -v name="$2" "$3"; }

# calculate FORMAT EXPRESSION
calculate() { awk "BEGIN { printf \"$1\", ($2) }"; }

table_head() { printf '%s\n' '| Figure | Target | Measured | |' '|---|---|--:|---|'; }

# row FIGURE TARGET MEASURED CONDITION
row() { echo "| $1 | $2 | $3 | $(calculate %s "($4) ? \"met\" : \"**missed**\"") |"; }

resident_mib() { awk '$1 == "VmRSS:" { printf "%.0f", $2 / 1024 }' "/proc/$1/status"; }

cpu_ns() { "$work/cputime" "$1"; }

# core_percent PID SECONDS: a process's share of a core over the next so many seconds.
core_percent() {
  local used began
  used=$(cpu_ns "$1") began=$EPOCHREALTIME
  sleep "$2"
  calculate %.1f "($(cpu_ns "$1") - $used) / 1e7 / ($EPOCHREALTIME - $began)"
}

# time_agent AGENT COUNT: prints "cpu allot_run MS", the newest agent's CPU time for each of that many jobs.
time_agent() {
  local used
  used=$(cpu_ns "$agent")
  launch "$1" "$2"
  echo "cpu allot_run $(calculate %.3f "($(cpu_ns "$agent") - $used) / 1e6 / $2")"
}

# time_spinning AGENT PAIRS MILLIONS: a CPU-bound job in a slot, and on the same CPU under taskset.
time_spinning() {
  local cpu pair order way taken
  local -x ALLOT_SOCKET=$work/$1.socket
  cpu=$(as_user "$allot" run -q -c 1 grep Cpus_allowed_list /proc/self/status | cut -f 2)
  for ((pair = 0; pair < $2; pair++)); do
    ((pair % 2)) && order='allot taskset' || order='taskset allot'
    for way in $order; do
      case $way in
        allot) taken=$(as_user "$allot" run -q -c 1 "$work/spin" "$3") ;;
        taskset) taken=$(as_user taskset -c "$cpu" "$work/spin" "$3") ;;
      esac
      echo "spin $way $taken"
    done
  done
}

# in_guest [GUEST_OPTION...] -- ARGUMENT...: runs this part again in the guest, where /run/guest exists.
in_guest() {
  local options=()
  while [[ $1 != -- ]]; do options+=("$1"); shift; done
  "$root/cgroups/guest/guest" -k "${ALLOT_BENCH_KERNEL:-6.12}" -t 1x2x1 -m 3 -s 3000 "${options[@]}" -w "$results" -- \
    env "JAVA_HOME=${JAVA_HOME:-}" "ALLOT_BENCH_PERCENT=${ALLOT_BENCH_PERCENT:-100}" "$(realpath "$0")" "${@:2}" >&2
}

prepare_guest() {
  export PATH=$PATH:/usr/sbin:/sbin
  echo 0 >/proc/sys/kernel/randomize_va_space # lets the emulator reuse translated code
  echo +cpuset +cpu +memory +pids >/sys/fs/cgroup/cgroup.subtree_control
}

# Copies programs and their libraries up into the guest's memory, so that the shared file system is not measured.
copy_up() {
  local files
  mapfile -t files < <({ ldd "$@" | grep -o '/[^ :]*\.so[^ :]*'
    printf '%s\n' "$@" /{bin,sbin,lib,lib64} /etc/{ld.so.cache,passwd,group,nsswitch.conf}; } | sort -u)
  realpath -e "${files[@]}" | xargs touch -c
  touch -ch "${files[@]}"
}

await_slurm() {
  timeout 120 sh -c 'until sinfo -ho %T 2>/dev/null | grep -qx idle; do sleep 1; done' ||
    { tail /run/slurm*.log >&2; exit 1; }
}
