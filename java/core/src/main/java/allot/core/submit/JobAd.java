package allot.core.submit;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the commands of a description into a job's attributes, as {@code condor_submit} does. */
record JobAd(Description description, Resources resources, JobAdBuilder builder) {
  static final String RESOURCE_PREFIX = "request_";
  static final String ATTRIBUTE_PREFIX = "MY.";
  static final String EXECUTE_DURATION = "AllowedExecuteDuration";
  static final String JOB_DURATION = "AllowedJobDuration";

  private static final long HELD = 5;
  private static final List<String> STANDARD_TAGS = List.of("cpus", "memory", "disk", "gpus");

  /** The GPU constraints count if the description, or something else, asks for GPUs. */
  static JobAdBuilder read(Description description, Resources resources, boolean gpusAskedElsewhere)
      throws InputException {
    JobAd job = new JobAd(description, resources, new JobAdBuilder());
    job.readStandard("request_cpus", JobAdBuilder.CPUS, 0);
    job.readStandard("request_memory", JobAdBuilder.MEMORY, Sizes.MIB);
    job.readStandard("request_disk", JobAdBuilder.DISK, Sizes.KIB);
    job.readStandard("request_gpus", JobAdBuilder.GPUS, 0);
    job.readCustomResources();
    boolean wantsGpus = gpusAskedElsewhere || job.builder.hasGpus();
    if (wantsGpus) {
      GpuConstraints.read(description, job.builder);
    }
    Accounting.read(description, job.builder);
    job.readTheRest();
    job.readOwnAttributes();
    if (wantsGpus) {
      GpuConstraints.combine(job.builder);
    }
    return job.builder;
  }

  /** The unit is 0 for what is counted. */
  private void readStandard(String name, String attribute, long unit) throws InputException {
    Command command = description.take(name, attribute);
    if (command != null && !command.uncommented().equalsIgnoreCase("undefined")) {
      Command amount = attribute.equals(JobAdBuilder.MEMORY) ? firstTry(command) : command;
      builder.put(attribute, unit == 0 ? amount.expression() : amount.size(unit), command.place());
    }
  }

  /** {@code 1G, 4G} lists sizes to retry with. Each needs its unit, or 1,024 would be read as 1. */
  private Command firstTry(Command memory) {
    List<String> sizes = Words.splitOutsideBrackets(memory.value(), ',');
    if (sizes.size() < 2 || !sizes.stream().allMatch(JobAd::isSizeWithUnit)) {
      return memory;
    }
    description.warn(memory.warning("lists sizes, and gets the first: a retry asks for no more"));
    return new Command(memory.name(), sizes.get(0), memory.place());
  }

  private static boolean isSizeWithUnit(String text) {
    return Sizes.tryParse(text, 1, 1).isPresent()
        && Character.isLetter(text.charAt(text.length() - 1));
  }

  private void readCustomResources() throws InputException {
    for (String name : description.namesWithPrefix(RESOURCE_PREFIX)) {
      String tag = name.substring(RESOURCE_PREFIX.length());
      Command command = isCustomTag(tag) ? description.take(name) : null;
      if (command != null) {
        builder.put(
            attributeName(JobAdBuilder.REQUEST + tag, command), count(command), command.place());
      }
    }
  }

  /** HTCondor takes the singulars for typos, and skips tags of one letter. */
  private boolean isCustomTag(String tag) {
    if (STANDARD_TAGS.stream().anyMatch(tag::equalsIgnoreCase)) {
      return false;
    }
    boolean skipped =
        tag.length() < 2
            || tag.startsWith("_")
            || tag.equalsIgnoreCase("cpu")
            || tag.equalsIgnoreCase("gpu");
    return !skipped || resources.find(tag) != null;
  }

  private Expr count(Command command) throws InputException {
    try {
      return command.expression();
    } catch (InputException e) {
      // In `request_memroy = 2G`, the name is wrong and the value is not.
      String tag = command.name().substring(RESOURCE_PREFIX.length());
      String meant = resources.find(tag) == null ? Vocabulary.requestMeant(tag, resources) : "";
      if (meant.isEmpty()) {
        throw e;
      }
      throw command.place().error(Text.printable(command.name()) + " is not a command" + meant);
    }
  }

  private void readTheRest() throws InputException {
    readExpression("requirements", JobAdBuilder.REQUIREMENTS);
    readExpression("allowed_execute_duration", EXECUTE_DURATION);
    readExpression("allowed_job_duration", JOB_DURATION);
    readExpression("max_job_retirement_time", "MaxJobRetirementTime");
    readExpression("rank", "Rank");
    Command batchName = description.take("batch_name", JobAdBuilder.BATCH_NAME);
    if (batchName != null) {
      builder.put(JobAdBuilder.BATCH_NAME, Value.of(batchName.unquoted()), batchName.place());
    }
    Command summary = description.take("description", "JobDescription");
    if (summary != null) {
      builder.put("JobDescription", Value.of(summary.value()), summary.place());
    }
    readWholeNumber(description.take("priority", "prio", "JobPrio"), "JobPrio");
    readWholeNumber(description.take("max_retries", "JobMaxRetries"), "JobMaxRetries");
    Command hold = description.take("hold");
    if (hold != null && hold.isTrue()) {
      builder.put("JobStatus", Value.of(HELD), hold.place());
    }
  }

  private void readWholeNumber(@Nullable Command command, String attribute) throws InputException {
    if (command != null) {
      Value value = Evaluator.evaluate(command.expression(), ClassAd.EMPTY, ClassAd.EMPTY, 0);
      if (!(value instanceof Value.Int)) {
        throw command.error(Text.quoted(command.value()) + " must be a whole number");
      }
      builder.put(attribute, value, command.place());
    }
  }

  private void readExpression(String name, String attribute) throws InputException {
    Command command = description.take(name, attribute);
    if (command != null) {
      builder.put(attribute, command.expression(), command.place());
    }
  }

  /** {@code +Attr} and {@code MY.Attr} beat any command, wherever they stand. */
  private void readOwnAttributes() throws InputException {
    for (String name : description.namesWithPrefix(ATTRIBUTE_PREFIX)) {
      Command command = description.takeEvenIfEmpty(name);
      String attribute = attributeName(name.substring(ATTRIBUTE_PREFIX.length()), command);
      Expr value = command.value().isEmpty() ? Expr.of(Value.UNDEFINED) : command.expression();
      builder.put(attribute, value, command.place());
    }
  }

  private static String attributeName(String name, Command command) throws InputException {
    if (!ClassAd.isValidName(name)) {
      throw command.error(
          Text.quoted(name)
              + " cannot name an attribute; use letters, digits and _, starting with a letter");
    }
    return name;
  }
}
