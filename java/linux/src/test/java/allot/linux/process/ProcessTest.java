package allot.linux.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.linux.event.Peer;
import allot.linux.testing.Job;
import allot.linux.testing.Lab;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProcessTest {
  @RegisterExtension final Lab lab = new Lab();

  @Test
  void aCallerIsKnownWithItsWrapperAndAncestors() throws Exception {
    Job job = lab.run("true");
    int wrapper = (int) job.launcher().pid();
    assertThat(job.caller().supervisor().id().pid()).isEqualTo(wrapper);
    assertThat(job.caller().lineage())
        .extracting(ProcessId::pid)
        .startsWith(job.pid(), wrapper, Self.pid());
    assertThat(job.caller().process().id().startTicks())
        .isBetween(Self.bootTicks() - 60 * Self.TICKS_PER_SECOND, Self.bootTicks() + 1);
    assertThat(lab.exec("true").caller().supervisor()).isNull();
  }

  @Test
  void aCallerThatLeftItsConnectionToAChildIsRefused() throws Exception {
    Job job = lab.exec("sleep 100 & echo $!");
    job.proceed();
    lab.afterwards(ProcessHandle.of(Long.parseLong(job.readLine())).orElseThrow()::destroy);
    job.launcher().waitFor();
    assertThatThrownBy(() -> Caller.identify(job.peer(), false)).hasMessageEndingWith("has ended");
  }

  @Test
  @Tag("kernel")
  void aProcessOrWrapperOfAnotherUserIsRefused() throws Exception {
    Job changed = lab.exec("exec " + Lab.withoutRoot() + "specimen hold 1");
    changed.proceed();
    changed.awaitReady();
    assertThatThrownBy(() -> Caller.identify(changed.peer(), false))
        .hasMessageContaining("belongs to uid 65534, but the connection was made by uid 0");

    lab.shell(Lab.withoutRoot() + "specimen exec socket true; true");
    Peer peer = lab.acceptPeer();
    assertThatThrownBy(() -> Caller.identify(peer, true))
        .hasMessageContaining("wrapper")
        .hasMessageContaining("belongs to uid 0");
    assertThat(peer.uid()).isEqualTo(65534);
    assertThat(lab.own(Caller.identify(peer, false)).process().isAlive()).isTrue();
  }

  @Test
  void aPidfdMeansOneProcessOnly() throws Exception {
    Job job = lab.exec("true");
    ProcessId id = job.caller().process().id();
    assertThat(Pidfd.open(new ProcessId(id.pid(), id.startTicks() - 1))).isEmpty();
    Pidfd closed = Pidfd.open(id).orElseThrow();
    closed.close();
    assertThat(closed.fd()).isEqualTo(-1);
    assertThat(Pidfd.trySignal(new ProcessId(id.pid(), id.startTicks() - 1), 9)).isFalse();
    assertThat(job.caller().process().awaitExit(50)).isFalse();

    assertThat(Pidfd.trySignal(job.caller().process().id(), 15)).isTrue();
    assertThat(job.launcher().waitFor()).isEqualTo(128 + 15);
    assertThat(job.caller().process().isAlive()).isFalse();
    assertThat(Pidfd.open(id)).isEmpty();
  }

  @Test
  void aZombieHasEndedButAProcessWithOneThreadLeftHasNot() throws Exception {
    Job parent = lab.exec("sleep 100 & echo $!; exec specimen hold 1 headless");
    parent.proceed();
    ProcessId child = ProcessStat.read(Integer.parseInt(parent.readLine())).id();
    parent.awaitReady();
    Pidfd.trySignal(child, Pidfd.SIGKILL);
    Lab.await(
        "both show as zombies",
        () ->
            ProcessStat.read(child).state() == 'Z'
                && ProcessStat.read(parent.pid()).state() == 'Z');
    assertThat(Pidfd.open(child)).isEmpty();
    assertThat(ProcessStat.read(child).isKilled()).isTrue();
    assertThat(ProcessStat.read(parent.pid()).isKilled()).isFalse();
    assertThat(lab.own(Pidfd.open(parent.caller().process().id()).orElseThrow()).isAlive())
        .isTrue();
  }

  @Test
  void aNameThatLooksLikeFieldsChangesNothing() throws Exception {
    Job job = lab.exec("cp specimen ') Z 1 (\n'; exec './) Z 1 (\n' hold 1");
    job.proceed();
    job.awaitReady();
    ProcessStat stat = ProcessStat.read(job.caller().process().id());
    assertThat(stat.parent()).isEqualTo(Self.pid());
    assertThat(stat.isAlive()).isTrue();
  }

  @Test
  void childrenAreFoundWithoutTheKernelsListsToo() throws Exception {
    Job job = lab.exec("sleep 100 & echo $!; sleep 100 & echo $!; wait");
    job.proceed();
    List<Integer> children =
        List.of(Integer.valueOf(job.readLine()), Integer.valueOf(job.readLine()));
    ProcessStat parent = ProcessStat.read(job.pid());
    assertThat(new Children().of(parent)).hasSameElementsAs(children);
    assertThat(new Children(false).of(parent)).hasSameElementsAs(children);
  }
}
