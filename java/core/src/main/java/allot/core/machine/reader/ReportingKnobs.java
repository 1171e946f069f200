package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.Text;
import allot.core.knob.Knob;
import allot.core.machine.Reporting;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the knobs of the history and the metrics. */
final class ReportingKnobs {
  private static final long MOST_ROTATIONS = 100_000;
  private static final Knob METRICS = Knob.METRICS_ADDRESS;
  private static final String LOOPBACK = "127.0.0.1";
  private static final int LAST_PORT = 65_535;

  private ReportingKnobs() {}

  static Reporting read(Knobs knobs) throws InputException {
    return new Reporting(
        knobs.size(Knob.MAX_HISTORY_LOG, 1),
        (int) knobs.integer(Knob.MAX_HISTORY_ROTATIONS, 0, MOST_ROTATIONS),
        metrics(knobs));
  }

  private static Optional<Reporting.Address> metrics(Knobs knobs) throws InputException {
    String text = knobs.text(METRICS).orElse("");
    if (text.isEmpty()) {
      return Optional.empty();
    }
    Matcher parts =
        Pattern.compile("(?:(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9._-]+)):)?([0-9]{1,5})")
            .matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > LAST_PORT) {
      throw knobs.wrong(
          METRICS,
          Text.quoted(text)
              + " is not an address; write a port up to 65535, as in 9464, to serve this machine"
              + " alone, or HOST:PORT, as in 0.0.0.0:9464 or [::]:9464");
    }
    String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
    return Optional.of(
        new Reporting.Address(host == null ? LOOPBACK : host, Integer.parseInt(parts.group(3))));
  }
}
