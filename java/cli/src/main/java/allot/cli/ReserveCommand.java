package allot.cli;

import allot.agent.protocol.Message;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.ReservationTable;
import allot.core.InputException;
import allot.core.Place;
import allot.core.submit.Moments;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = {
      "allot reserve [OPTION]... --for USER_OR_GROUP [--from WHEN] --to WHEN",
      "       allot reserve --list " + Listing.SYNOPSIS,
      "       allot reserve --cancel ID"
    },
    description = {
      "Keeps resources for a user or an accounting group over a period. For administrators.",
      "Others' jobs may use them only if their time limit ends first. Nothing is stopped.",
      "Cards come with their part of the CPUs and memory, and the holder's quota gives way.",
      "WHEN is +2h, 18:00 or 2030-01-31T18:00."
    },
    modelTransformer = ReserveCommand.ResourceOptions.class,
    preprocessor = Listing.StyleSuffix.class)
final class ReserveCommand extends BaseCommand {
  @Option(names = "--for", paramLabel = "USER_OR_GROUP", description = "Whose jobs may use it.")
  private @Nullable String holder;

  @Option(names = "--from", paramLabel = "WHEN", description = "Its start; now by default.")
  private String from = "now";

  @Option(names = "--to", paramLabel = "WHEN", description = "Its end.")
  private @Nullable String to;

  @Option(
      names = "--cards",
      paramLabel = "LIST",
      description = "These cards, by index or id: 0,1,2,3. It takes the place of -g.")
  private @Nullable String cards;

  @Option(names = "--list", description = "Show the reservations. Anyone may.")
  private boolean list;

  @Option(names = "--cancel", paramLabel = "ID", description = "End a reservation.")
  private @Nullable String cancelled;

  @Mixin private Listing listing = new Listing();

  /** The options that say how much. */
  static final class ResourceOptions implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      return ExplainCommand.RequestOptions.addResources(command);
    }
  }

  @Override
  int call() throws IOException, InputException {
    List<String> options = ExplainCommand.requestOptions(spec);
    boolean sized = cards != null || !options.isEmpty();
    boolean making = holder != null || to != null || sized;
    if ((list ? 1 : 0) + (cancelled != null ? 1 : 0) + (making ? 1 : 0) > 1) {
      throw new InputException(
          "make a reservation, --list them or --cancel one, and only one of those");
    }
    if (cancelled != null) {
      return tell(Message.fromClient("reserve").add("cancel", cancelled));
    }
    if (!making) {
      return list();
    }
    if (holder == null || to == null || !sized) {
      throw new InputException(
          "say what, for whom and until when, as in `allot reserve -c 8 -m 32G --for ana --from 9:00 --to 17:00`");
    }
    long now = Instant.now().getEpochSecond();
    long start = Moments.parse(from, Place.of("--from"), now, now, ZoneId.systemDefault());
    long end = Moments.parse(to, Place.of("--to"), now, start + 1, ZoneId.systemDefault());
    Message message = Message.fromClient("reserve").addAll("option", options).add("for", holder);
    if (cards != null) {
      message.add("cards", cards);
    }
    return tell(message.add("from", start).add("to", end));
  }

  private int list() throws IOException, InputException {
    listing.check(session);
    List<AdView> all = AgentClient.find().ask(Query.RESERVATIONS);
    print(listing.render(all, shown -> ReservationTable.render(shown, ZoneId.systemDefault())));
    return 0;
  }
}
