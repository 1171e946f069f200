package allot.core.machine.reader;

import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.NearMiss;
import allot.core.config.Words;
import allot.core.knob.Knob;
import allot.core.knob.KnobName;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.submit.Sizes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads SLOT_TYPE_n, NUM_SLOTS_TYPE_n and the knobs that go with them. */
record SlotTypes(Knobs knobs, Amounts totals) {
  static final int MOST_SLOTS = 4096;
  private static final int MOST_TYPES = 1000;
  private static final String SWAP = "Swap";
  private static final String NUMBER = "(\\d{1,18}(?:\\.\\d{0,18})?|\\.\\d{1,18})";
  private static final Pattern AMOUNT =
      Pattern.compile(NUMBER + "\\s*(?:(%)|/\\s*" + NUMBER + ")?");

  List<SlotType> read() throws InputException {
    List<SlotType> types = new ArrayList<>();
    List<SlotType> backfill = new ArrayList<>();
    long highest = knobs.integer(Knob.MAX_SLOT_TYPES, 1, MOST_TYPES);
    int slots = 0;
    for (int number = 1; number <= highest; number++) {
      KnobName countKnob = Knob.NUM_SLOTS_TYPE.with(number);
      int count = (int) knobs.integer(countKnob, 0, MOST_SLOTS);
      slots += count;
      if (slots > MOST_SLOTS) {
        throw knobs.wrong(
            countKnob, "there are more than " + MOST_SLOTS + " slots; use a partitionable one");
      }
      if (count > 0) {
        boolean isBackfill = knobs.truth(Knob.SLOT_TYPE_BACKFILL.with(number));
        (isBackfill ? backfill : types).add(type(number, slots - count + 1, count));
      }
    }
    // Backfill slots divide the same resources a second time, and allot books each only once.
    return !types.isEmpty() ? types : !backfill.isEmpty() ? backfill : List.of(equalSlots());
  }

  private SlotType equalSlots() throws InputException {
    boolean partitionable = knobs.truth(Knob.SLOT_TYPE_0_PARTITIONABLE);
    long count = knobs.integer(Knob.NUM_SLOTS, 0, MOST_SLOTS);
    if (count == 0) {
      count = partitionable ? 1 : Math.min(totals.cpus(), MOST_SLOTS);
    }
    KnobName knob =
        knobs.isAssigned(Knob.NUM_SLOTS) ? Knob.NUM_SLOTS : Knob.SLOT_TYPE_0_PARTITIONABLE;
    return new SlotType(0, 1, knob, (int) count, partitionable, Map.of(), ShareSpec.AUTO, Map.of());
  }

  private SlotType type(int number, int firstId, int count) throws InputException {
    KnobName knob = Knob.SLOT_TYPE.with(number);
    String text = knobs.text(knob).orElse("");
    if (Pattern.compile("\\d,\\d{3}\\b(?!\\s*[%/])").matcher(text).find() && !text.contains(":")) {
      throw knobs.wrong(
          knob, Text.quoted(text) + " has a comma among a number's digits; remove it");
    }
    Map<String, ShareSpec> shares = new HashMap<>();
    Map<String, Expr> constraints = new HashMap<>();
    ShareSpec otherwise = ShareSpec.AUTO;
    for (String item : items(text)) {
      int equals = item.indexOf('=');
      if (equals < 0) {
        otherwise = bareShare(knob, item);
        continue;
      }
      String name = Words.trim(item.substring(0, equals));
      String resource = resource(name);
      int colon = item.indexOf(':', equals);
      String amount = Words.trim(item.substring(equals + 1, colon < 0 ? item.length() : colon));
      ShareSpec share = share(knob, resource == null ? name : resource, amount);
      if (resource == null) {
        unknown(knob, name, share);
      } else {
        shares.put(resource, share);
        if (colon >= 0) {
          constraints.put(resource, knobs.parse(knob, item.substring(colon + 1)));
        }
      }
    }
    boolean partitionable = knobs.truth(Knob.SLOT_TYPE_PARTITIONABLE.with(number));
    KnobName blamed = text.isEmpty() ? Knob.NUM_SLOTS_TYPE.with(number) : knob;
    return new SlotType(
        number, firstId, blamed, count, partitionable, shares, otherwise, constraints);
  }

