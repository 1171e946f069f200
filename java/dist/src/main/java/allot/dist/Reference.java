package allot.dist;

import allot.core.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes the generated pages of docs/reference. {@code bin/reference} runs it. */
public final class Reference {
  private static final String NOTICE =
      "<!-- Generated from the code by bin/reference. Do not edit. -->\n";

  private Reference() {}

  /** The arguments are the built tree, and the directory to write in. */
  public static void main(String[] arguments)
      throws IOException, InputException, InterruptedException {
    Map<String, String> pages =
        Map.of(
            "commands.md", CommandsPage.of(Path.of(arguments[0])),
            "knobs.md", TablePages.knobs(),
            "variables.md", TablePages.variables(),
            "exit-codes.md", TablePages.exitCodes());
    for (Map.Entry<String, String> page : pages.entrySet()) {
      Files.writeString(Path.of(arguments[1], page.getKey()), NOTICE + page.getValue());
    }
  }
}
