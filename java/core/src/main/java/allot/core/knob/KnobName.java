package allot.core.knob;

/** A knob as a configuration spells it: a {@link Knob}, with any placeholders filled in. */
public interface KnobName {
  /** The row of the table that describes it. */
  Knob row();

  /** The same as {@code toString}. */
  String key();

  /** With its placeholders replaced, in order. */
  default KnobName with(Object... parts) {
    StringBuilder filled = new StringBuilder();
    String rest = key();
    for (Object part : parts) {
      filled.append(rest, 0, rest.indexOf('<')).append(part);
      rest = rest.substring(rest.indexOf('>') + 1);
    }
    return new Filled(row(), filled + rest);
  }

  /** The same knob for one slot or type of slot, as in {@code SLOT2_START}. */
  default KnobName prefixed(String prefix) {
    return new Filled(row(), prefix + key());
  }

  /** What comes before its first placeholder. */
  default String stem() {
    return key().substring(0, key().indexOf('<'));
  }

  /** One of a family. */
  record Filled(Knob row, String key) implements KnobName {
    @Override
    public String toString() {
      return key;
    }
  }
}
