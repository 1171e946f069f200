package allot.classad;

/** A result in a form that can be compared with HTCondor's: a type, and the value as text. */
record Outcome(String type, String text) {
  static final long NOW = 1_700_000_000;
  static final Outcome PARSE_ERROR = new Outcome("parse-error", "");

  Outcome {
    if (type.equals("real")) {
      String spelled = Ascii.lower(text).replace("infinity", "inf").replace("inf", "Infinity");
      text = Double.toString(Double.parseDouble(spelled.replace("nan", "NaN")));
    } else if (type.equals("error") || type.equals("undefined") || type.equals("parse-error")) {
      text = "";
    }
  }

  static Outcome of(Value value) {
    return new Outcome(
        value.typeName(),
        value instanceof Value.Real real
            ? Double.toString(real.value())
            : value.string().orElseGet(value::toString));
  }

  /** What allot makes of an expression. */
  static Outcome of(String expr, Syntax syntax, ClassAd my, ClassAd target) {
    try {
      return of(Evaluator.evaluate(Expr.parse(expr, syntax), my, target, NOW));
    } catch (SyntaxException e) {
      return PARSE_ERROR;
    }
  }

  /** An empty text stands for no ad. */
  static ClassAd ad(String text) {
    try {
      return text.isEmpty() ? ClassAd.EMPTY : ClassAd.parse(text);
    } catch (SyntaxException e) {
      throw new AssertionError(text, e);
    }
  }

  @Override
  public String toString() {
    return (type + " " + text).strip();
  }
}
