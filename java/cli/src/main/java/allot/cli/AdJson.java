package allot.cli;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Syntax;
import allot.classad.Value;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;

/** Writes ads and values as {@code condor_status -json} does. */
public final class AdJson {
  private AdJson() {}

  /** An object with a member for each attribute. */
  public static void write(JsonGenerator json, ClassAd ad) throws IOException {
    json.writeStartObject();
    for (ClassAd.Attribute attribute : ad.attributes()) {
      json.writeFieldName(attribute.name());
      write(json, attribute.expr());
    }
    json.writeEndObject();
  }

  /** A JSON value; null for undefined. What JSON cannot hold is written as an expression. */
  public static void write(JsonGenerator json, Value value) throws IOException {
    if (value instanceof Value.Int integer) {
      json.writeNumber(integer.value());
    } else if (value instanceof Value.Real real && Double.isFinite(real.value())) {
      json.writeNumber(real.value());
    } else if (value instanceof Value.Str string) {
      json.writeString(string.value());
    } else if (value instanceof Value.Bool bool) {
      json.writeBoolean(bool.value());
    } else if (value.isUndefined()) {
      json.writeNull();
    } else if (value instanceof Value.ListValue || value instanceof Value.AdValue) {
      write(json, Expr.of(value));
    } else {
      writeUnevaluated(json, Expr.of(value));
    }
  }

  private static void write(JsonGenerator json, Expr expr) throws IOException {
    if (expr instanceof Expr.Literal literal) {
      write(json, literal.value());
    } else if (expr instanceof Expr.AdLiteral nested) {
      write(json, nested.ad());
    } else if (expr instanceof Expr.ListLiteral list) {
      json.writeStartArray();
      for (Expr element : list.elements()) {
        write(json, element);
      }
      json.writeEndArray();
    } else {
      writeUnevaluated(json, expr);
    }
  }

  /** HTCondor's readers tell an expression from a string by its escaped slashes. */
  private static void writeUnevaluated(JsonGenerator json, Expr expr) throws IOException {
    char[] text = JsonStringEncoder.getInstance().quoteAsString(expr.unparse(Syntax.NEW));
    json.writeRawValue("\"\\/Expr(" + new String(text) + ")\\/\"");
  }
}
