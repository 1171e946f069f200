package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads what a job asks for. The agent does this as root on other users' text, so nothing here
 * opens a file, runs a command or sees an environment.
 */
public final class RequestReader {
  private RequestReader() {}

  /**
   * Reads each source alone, lets a later one's attribute win, and refuses amounts that make no
   * sense and resources that the machine lacks.
   */
  public static Request read(RequestSources sources, List<String> customResourceNames)
      throws InputException {
    return read(sources, customResourceNames, new SubmitTemplates(Map.of()));
  }

  /** The same, where the file may use templates. */
  public static Request read(
      RequestSources sources, List<String> customResourceNames, SubmitTemplates templates)
      throws InputException {
    Resources resources = new Resources(customResourceNames);
    List<String> warnings = new ArrayList<>(0);
    JobAdBuilder builder = new JobAdBuilder();
    if (sources.file().isPresent()) {
      SubmitEnvironment environment = new EmptyEnvironment(Optional.of(templates));
      builder.putAll(FirstJob.ofFile(sources.file().get(), resources, environment, warnings));
    }
    if (sources.specs().isPresent()) {
      Line specs = new Line(sources.specs().get(), Place.of("CONDOR_SUBMIT_SPECS"));
      builder.putAll(FirstJob.ofFragments(List.of(specs), resources, builder.hasGpus(), warnings));
    }
    if (sources.requirements().isPresent() && !sources.requirements().get().isBlank()) {
      Options.requirements(sources.requirements().get(), Place.of("CONDOR_REQUIREMENTS"), builder);
    }
    Options.apply(sources.options(), resources, builder, warnings);
    RequestCheck.settle(builder, resources, warnings);
    return finish(builder, warnings);
  }

  /**
   * The ad of a file's first job with no machine at hand, as {@code condor_submit} would make it:
   * any {@code request_<tag>} is accepted, and amounts are not checked. It is for a command that
   * runs as the file's author, and so may follow includes.
   */
  public static Request readFile(SourceFile file, SubmitEnvironment environment)
      throws InputException {
    List<String> warnings = new ArrayList<>();
    return finish(FirstJob.ofFile(file, Resources.NONE, environment, warnings), warnings);
  }

  private static Request finish(JobAdBuilder builder, List<String> warnings) {
    Accounting.joinGroupAndUser(builder);
    return new Request(builder.toAd(), List.copyOf(warnings));
  }
}
