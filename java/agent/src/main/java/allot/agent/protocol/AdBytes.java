package allot.agent.protocol;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Syntax;

/** Estimates how much of the agent's heap a job's ad takes. */
public final class AdBytes {
  private static final long AN_ATTRIBUTE = 100;

  /** A listing copies the text several times. */
  private static final long A_CHARACTER = 4;

  /** Each operator, comma or bracket stands for about one parsed node and its operand. */
  private static final long A_SIGN = 80;

  private AdBytes() {}

  public static long of(ClassAd ad) {
    long bytes = 0;
    for (ClassAd.Attribute attribute : ad.attributes()) {
      Expr expr = attribute.expr();
      String text = expr.unparse(Syntax.NEW);
      bytes += AN_ATTRIBUTE + attribute.name().length() + A_CHARACTER * text.length();
      if (!(expr instanceof Expr.Literal)) {
        bytes += A_SIGN * signsIn(text);
      }
    }
    return bytes;
  }

  private static long signsIn(String text) {
    long signs = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      signs += Character.isLetterOrDigit(c) || c == ' ' || c == '_' ? 0 : 1;
    }
    return signs;
  }
}
