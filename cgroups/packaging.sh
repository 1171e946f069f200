# shellcheck shell=sh
# What the Debian package's scripts and the RPM's share. The build copies it into each of them.
state=/var/lib/allot

has_systemd() {
  [ -d /run/systemd/system ]
}

# With the Java that the service will find, whatever the installer's own is.
archive_classes() {
  env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin /usr/lib/allot/lib/archive-classes || true
}

# The arguments are the command that restarts it. On an upgrade the old agent serves until now,
# and the new one adopts its jobs.
restart_agent() {
  if ! has_systemd; then
    echo "allot: systemd is not running; start the agent as root with: allot agent"
    return
  fi
  systemctl --system daemon-reload >/dev/null || true
  systemctl --system reset-failed allot.service >/dev/null 2>&1 || true
  "$@" || echo "allot: the agent did not start, and running jobs go on; to see why, run: sudo allot doctor" >&2
}

field() {
  sed -n "s/^$1 = \"\{0,1\}\([^\"]*\)\"\{0,1\}\$/\1/p" "$2"
}

# A record with a slot, from this boot, whose first process is alive or whose cgroup has any.
is_running() {
  [ -n "$(field Slot "$1")" ] && [ "$(field BootId "$1")" = "$(cat /proc/sys/kernel/random/boot_id)" ] || return 1
  cgroup=$(field Cgroup "$1")
  if [ -n "$cgroup" ]; then
    grep -qs 'populated 1' "$(field CgroupRoot "$1")/$cgroup/cgroup.events"
  else
    [ -d "/proc/$(field Pid "$1")" ]
  fi
}

running_jobs() {
  for record in "$state"/records/*; do
    case ${record##*/} in *[!0-9]*) continue ;; esac
    if is_running "$record"; then printf ' %s' "${record##*/}"; fi
  done
}

# Only the keeper may be left in it: a slot whose record is damaged is still someone's job.
stop_idle_scope() {
  has_systemd && scope=$(systemctl --system show --property=ControlGroup --value allot.scope) && [ -n "$scope" ] || return 0
  for mount in /sys/fs/cgroup /sys/fs/cgroup/unified; do
    if grep -ls 'populated 1' "$mount$scope"/*/cgroup.events | grep -qv /allot-keeper/; then return 0; fi
  done
  systemctl --system stop allot.scope || true
}

# Once the agent has stopped, and while its files are still there.
before_removal() {
  /usr/lib/allot/bin/allot unfence || echo "allot: a device fence, if there is one, stays until the next boot" >&2
  rm -f /usr/lib/allot/lib/classes-*.jsa /usr/lib/allot/lib/classes.home /usr/lib/allot/lib/classes.new
}

after_removal() {
  if has_systemd; then systemctl --system daemon-reload >/dev/null || true; fi
  rm -rf /run/allot
  stop_idle_scope
  jobs=$(running_jobs)
  [ -z "$jobs" ] || cat <<TEXT
allot: these jobs run on, within the limits that the kernel holds:$jobs
allot: nothing now keeps their time limits or clears up after them, and waiting jobs will be refused.
allot: installing allot again adopts them; to end them, run: sudo systemctl stop allot.scope
TEXT
}
