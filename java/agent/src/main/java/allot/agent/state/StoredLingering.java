package allot.agent.state;

import allot.linux.cgroup.Lingering;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The users whom allot has made linger, which outlasts a reboot and so must be undone later. */
public record StoredLingering(Path state) {
  private static final int VERSION = 1;
  private static final String NAME = "Name.";
  private static final String STAMP = "Stamp.";

  public Map<Integer, Lingering> read() throws IOException {
    Map<Integer, Lingering> users = new HashMap<>();
    Path file = state.resolve(StateDirectory.LINGERING);
    Fields.readOrWarn(file, VERSION, in -> parse(in, users), "some users may stay lingering");
    return users;
  }

  /** Adds to the map, so that the users before a damaged line are kept. */
  private static Map<Integer, Lingering> parse(Fields in, Map<Integer, Lingering> users)
      throws IOException {
    for (String uid : in.under(NAME)) {
      users.put(
          Integer.parseUnsignedInt(uid),
          new Lingering(in.text(NAME + uid), in.number(STAMP + uid)));
    }
    return users;
  }

  public void write(Map<Integer, Lingering> users) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION);
    users.forEach(
        (uid, user) ->
            out.text(NAME + Integer.toUnsignedString(uid), user.name())
                .number(STAMP + Integer.toUnsignedString(uid), user.stamp()));
    out.store(state.resolve(StateDirectory.LINGERING));
  }
}
