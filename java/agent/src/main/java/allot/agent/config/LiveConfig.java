package allot.agent.config;

import allot.agent.cron.CronRunner;
import allot.agent.loop.Clock;
import allot.agent.loop.Errors;
import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.setup.SetupLoader;
import allot.agent.state.DiskFullException;
import allot.agent.state.JobFiles;
import allot.agent.state.StoredSettings;
import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.gpu.Cards;
import allot.core.machine.CardHealth;
import allot.core.machine.CronAds;
import allot.core.machine.Host;
import allot.core.machine.Layout;
import allot.core.machine.OfflineList;
import allot.core.machine.Setup;
import allot.core.slot.Features;
import allot.core.slot.Machine;
import allot.linux.gpu.Driver;
import allot.linux.user.Account;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The configuration in force, and what changes it: a reload, {@code allot set} and cron scripts.
 */
public final class LiveConfig {
  private static final Logger LOG = LoggerFactory.getLogger(LiveConfig.class);
  private static final int MAX_VALUE = 4096;
  private static final int MAX_SETTINGS = 1000;

  /** A configuration, with the values of {@code allot set} as attributes. */
  public record Loaded(Setup setup, ClassAd published) {}

  /** Reads configurations. It blocks, so after the start only workers use it. */
  public record Source(SetupLoader loader, StoredSettings stored) {
    public Loaded loadStored() throws IOException, InputException {
      return load(stored.read());
    }

    public Loaded load(Map<String, String> overrides) throws InputException {
      Setup setup = loader.load(overrides);
      ClassAd.Builder published = ClassAd.builder();
      for (String name : overrides.keySet()) {
        try {
          published.put(name, attribute(name, setup));
        } catch (InputException knobOnly) {
          LOG.debug("{} is not published: {}", name, knobOnly.getMessage());
        }
      }
      return new Loaded(setup, published.build());
    }
  }

  private static Expr attribute(String name, Setup setup) throws InputException {
    if (!ClassAd.isValidName(name)) {
      throw notAName(name);
    }
    try {
      return Expr.parse(setup.configuration().value(name).orElse("undefined"));
    } catch (SyntaxException e) {
      throw new InputException(
          "the value of `allot set %s` is not an expression: %s;".formatted(name, e.getMessage())
              + " a string needs its own double quotes, as in '%s=\"text\"'".formatted(name));
    }
  }

  private static InputException notAName(String name) {
    return new InputException(Text.quoted(name) + " is not a name; write `allot set NAME=VALUE`");
  }

  /** Edits the stored values, on a worker. */
  private interface Edit {
    /** Returns whether it changed anything. */
    boolean apply(Map<String, String> overrides) throws InputException;
  }

  /** May refuse the configuration that an edit has led to. */
  private interface Check {
    void of(Setup result) throws InputException;
  }

  private final SerialExecutor executor;
  private final Clock clock;
  private final Source source;
  private final Host host;
  private final EnforcementLevels levels;
  private final JobFiles files;
  private final CronRunner cron;
  private volatile Loaded loaded;
  private volatile OfflineList offline = OfflineList.EMPTY;
  private Runnable onReload = () -> {};
  private CronAds cronAds = CronAds.NONE;
  private Consumer<Machine> onAttributes = machine -> {};
  private Function<Machine, Optional<String>> onConfiguration = machine -> Optional.empty();

  public LiveConfig(
      EventLoop loop,
      Source source,
      Loaded first,
      Host host,
      EnforcementLevels levels,
      JobFiles files) {
    this.clock = loop.clock();
    this.executor = new SerialExecutor(loop);
    this.source = source;
    this.loaded = first;
    this.host = host;
    this.levels = levels;
    this.files = files;
    this.cron = new CronRunner(ads -> loop.post(() -> publish(ads)));
  }

  /**
   * Starts the cron scripts.
   *
   * @param attributesChanged hears of new attributes
   * @param configurationChanged hears of a new configuration, whose slots may differ too, and may
   *     warn
   */
  public void start(
      Consumer<Machine> attributesChanged, Function<Machine, Optional<String>> configurationChanged)
      throws IOException {
    onAttributes = attributesChanged;
    onConfiguration = configurationChanged;
    try {
      files.writeMachineFeatures(Features.ofMachine(machine()));
    } catch (DiskFullException e) {
      // Running jobs need an agent more than they need these files brought up to date.
      LOG.warn("{}", e.getMessage());
    }
    cron.configure(setup().settings().cronJobs());
  }

  public void stop() {
    cron.close();
    gpuDriver().close();
  }

  public Optional<Path> configFile() {
    return source.loader().configFile();
  }

  public Setup setup() {
    return loaded.setup();
  }

  public Machine machine() {
    return machineOf(loaded, cronAds);
  }

  private Machine machineOf(Loaded of, CronAds ads) {
    ClassAd published = levels.addTo(of.published().toBuilder()).build();
    Layout layout = layoutOf(of, offline);
    return Machine.of(host, layout, of.setup().settings(), published, ads, clock.now());
  }

