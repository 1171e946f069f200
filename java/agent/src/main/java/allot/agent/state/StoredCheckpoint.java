package allot.agent.state;

import allot.core.pool.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pool as the last agent knew it. */
public final class StoredCheckpoint {
  private static final Logger LOG = LoggerFactory.getLogger(StoredCheckpoint.class);
  private static final int VERSION = 1;
  private static final String METER = "Meter.";

  /** All that is known without the file is that etcd should have this machine's holdings. */
  private static final Checkpoint HAS_JOINED = new Checkpoint(1, Map.of());

  private final Path file;

  public StoredCheckpoint(Path state) {
    this.file = state.resolve(StateDirectory.POOL_CAPS);
  }

  /** Call it before the first {@link PoolIdentity#of}. */
  public Checkpoint read() throws IOException {
    if (Files.notExists(file)) {
      boolean joined = Files.exists(file.resolveSibling(StateDirectory.POOL_IDENTITY));
      return joined ? HAS_JOINED : Checkpoint.NONE;
    }
    try {
      Fields in = new Fields(Files.readString(file), VERSION);
      Map<String, Long> caps = new HashMap<>();
      for (String n : in.under(METER)) {
        caps.put(in.text(METER + n), in.number("Cap." + n));
      }
      return new Checkpoint(in.number("Revision"), caps);
    } catch (Fields.NewerFormatException e) {
      throw RecordStore.tooNew(file, e);
    } catch (IOException e) {
      LOG.warn("{} is damaged ({}), so only etcd can give the pool's caps", file, e.getMessage());
      return HAS_JOINED;
    }
  }

  public synchronized void write(Checkpoint checkpoint) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION).number("Revision", checkpoint.revision());
    int n = 0;
    for (Map.Entry<String, Long> cap : checkpoint.caps().entrySet()) {
      n++;
      out.text(METER + n, cap.getKey()).number("Cap." + n, cap.getValue());
    }
    out.store(file);
  }
}
