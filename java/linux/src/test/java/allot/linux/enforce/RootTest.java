package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.event.Listener;
import allot.linux.process.Caller;
import allot.linux.process.Processes;
import allot.linux.process.Self;
import allot.linux.sys.Native;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import allot.linux.testing.Subtree;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("kernel")
class RootTest {
  @RegisterExtension final Lab lab = new Lab();
  private Subtree subtree;

  @BeforeEach
  void makeSubtree() throws IOException {
    subtree = new Subtree(lab);
  }

  @Test
  void aRootHasOneAgentAndThePreviousOneWins() throws Exception {
    Enforcer first = subtree.open(subtree.options(subtree.top().name() + "/deep/root", null));
    String root = subtree.top() + "/deep/root";
    assertThat(first.root()).contains(root);
    assertThatThrownBy(() -> subtree.enforcer("deep/root"))
        .hasMessageContaining("another agent is using the cgroup");
    Job job = lab.run("true");
    EnclosureSpec spec = job.spec("physics/slot1_1", Lab.oneCpu(), 64, 0);
    first.enclosure(spec).enter(job.caller().process());
    assertThatThrownBy(() -> first.close(true)).hasMessageContaining("still holds processes");

    Enforcer second = subtree.open(subtree.options(subtree.top() + "/new", root));
    assertThat(second.slotCgroups()).containsExactly("physics/slot1_1");
    assertThat(second.enclosure(spec).destroy(Lab.PATIENCE_MILLIS)).isPresent();
    second.close(true);
    assertThat(subtree.top().children()).isEmpty();
    assertThat(subtree.open(subtree.options(subtree.top() + "/new", root)).root())
        .contains(subtree.top() + "/new");
  }

  @Test
  void aRootThatTheAdministratorMadeStays() throws Exception {
    subtree.make("given/theirs");
    Enforcer enforcer = subtree.enforcer("given");
    subtree.make("given/ungrouped/slot1_9/job");
    enforcer.close(true);
    assertThat(subtree.top().child("given").children()).containsExactly("theirs");
  }

  @Test
  void aRootOutsideTheHierarchyIsRefused() {
    for (String root : List.of(lab.directory() + "/root", "../root", ".")) {
      assertThatThrownBy(() -> subtree.open(subtree.options(root, null)))
          .hasMessageContaining("is not below the cgroup v2 mount");
    }
  }

  @Test
  void anOrdinaryUsersAgentVacatesItsDelegatedCgroupAndComesBack() throws Exception {
    Cgroup delegated = subtree.make("delegated");
    Process agent = startAgent(delegated);
    BufferedReader said = agent.inputReader();
    assertThat(said.readLine()).startsWith("KERNEL " + delegated + "/allot-");
    assertThat(said.readLine()).endsWith("/delegated/allot-outside");
    lab.shell("exec specimen exec home/socket true");
    assertThat(said.readLine()).contains("which this agent may not move it out of");
    assertThat(said.readLine()).endsWith("/delegated");
    assertThat(agent.waitFor()).isZero();
    assertThat(delegated.children()).isEmpty();
    assertThat(delegated.readLine("cgroup.subtree_control")).isEmpty();
  }

  @Test
  void aCgroupWithStrangersIsLeftAsItIs() throws Exception {
    Cgroup shared = subtree.make("shared");
    Job stranger = lab.exec("true");
    shared.adopt(stranger.pid());
    assertThat(startAgent(shared).inputReader().readLine())
        .startsWith("WATCHED")
        .contains("shares its cgroup");
    assertThat(shared.children()).isEmpty();
    assertThat(shared.processes()).contains(stranger.pid());
  }

  private Process startAgent(Cgroup cgroup) throws Exception {
    return lab.shell(
        "mkdir -m 777 home; chown -R 65534 \"$1\"; echo 0 >\"$1\"/cgroup.procs; exec "
            + Lab.withoutRoot()
            + lab.java(Agent.class),
        cgroup.toString());
  }

  /** Finds a root, locates one caller and leaves, saying where it is meanwhile and afterwards. */
  static final class Agent {
    public static void main(String[] arguments) throws IOException {
      Map<String, String> noUserManager = Map.of("XDG_RUNTIME_DIR", "home");
      Enforcer enforcer =
          Enforcer.open(
              new Enforcer.Options(
                  Optional.empty(),
                  Path.of("home"),
                  Optional.empty(),
                  Processes.affinity(0),
                  noUserManager));
      Listener listener = Listener.bind(Path.of("home/socket"), true);
      Capabilities found = enforcer.capabilities();
      System.out.println(found.memory() + " " + enforcer.root().orElse("") + found.reasons());
      System.out.println(ProcessCgroups.of(Self.pid()).unified());
      Native.poll(listener.fd(), Native.READABLE, Lab.PATIENCE_MILLIS);
      System.out.println(enforcer.locate(Caller.identify(listener.accept(), false), List.of()));
      enforcer.close(true);
      System.out.println(ProcessCgroups.of(Self.pid()).unified());
    }
  }
}
