# shellcheck shell=bash disable=SC2016 # the scripts in single quotes are for other shells
# The parts of `lab`. Each runs as root in the guest, and stops at the first command that fails.

# shellcheck disable=SC2034 # for the script that sources this
parts=(logins ssh editor pipelines podman docker docker_defaults kernel hub lifting)
given_path=''

# `where` prints the cards that its process may open, its CPUs and its cgroup. No driver stands behind
# the nodes, so opening one always fails, but with EPERM only where a filter denies it.
install_helpers() {
  mkdir -p /run/image/{bin,proc,dev,sys,tmp,etc}
  cp /bin/busybox /run/image/bin/
  for name in sh cat grep cut sleep dd; do ln -s busybox "/run/image/bin/$name"; done
  cat >/run/image/bin/where <<'SCRIPT'
#!/bin/sh
cards=0
for node in /dev/nvidia?; do
  case $({ true <"$node"; } 2>&1) in *'device or address'*) cards=$((cards + 1)) ;; esac
done
echo "cards=$cards visible=${CUDA_VISIBLE_DEVICES%%-*} cpus=$(grep Cpus_allowed_list /proc/$$/status | cut -f 2) $(cat /proc/$$/cgroup)"
SCRIPT
  chmod +x /run/image/bin/where
  cp /run/image/bin/where /usr/bin/
}

in_job_with_a_card='cards=1 visible=GPU cpus=1 0::/system.slice/allot.scope/ungrouped/slot1_[0-9]+/'

login() { ssh -n -F /run/ssh_config server "$@"; }

# expect PATTERN COMMAND...: the command's output has a line that matches. Its status is the last line.
expect() {
  local output
  output=$(if "${@:2}" 2>&1; then echo 'status 0'; else echo "status $?"; fi)
  echo "$output"
  grep -Eq -- "$1" <<<"$output" || { echo "that has no line like: $1"; return 1; }
}

await() {
  local deadline=$((SECONDS + 200))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "this never came true: $*"; return 1; }
    sleep 1
  done
}

no_job_is_left() { ! compgen -G '/sys/fs/cgroup/system.slice/allot.scope/ungrouped/slot*' >/dev/null; }

# Prints how long a busy job had to wait for its CPU while a login ran eight busy processes.
race_with_a_login() {
  cat >/run/race <<'SCRIPT'
allot run -q -- bash -c 'touch ready; until [ -e busy ]; do sleep 0.2; done
  cat /proc/$$/schedstat; for ((SECONDS = 0; SECONDS < 5; )); do :; done; cat /proc/$$/schedstat; rm ready' >times &
until [ -e ready ]; do sleep 0.2; done
for i in 1 2 3 4 5 6 7 8; do taskset -c 0-1 sh -c 'while [ -e ready ]; do :; done' & done
touch busy; wait; rm busy
awk '{ ran = $1 - ran; waited = $2 - waited }
  END { printf "the job waited for a CPU %.1f%% of its time\n", 100 * waited / (ran + waited) }' times
SCRIPT
  login bash /run/race
}

part_logins() {
  local fenced='cards=0 visible= cpus=0 0::/user.slice/user-[0-9]+.slice/session'
  expect "$fenced" login taskset -c 0-1 where
  systemctl daemon-reload
  expect "$fenced" su -l ana -c where
  expect "$in_job_with_a_card" login allot run -g 1 where
  race_with_a_login
  expect 'login 137, job 0' login '
    allot run -g 1 -- sh -c "dd if=/dev/zero bs=300M count=1 | { head -c 1; touch full; until [ -e over ]; do sleep 1; done; }" >/dev/null &
    until [ -e full ]; do sleep 1; done
    allot top --once | tee top.out
    dd if=/dev/zero of=/dev/null bs=400M count=1; status=$?
    touch over; wait $!; echo "login $status, job $?"'
  grep -Eq ' ana .* on [0-7] ' ~ana/top.out
}

