package allot.cli;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.SlotTable;
import allot.core.InputException;
import allot.core.Text;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot status [SLOT] [--pool] " + Listing.SYNOPSIS,
    description = {
      "Shows the slots, as condor_status does.",
      "A partitionable slot shows what it has free. Sub-slots are indented under their job's slot."
    },
    preprocessor = Listing.StyleSuffix.class)
final class StatusCommand extends BaseCommand {
  @Parameters(arity = "0..1", paramLabel = "SLOT", description = "Only this one, such as slot1_2.")
  private @Nullable String wanted;

  @Option(names = "--pool", description = "The slots of every machine in the pool.")
  private boolean pool;

  @Mixin private Listing listing = new Listing();

  @Override
  int call() throws IOException, InputException {
    listing.check(session);
    Message answer =
        pool ? session.ask(Query.POOL.message()) : session.askOrStart(Query.SLOTS.freshMessage());
    List<AdView> all = Query.SLOTS.ads(answer);
    List<AdView> slots = wanted == null ? all : named(wanted, all);
    if (pool || !listing.isTable()) {
      AdView noAgent = new AdView(ClassAd.EMPTY, 0);
      print(listing.render(slots, shown -> SlotTable.renderSlots(shown, all, noAgent)));
    } else {
      AdView about = Query.AGENT.ads(session.ask(Query.AGENT.message())).get(0);
      print(listing.render(slots, shown -> SlotTable.render(shown, all, about)));
    }
    answer.all("message").forEach(line -> Complaints.print(err(), line));
    return 0;
  }

  /** As in condor_status, a machine's name stands for all of its slots. */
  private static List<AdView> named(String name, List<AdView> all) throws InputException {
    List<AdView> found = all.stream().filter(slot -> isCalled(name, slot)).toList();
    if (found.isEmpty()) {
      throw new InputException(
          "there is no slot " + Text.quoted(name) + "; `allot status` lists those there are");
    }
    return found;
  }

  private static boolean isCalled(String name, AdView slot) {
    return Stream.of(slot.text("Name"), SlotTable.shortName(slot), slot.text("Machine"))
        .anyMatch(name::equalsIgnoreCase);
  }
}
