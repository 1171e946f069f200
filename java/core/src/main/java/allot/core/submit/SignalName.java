package allot.core.submit;

import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The signals that can warn: a program can handle them, and no fault raises them. */
public enum SignalName {
  HUP(1),
  INT(2),
  QUIT(3),
  USR1(10),
  USR2(12),
  ALRM(14),
  TERM(15),
  CONT(18),
  TSTP(20),
  URG(23),
  XCPU(24),
  WINCH(28);

  public final int number;

  SignalName(int number) {
    this.number = number;
  }

  /** From {@code USR1}, {@code sigusr1} or {@code 10}. */
  public static SignalName parse(String text, Place place) throws InputException {
    String all = Stream.of(values()).map(SignalName::name).collect(Collectors.joining(", "));
    return find(text)
        .orElseThrow(
            () -> place.error(Text.quoted(text) + " is no signal to warn with; use one of " + all));
  }

  public static Optional<SignalName> find(String text) {
    String word = text.strip().toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
    return Stream.of(values())
        .filter(each -> word.equals(each.name()) || word.equals(Integer.toString(each.number)))
        .findFirst();
  }
}
