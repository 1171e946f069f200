package allot.core.submit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names of a machine's custom resources, which ignore letter case. */
record Resources(List<String> custom) {
  static final Resources NONE = new Resources(List.of());

  /** The machine's own spelling of a custom resource, if it has that one. */
  @Nullable String find(String name) {
    for (String resource : custom) {
      if (resource.equalsIgnoreCase(name)) {
        return resource;
      }
    }
    return null;
  }

  /** What {@code -g} asks for. */
  String gpus() {
    String singular = find("GPU");
    return singular != null && find("GPUs") == null ? singular : "GPUs";
  }

  /** All of them, for a message. */
  @Override
  public String toString() {
    return "Cpus, Memory, Disk" + (custom.isEmpty() ? "" : ", " + String.join(", ", custom));
  }
}