# Last, since it changes the configuration.
part_lifting() {
  local slice=/sys/fs/cgroup/user.slice
  printf '%s\n' 'LOGIN_CPUS = 0' 'LOGIN_MEMORY = 0' >>/etc/allot/config.d/lab.conf
  allot reload
  await grep -qx max $slice/memory.max
  expect 'cpus=0-1 ' login where
  race_with_a_login

  login 'head -c 100M /dev/zero >/dev/shm/held'
  echo 'LOGIN_MEMORY = 96M' >>/etc/allot/config.d/lab.conf
  allot reload
  await sh -c 'journalctl -u allot | grep -q "that limit waits until they hold less"'
  grep -qx max $slice/memory.max
  rm /dev/shm/held
  await grep -qx $((96 << 20)) $slice/memory.max

  systemctl stop allot
  grep -qx $((96 << 20)) $slice/memory.max
  expect 'lifted the limits' allot unfence
  await grep -qx max $slice/memory.max
}

part_ssh() {
  expect "$in_job_with_a_card" ssh -tt -F /run/ssh_config gpu where
  expect '^28800$' ssh -n -F /run/ssh_config gpu 'cat $JOBFEATURES/wall_limit_secs'
  scp -F /run/ssh_config /etc/hostname gpu:copied
  cmp /etc/hostname ~ana/copied
  await no_job_is_left
}

part_editor() {
  login allot submit -g 1 --name editor -- sleep infinity
  await compgen -G '/sys/fs/cgroup/system.slice/allot.scope/ungrouped/slot*'
  expect "$in_job_with_a_card" ssh -n -F /run/ssh_config editor where
  allot cancel --name editor -u ana
  await no_job_is_left
}

part_pipelines() {
  printf '%s\n' 'report: model' $'\tallot run -q -- where >$@' 'model: data' $'\tallot run -q -g 1 -- where >$@' \
    'data:' $'\tallot run -q -- where >$@' >~ana/Makefile
  cat >~ana/Snakefile <<'RULES'
rule report:
    input: "model"
    output: "report"
    shell: "allot run -q -- where >{output}"
rule train:
    input: "data"
    output: "model"
    resources: gpus=1
    shell: "allot run -q -g {resources.gpus} -- where >{output}"
rule prepare:
    output: "data"
    shell: "allot run -q -- where >{output}"
RULES
  for tool in make 'snakemake --quiet --cores all'; do
    expect '^cards=0 cards=1 cards=0$' login "$tool && cut -d ' ' -f 1 data model report | xargs; rm data model report"
  done
}

part_podman() {
  local run='podman run --rm --network none --cgroupns host --rootfs ~/image'
  login 'cp -R /run/image .; mkdir -p .config/containers; printf "[storage]\ndriver = \"vfs\"\n" >.config/containers/storage.conf'
  ln -s /usr/bin/allot-container /usr/local/bin/podman
  expect "$in_job_with_a_card" login "allot run -g 1 -- $run /bin/where"
  expect 'status 137' login "allot run -m 128M -- $run /bin/dd if=/dev/zero of=/dev/null bs=200M count=1"
  rm /usr/local/bin/podman
  expect 'cpus=1 0::/system.slice/allot.scope/' login "allot run -- $run /bin/where"
  await no_job_is_left
}

start_docker() {
  mkdir -p /etc/docker
  echo "$1" >/etc/docker/daemon.json
  systemd-run --collect --unit=dockerd -p DefaultDependencies=no -p Type=notify -p Delegate=yes -p TimeoutStartSec=200 \
    dockerd --data-root /run/docker-data --storage-driver vfs --bridge none --iptables=false --ip-forward=false
}

part_docker() {
  # The guest has no apparmor_parser.
  local run='docker run --rm --network none --cgroupns host --security-opt apparmor=unconfined' outside
  ln -s /usr/bin/allot-container /usr/local/bin/docker
  groupadd -f docker
  usermod -aG docker ana
  start_docker "$(example daemon.json)"
  tar -C /run/image -c . | docker import - image
  expect "$in_job_with_a_card" login "allot run -g 1 -- $run image where"
  expect 'out of memory, at its limit of 128 MiB' login "allot run -m 128M -- $run image dd if=/dev/zero of=/dev/null bs=200M count=1"
  expect 'left 1 process.* sleep' login "allot run -- $run -d image sleep 600"
  await no_job_is_left
  await sh -c '[ -z "$(docker ps -q)" ]'

  outside=$($run -d image sleep 600)
  echo "$(docker inspect -f '{{.State.Pid}}' "$outside") 30000 90" >/run/nvidia/use-GPU-ca4d0003-1111-2222-3333-444455556666
  allot reload
  await sh -c "allot doctor | grep 'Docker container.*${outside:0:12}'"
  docker kill "$outside"
  systemctl stop dockerd
}

