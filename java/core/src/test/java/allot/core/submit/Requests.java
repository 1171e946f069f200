package allot.core.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Short ways to read a request for the telescope story's machine, and to look at the result. */
public final class Requests {
  static final List<String> TELESCOPE = List.of("GPU", "RS232", "Spindle");

  private Requests() {}

  static SourceFile source(String text) {
    return new SourceFile("job.sub", text.getBytes(UTF_8));
  }

  public static RequestSources ofFile(SourceFile file) {
    return new RequestSources(Optional.of(file), Optional.empty(), Optional.empty(), List.of());
  }

  static Request file(String text) throws InputException {
    return RequestReader.read(ofFile(source(text)), TELESCOPE);
  }

  static Request options(String... options) throws InputException {
    return RequestReader.read(RequestSources.ofOptions(List.of(options)), TELESCOPE);
  }

  /** Lines of a table row are divided by {@code ;;}. */
  static String lines(String row) {
    return row.replace(" ;; ", "\n");
  }

  /** Every attribute, sorted by name, as {@code A=1; B=2}. */
  static String attributes(Request request) {
    ClassAd ad = request.ad();
    return ad.names().stream()
        .sorted(String.CASE_INSENSITIVE_ORDER)
        .map(name -> name + "=" + ad.lookup(name))
        .collect(Collectors.joining("; "));
  }

  static AbstractStringAssert<?> refusal(ThrowingCallable reading) {
    return assertThat(
        assertThatThrownBy(reading).isInstanceOf(InputException.class).actual().getMessage());
  }
}
