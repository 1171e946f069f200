package allot.core.machine;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.ConfigReader;
import allot.core.config.Configuration;
import allot.core.config.Context;
import allot.core.device.DeviceFile;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import allot.core.machine.reader.BuiltIns;
import allot.core.machine.reader.SetupEnvironment;
import allot.core.machine.reader.SetupReader;
import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns configuration text into a setup, on a made-up machine with made-up files and commands. */
public final class Setups implements SetupEnvironment {
  public static final long FREE_DISK_KIB = 1L << 30;

  /** Only an EXECUTE below this is on the file system that has the agent's state. */
  public static final String STATE_DISK = "/var";

  private final Map<String, String> files = new HashMap<>();
  private final Map<String, Output> commands = new HashMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, String> overrides = new HashMap<>();
  private final Map<String, DeviceFile> devices = new HashMap<>();
  private Cards cards = Cards.NONE;
  private Host host = host(64, 262_144);

  /** On a host with 64 CPUs, 256 GiB of memory and 1 TiB of disk. The file is test.conf. */
  public static Setup of(String text) throws InputException {
    return new Setups().load(text);
  }

  public static Host host(int cpus, long memoryMib) {
    Topology topology = Topology.flat(CpuSet.parse("0-" + (cpus - 1)));
    return new Host("node.example.org", "X86_64", topology, memoryMib, 0, List.of());
  }

  public Setups on(Host other) {
    host = other;
    return this;
  }

  public Setups with(Cards detected) {
    cards = detected;
    return this;
  }

  @Override
  public Cards cards(Optional<NvmlSettings> settings) {
    return settings.isPresent() ? cards : Cards.NONE;
  }

  public Setups file(String path, String text) {
    files.put(path, text);
    return this;
  }

  /** The line is the command's words, joined by spaces. */
  public Setups command(String line, String output, int status) {
    commands.put(line, new Output(output, status));
    return this;
  }

  public Setups device(String path, DeviceFile file) {
    devices.put(path, file);
    return this;
  }

  @Override
  public DeviceFile device(String path, Place place) {
    return devices.getOrDefault(path, new DeviceFile.Missing());
  }

  public Setups variable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** As {@code allot set} does. */
  public Setups set(String name, String value) {
    overrides.put(name, value);
    return this;
  }

  public Configuration configuration(String text) throws InputException {
    Context context = new Context(environment, 1, 0);
    return SetupReader.settle(
        ConfigReader.read("test.conf", text, BuiltIns.of(host, "/state"), overrides, this, context),
        host,
        0);
  }

  public Setup load(String text) throws InputException {
    return SetupReader.read(configuration(text), host, this, 0);
  }

  @Override
  public Optional<String> read(String path, Place place) {
    return Optional.ofNullable(files.get(path));
  }

  @Override
  public Optional<List<String>> list(String directory, Place place) {
    List<String> names =
        files.keySet().stream()
            .filter(path -> path.startsWith(directory + "/"))
            .map(path -> path.substring(directory.length() + 1))
            .filter(name -> !name.contains("/"))
            .toList();
    return names.isEmpty() ? Optional.empty() : Optional.of(names);
  }

  @Override
  public Optional<Output> run(List<String> command, Place place) {
    return Optional.ofNullable(commands.get(String.join(" ", command)));
  }

  @Override
  public long freeDiskKib(String directory, Place place) {
    return FREE_DISK_KIB;
  }

  @Override
  public boolean sharesDiskWithState(String directory, Place place) {
    return directory.startsWith(STATE_DISK);
  }
}
