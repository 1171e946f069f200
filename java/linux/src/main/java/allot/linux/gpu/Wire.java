package allot.linux.gpu;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.gpu.Card;
import allot.core.gpu.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The ads in which the helper answers the agent, one to a line. */
final class Wire {
  /** Starts every answer, since the driver's library prints complaints of its own. */
  static final String MARK = "answer ";

  static final String COUNT = "Count";
  static final String CODE = "Code";
  static final String FAULT = "Fault";

  private Wire() {}

  static ClassAd ofCards(List<Card> cards) {
    List<Value> ads = new ArrayList<>();
    for (Card card : cards) {
      ads.add(
          Value.of(
              ClassAd.builder()
                  .put("Uuid", card.uuid())
                  .put("Board", card.board())
                  .put("Facts", Value.of(card.facts()))
                  .put(FAULT, Objects.requireNonNullElse(card.fault(), ""))
                  .build()));
    }
    return ClassAd.builder().put("Cards", Value.of(ads)).build();
  }

  static List<Card> cards(ClassAd answer, int index) {
    List<Card> cards = new ArrayList<>();
    for (Value element : list(answer, "Cards")) {
      ClassAd ad = ((Value.AdValue) element).ad();
      String fault = Card.text(ad, FAULT);
      cards.add(
          new Card(
              Card.text(ad, "Uuid"),
              Card.text(ad, "Board"),
              index,
              ((Value.AdValue) value(ad, "Facts")).ad(),
              fault.isEmpty() ? null : fault));
    }
    return cards;
  }

  static ClassAd ofReading(Reading reading) {
    List<Value> clients = new ArrayList<>();
    for (Reading.Client client : reading.clients()) {
      clients.add(
          Value.of(
              ClassAd.builder()
                  .put("Pid", (long) client.pid())
                  .put("Mib", client.mib())
                  .put("Percent", client.percent())
                  .put("Draws", client.draws() ? 1L : 0L)
                  .build()));
    }
    return ClassAd.builder()
        .put("Percent", reading.percent())
        .put("Mib", reading.usedMib())
        .put("Clients", Value.of(clients))
        .put(
            "Xids",
            Value.of(
                reading.xids().stream().distinct().map(xid -> Value.of(xid.longValue())).toList()))
        .build();
  }

  static Reading reading(ClassAd answer) {
    List<Reading.Client> clients = new ArrayList<>();
    for (Value element : list(answer, "Clients")) {
      ClassAd ad = ((Value.AdValue) element).ad();
      clients.add(
          new Reading.Client(
              (int) Card.number(ad, "Pid"),
              Card.number(ad, "Mib"),
              Card.number(ad, "Percent"),
              Card.number(ad, "Draws") > 0));
    }
    List<Long> xids =
        list(answer, "Xids").stream().map(xid -> (long) xid.number().orElse(0)).toList();
    return new Reading(Card.number(answer, "Percent"), Card.number(answer, "Mib"), clients, xids);
  }

  private static List<Value> list(ClassAd ad, String name) {
    return value(ad, name) instanceof Value.ListValue list
        ? Evaluator.elements(list, 0)
        : List.of();
  }

  private static Value value(ClassAd ad, String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, 0);
  }
}
