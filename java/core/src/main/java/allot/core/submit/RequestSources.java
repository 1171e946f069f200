package allot.core.submit;

import java.util.List;
import java.util.Optional;

/**
 * Everything that says what a job asks for, from the weakest source to the strongest.
 *
 * @param file the file of {@code -f}
 * @param specs the value of {@code CONDOR_SUBMIT_SPECS}
 * @param requirements the value of {@code CONDOR_REQUIREMENTS}
 * @param options each as {@code NAME=VALUE}, where NAME is the option's long name
 */
public record RequestSources(
    Optional<SourceFile> file,
    Optional<String> specs,
    Optional<String> requirements,
    List<String> options) {

  public static RequestSources ofOptions(List<String> options) {
    return new RequestSources(Optional.empty(), Optional.empty(), Optional.empty(), options);
  }
}
