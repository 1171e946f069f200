package allot.core.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.InputException;
import allot.core.Text;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs on its seeds alone unless {@code JAZZER_FUZZ=1} is set. */
class SubmitFuzzTest {
  private static final String FEATURES =
      """
      cmd = a
      x @=e
      3 * 4
      @e
      x = $(x:1) + 1
      if defined x
        arguments = "$INT(x,%03d) '$Fnx(f)' $SUBSTR(f,1,2) $ENV(FOO)"
      endif
      environment = A=1;B=2
      include ifexist : list
      queue 2 f, g from [0:2] (
        a/b.c 1
      )
      queue f matching files *
      """;

  static Stream<byte[]> seeds() throws IOException {
    Stream<String> corpus =
        SubmitConformanceTest.cases().stream().map(each -> each.get("submit").asText());
    return Stream.concat(Stream.of(FEATURES), corpus).map(text -> text.getBytes(UTF_8));
  }

  /** Any bytes give an ad that can be stored, or a refusal; and every message is one safe line. */
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "60s")
  void anyText(byte[] bytes) throws SyntaxException {
    String text = new String(bytes, UTF_8);
    read(Requests.ofFile(new SourceFile("job.sub", bytes)));
    read(RequestSources.ofOptions(List.of("append=" + text)));
    read(RequestSources.ofOptions(text.lines().toList()));
    try {
      new FakeEnvironment(Map.of("list", "y = 1"))
          .submit(text)
          .warnings()
          .forEach(SubmitFuzzTest::isOneSafeLine);
    } catch (InputException refusal) {
      isOneSafeLine(refusal.getMessage());
    }
  }

  private static void read(RequestSources sources) throws SyntaxException {
    try {
      Request request = RequestReader.read(sources, Requests.TELESCOPE);
      request.warnings().forEach(SubmitFuzzTest::isOneSafeLine);
      assertThat(ClassAd.parse(request.ad().toString()).names()).isEqualTo(request.ad().names());
    } catch (InputException refusal) {
      isOneSafeLine(refusal.getMessage());
    }
  }

  private static void isOneSafeLine(String message) {
    assertThat(message).isEqualTo(Text.printable(message));
  }
}
