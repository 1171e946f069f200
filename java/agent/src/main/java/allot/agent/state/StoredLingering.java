package allot.agent.state;

import allot.linux.cgroup.Lingering;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The users whom allot has made linger, which outlasts a reboot and so must be undone later. */
public final class StoredLingering {
  private static final Logger LOG = LoggerFactory.getLogger(StoredLingering.class);
  private static final int VERSION = 1;
  private static final String NAME = "Name.";
  private static final String STAMP = "Stamp.";

  private final Path file;

  public StoredLingering(Path state) {
    this.file = state.resolve(StateDirectory.LINGERING);
  }

  public Map<Integer, Lingering> read() throws IOException {
    Map<Integer, Lingering> users = new HashMap<>();
    try {
      Fields in = new Fields(Files.readString(file), VERSION);
      for (String uid : in.under(NAME)) {
        users.put(
            Integer.parseUnsignedInt(uid),
            new Lingering(in.text(NAME + uid), in.number(STAMP + uid)));
      }
    } catch (NoSuchFileException e) {
      return Map.of();
    } catch (Fields.NewerFormatException e) {
      throw RecordStore.tooNew(file, e);
    } catch (IOException | NumberFormatException e) {
      LOG.warn("{} is damaged ({}), so some users may stay lingering", file, e.getMessage());
    }
    return users;
  }

  public void write(Map<Integer, Lingering> users) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION);
    users.forEach(
        (uid, user) ->
            out.text(NAME + Integer.toUnsignedString(uid), user.name())
                .number(STAMP + Integer.toUnsignedString(uid), user.stamp()));
    out.store(file);
  }
}
