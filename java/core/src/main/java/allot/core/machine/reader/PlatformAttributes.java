package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.List;

/** The startd's attributes for the distribution and the time of day, which policy often tests. */
final class PlatformAttributes {
  private static final List<String> TEXTS =
      List.of("OpSysAndVer", "OpSysName", "OpSysShortName", "OpSysLongName");
  private static final List<String> NUMBERS = List.of("OpSysMajorVer", "OpSysVer");

  private PlatformAttributes() {}

  static ClassAd read(Knobs knobs) throws InputException {
    ClassAd.Builder ad = ClassAd.builder();
    for (String name : TEXTS) {
      knobs.verbatim(name).ifPresent(text -> ad.put(name, text.replace("\"", "")));
    }
    for (String name : NUMBERS) {
      knobs.expression(name).ifPresent(number -> ad.put(name, number));
    }
    // As expressions, they are never stale.
    String minute = "60 * getHours(absTime(time())) + getMinutes(absTime(time()))";
    ad.put("ClockDay", knobs.parse("ClockDay", "getDayOfWeek(absTime(time()))"));
    return ad.put("ClockMin", knobs.parse("ClockMin", minute)).build();
  }
}
