package allot.core.config;

/** The text of the templates in the category ALLOT. */
final class AllotTemplates {
  static final String DEFAULTS =
      """
      # Keep some memory back for the system.
      RESERVED_MEMORY = $(DETECTED_SYSTEM_MEMORY)

      # A job that names no memory gets its CPUs' share. Where a CPU has less than one quantum,
      # only unrounded requests let one job a CPU fit.
      MEMORY_PER_CPU = int(TARGET.TotalSlotMemory / TARGET.TotalSlotCpus)
      MEMORY_FOR_CPUS = int(max({1, MY.RequestCpus}) * \\
        ($(MEMORY_PER_CPU) < $(DETECTED_MEMORY_QUANTUM) ? max({1, $(MEMORY_PER_CPU)}) : \\
        $(MEMORY_PER_CPU) / $(DETECTED_MEMORY_QUANTUM) * $(DETECTED_MEMORY_QUANTUM)))
      JOB_DEFAULT_REQUESTMEMORY = $(MEMORY_FOR_CPUS)
      MODIFY_REQUEST_EXPR_REQUESTMEMORY = \\
        quantize(RequestMemory, {($(MEMORY_PER_CPU) < 128) =?= true ? 1 : 128})
      """;

  static final String GPU_SERVER =
      """
      # Fair share counts cards. A job with none counts a hundredth of one for each CPU.
      SLOT_WEIGHT = (MY.GPUs ?: 0) > 0 ? MY.GPUs : MY.Cpus / 100.0

      # Each card that a job asks for brings its part of the CPUs and memory, unless -c or -m is
      # given. The part is of the machine or, if that is less, of the slot that is being divided.
      JOB_GPUS = min({TARGET.TotalSlotGPUs, \\
        MY.RequestGPUs > 1 ? ceiling(MY.RequestGPUs) : MY.RequestGPUs})
      HAS_GPUS = (MY.RequestGPUs > 0 && TARGET.TotalSlotGPUs > 0) =?= true
      CPUS_FOR_GPUS = int(min({$(JOB_GPUS) * TARGET.TotalCpus / TARGET.TotalGPUs, \\
        $(JOB_GPUS) * TARGET.TotalSlotCpus / TARGET.TotalSlotGPUs}))
      MEMORY_FOR_GPUS = int(min({$(JOB_GPUS) * TARGET.TotalMemory / TARGET.TotalGPUs, \\
        $(JOB_GPUS) * TARGET.TotalSlotMemory / TARGET.TotalSlotGPUs})) \\
        / $(DETECTED_MEMORY_QUANTUM) * $(DETECTED_MEMORY_QUANTUM)
      JOB_DEFAULT_REQUESTCPUS = max({1, $(HAS_GPUS) ? $(CPUS_FOR_GPUS) : 0})
      JOB_DEFAULT_REQUESTMEMORY = max({$(MEMORY_FOR_CPUS), $(HAS_GPUS) ? $(MEMORY_FOR_GPUS) : 0})

      # All logins together get this much, and cannot open the cards.
      LOGIN_CPUS = 6%
      LOGIN_MEMORY = 10%
      DEVICE_FENCE = true

      # The time limit of a job without -t, and of a shell or notebook without it.
      JOB_DEFAULT_MAXRUNTIME = 2d
      INTERACTIVE_DEFAULT_MAXRUNTIME = 8h

      # Longer jobs leave one card to interactive ones, and to those that end within this time.
      SHORT_JOB_GPUS = 1
      SHORT_JOB_MAXRUNTIME = 1h

      # A job that leaves its cards idle this long loses them, but only if another waits for them.
      GPU_IDLE_TIME = 30m
      PREEMPTIBLE_OVER_QUOTA = true

      use ALLOT : Defaults
      """;

  private AllotTemplates() {}
}
