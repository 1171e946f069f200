package allot.cli;

import allot.agent.config.Locations;
import allot.agent.setup.SetupLoader;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Configuration;
import allot.core.config.Templates;
import allot.core.job.ExitStatus;
import allot.core.knob.Knob;
import allot.core.machine.Host;
import allot.linux.host.HostProbe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** {@code allot config}: shows and checks the configuration, with no agent. */
@Command(
    customSynopsis =
        "allot config [--config FILE] ([--describe] NAME... | use CATEGORY:TEMPLATE | --check | --dump)",
    description = {
      "Shows or checks the configuration files. It needs no agent, and so does not show what `allot set` has changed.",
      "It exits with 1 if a NAME is undefined, and with 125 if a file is bad."
    })
final class ConfigCommand extends BaseCommand {

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The main file, in place of ALLOT_CONFIG or /etc/allot/allot.conf.")
  private @Nullable Path file;

  @Option(
      names = "--check",
      description = "Load it as an agent would; list its slots, warnings and ignored knobs.")
  private boolean check;

  @Option(
      names = {"--dump", "-dump"},
      description = "Print every macro, with where it was set.")
  private boolean dump;

  @Option(
      names = "--describe",
      description = "Print the default and the meaning of each knob whose name contains a NAME.")
  private boolean describe;

  @Parameters(
      paramLabel = "NAME",
      description = "Print this macro's expanded value, or after `use` this template's lines.")
  private List<String> names = List.of();

  @Override
  int call() throws InputException {
    if ((check ? 1 : 0) + (dump ? 1 : 0) + (names.isEmpty() ? 0 : 1) != 1) {
      throw new ParameterException(spec.commandLine(), "give names, or --check, or --dump");
    }
    if (describe && !names.isEmpty()) {
      return describe();
    }
    String[] template = String.join(" ", names).replaceFirst("(?i)^use ", "").split(":", 2);
    if (template.length == 2) {
      Place place = Place.of("allot config use");
      Templates.text(template[0].strip(), template[1].strip(), place)
          .lines()
          .forEach(out()::println);
      return 0;
    }
    Host host = HostProbe.detect(System.getenv());
    SetupLoader loader =
        new SetupLoader(Optional.ofNullable(file), System.getenv(), host, Locations.SYSTEM_STATE);
    if (check) {
      String source = loader.configFile().map(Path::toString).orElse("The default configuration");
      ConfigReport.check(source, loader.load(Map.of()), out());
      return 0;
    }
    Configuration configuration = loader.configuration(Map.of());
    if (dump) {
      ConfigReport.dump(configuration, out());
      return 0;
    }
    int status = 0;
    for (String name : names) {
      Optional<String> value = configuration.value(name);
      if (value.isPresent()) {
        out().println(value.get());
      } else {
        say(
            Text.printable(name)
                + " is not defined"
                + Knob.named(name).map(ConfigCommand::fallback).orElse(""));
        status = ExitStatus.NEGATIVE;
      }
    }
    return status;
  }

  private static String fallback(Knob knob) {
    return knob.defaultValue().isEmpty() ? "" : "; its default is " + knob.defaultValue();
  }

  private int describe() {
    int status = 0;
    for (String name : names) {
      List<Knob> knobs = Knob.resembling(name);
      knobs.forEach(knob -> ConfigReport.describe(knob, out()));
      if (knobs.isEmpty()) {
        say("no knob has " + Text.quoted(name) + " in its name; `man allot-config` lists them all");
        status = ExitStatus.NEGATIVE;
      }
    }
    return status;
  }
}
