package allot.cli.view;

import allot.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Fits text and amounts into so many of a terminal's columns. */
final class Cells {
  private Cells() {}

  /** The text made printable, and cut with a tilde if it is too wide. */
  static String fit(String text, int width) {
    String shown = Text.printable(text);
    return reach(shown, width) == shown.length()
        ? shown
        : shown.substring(0, reach(shown, width - 1)) + "~";
  }

  /** Breaks at spaces into at most so many lines, the last of which is cut. */
  static List<String> wrap(String text, int width, int mostLines) {
    List<String> lines = new ArrayList<>();
    String rest = Text.printable(text);
    while (lines.size() + 1 < mostLines && width > 2 && reach(rest, width) < rest.length()) {
      int reach = reach(rest, width);
      int space = rest.lastIndexOf(' ', reach);
      lines.add(rest.substring(0, space > 0 ? space : reach));
      rest = rest.substring(space > 0 ? space + 1 : reach);
    }
    lines.add(fit(rest, width));
    return lines;
  }

  /** How many chars of the text fit the width. */
  private static int reach(String text, int width) {
    int at = 0;
    for (int taken = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
      taken += isWide(text.codePointAt(at)) ? 2 : 1;
      if (taken > width) {
        break;
      }
    }
    return at;
  }

  /** East Asian scripts and emoji, roughly: a wrong guess only cuts a line a little early. */
  private static boolean isWide(int c) {
    return (c >= 0x1100 && c <= 0x115F) || c >= 0x2E80;
  }

  /** Such as 512M, 1.5G or 128G, rounded. */
  static String size(long mib) {
    if (mib < 1024) {
      return mib + "M";
    }
    boolean tera = mib >= 1 << 20;
    double amount = mib / (tera ? 1024.0 * 1024 : 1024.0);
    return amount(amount < 100 ? Math.round(amount * 10) / 10.0 : Math.rint(amount))
        + (tera ? "T" : "G");
  }

  /** Up to two decimals, with no zeros at the end. */
  static String amount(double amount) {
    return String.format(Locale.ROOT, "%.2f", amount).replaceFirst("\\.?0+$", "");
  }

  static String tenths(double amount) {
    return String.format(Locale.ROOT, "%.1f", amount);
  }

  static String percent(double ratio) {
    return Math.round(100 * ratio) + "%";
  }

  /** The two largest units: 45s, 12m05s, 3h20m, 2d04h. */
  static String age(long seconds) {
    if (seconds < 60) {
      return Math.max(0, seconds) + "s";
    }
    long small = seconds < 3600 ? 1 : seconds < 86_400 ? 60 : 3600;
    long steps = small == 3600 ? 24 : 60;
    String form = small == 1 ? "%dm%02ds" : small == 60 ? "%dh%02dm" : "%dd%02dh";
    return String.format(Locale.ROOT, form, seconds / small / steps, seconds / small % steps);
  }
}
