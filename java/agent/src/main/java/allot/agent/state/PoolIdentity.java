package allot.agent.state;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** What shows the pool that an agent is the one which held its name before. */
public final class PoolIdentity {
  private static final int VERSION = 1;

  private PoolIdentity() {}

  /** Makes one on first use. The host's name is part of it, since disks are cloned. */
  public static String of(Path state, String hostname) throws IOException {
    Path file = state.resolve(StateDirectory.POOL_IDENTITY);
    if (Files.notExists(file)) {
      new Fields.Writer(VERSION).text("Id", UUID.randomUUID().toString()).store(file);
    }
    try {
      return hostname + " " + new Fields(Files.readString(file), VERSION).text("Id");
    } catch (IOException e) {
      throw new IOException(
          file + " tells the pool who this agent is, but " + e.getMessage() + "; remove it", e);
    }
  }
}
