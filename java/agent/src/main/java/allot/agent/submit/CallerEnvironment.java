package allot.agent.submit;

import allot.linux.process.Self;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The environment as the caller had it, before the wrapper chose a locale for the JVM. */
public final class CallerEnvironment {
  private CallerEnvironment() {}

  public static Map<String, String> variables() {
    return Map.copyOf(restore(new HashMap<>(System.getenv())));
  }

  /** The other variables are left alone, so that bytes which are not UTF-8 pass through. */
  public static ProcessBuilder process(List<String> command) {
    Self.unblockQuit();
    ProcessBuilder builder = new ProcessBuilder(command);
    restore(builder.environment());
    return builder;
  }

  private static Map<String, String> restore(Map<String, String> environment) {
    String locale = System.getProperty("allot.caller.LC_ALL");
    if (locale != null && locale.isEmpty()) {
      environment.remove("LC_ALL");
    } else if (locale != null) {
      environment.put("LC_ALL", locale);
    }
    return environment;
  }
}