  private Layout layoutOf(Loaded of, OfflineList list) {
    Cards cards = gpuDriver().cards();
    return list.applyTo(CardHealth.apply(cards, of.setup().layout()), cards);
  }

  /** The layout that would be in force with this list. */
  public Layout layoutUnder(OfflineList list) {
    return layoutOf(loaded, list);
  }

  public OfflineList offline() {
    return offline;
  }

  public void see(OfflineList list) {
    offline = list;
    onAttributes.accept(machine());
  }

  private void publish(CronAds ads) {
    cronAds = ads;
    onAttributes.accept(machine());
  }

  public Driver gpuDriver() {
    return source.loader().gpuDriver();
  }

  /** Takes in the cards' health. If they are not the same cards, the slots are laid out again. */
  public void seeCards(boolean sameCards) {
    onAttributes.accept(machine());
    if (!sameCards) {
      executor.offload(
          () -> new Loaded(source.loader().read(setup().configuration()), loaded.published()),
          next -> install(next, "the machine's GPUs have changed", false),
          error ->
              LOG.warn("the GPUs have changed, but the slots stay: {}", Errors.describe(error)));
    }
  }

  public void afterReload(Runnable listener) {
    onReload = listener;
  }

  public void reload(Consumer<Message> answer) {
    Consumer<Message> done = answer.andThen(said -> onReload.run());
    change(overrides -> false, result -> {}, "reloaded the configuration", true, done);
  }

  public void set(String name, String value, Account by, Consumer<Message> answer)
      throws InputException {
    if (!Words.isName(name)) {
      throw notAName(name);
    }
    if (!setup().settings().isSettable(name)) {
      throw new InputException(
          name
              + " may not be set while the agent runs; add it to SETTABLE_ATTRS_ADMINISTRATOR in"
              + " the configuration, and run `allot reload`");
    }
    if (value.isBlank() || value.length() > MAX_VALUE || !Text.printable(value).equals(value)) {
      throw new InputException(
          "a value is one line of 1 to " + MAX_VALUE + " characters; `allot unset` removes one");
    }
    Edit edit =
        overrides -> {
          if (overrides.size() >= MAX_SETTINGS && !overrides.containsKey(name)) {
            throw new InputException(MAX_SETTINGS + " names are set already; unset some");
          }
          overrides.put(name, value.strip());
          return true;
        };
    // A knob's own reader has judged its value, which may be a size or a list.
    Check check =
        result -> {
          if (!result.consulted().contains(Words.upper(name))) {
            attribute(name, result);
          }
        };
    change(edit, check, by.name() + " set " + name + " = " + value.strip(), false, answer);
  }

  public void unset(String name, Account by, Consumer<Message> answer) {
    Edit edit =
        overrides -> {
          if (overrides.remove(name) == null) {
            throw new InputException(Text.quoted(name) + " has not been set with `allot set`");
          }
          return true;
        };
    change(edit, result -> {}, by.name() + " unset " + Text.printable(name), false, answer);
  }

  /** Nothing is stored or used until the whole new configuration has been found good. */
  private void change(
      Edit edit, Check check, String what, boolean allWarnings, Consumer<Message> answer) {
    executor.offload(
        () -> {
          SortedMap<String, String> overrides = source.stored().read();
          boolean edited = edit.apply(overrides);
          Loaded next = source.load(overrides);
          check.of(next.setup());
          levels.require(next.setup().settings());
          files.writeMachineFeatures(Features.ofMachine(machineOf(next, CronAds.NONE)));
          if (edited) {
            source.stored().write(overrides);
          }
          return next;
        },
        next -> answer.accept(install(next, what, allWarnings)),
        error -> answer.accept(ChangeFailure.refusal(error, LOG)));
  }

  private Message install(Loaded next, String what, boolean allWarnings) {
    List<String> warnings = new ArrayList<>(next.setup().warnings());
    if (!allWarnings) {
      warnings.removeAll(setup().warnings());
    }
    if (!next.setup().settings().cgroupRoot().equals(setup().settings().cgroupRoot())) {
      warnings.add("a new CGROUP_ROOT counts only once the agent restarts with no job running");
    }
    if (!source.loader().execute(next.setup()).equals(source.loader().execute(setup()))) {
      warnings.add("a new EXECUTE is used only once the agent restarts");
    }
    if (!next.setup().pool().connectsLike(setup().pool())) {
      warnings.add("a new STARTD_NAME or POOL_* knob counts only once the agent restarts");
    }
    loaded = next;
    LOG.info(what);
    cron.configure(setup().settings().cronJobs());
    onConfiguration.apply(machine()).ifPresent(warnings::add);
    warnings.forEach(LOG::warn);
    return new Message("ok").add("line", what).addAll("message", warnings);
  }
}
