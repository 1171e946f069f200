package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import java.util.ArrayList;
import java.util.List;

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
    Resources resources = new Resources(customResourceNames);
    List<String> warnings = new ArrayList<>(0);
    JobAdBuilder draft = new JobAdBuilder();
    if (sources.file().isPresent()) {
      draft.putAll(
          FirstJob.ofFile(sources.file().get(), resources, new EmptyEnvironment(), warnings));
    }
    if (sources.specs().isPresent()) {
      Fragment specs = new Fragment(sources.specs().get(), Place.of("CONDOR_SUBMIT_SPECS"));
      draft.putAll(FirstJob.ofFragments(List.of(specs), resources, draft.hasGpus(), warnings));
    }
    if (sources.requirements().isPresent() && !sources.requirements().get().isBlank()) {
      Options.requirements(sources.requirements().get(), Place.of("CONDOR_REQUIREMENTS"), draft);
    }
    Options.apply(sources.options(), resources, draft, warnings);
    RequestCheck.settle(draft, resources, warnings);
    return finish(draft, warnings);
  }

  /**
   * The ad of a file's first job with no machine at hand, as {@code condor_submit} would make it:
   * any {@code request_<tag>} is accepted, and amounts are not judged.
   */
  public static Request readFile(SourceFile file) throws InputException {
    return readFile(file, new EmptyEnvironment());
  }

  /** The same for a command that runs as the file's author, and so may follow where it points. */
  public static Request readFile(SourceFile file, SubmitEnvironment surroundings)
      throws InputException {
    List<String> warnings = new ArrayList<>();
    return finish(FirstJob.ofFile(file, Resources.NONE, surroundings, warnings), warnings);
  }

  private static Request finish(JobAdBuilder draft, List<String> warnings) {
    Accounting.joinGroupAndUser(draft);
    return new Request(draft.toAd(), List.copyOf(warnings));
  }
}
