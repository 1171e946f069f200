package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Command;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With none in JAVA_HOME or PATH, Java is looked for at the path where the builder had one. */
@NeedsRoot
class BuildersJavaIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Command withNoOtherJava() {
    return sandbox.shell("unset JAVA_HOME; PATH=/absent tree/bin/allot eval 1");
  }

  @Test
  void rootDoesNotRunWhatAnotherUserHasPutThere() {
    String build =
        """
        mkdir -p jdk/bin tree/lib && touch tree/lib/allot-cli.jar &&
          printf '#!/bin/sh\\necho ran\\n' >jdk/bin/java && chmod -R a+rx jdk &&
          make -s -C "$0/native/wrapper" CFLAGS=-O1 JAVA_HOME="$PWD/jdk" OUT="$PWD/tree/bin"
        """;
    sandbox.command("sh", "-c", build, Product.SOURCE.toString()).run().succeeded();
    assertThat(withNoOtherJava().run().succeeded().lines()).containsExactly("ran");

    sandbox.shell("chown " + User.ORDINARY.uid() + " jdk").run().succeeded();

    // What is left is a Java in /usr/lib/jvm, if there is one, which finds the jar empty.
    Result result = withNoOtherJava().run();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).containsAnyOf("allot.cli.Main", "found no Java");
  }
}
