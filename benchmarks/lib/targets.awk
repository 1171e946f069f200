# How `allot run` stands against its targets. Any name but allot's, the floors' and "bare_exec" is a peer.
function against_floor(kind, when, floor, most) {
  printf "| `allot run` %s, to the %s | at most %s | %.2f | %s |\n", when, label(floor), most, ratio(kind, "allot_run", floor),
    verdict(ratio(kind, "allot_run", floor) <= most)
}

function against_peers(kind, when,    i, best) {
  for (i = 1; i <= kinds; i++)
    if (names[i] !~ /^(allot_|floor|bare_exec$)/ && (best == "" || ratio(kind, names[i], best) < 1)) best = names[i]
  if (best != "")
    printf "| `allot run` %s, to the fastest peer (%s) | under 1 | %.2f | %s |\n", when, label(best),
      ratio(kind, "allot_run", best), verdict(ratio(kind, "allot_run", best) < 1)
}

END {
  print "| Figure | Target | Measured | |"
  print "|---|---|--:|---|"
  against_floor("idle", "after idleness", "floor,_moved_by_its_parent", 1.25)
  against_floor("busy", "back to back", "floor", 1.5)
  against_peers("idle", "after idleness")
  against_peers("busy", "back to back")
  share = ratio("rate", "allot_run", "floor")
  printf "| two launchers: %s jobs a second, to the floor's %s | at least 50%% | %.0f%% | %s |\n",
    short(median("rate", "allot_run")), short(median("rate", "floor")), 100 * share, verdict(share >= 0.5)
  cpu = median("cpu", "allot_run")
  printf "| the agent's CPU time for a job: %s times the floor's launch | at most 0.7 ms | %s ms | %s |\n",
    short(cpu / median("busy", "floor")), short(cpu), emulated ? "emulated" : verdict(cpu <= 0.7)
}
