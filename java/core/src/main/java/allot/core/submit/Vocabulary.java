package allot.core.submit;

import allot.core.config.NearMiss;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** HTCondor's submit commands, by what allot does with them, and suggestions for misspelt ones. */
final class Vocabulary {
  enum Kind {
    /** Becomes part of the job's ad, and is acted on. */
    REQUEST(
        """
        request_cpus request_memory request_disk request_gpus requirements accounting_group
        accounting_group_user nice_user concurrency_limits concurrency_limits_expr batch_name
        description allowed_execute_duration allowed_job_duration priority prio max_retries hold
        max_job_retirement_time
        """),
    /** The same, but only beside a request for GPUs. */
    GPU(
        """
        require_gpus gpus_minimum_capability gpus_maximum_capability gpus_minimum_memory
        gpus_minimum_runtime
        """),
    /** Becomes part of the job's ad, for policy to read; allot itself does nothing with it. */
    RECORDED("rank"),
    /** Says how {@code allot submit} starts the job. */
    LAUNCH(
        """
        executable cmd shell arguments args environment env getenv initialdir initial_dir iwd input
        stdin output stdout error stderr universe
        """),
    /** Without these, what ran would not be what was meant. */
    ESSENTIAL(
        """
        container_image docker_image noop_job deferral_time cron_minute cron_hour
        cron_day_of_month cron_month cron_day_of_week grid_resource machine_count
        """),
    UNSUPPORTED(
        """
        log log_xml submit_event_notes ulog_execute_attrs notification notify_user email_attributes
        should_transfer_files when_to_transfer_output transfer_executable transfer_input_files
        transfer_output_files transfer_output_remaps transfer_input transfer_output transfer_error
        transfer_checkpoint_files transfer_plugins transfer_container output_destination
        output_directory preserve_relative_paths max_transfer_input_mb max_transfer_output_mb
        public_input_files encrypt_input_files encrypt_output_files dont_encrypt_input_files
        dont_encrypt_output_files encrypt_execute_directory stream_input stream_output stream_error
        skip_filechecks copy_to_spool erase_output_and_error_on_restart manifest manifest_dir
        retry_until success_exit_code retry_request_memory retry_request_memory_max
        retry_request_memory_increase retry_request_disk checkpoint_exit_code checkpoint_destination
        on_exit_hold on_exit_hold_reason on_exit_hold_subcode on_exit_remove periodic_hold
        periodic_hold_reason periodic_hold_subcode periodic_release periodic_remove periodic_vacate
        leave_in_queue next_job_start_delay keep_claim_idle job_lease_duration job_max_vacate_time
        want_graceful_removal kill_sig remove_kill_sig hold_kill_sig
        kill_sig_timeout max_materialize max_idle deferral_window deferral_prep_time cron_window
        cron_prep_time coresize stack_size image_size run_as_owner load_profile job_machine_attrs
        job_machine_attrs_history_length job_ad_information_attrs match_list_length want_io_proxy
        x509userproxy use_x509userproxy use_oauth_services use_scitokens scitokens_file
        container_target_dir container_service_names docker_network_type docker_pull_policy
        mount_under_scratch cuda_version jar_files java_vm_args remote_initialdir
        allow_startup_script dagman_log
        """);

    private final String names;

    Kind(String names) {
      this.names = names;
    }

    List<String> commands() {
      return Words.split(names);
    }
  }

  /** In the order above, so that a slip is taken for a supported command first. */
  private static final Map<String, Kind> KINDS = new LinkedHashMap<>();

  static {
    for (Kind kind : Kind.values()) {
      kind.commands().forEach(command -> KINDS.put(command, kind));
    }
  }

  private Vocabulary() {}

  static Optional<Kind> kind(String name) {
    return Optional.ofNullable(KINDS.get(name.toLowerCase(Locale.ROOT)));
  }

  /** "; did you mean ...?" for a name that is no command, or nothing. */
  static String commandMeant(String name, Resources resources) {
    String squeezed = name.toLowerCase(Locale.ROOT).replace("_", "");
    if (squeezed.equals("maxruntime") || squeezed.equals("time") || squeezed.equals("walltime")) {
      return didYouMean(Optional.of("+MaxRuntime, in seconds"));
    }
    List<String> commands = new ArrayList<>(List.of("queue"));
    commands.addAll(KINDS.keySet());
    resources.custom().forEach(tag -> commands.add(requestFor(tag)));
    String tag = squeezed.startsWith("request") ? squeezed.substring(7) : squeezed;
    return didYouMean(closest(name, commands).or(() -> request(tag, resources)));
  }

  /** "; did you mean ...?" for the tag of a resource that the machine lacks, or nothing. */
  static String requestMeant(String tag, Resources resources) {
    return didYouMean(request(tag, resources));
  }

  private static Optional<String> request(String tag, Resources resources) {
    List<String> tags = new ArrayList<>(resources.custom());
    tags.addAll(List.of("cpus", "memory", "disk"));
    Optional<String> meant =
        switch (tag.toLowerCase(Locale.ROOT)) {
          case "mem", "ram" -> Optional.of("memory");
          case "cpu", "cores", "threads" -> Optional.of("cpus");
          // One letter from `cpus`, and yet no slip for it.
          case "gpu", "gpus" -> closest(tag, resources.custom());
          default -> closest(tag, tags).or(() -> closest(tag, List.of("gpus")));
        };
    return meant.map(Vocabulary::requestFor);
  }

  private static String requestFor(String tag) {
    return JobAd.RESOURCE_PREFIX + tag.toLowerCase(Locale.ROOT);
  }

  private static String didYouMean(Optional<String> meant) {
    return meant.map(command -> "; did you mean " + command + "?").orElse("");
  }

  private static Optional<String> closest(String name, List<String> candidates) {
    return candidates.stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .or(() -> NearMiss.among(candidates, name));
  }
}