part_docker_defaults() {
  start_docker '{}'
  expect 'native.cgroupdriver=cgroupfs' allot run -- allot-container docker run image where
  systemctl stop dockerd
}

part_kernel() {
  mkdir -p /usr/local/share/jupyter/kernels/gpu
  example kernel.json >/usr/local/share/jupyter/kernels/gpu/kernel.json
  cat >/run/kernel.py <<'PYTHON'
from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel(kernel_name="gpu", startup_timeout=200)
client.execute_interactive("import os; _ = os.system('where')", timeout=200)
reply = client.execute_interactive(
    "import time; print(flush=True); time.sleep(600)", timeout=200,
    output_hook=lambda message: message["msg_type"] == "stream" and manager.interrupt_kernel())
print("interrupted:", reply["content"]["ename"])
client.stop_channels()
manager.shutdown_kernel()
PYTHON
  expect "$in_job_with_a_card" login 'python3 /run/kernel.py 2>&1 | tee kernel.out'
  grep -q 'interrupted: KeyboardInterrupt' ~ana/kernel.out
  await no_job_is_left
}

hub() { python3 -c 'import sys, urllib.request as u
print(u.urlopen(u.Request("http://127.0.0.1:8081/hub/api/" + sys.argv[2], method=sys.argv[1],
  headers={"Authorization": "token only-for-this-guest"})).read().decode())' "$@" 2>/dev/null; }

server_is_ready() { hub GET users/ana | grep -q '"ready": true'; }

part_hub() {
  mkdir /run/hub
  example jupyterhub_config.py >/run/hub/jupyterhub_config.py
  cat >>/run/hub/jupyterhub_config.py <<'PYTHON'
c.JupyterHub.ip = "127.0.0.1"
c.Spawner.http_timeout = c.Spawner.start_timeout = 200
c.Authenticator.allowed_users = {"ana"}
c.JupyterHub.services = [{"name": "test", "api_token": "only-for-this-guest"}]
c.JupyterHub.load_roles = [{"name": "test", "services": ["test"], "scopes": ["admin:users", "admin:servers"]}]
PYTHON
  # The hub gives its proxy a fixed ten seconds to start, which a busy emulator can exceed.
  systemd-run --unit=jupyterhub -p DefaultDependencies=no -p Restart=on-failure \
    --working-directory=/run/hub -E NODE_PATH=/usr/share/nodejs jupyterhub
  trap 'journalctl -q -u jupyterhub -o cat -n 25; systemctl stop jupyterhub' EXIT
  await sh -c 'journalctl -q -u jupyterhub | grep -q "JupyterHub is now running"'
  hub POST users/ana/server
  await server_is_ready
  expect '^ana jupyter 1 28800$' allot queue --af Owner JobBatchName RequestGPUs MaxRuntime
  expect jupyterhub-sing sh -c 'ps -o comm= -p $(cat /sys/fs/cgroup/system.slice/allot.scope/ungrouped/slot*/job/cgroup.procs)'
  hub DELETE users/ana/server
  await no_job_is_left
}

part_apptainer() {
  local apptainer
  apptainer=$(PATH=$given_path command -v apptainer)
  login cp -RT /run/image sandbox
  expect "$in_job_with_a_card" login "allot run -g 1 -- $apptainer exec --nv sandbox /bin/where"
  await no_job_is_left
}

part_code() {
  local server
  server=$(PATH=$given_path command -v code-server)
  ssh -tt -F /run/ssh_config -L 127.0.0.1:9000:127.0.0.1:9001 gpu \
    "PATH=${server%/*}:\$PATH code-server --auth none --disable-telemetry --disable-update-check --bind-addr 127.0.0.1:9001" &
  await sh -c 'busybox wget -qO - http://127.0.0.1:9000/healthz 2>/dev/null'
  expect code-server sh -c 'ps -o args= -p $(cat /sys/fs/cgroup/system.slice/allot.scope/ungrouped/slot*/job/cgroup.procs)'
  kill $!
  await no_job_is_left
}
