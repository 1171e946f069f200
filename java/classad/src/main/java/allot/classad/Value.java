package allot.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** What an expression evaluates to. {@code toString} gives the text that HTCondor prints. */
public sealed interface Value
    permits Exceptional,
        Value.Bool,
        Value.Int,
        Value.Real,
        Value.Str,
        Value.AbsoluteTime,
        Value.RelativeTime,
        Value.ListValue,
        Value.AdValue {
  // Exceptional is made nowhere else, so no thread can begin to initialise it before Value.
  @SuppressWarnings("ClassInitializationDeadlock")
  Value UNDEFINED = new Exceptional("undefined");

  @SuppressWarnings("ClassInitializationDeadlock")
  Value ERROR = new Exceptional("error");

  static Value of(long value) {
    return new Int(value);
  }

  static Value of(double value) {
    return new Real(value);
  }

  static Value of(boolean value) {
    return value ? Bool.TRUE : Bool.FALSE;
  }

  static Value of(String value) {
    return new Str(value);
  }

  static Value of(ClassAd ad) {
    return new AdValue(new Frame(ad, null, null));
  }

  static Value of(List<? extends Value> values) {
    List<Expr> elements = new ArrayList<>(values.size());
    for (Value value : values) {
      elements.add(Expr.of(value));
    }
    return new ListValue(List.copyOf(elements), Frame.NOWHERE);
  }

  /** A list of strings: each item's text. */
  static Value ofTexts(List<?> items) {
    return of(items.stream().map(item -> of(item.toString())).toList());
  }

  /** One of integer, real, string, boolean, undefined, error, list, ad, abstime and reltime. */
  String typeName();

  /** Whether a condition with this value holds: it is true, or a number other than zero. */
  default boolean isTrue() {
    return false;
  }

  default boolean isUndefined() {
    return this == UNDEFINED;
  }

  default boolean isError() {
    return this == ERROR;
  }

  /** The value of an integer or a real. */
  default OptionalDouble number() {
    return OptionalDouble.empty();
  }

  /** The value of a string. */
  default Optional<String> string() {
    return Optional.empty();
  }

  /** True or false. */
  record Bool(boolean value) implements Value {
    static final Bool TRUE = new Bool(true);
    static final Bool FALSE = new Bool(false);

    @Override
    public boolean isTrue() {
      return value;
    }

    @Override
    public String typeName() {
      return "boolean";
    }

    @Override
    public String toString() {
      return Boolean.toString(value);
    }
  }

  /** A 64-bit integer, which wraps. */
  record Int(long value) implements Value {
    @Override
    public boolean isTrue() {
      return value != 0;
    }

    @Override
    public OptionalDouble number() {
      return OptionalDouble.of((double) value);
    }

    @Override
    public String typeName() {
      return "integer";
    }

    @Override
    public String toString() {
      return Long.toString(value);
    }
  }

  /** A double. */
  record Real(double value) implements Value {
    @Override
    public boolean isTrue() {
      return value != 0;
    }

    @Override
    public OptionalDouble number() {
      return OptionalDouble.of(value);
    }

    @Override
    public String typeName() {
      return "real";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }

  /** A string. Functions measure and cut it in UTF-8 bytes. */
  record Str(String value) implements Value {
    @Override
    public Optional<String> string() {
      return Optional.of(value);
    }

    @Override
    public String typeName() {
      return "string";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }

  /** Seconds since 1970, and the seconds east of Greenwich at which to show them. */
  record AbsoluteTime(long seconds, int offset) implements Value {

    @Override
    public String typeName() {
      return "abstime";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }

  /** A length of time. */
  record RelativeTime(double seconds) implements Value {

    @Override
    public String typeName() {
      return "reltime";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }

  /** A list, whose elements are evaluated only when they are used. */
  final class ListValue implements Value {
    private final List<Expr> elements;
    final Frame frame;

    ListValue(List<Expr> elements, Frame frame) {
      this.elements = elements;
      this.frame = frame;
    }

    /** The elements as written; {@link Evaluator#elements} gives their values. */
    public List<Expr> elements() {
      return elements;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ListValue that && elements.equals(that.elements);
    }

    @Override
    public int hashCode() {
      return elements.hashCode();
    }

    @Override
    public String typeName() {
      return "list";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }

  /** An ad, with the ads that enclose it. */
  final class AdValue implements Value {
    final Frame frame;

    AdValue(Frame frame) {
      this.frame = frame;
    }

    public ClassAd ad() {
      return frame.ad;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof AdValue that && ad().equals(that.ad());
    }

    @Override
    public int hashCode() {
      return ad().hashCode();
    }

    @Override
    public String typeName() {
      return "ad";
    }

    @Override
    public String toString() {
      return Printer.display(this);
    }
  }
}
