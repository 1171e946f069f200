package allot.core.schedule;

import static allot.core.job.Origin.ANYWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.resource.Share;
import allot.core.slot.Books;
import allot.core.slot.Claim;
import allot.core.slot.Offer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  @Test
  void jobsStartInOrderAndOneThatFitsPassesOneThatDoesNot() throws InputException {
    Node node = new Node("NUM_CPUS = 4");
    List<Job> queue = new ArrayList<>();
    for (int cpus : new int[] {2, 3, 1, 1, 1}) {
      queue.add(node.job(ANYWHERE, "cpus=" + cpus));
    }
    assertThat(Scheduler.pass(node.books(), queue, Node.NOW).started())
        .extracting(claim -> claim.job().number() + " in " + claim.slot())
        .containsExactly("1 in slot1_1", "3 in slot1_2", "4 in slot1_3");
  }

  @Property(tries = 40, seed = "20261225")
  void nothingIsBookedTwiceAndEveryJobRunsInTheEnd(@ForAll long seed) throws InputException {
    Random random = new Random(seed);
    Node node =
        new Node(
            "NUM_CPUS = 16",
            "MEMORY = 8192",
            "MACHINE_RESOURCE_Port = a b c d",
            "SLOT_TYPE_1 = cpus=2, memory=1024, port=1",
            "NUM_SLOTS_TYPE_1 = 2",
            "SLOT_TYPE_2 = auto",
            "NUM_SLOTS_TYPE_2 = 1",
            "SLOT_TYPE_2_PARTITIONABLE = true");
    Books books = node.books();
    List<Job> queue = new ArrayList<>();
    Set<String> dynamicNames = new HashSet<>();
    for (int step = 0; step < 150 || !books.claims().isEmpty(); step++) {
      List<Claim> running = List.copyOf(books.claims());
      Claim some = running.isEmpty() ? null : running.get(random.nextInt(running.size()));
      if (step < 150 && (some == null || random.nextInt(5) < 3)) {
        Job job =
            node.job(
                some == null || random.nextBoolean() ? ANYWHERE : Node.inside(some),
                "cpus=" + (1 + random.nextInt(1 + random.nextInt(14))),
                "memory=" + (1 + random.nextInt(1 + random.nextInt(4000))),
                "resource=port=" + random.nextInt(1 + random.nextInt(3)));
        if (!(Admission.decide(books, job, Node.NOW) instanceof Decision.Refuse)) {
          queue.add(job);
        }
      } else if (isChildless(some, running, queue)) {
        books = books.without(some.job().number());
      }
      Scheduler.Pass pass = Scheduler.pass(books, queue, Node.NOW);
      books = pass.books();
      for (Claim claim : pass.started()) {
        queue.removeIf(job -> job.number() == claim.job().number());
        assertThat(claim.isStatic() || dynamicNames.add(claim.slot())).isTrue();
      }
      assertSiblingsDivideTheirParent(books);
    }
    assertThat(queue).isEmpty();
    for (Offer offer : books.offersTo(ANYWHERE)) {
      assertThat(offer.free()).isEqualTo(offer.whole());
    }
  }

  private static boolean isChildless(Claim parent, List<Claim> running, List<Job> queue) {
    Origin inside = Node.inside(parent);
    return running.stream().noneMatch(claim -> claim.job().origin().equals(inside))
        && queue.stream().noneMatch(job -> job.origin().equals(inside));
  }

  private static void assertSiblingsDivideTheirParent(Books books) {
    Map<Object, Share> left = new HashMap<>();
    books.machine().partitions().forEach(slot -> left.put(slot.name(), slot.share()));
    books.claims().forEach(claim -> left.put(Node.inside(claim), claim.share()));
    for (Claim claim : books.claims()) {
      Object parent = claim.depth() == 0 ? claim.source() : claim.job().origin();
      Share free = left.get(parent);
      Share share = claim.share();
      assertThat(free.amounts().covers(share.amounts())).isTrue();
      assertThat(free.cpus().containsAll(share.cpus())).isTrue();
      assertThat(share.cpus().size()).isEqualTo(share.amounts().cpus());
      assertThat(share.idsOf("Port")).hasSize((int) share.amounts().get("Port"));
      assertThat(free.idsOf("Port").containsAll(share.idsOf("Port"))).isTrue();
      left.put(parent, free.minus(share));
    }
  }
}
