package allot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.History;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SubmitTemplatesIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void theAgentsTemplateServesASubmitFileAndARequest() throws IOException {
    Agent agent =
        sandbox
            .agent(
                "SITE = north",
                "SUBMIT_TEMPLATE_NAMES = Tag",
                "SUBMIT_TEMPLATE_Tag = +Tag = \"$(SITE) $(1:none) $(mine:)\"")
            .start();
    Files.writeString(sandbox.work().resolve("request"), "use template : tag\n");
    Files.writeString(sandbox.work().resolve("runs.csv"), "mine,other\r\nx y,2\r\n");
    Files.writeString(
        sandbox.work().resolve("job.sub"),
        """
        include ifexist command : false
        include command into cached : echo shell = true
        use template : Tag(big)
        queue from table runs.csv
        """);

    agent.job("-f request", "true").run().succeeded();
    agent.allot("submit", "job.sub").run().succeeded();

    agent.allot("submit", "-f", "request", "--", "true").run().succeeded();

    assertThat(History.await(agent, 3).text("Tag")).isEqualTo("north none ");
    assertThat(History.await(agent, 1).text("Tag")).isEqualTo("north none ");
    assertThat(History.await(agent, 2).text("Tag")).isEqualTo("north big x y");
    assertThat(sandbox.work().resolve("cached")).hasContent("shell = true");
  }
}
