package allot.agent.state;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.gpu.Card;
import allot.core.gpu.Cards;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The GPUs that have answered, for an agent that starts while they do not. */
public record StoredCards(Path state, String bootId) {
  private static final int VERSION = 1;
  private static final String UUID = "Uuid.";

  /** None from an earlier boot, when the machine may have had other cards or other numbers. */
  public Cards read() throws IOException {
    Path file = state.resolve(StateDirectory.CARDS);
    return Fields.readOrWarn(file, VERSION, this::parse, "only NVML can name the GPUs")
        .orElse(Cards.NONE);
  }

  private Cards parse(Fields in) throws IOException {
    List<Card> cards = new ArrayList<>();
    for (String n : in.under(UUID)) {
      if (!(in.expr("Facts." + n) instanceof Expr.AdLiteral facts)) {
        throw new IOException("Facts." + n + " is not an ad");
      }
      int index = (int) in.number("Index." + n);
      cards.add(new Card(in.text(UUID + n), in.text("Board." + n), index, facts.ad(), null));
    }
    return in.text("BootId").equals(bootId) ? new Cards(cards, null) : Cards.NONE;
  }

  public void write(Cards cards) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION).text("BootId", bootId);
    int n = 0;
    for (Card card : cards.all()) {
      if (!card.isUnknown()) {
        n++;
        out.text(UUID + n, card.uuid())
            .text("Board." + n, card.board())
            .number("Index." + n, card.index())
            .expr("Facts." + n, Expr.of(Value.of(card.facts())));
      }
    }
    out.store(state.resolve(StateDirectory.CARDS));
  }
}
