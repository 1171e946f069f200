package allot.agent.state;

import allot.core.pool.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The pool's caps and etcd's revision, as the last agent knew them. */
public record StoredCheckpoint(Path state) {
  private static final int VERSION = 1;
  private static final String METER = "Meter.";

  /** All that is known without the file is that etcd should have this machine's holdings. */
  private static final Checkpoint HAS_JOINED = new Checkpoint(1, Map.of());

  /** Call it before the first {@link PoolIdentity#of}. */
  public Checkpoint read() throws IOException {
    Path file = state.resolve(StateDirectory.POOL_CAPS);
    if (Files.notExists(file)) {
      boolean joined = Files.exists(file.resolveSibling(StateDirectory.POOL_IDENTITY));
      return joined ? HAS_JOINED : Checkpoint.NONE;
    }
    String consequence = "only etcd can give the pool's caps";
    return Fields.readOrWarn(file, VERSION, StoredCheckpoint::parse, consequence)
        .orElse(HAS_JOINED);
  }

  private static Checkpoint parse(Fields in) throws IOException {
    Map<String, Long> caps = new HashMap<>();
    for (String n : in.under(METER)) {
      caps.put(in.text(METER + n), in.number("Cap." + n));
    }
    return new Checkpoint(in.number("Revision"), caps);
  }

  public synchronized void write(Checkpoint checkpoint) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION).number("Revision", checkpoint.revision());
    int n = 0;
    for (Map.Entry<String, Long> cap : checkpoint.caps().entrySet()) {
      n++;
      out.text(METER + n, cap.getKey()).number("Cap." + n, cap.getValue());
    }
    out.store(state.resolve(StateDirectory.POOL_CAPS));
  }
}
