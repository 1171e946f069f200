package allot.core.pool;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What one machine has told the pool of its allocations. Only that machine writes it, always whole,
 * and it outlives the machine's agent. Meters go by their keys, and amounts are in thousandths.
 *
 * @param identity tells two agents of one name apart
 * @param protocol the rules that its agent follows
 * @param weight the SLOT_WEIGHT of all of its slots
 * @param caps from its own configuration
 */
public record Holdings(
    String identity,
    long protocol,
    long weight,
    Map<String, Long> charged,
    Map<String, Long> caps,
    Map<String, Want> wants) {

  /** From 2, an agent publishes its defaults, reads compressed slots, and lets guards expire. */
  static final long PROTOCOL = 2;

  static final Holdings NONE = new Holdings("", 1, 0, Map.of(), Map.of(), Map.of());

  /**
   * A place in the line for a quota that is full.
   *
   * @param ticket the revision at which the machine joined the line
   */
  public record Want(long amount, long ticket) {}

  public Holdings {
    charged = Map.copyOf(charged);
    caps = Map.copyOf(caps);
    wants = Map.copyOf(wants);
  }

  public long chargeOf(String meter) {
    return charged.getOrDefault(meter, 0L);
  }

  public static Holdings parse(String text) throws InputException {
    Document document = Document.parse(text);
    Map<String, Long> charged = new HashMap<>();
    Map<String, Long> caps = new HashMap<>();
    Map<String, Want> wants = new HashMap<>();
    for (ClassAd row : document.rows()) {
      String meter = Document.string(row, "Meter");
      Document.number(row, "Charged").ifPresent(amount -> charged.put(meter, amount));
      Document.number(row, "Cap").ifPresent(amount -> caps.put(meter, amount));
      long ticket = Document.number(row, "Ticket").orElse(0);
      Document.number(row, "Wanted")
          .ifPresent(amount -> wants.put(meter, new Want(amount, ticket)));
    }
    ClassAd head = document.head();
    return new Holdings(
        Document.string(head, "Identity"),
        Document.number(head, "Protocol").orElse(1),
        Document.number(head, "Weight").orElse(0),
        charged,
        caps,
        wants);
  }

  public String text() {
    SortedMap<String, ClassAd.Builder> rows = new TreeMap<>();
    Function<String, ClassAd.Builder> row =
        meter -> rows.computeIfAbsent(meter, key -> ClassAd.builder().put("Meter", key));
    charged.forEach((meter, amount) -> row.apply(meter).put("Charged", amount.longValue()));
    caps.forEach((meter, amount) -> row.apply(meter).put("Cap", amount.longValue()));
    wants.forEach(
        (meter, want) ->
            row.apply(meter).put("Wanted", want.amount()).put("Ticket", want.ticket()));
    ClassAd.Builder head = ClassAd.builder().put("Identity", identity).put("Weight", weight);
    return new Document(
            (protocol == 1 ? head : head.put("Protocol", protocol)).build(),
            rows.values().stream().map(ClassAd.Builder::build).toList())
        .text();
  }
}
