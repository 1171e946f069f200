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

  public Message message() {
    return Message.fromClient("query").add("what", name().toLowerCase(Locale.ROOT));
  }

  /** For a person to look at: the agent probes its cards first, unless it has just done so. */
  public Message freshMessage() {
    return message().add("fresh", "yes");
  }

  /** The ads in the agent's answer to this query. */
  public List<AdView> ads(Message answer) throws ProtocolException {
    long now = Instant.now().getEpochSecond();
    List<AdView> ads = new ArrayList<>();
    try {
      for (String text : answer.all("ad")) {
        AdView ad = new AdView(ClassAd.parse(text), now);
        ads.add(this == JOBS ? VisibleArguments.addTo(ad) : ad);
      }
    } catch (SyntaxException e) {
      throw new ProtocolException("the agent sent an ad that cannot be read: " + e.getMessage());
    }
    if (!answer.kind().equals("ads") || (this == AGENT && ads.size() != 1)) {
      throw new ProtocolException("the agent did not answer with the ads that were asked for");
    }
    return ads;
  }
}