  /** Lines and commas divide items. So do spaces, where the text has neither. */
  private static List<String> items(String text) {
    List<String> items = new ArrayList<>();
    for (String line : text.lines().toList()) {
      items.addAll(Words.splitOutsideBrackets(line, ','));
    }
    if (items.size() == 1) {
      int colon = text.indexOf(':');
      String plain = String.join(" ", Words.split(colon < 0 ? text : text.substring(0, colon)));
      items = Words.split(plain.replaceAll(" ?([=/]) ?| (%|(?i:[KMGT]i?B?)(?= (?!=)|$))", "$1$2"));
      if (colon >= 0) {
        String last = items.isEmpty() ? "" : items.remove(items.size() - 1);
        items.add(last + text.substring(colon));
      }
    }
    items.removeIf(String::isEmpty);
    return items;
  }

  /** A custom resource's whole name, or the start of a standard one's. */
  private @Nullable String resource(String name) {
    for (String known : totals.names()) {
      if (known.equalsIgnoreCase(name)) {
        return known;
      }
    }
    String start = name.toLowerCase(Locale.ROOT);
    if (start.isEmpty()) {
      return null;
    } else if ("cpus".startsWith(start)) {
      return Amounts.CPUS;
    } else if ("memory".startsWith(start) || "ram".startsWith(start)) {
      return Amounts.MEMORY;
    } else if ("swap".startsWith(start) || "virtualmemory".startsWith(start)) {
      return SWAP;
    }
    return "disk".startsWith(start) ? Amounts.DISK : null;
  }

  /** A share of what a machine lacks is nothing, so that one file can serve unlike machines. */
  private void unknown(KnobName knob, String name, ShareSpec share) throws InputException {
    String near = NearMiss.among(totals.names(), name).orElse(null);
    if (share instanceof ShareSpec.Absolute absolute && absolute.amount().signum() > 0) {
      throw knobs.wrong(
          knob,
          "this machine has no %s; use one of %s, or declare it with MACHINE_RESOURCE_%s"
                  .formatted(
                      Text.quoted(name), String.join(", ", totals.names()), Text.printable(name))
              + (Quantities.isGpu(name) ? "; if it has cards, see that nvidia-smi works" : ""));
    }
    if (near != null) {
      knobs.warn(
          knob, Text.quoted(name) + " is no resource and is skipped; did you mean " + near + "?");
    }
  }

  private ShareSpec bareShare(KnobName knob, String item) throws InputException {
    ShareSpec share = share(knob, "", item);
    if (share instanceof ShareSpec.Absolute && !item.equals("0")) {
      String cure = "write cpus=" + item + ", or a share such as 25%";
      throw knobs.wrong(knob, Text.quoted(item) + " does not say of what; " + cure);
    }
    return share;
  }

  private ShareSpec share(KnobName knob, String resource, String text) throws InputException {
    String word = Words.upper(text);
    if (word.equals("AUTO") || word.equals("AUTOMATIC")) {
      return ShareSpec.AUTO;
    }
    Matcher amount = AMOUNT.matcher(word.equals("MIN") || word.equals("MINIMAL") ? "1/128" : text);
    if (!amount.matches()) {
      boolean sized = List.of(Amounts.MEMORY, Amounts.DISK, SWAP).contains(resource);
      if (sized && Knobs.hasUnit(text)) {
        long unit = resource.equals(Amounts.MEMORY) ? Sizes.MIB : Sizes.KIB;
        return new ShareSpec.Absolute(BigDecimal.valueOf(knobs.sizeWithUnit(knob, text, unit)));
      }
      throw knobs.wrong(
          knob,
          Text.quoted(text)
              + " is not an amount"
              + (resource.isEmpty() ? "" : " of " + Text.printable(resource))
              + "; write a number, a share such as 1/4 or 25%, or auto, with commas between the items");
    }
    BigDecimal number = new BigDecimal(amount.group(1));
    if (amount.group(2) == null && amount.group(3) == null) {
      knobs.refuseGroupedDigits(knob, text);
      return new ShareSpec.Absolute(number);
    }
    BigDecimal whole = new BigDecimal(amount.group(2) == null ? amount.group(3) : "100");
    ShareSpec.Fraction fraction = new ShareSpec.Fraction(number, whole);
    if (whole.signum() == 0 || fraction.exceedsTheWhole()) {
      throw knobs.wrong(
          knob, Text.quoted(text) + " is more than the whole machine; use a share up to 100%");
    }
    return fraction;
  }
}
