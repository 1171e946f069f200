package allot.e2e.nesting;

import allot.e2e.harness.Command;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a user's shell outside every slot, and ends whatever is started from it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Nesting {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  Shell outside;

  /** The script, as this class's user would run it. */
  abstract Command user(String script);

  @BeforeEach
  void openShell() {
    outside = Shell.outside(sandbox, this::user);
  }

  @AfterEach
  void closeShell() {
    outside.close();
  }
}
