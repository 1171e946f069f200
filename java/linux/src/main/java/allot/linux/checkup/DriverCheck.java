package allot.linux.checkup;

import allot.linux.sys.KernelText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * NVIDIA's driver, from the PCI bus up. It loads no library, so a broken one cannot hang it.
 *
 * @param root what to put before each absolute path: empty for this machine
 */
public record DriverCheck(String root) {
  private static final String TOPIC = "GPU driver";
  private static final String NVIDIA = "0x10de";
  private static final String DISPLAY_CLASS = "0x03";
  private static final String LIBRARY = "libnvidia-ml.so.";
  private static final List<String> LIBRARY_DIRECTORIES =
      List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib");

  private List<String> cards() {
    return KernelText.entries(root + "/sys/bus/pci/devices").stream()
        .filter(device -> KernelText.readOrEmpty(device + "/vendor").equals(NVIDIA))
        .filter(device -> KernelText.readOrEmpty(device + "/class").startsWith(DISPLAY_CLASS))
        .toList();
  }

  private String moduleVersion() {
    return KernelText.readOrEmpty(root + "/sys/module/nvidia/version");
  }

  public String summary() {
    String module = moduleVersion();
    int cards = cards().size();
    return (cards == 0 ? "no NVIDIA card" : cards + " NVIDIA card" + (cards == 1 ? "" : "s"))
        + " on the PCI bus"
        + (module.isEmpty() ? "" : "; version " + module);
  }

  public List<Finding> findings() {
    List<Finding> found = new ArrayList<>();
    cards().forEach(card -> binding(card).ifPresent(found::add));
    String module = moduleVersion();
    if (module.isEmpty()) {
      return found;
    }
    if (!has("/dev/nvidiactl") || !has("/dev/nvidia-uvm")) {
      found.add(
          Finding.fault(
              TOPIC,
              "/dev/nvidiactl or /dev/nvidia-uvm is missing",
              "sudo nvidia-modprobe -u -c 0 && sudo nvidia-smi"));
    }
    Optional<String> library = libraryVersion();
    if (library.isEmpty()) {
      found.add(
          Finding.warning(
              TOPIC,
              LIBRARY + "1 is in none of the usual places; install it, or set NVML_LIBRARY",
              has("/usr/bin/dnf")
                  ? "sudo dnf install libnvidia-ml"
                  : "sudo apt-get install libnvidia-ml1"));
    } else if (library.get().contains(".") && !library.get().equals(module)) {
      found.add(
          Finding.fault(
              TOPIC,
              "the loaded driver is " + module + ", but its library is now " + library.get(),
              "allot drain; sudo reboot  # once `allot queue` shows no running job"));
    }
    return found;
  }

  private Optional<Finding> binding(String card) {
    String name = "card " + card.substring(card.lastIndexOf('/') + 1);
    return switch (target(card + "/driver")) {
      case "" -> Optional.of(Finding.fault(TOPIC, name + " has no driver", "sudo modprobe nvidia"));
      case "nouveau" ->
          Optional.of(
              Finding.warning(
                  TOPIC,
                  name + " is nouveau's, so it is not offered to jobs",
                  has("/usr/bin/dnf")
                      ? "sudo dnf install nvidia-driver && sudo reboot"
                      : "sudo apt-get install nvidia-driver && sudo reboot"));
      default -> Optional.empty(); // NVIDIA's, or one that hands the card to a virtual machine
    };
  }

  private Optional<String> libraryVersion() {
    return LIBRARY_DIRECTORIES.stream()
        .map(directory -> target(root + directory + "/" + LIBRARY + "1"))
        .filter(name -> name.startsWith(LIBRARY))
        .map(name -> name.substring(LIBRARY.length()))
        .findFirst();
  }

  /** The last part of what a link leads to, or nothing. */
  private static String target(String link) {
    try {
      return String.valueOf(Path.of(link).toRealPath().getFileName());
    } catch (IOException e) {
      return "";
    }
  }

  private boolean has(String path) {
    return new File(root + path).exists();
  }
}
