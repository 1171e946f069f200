package allot.agent.pool;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.pool.Advert;
import allot.core.pool.DrainEstimate;
import allot.core.pool.PoolView;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The commands that concern the whole pool. Every call blocks. */
public record PoolCommands(Directory directory) {
  /** The kind of the command that {@link #drain} sends. */
  public static final String MAKE_ROOM = "make-room";

  /** An answer's closing advice, which typed as it stands would act on the wrong machine. */
  private static final Pattern ADVICE =
      Pattern.compile("(`allot (?:drain --cancel|reload))(?=`[^`]*$)");

  /** The answer to {@code status --pool}. A silent machine shows what it last published. */
  public Message slots() throws IOException {
    PoolView view = directory.view();
    List<String> warnings = new ArrayList<>();
    Message answer = new Message("ads");
    for (Advert advert : directory.adverts(Set.copyOf(view.machines())::contains, warnings)) {
      boolean absent = !view.isPresent(advert.machine());
      for (ClassAd slot : advert.slots()) {
        ClassAd.Builder ad = slot.toBuilder().put("LastHeardFrom", advert.publishedAt());
        answer.add("ad", ad.put("Absent", absent).build().toString());
      }
    }
    List<String> silent = view.machines().stream().filter(one -> !view.isPresent(one)).toList();
    PoolHealth.aboutSilent(silent).ifPresent(warnings::add);
    return answer.addAll("message", warnings);
  }

  /** Of the machines that are present. */
  public List<Advert> adverts() throws IOException {
    return directory.adverts(directory.view()::isPresent, new ArrayList<>());
  }

  public Message forget(String machine) throws IOException, InputException {
    return new Message("ok")
        .add("line", directory.forget(machine) + " is forgotten, and its jobs no longer count");
  }

  /** Has another machine carry out a command, and returns its answer. */
  public Message forward(String machine, String by, String kind, Message fields)
      throws IOException, InputException {
    Message theirs = new CommandForwarder(directory).send(machine, by, kind, fields);
    Message answer = new Message(theirs.kind()).addAll("status", theirs.all("status"));
    String there = "$1 --machine " + Matcher.quoteReplacement(machine);
    for (String field : List.of("line", "message")) {
      for (String text : theirs.all(field)) {
        answer.add(field, machine + ": " + ADVICE.matcher(text).replaceFirst(there));
      }
    }
    return answer;
  }

  /** Has the machine that would waste least drain until it has this many CPUs free. */
  public Message drain(long cpus, String reason, String by, long now)
      throws IOException, InputException {
    String room = Quantities.phrase(Amounts.CPUS, cpus);
    Optional<DrainEstimate.Choice> choice = DrainEstimate.cheapest(adverts(), cpus, now);
    if (choice.isEmpty()) {
      throw new InputException(
          "no machine has a partitionable slot of "
              + room
              + ", but for any that are silent or draining; see `allot status --pool`");
    }
    String machine = choice.get().machine();
    if (choice.get().way().done()) {
      return new Message("ok").add("line", machine + " has " + room + " free already");
    }
    return forward(
        machine, by, MAKE_ROOM, new Message(MAKE_ROOM).add("cpus", cpus).add("reason", reason));
  }
}
