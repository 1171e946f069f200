package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class SilentWrapperIT {
  private static final String PIDFD = "anon_inode:[pidfd]";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aJobWhoseParentNeverAsksHowItEndedIsForgotten() throws IOException {
    Agent agent = sandbox.agent().start();
    Message request = Message.fromClient("request").add("token", "t").add("supervised", "yes");
    Files.write(sandbox.work().resolve("frame"), request.encode());
    Running parent =
        agent
            .shell(
                """
                perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new($ENV{ALLOT_SOCKET});
                  print $s <STDIN>; print "granted\\n" if join("", <$s>) =~ /ALLOT_SLOT/' <frame
                exec cat
                """)
            .start()
            .awaitOut("granted");

    Await.value(
        "its descriptors to go", () -> Footprint.descriptors(agent), all -> !all.contains(PIDFD));
    assertThat(parent.isAlive()).isTrue();
  }
}
