package allot.linux.gpu;

import allot.classad.ClassAd;
import allot.core.gpu.Card;
import allot.core.topology.CpuSet;
import allot.linux.sys.KernelText;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Describes a physical card, or each of its MIG instances, under HTCondor's attribute names. */
record CardFacts(Nvml nvml, Pointer device) {
  private static final int PCI_BYTES = 68;
  private static final int MAX_LINKS = 18;
  private static final int LINK_TO_SWITCH = 2;
  private static final int MASK_WORDS = 128;
  private static final int SM_CLOCK = 1;

  List<Card> cards(int index) throws Nvml.Failure {
    String uuid = nvml.text("nvmlDeviceGetUUID", device);
    if (uuid.isEmpty()) {
      throw new Nvml.Failure("nvmlDeviceGetUUID", Nvml.NOT_SUPPORTED);
    }
    ClassAd board = board(uuid);
    CardFaults faults = new CardFaults(nvml, device);
    String fault = faults.first();
    if (!faults.isInMigMode()) {
      return List.of(new Card(uuid, uuid, index, board, fault));
    }
    List<Card> instances = new ArrayList<>();
    for (Map.Entry<String, Pointer> own : nvml.instances(device).entrySet()) {
      instances.add(
          new Card(
              own.getKey(), uuid, index, instance(own.getValue(), own.getKey(), board), fault));
    }
    return instances.isEmpty()
        ? List.of(new Card(uuid, uuid, index, board, "it is in MIG mode and has no instances"))
        : instances;
  }

  private ClassAd board(String uuid) throws Nvml.Failure {
    ClassAd.Builder ad =
        ClassAd.builder()
            .put(Card.UUID, uuid.replaceFirst("^GPU-", ""))
            .put(Card.NAME, nvml.text("nvmlDeviceGetName", device))
            .put(Card.IS_MIG, false)
            .put("NvidiaDriver", nvml.text("nvmlSystemGetDriverVersion"));
    Memory pci = Nvml.struct(PCI_BYTES);
    if (nvml.ask("nvmlDeviceGetPciInfo_v3", device, pci)) {
      ad.put(Card.BUS, address(pci));
    }
    int[] major = new int[1];
    int[] minor = new int[1];
    if (nvml.ask("nvmlDeviceGetCudaComputeCapability", device, major, minor)) {
      ad.put("Capability", (major[0] * 10 + minor[0]) / 10.0);
    }
    long cuda = nvml.number("nvmlSystemGetCudaDriverVersion_v2");
    if (cuda > 0) {
      long tenths = cuda / 1000 * 10 + cuda % 1000 / 10;
      ad.put("MaxSupportedVersion", cuda).put("DriverVersion", tenths / 10.0);
    }
    int[] ecc = new int[1];
    ad.put("ECCEnabled", nvml.ask("nvmlDeviceGetEccMode", device, ecc, new int[1]) && ecc[0] != 0);
    long clock = nvml.number("nvmlDeviceGetMaxClockInfo", device, SM_CLOCK);
    if (clock > 0) {
      ad.put("ClockMhz", (double) clock);
    }
    long node = nvml.number("nvmlDeviceGetMinorNumber", device);
    if (node >= 0) {
      ad.put(Card.MINOR, node).put(Card.NODES, "c " + Card.MAJOR + ":" + node);
    }
    long[] mask = new long[MASK_WORDS];
    if (nvml.ask("nvmlDeviceGetCpuAffinity", device, MASK_WORDS, mask)) {
      ad.put(Card.NEAR_CPUS, CpuSet.ofMask(mask).toString());
    }
    if (nvml.number("nvmlDeviceGetComputeMode", device) == CardFaults.EXCLUSIVE_PROCESS) {
      ad.put(Card.EXCLUSIVE, true);
    }
    addMemory(device, ad);
    return ad.put(Card.PEERS, String.join(",", peers())).build();
  }

  private void addMemory(Pointer of, ClassAd.Builder ad) throws Nvml.Failure {
    Memory memory = Nvml.struct(24);
    if (nvml.ask("nvmlDeviceGetMemoryInfo", of, memory)) {
      ad.put(Card.MEMORY, memory.getLong(0) >> 20);
    } else if (of.equals(device)
        && nvml.call("nvmlDeviceGetMemoryInfo", of, memory) == Nvml.NOT_SUPPORTED) {
      // An integrated GPU has no memory of its own, and CUDA reports the machine's.
      long kib = KernelText.number(KernelText.readOrEmpty("/proc/meminfo"), "MemTotal:");
      ad.put(Card.MEMORY, kib >> 10).put("UnifiedMemory", true);
    }
  }

  private Set<String> peers() throws Nvml.Failure {
    Set<String> peers = new TreeSet<>();
    for (int link = 0; link < MAX_LINKS; link++) {
      Memory pci = Nvml.struct(PCI_BYTES);
      if (nvml.number("nvmlDeviceGetNvLinkState", device, link) != 1) {
        continue;
      }
      if (nvml.number("nvmlDeviceGetNvLinkRemoteDeviceType", device, link) == LINK_TO_SWITCH) {
        peers.add(Card.SWITCH);
      } else if (nvml.ask("nvmlDeviceGetNvLinkRemotePciInfo_v2", device, link, pci)) {
        peers.add(address(pci));
      }
    }
    return peers;
  }

  private static String address(Pointer pci) {
    return String.format(
        Locale.ROOT, "%04X:%02X:%02X.0", pci.getInt(16), pci.getInt(20), pci.getInt(24));
  }

  private ClassAd instance(Pointer handle, String uuid, ClassAd board) throws Nvml.Failure {
    String name = nvml.text("nvmlDeviceGetName", handle);
    ClassAd.Builder ad =
        board.toBuilder()
            .put(Card.UUID, uuid)
            .put(Card.NAME, name)
            .put(Card.IS_MIG, true)
            .put("MigProfile", name.substring(name.lastIndexOf(' ') + 1))
            .put(Card.PEERS, "")
            .remove(Card.MEMORY);
    Memory attributes = Nvml.struct(40);
    if (nvml.ask("nvmlDeviceGetAttributes_v2", handle, attributes)) {
      ad.put("ComputeUnits", (long) attributes.getInt(0)).put(Card.MEMORY, attributes.getLong(32));
    } else {
      addMemory(handle, ad);
    }
    long minor = Card.number(board, Card.MINOR);
    if (minor >= 0) {
      long gpuInstance = nvml.number("nvmlDeviceGetGpuInstanceId", handle);
      long computeInstance = nvml.number("nvmlDeviceGetComputeInstanceId", handle);
      ad.put(Card.NODES, MigNodes.ofThisMachine().of(minor, gpuInstance, computeInstance));
    }
    return ad.build();
  }
}
