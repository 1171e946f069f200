package allot.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** What a command left. One that died of a signal has the status 128 plus its number. */
public record Result(String command, int status, String out, String err) {
  public Result exited(int expected) {
    assertThat(status).as("exit status of %s", this).isEqualTo(expected);
    return this;
  }

  public Result succeeded() {
    return exited(0);
  }

  /** Checks standard error for each phrase, in any letter case. */
  public Result said(String... phrases) {
    for (String phrase : phrases) {
      assertThat(err).as("standard error of %s", command).containsIgnoringCase(phrase);
    }
    return this;
  }

  public List<String> lines() {
    return out.lines().toList();
  }

  @Override
  public String toString() {
    return command + "\n-- status " + status + "\n-- out\n" + out + "-- err\n" + err;
  }
}
