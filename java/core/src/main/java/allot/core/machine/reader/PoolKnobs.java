package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.Text;
import allot.core.knob.Knob;
import allot.core.machine.Host;
import allot.core.pool.Defrag;
import allot.core.pool.EtcdKeys;
import allot.core.pool.PoolSettings;
import java.util.ArrayList;
import java.util.List;

/** Reads the knobs of a pool and of its defragmentation. */
final class PoolKnobs {
  private static final Knob ETCD = Knob.POOL_ETCD;
  private static final Knob CERTIFICATE = Knob.POOL_ETCD_CERT_FILE;
  private static final Knob KEY = Knob.POOL_ETCD_KEY_FILE;
  private static final Knob PER_HOUR = Knob.DEFRAG_DRAINING_MACHINES_PER_HOUR;
  private static final String NAME = "\\w[\\w.@-]{0,252}";
  private static final String ADDRESS = "(?:\\w[\\w.-]*|\\[[\\da-fA-F:.]+])";
  private static final int MOST_PORT = 65_535;
  private static final long IDLE_INTERVAL = 600;

  private PoolKnobs() {}

  static PoolSettings read(Knobs knobs, Host host) throws InputException {
    PoolSettings.Tls tls =
        new PoolSettings.Tls(
            knobs.absolutePath(Knob.POOL_ETCD_CA_FILE),
            knobs.absolutePath(CERTIFICATE),
            knobs.absolutePath(KEY));
    if (tls.certificate().isPresent() != tls.key().isPresent()) {
      throw knobs.wrong(
          tls.key().isPresent() ? KEY : CERTIFICATE,
          "set both " + CERTIFICATE + " and " + KEY + ", or neither");
    }
    List<String> endpoints = endpoints(knobs, tls.authority().or(tls::key).isPresent());
    String name = knobs.text(Knob.STARTD_NAME).orElse(host.hostname());
    if (!endpoints.isEmpty() && !name.matches(NAME)) {
      throw knobs.wrong(
          Knob.STARTD_NAME,
          Text.quoted(name) + " cannot name a machine; use letters, digits and . _ - @, unquoted");
    }
    String prefix =
        knobs.absolutePath(Knob.POOL_ETCD_PREFIX).orElse(Knob.POOL_ETCD_PREFIX.defaultValue());
    Defrag defrag = defrag(knobs);
    if (endpoints.isEmpty() && defrag.perHour() > 0) {
      knobs.warn(PER_HOUR, "only a pool is defragmented; set POOL_ETCD, or use `allot drain`");
    }
    return new PoolSettings(
        endpoints,
        name,
        new EtcdKeys(prefix.replaceFirst("/+$", "")),
        tls,
        knobs.seconds(Knob.POOL_SILENT_AFTER, 2),
        defrag);
  }

  private static List<String> endpoints(Knobs knobs, boolean hasFiles) throws InputException {
    List<String> endpoints = new ArrayList<>();
    for (String word : knobs.list(ETCD)) {
      String url = word.replaceFirst("/$", "");
      url = url.contains("://") ? url : (hasFiles ? "https://" : "http://") + url;
      url = url.matches("https?://" + ADDRESS) ? url + ":2379" : url;
      if (!url.matches("https?://" + ADDRESS + ":[1-9]\\d{0,4}")
          || Integer.parseInt(url.substring(url.lastIndexOf(':') + 1)) > MOST_PORT) {
        throw knobs.wrong(
            ETCD, Text.quoted(word) + " is not an endpoint; write it like https://etcd1:2379");
      }
      if (hasFiles && url.startsWith("http:")) {
        throw knobs.wrong(
            ETCD, Text.quoted(word) + " would not use the files that are set for TLS; write https");
      }
      endpoints.add(url);
    }
    if (endpoints.stream().map(url -> url.startsWith("https:")).distinct().count() > 1) {
      throw knobs.wrong(ETCD, "some endpoints are http and some https; make them all https");
    }
    return List.copyOf(endpoints);
  }

  private static Defrag defrag(Knobs knobs) throws InputException {
    String rate = knobs.textOrDefault(PER_HOUR);
    double perHour = knobs.constant(rate).number().orElse(-1);
    if (!(perHour >= 0) || Double.isInfinite(perHour)) {
      throw knobs.wrong(PER_HOUR, Text.quoted(rate) + " is not a rate; write 0, 0.5, 2 or such");
    }
    // As in HTCondor, 0 turns it off. The list of drains is still looked after.
    long interval = knobs.seconds(Knob.DEFRAG_INTERVAL, 0);

    return new Defrag(
        interval == 0 ? IDLE_INTERVAL : interval,
        interval == 0 ? 0 : perHour,
        knobs.integer(Knob.DEFRAG_MAX_CONCURRENT_DRAINING, -1, Integer.MAX_VALUE),
        knobs.integer(Knob.DEFRAG_MAX_WHOLE_MACHINES, -1, Integer.MAX_VALUE),
        knobs.expressionOrDefault(Knob.DEFRAG_WHOLE_MACHINE_EXPR),
        knobs.expressionOrDefault(Knob.DEFRAG_REQUIREMENTS));
  }
}
