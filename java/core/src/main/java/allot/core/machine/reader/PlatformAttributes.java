package allot.core.machine.reader;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.htcondor.DemandState;
import allot.core.knob.Knob;
import java.util.List;

/** Attributes that every slot has: the distribution, the time of day, and HTCONDOR_DEMAND. */
final class PlatformAttributes {
  private static final List<String> TEXTS =
      List.of("OpSysAndVer", "OpSysName", "OpSysShortName", "OpSysLongName");
  private static final List<String> NUMBERS = List.of("OpSysMajorVer", "OpSysVer");

  private PlatformAttributes() {}

  static ClassAd read(Knobs knobs) throws InputException {
    ClassAd.Builder ad = ClassAd.builder();
    for (String name : TEXTS) {
      knobs.verbatim(Knob.MACRO.with(name)).ifPresent(text -> ad.put(name, text.replace("\"", "")));
    }
    for (String name : NUMBERS) {
      knobs.expression(Knob.MACRO.with(name)).ifPresent(number -> ad.put(name, number));
    }
    if (knobs.truth(Knob.HTCONDOR_DEMAND)) {
      ad.put(DemandState.ENABLED, true);
    }
    // As expressions, they are never stale.
    String minute = "60 * getHours(absTime(time())) + getMinutes(absTime(time()))";
    ad.put("ClockDay", knobs.parse(Knob.MACRO.with("ClockDay"), "getDayOfWeek(absTime(time()))"));
    return ad.put("ClockMin", knobs.parse(Knob.MACRO.with("ClockMin"), minute)).build();
  }
}
