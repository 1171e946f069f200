# shellcheck shell=bash disable=SC2154,SC2034 # the variables are those of bench.sh
# Many empty jobs through allot's queue and through its peers, for the parts `sweep` and `guest-sweep`.
# Each by_NAME runs that many jobs, two at once, and returns when they have ended.

by_floor() {
  local candidates=()
  add_floor floor child
  timer -j "$1" >/dev/null
}

by_xargs() { seq "$1" | as_user xargs -P 2 -n 1 /bin/true; }

by_GNU_parallel() { seq "$1" | as_user env HOME="$PWD" TMPDIR="$PWD" parallel -j 2 /bin/true; }

by_allot() {
  local jobs
  jobs=$(as_user "$allot" submit -c 1 -m 64M --array "1-$1" -- /bin/true)
  as_user "$allot" wait "$jobs" >/dev/null 2>&1
}

# It has no arrays, and so a client for each job.
by_task-spooler() {
  local -x TS_SOCKET=$PWD/ts.socket TMPDIR=$PWD TS_SLOTS=2
  seq "$1" | as_user xargs -n 1 tsp /bin/true >/dev/null
  while as_user tsp | grep -qE '^[0-9]+ +(queued|running)'; do as_user tsp -w || true; done
  as_user tsp -K
}

by_Slurm() {
  sbatch -Q --array "1-$1" -c 1 --mem 64M --wrap /bin/true
  while [[ $(squeue -h) ]]; do sleep 0.5; done
}

# time_sweep LABEL NAME JOBS: prints "rate LABEL JOBS_A_SECOND". The logs stay, since deleting many
# files slows the making of the next ones.
time_sweep() {
  local began
  cd "$(mktemp -d -p "$work")" && chmod 777 . || exit
  began=$EPOCHREALTIME
  "by_$2" "$3"
  echo "rate $1 $(calculate %.2f "$3 / ($EPOCHREALTIME - $began)")"
}

# time_sweeps ROUNDS NAME:JOBS...: each round takes them in a shuffled order. It adds the line
# "cpu allot MS_A_JOB" for the agent.
time_sweeps() {
  local round way used
  for ((round = 0; round < $1; round++)); do
    for way in $(shuf -e "${@:2}"); do
      used=$(cpu_ns "$agent")
      time_sweep "${way%:*}" "${way%:*}" "${way#*:}"
      echo "jobs ${way%:*} ${way#*:}"
      [[ $way != allot:* ]] || echo "cpu allot $(calculate %.3f "($(cpu_ns "$agent") - $used) / 1e6 / ${way#*:}")"
    done
  done
}

# time_growth JOBS: the rates of an array, and of one ten times as long.
time_growth() {
  time_sweep short allot "$1" | sed 's/^rate/growth/'
  time_sweep long allot $((10 * $1)) | sed 's/^rate/growth/'
  echo "jobs short $1"
}

# time_gaps KINDS EACH SAMPLES: prints "gap allot MS" from one job's end to the next one's start, on
# one CPU, while the others wait; and "gap floor MS" for whole launches of the floor.
time_gaps() {
  local kind candidates=()
  configure gaps 'NUM_CPUS = 1' "MEMORY = $((64 + $1))"
  start_agent gaps
  cd "$(mktemp -d -p "$work")" && chmod 777 . || exit
  by_allot "$3"
  for ((kind = 0; kind < $1; kind++)); do
    as_user "$allot" submit --hold -c 1 -m $((64 + kind))M --array "1-$2" -- "$work/stamp" stamps >/dev/null
  done
  as_user touch stamps
  as_user "$allot" release --all >/dev/null
  while (($(wc -l <stamps) <= $3)); do sleep 0.5; done
  as_user "$allot" cancel --all >/dev/null
  head -n $(($3 + 1)) stamps | awk 'NR > 1 { print "gap allot", ($1 - ended) / 1000 } { ended = $2 }'
  echo "jobs waiting $(($1 * $2))"
  echo "jobs kinds $1"
  add_floor floor child
  timer -b 1000 | sed -n 's/^busy/gap/p'
}
