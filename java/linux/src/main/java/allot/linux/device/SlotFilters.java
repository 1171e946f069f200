package allot.linux.device;

import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.sys.Errno;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps slots from opening devices. Loading costs more than attaching, so programs are kept. */
public final class SlotFilters implements Closeable {
  static final int MOST_KEPT = 64;
  static final String NAME = "allot_slot";

  /** The least recently used comes first. */
  private final Map<DeviceSet, Program> kept = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * Makes these the devices that allot's filter on the cgroup denies, whatever it denied before.
   */
  public synchronized void deny(Cgroup slot, DeviceSet denied) throws IOException {
    try (Attachments attachments = open(slot)) {
      if (denied.isEmpty()) {
        attachments.remove(NAME::equals);
      } else {
        attachments.install(programFor(denied));
      }
    }
  }

  private static Attachments open(Cgroup cgroup) throws IOException {
    Attachments attachments = Attachments.of(cgroup);
    if (attachments == null) {
      throw new Errno(Errno.ENOENT, "filter the devices of", cgroup);
    }
    return attachments;
  }

  private Program programFor(DeviceSet denied) throws IOException {
    Program program = kept.get(denied);
    if (program == null) {
      program = Program.load(NAME, FilterCode.denying(denied, false));
      kept.put(denied, program);
      if (kept.size() > MOST_KEPT) {
        Iterator<Program> eldest = kept.values().iterator();
        eldest.next().close();
        eldest.remove();
      }
    }
    return program;
  }

  /**
   * Takes every step that a slot will need, on an empty cgroup.
   *
   * @throws IOException with the cause and the cure, if filters cannot be used there
   */
  public static void tryOn(Cgroup probe) throws IOException {
    DeviceSet any = new DeviceSet(List.of(new DeviceNode(false, 0, 1)));
    try (Program program = Program.load(NAME, FilterCode.denying(any, false));
        Attachments attachments = open(probe)) {
      attachments.remove(NAME::equals);
      List<Integer> inherited = attachments.inForce();
      attachments.install(program);
      List<Integer> withOurs = attachments.inForce();
      attachments.remove(NAME::equals);
      if (!withOurs.containsAll(inherited)) {
        throw new IOException(
            "a filter on a slot would lift the one above "
                + probe.parent()
                + "; have that one attached with BPF_F_ALLOW_MULTI in place of"
                + " BPF_F_ALLOW_OVERRIDE");
      }
    } catch (Errno e) {
      throw new IOException(
          e.getMessage()
              + (Errno.isDenied(e.code())
                  ? "; run the agent as root, outside any container, and let it call bpf()"
                  : "; use a kernel that was built with CONFIG_CGROUP_BPF"),
          e);
    }
  }

  /** What has been attached stays. */
  @Override
  public synchronized void close() {
    kept.values().forEach(Program::close);
    kept.clear();
  }
}
