package allot.agent.state;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What {@code allot set} has changed. Unlike a job's record, it has to survive a power cut. */
public record StoredSettings(Path state) {
  private static final int VERSION = 1;
  private static final String SET = "Set.";

  public Path file() {
    return state.resolve(StateDirectory.SETTINGS);
  }

  /** A new map, whose names ignore letter case. */
  public SortedMap<String, String> read() throws IOException {
    return Fields.readOrFail(file(), VERSION, StoredSettings::parse, "the values of `allot set`")
        .orElse(new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
  }

  private static SortedMap<String, String> parse(Fields in) throws IOException {
    SortedMap<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : in.under(SET)) {
      settings.put(name, in.text(SET + name));
    }
    return settings;
  }

  public void write(Map<String, String> settings) throws IOException {
    Fields.Writer text = new Fields.Writer(VERSION);
    settings.forEach((name, value) -> text.text(SET + name, value));
    text.store(file());
  }
}
