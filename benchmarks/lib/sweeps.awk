# The table of sweeps.sh's samples.
function target(figure, aim, measured, met) { printf "| %s | %s | %s | %s |\n", figure, aim, measured, verdict(met) }

function against(peer, least,    times) {
  times = ratio("rate", "allot", peer)
  target("allot's rate, to " label(peer) "'s", "at least " least, sprintf("%.2f", times), times >= least)
}

END {
  print "| Runner | Jobs | Jobs a second | To the floor |"
  print "|---|--:|--:|--:|"
  for (i = 1; i <= kinds; i++) if (("rate", names[i]) in count) names[++runners] = names[i]
  kinds = runners
  order_by("rate")
  for (i = kinds; i > 0; i--)
    printf "| %s | %d | %s | **%.0f%%** |\n", label(names[i]), median("jobs", names[i]), short(median("rate", names[i])),
      100 * ratio("rate", names[i], "floor")
  printf "\nThe agent used %s ms of CPU time for a job.\n\n", short(median("cpu", "allot"))
  print "| Figure | Target | Measured | |"
  print "|---|---|--:|---|"
  against("floor", 0.7)
  against("task-spooler", 1.5)
  against("GNU_parallel", 4)
  longer = 10 * ratio("growth", "short", "long")
  target(sprintf("the time of %d jobs, to that of %d", 10 * median("jobs", "short"), median("jobs", "short")),
    "at most 11", sprintf("%.1f", longer), longer <= 11)
  gap = ratio("gap", "allot", "floor")
  target(sprintf("from one job's end to the next one's start, with %d of %d kinds waiting: %s ms, to the floor's launch",
    median("jobs", "waiting"), median("jobs", "kinds"), short(median("gap", "allot"))), "at most 2", sprintf("%.2f", gap), gap <= 2)
}
