package allot.agent.state;

import allot.core.machine.OfflineList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What an administrator has taken offline, and the cards that have raised a fatal Xid. */
public record StoredOffline(Path state, String bootId) {
  private static final int VERSION = 1;
  private static final String RESOURCE = "Resource.";

  /** A reboot resets every card, so Xids of an earlier boot are left out. */
  public OfflineList read() throws IOException {
    Path file = state.resolve(StateDirectory.OFFLINE);
    return Fields.readOrFail(file, VERSION, this::parse, "what is offline")
        .orElse(OfflineList.EMPTY);
  }

  private OfflineList parse(Fields in) throws IOException {
    List<OfflineList.Entry> entries = new ArrayList<>();
    for (String n : in.under(RESOURCE)) {
      String word = in.text("Cause." + n);
      OfflineList.Cause cause =
          Arrays.stream(OfflineList.Cause.values())
              .filter(each -> each.name().equals(word))
              .findFirst()
              .orElseThrow(() -> new IOException("Cause." + n + " is unknown"));
      if (!cause.isXid() || in.text("BootId").equals(bootId)) {
        OfflineList.Target target =
            new OfflineList.Target(in.text(RESOURCE + n), in.text("Id." + n));
        entries.add(new OfflineList.Entry(target, cause, in.text("Reason." + n)));
      }
    }
    return new OfflineList(entries);
  }

  public void write(OfflineList list) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION).text("BootId", bootId);
    int n = 0;
    for (OfflineList.Entry entry : list.entries()) {
      n++;
      out.text(RESOURCE + n, entry.target().resource())
          .text("Id." + n, entry.target().id())
          .text("Cause." + n, entry.cause().name())
          .text("Reason." + n, entry.reason());
    }
    out.store(state.resolve(StateDirectory.OFFLINE));
  }
}
