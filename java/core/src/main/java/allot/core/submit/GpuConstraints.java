package allot.core.submit;

import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import java.util.ArrayList;
import java.util.List;

/** Builds {@code RequireGPUs}, the test that each of a job's GPUs must pass. */
final class GpuConstraints {
  private static final String REQUIRE = "RequireGPUs";
  private static final String MIN_MEMORY = "GPUsMinMemory";
  private static final String MIN_RUNTIME = "GPUsMinRuntime";

  /** A command that bounds a property of the device, and the attribute that holds its figure. */
  private record Bound(String command, String attribute, String property, String comparison) {}

  private static final List<Bound> BOUNDS =
      List.of(
          new Bound("gpus_minimum_capability", "GPUsMinCapability", "Capability", ">="),
          new Bound("gpus_maximum_capability", "GPUsMaxCapability", "Capability", "<="),
          new Bound("gpus_minimum_memory", MIN_MEMORY, "GlobalMemoryMb", ">="),
          new Bound("gpus_minimum_runtime", MIN_RUNTIME, "MaxSupportedVersion", ">="));

  private GpuConstraints() {}

  /** Reads the commands that count only beside a request for GPUs. */
  static void read(Description description, JobAdBuilder builder) throws InputException {
    Command require = description.take("require_gpus", REQUIRE);
    if (require != null) {
      builder.put(REQUIRE, require.expression(), require.place());
    }
    for (Bound bound : BOUNDS) {
      Command command = description.take(bound.command(), bound.attribute());
      if (command != null) {
        builder.put(bound.attribute(), figure(bound, command), command.place());
      }
    }
  }

  /** Adds a clause for each bound in the ad, whether a command or {@code +Attr} set it. */
  static void combine(JobAdBuilder builder) throws InputException {
    JobAdBuilder.Entry own = builder.get(REQUIRE);
    List<String> clauses = new ArrayList<>();
    Place place = null;
    for (Bound bound : BOUNDS) {
      JobAdBuilder.Entry figure = builder.get(bound.attribute());
      if (figure != null) {
        clauses.add(bound.property() + " " + bound.comparison() + " " + bound.attribute());
        place = figure.place();
      }
    }
    if (place == null) {
      return;
    }
    if (own != null) {
      String text = own.value().toString();
      clauses.add(0, bindsAsTightlyAsAnd(own.value(), place) ? text : "(" + text + ")");
    }
    builder.put(REQUIRE, parse(String.join(" && ", clauses), place), place);
  }

  private static boolean bindsAsTightlyAsAnd(Expr expr, Place place) throws InputException {
    return Exprs.conjuncts(parse(expr + " && true", place)).size() > 1;
  }

  private static Expr parse(String text, Place place) throws InputException {
    return new Command(REQUIRE, text, place).expression();
  }

  private static Expr figure(Bound bound, Command command) throws InputException {
    return switch (bound.attribute()) {
      case MIN_MEMORY -> command.size(Sizes.MIB);
      case MIN_RUNTIME -> runtimeVersion(command);
      default -> command.expression();
    };
  }

  /** CUDA numbers version 12.1 as 12010. A number above 1000 is in that form already. */
  private static Expr runtimeVersion(Command command) throws InputException {
    String[] parts = command.uncommented().split("\\.", 2);
    String minor = parts.length == 2 ? parts[1] : "0";
    if (Decimals.isWhole(parts[0]) && Decimals.isWhole(minor)) {
      long majorNumber = Decimals.scale(parts[0], 1, 1);
      long minorNumber = Decimals.scale(minor, 1, 1);
      if (majorNumber <= 1000 && minorNumber < 100) {
        return Expr.of(Value.of(majorNumber * 1000 + minorNumber * 10));
      }
    }
    return command.expression();
  }
}
