package allot.agent.setup;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.ConfigReader;
import allot.core.config.Configuration;
import allot.core.config.Context;
import allot.core.knob.Knob;
import allot.core.knob.Variable;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.machine.reader.BuiltIns;
import allot.core.machine.reader.SetupReader;
import allot.linux.files.FileNames;
import allot.linux.gpu.Driver;
import allot.linux.process.Self;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** Finds the configuration and reads it, at start and again at each reload. */
public final class SetupLoader {
  /** What the shipped allot.conf says, for an installation that has lost it. */
  static final String SHIPPED = "use ALLOT : Defaults\n";

  private static final Path SYSTEM_DIRECTORY = Path.of("/etc/allot");
  private static final Duration COMMAND_LIMIT = Duration.ofSeconds(60);

  private final Optional<Path> named;
  private final Map<String, String> environment;
  private final Host host;
  private final Path state;
  private final Path defaultExecute;
  private final Path systemDirectory;
  private final LocalEnvironment local;

  /** One for the agent's life, so that a reload does not change what $RANDOM_* chose. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  /** EXECUTE defaults to {@code execute} in the state directory, unless we are in a job. */
  public SetupLoader(
      Optional<Path> config, Map<String, String> environment, Host host, Path state) {
    this(config, environment, host, state, state.resolve("execute"), new Driver());
  }

  /** With a driver that may have been asked already, since a probe can take many seconds. */
  public SetupLoader(
      Optional<Path> config,
      Map<String, String> environment,
      Host host,
      Path state,
      Path defaultExecute,
      Driver driver) {
    this(
        config,
        environment,
        host,
        state,
        defaultExecute,
        SYSTEM_DIRECTORY,
        new LocalEnvironment(driver, COMMAND_LIMIT, state));
  }

  SetupLoader(
      Optional<Path> config,
      Map<String, String> environment,
      Host host,
      Path state,
      Path defaultExecute,
      Path systemDirectory,
      LocalEnvironment local) {
    String variable = environment.getOrDefault(Variable.ALLOT_CONFIG.key(), "");
    this.named =
        config.or(() -> variable.isEmpty() ? Optional.empty() : Optional.of(Path.of(variable)));
    this.environment = Map.copyOf(environment);
    this.host = host;
    this.state = state.toAbsolutePath();
    this.defaultExecute = defaultExecute.toAbsolutePath();
    this.systemDirectory = systemDirectory;
    this.local = local;
  }

  /** The main file; empty for the shipped default. */
  public Optional<Path> configFile() {
    Path system = systemDirectory.resolve("allot.conf");
    // One that we may not see is an error to report, not a reason to use the default.
    return named.or(() -> Files.notExists(system) ? Optional.empty() : Optional.of(system));
  }

  /**
   * Reads the files and runs the inventories, which may take a while.
   *
   * @param overrides from {@code allot set}; they beat the files and the environment
   */
  public Setup load(Map<String, String> overrides) throws InputException {
    return read(configuration(overrides));
  }

  /** What a configuration means with the devices that the machine has now. */
  public Setup read(Configuration configuration) throws InputException {
    return SetupReader.read(configuration, host, local, now());
  }

  public Driver gpuDriver() {
    return local.driver;
  }

  /** Where a configuration puts scratch directories. */
  public Path execute(Setup setup) {
    return setup
        .settings()
        .execute()
        .map(Path::of)
        .or(this::enclosingScratch)
        .orElse(defaultExecute);
  }

  /**
   * The disk that an enclosing job was granted is in its scratch directory, which is counted and
   * removed with it. Root takes no directory from its environment.
   */
  private Optional<Path> enclosingScratch() {
    return Optional.ofNullable(environment.get(Variable.SCRATCH_DIR.key()))
        .map(File::new)
        .filter(scratch -> scratch.isAbsolute() && scratch.isDirectory() && scratch.canWrite())
        .filter(scratch -> Self.uid() != 0)
        .map(File::toPath);
  }

  /** The same for an agent outside any job, with another state directory. */
  public static Path execute(Setup setup, Path state) {
    return setup.settings().execute().map(Path::of).orElse(state.resolve("execute"));
  }

  /** The macros alone, whether or not an agent could start with them. */
  public Configuration configuration(Map<String, String> overrides) throws InputException {
    Optional<Path> file = configFile();
    Path shipped = Path.of(System.getProperty("allot.home", "/nonexistent"), "etc", "allot.conf");
    Path path = file.orElse(shipped);
    Place place = Place.of(FileNames.name(path));
    Optional<String> text = local.read(FileNames.name(path), place);
    if (text.isEmpty() && file.isPresent()) {
      throw new InputException(place, "there is no such file; correct --config or ALLOT_CONFIG");
    }
    Map<String, String> builtIns = BuiltIns.of(host, state.toString());
    builtIns.putAll(SystemMacros.detect());
    builtIns.put(Knob.EXECUTE.key(), enclosingScratch().orElse(defaultExecute).toString());
    builtIns.put("CONFIG_ROOT", FileNames.name(path.toAbsolutePath().resolveSibling("")));
    if (named.isEmpty() || path.toAbsolutePath().equals(systemDirectory.resolve("allot.conf"))) {
      builtIns.put(Knob.LOCAL_CONFIG_DIR.key(), systemDirectory.resolve("config.d").toString());
    }
    Configuration written =
        ConfigReader.read(
            text.isPresent() ? path.toString() : "the default configuration",
            text.orElse(SHIPPED),
            builtIns,
            overrides,
            local,
            new Context(environment, seed, now()));
    return SetupReader.settle(written, host, now());
  }

  private static long now() {
    return Instant.now().getEpochSecond();
  }
}
