package allot.cli.client;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.cli.view.AdView;
import java.net.ProtocolException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The ads that an agent can be asked for. */
public enum Query {
  SLOTS,
  POOL,
  JOBS,
  QUOTAS,
  RESERVATIONS,
  AGENT;

  private static final String UNEXPECTED =
      "the agent did not answer with the ads that were asked for";

  public Message message() {
    return Message.fromClient("query").add("what", name().toLowerCase(Locale.ROOT));
  }

  /** For a person to look at: the agent probes its cards first, unless it has just done so. */
  public Message freshMessage() {
    return message().add("fresh", "yes");
  }

  /** The ads in the agent's answer to this query. */
  public List<AdView> ads(Message answer) throws ProtocolException {
    List<AdView> ads = adsIn(answer);
    if (this == AGENT && ads.size() != 1) {
      throw new ProtocolException(UNEXPECTED);
    }
    if (this == JOBS) {
      ads.replaceAll(VisibleArguments::addTo);
    }
    return ads;
  }

  /** The ads in any answer, just as the agent sent them. */
  public static List<AdView> adsIn(Message answer) throws ProtocolException {
    long now = Instant.now().getEpochSecond();
    List<AdView> ads = new ArrayList<>();
    try {
      for (String text : answer.all("ad")) {
        ads.add(new AdView(ClassAd.parse(text), now));
      }
    } catch (SyntaxException e) {
      throw new ProtocolException("the agent sent an ad that cannot be read: " + e.getMessage());
    }
    if (!answer.kind().equals("ads")) {
      throw new ProtocolException(UNEXPECTED);
    }
    return ads;
  }
}
