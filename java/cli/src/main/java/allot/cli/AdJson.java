package allot.cli;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Syntax;
import allot.classad.Value;
import allot.cli.view.AdView;
import allot.cli.view.RenderBudget;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** Writes ads and values as {@code condor_status -json} does. */
final class AdJson {
  /** Beyond ASCII there are more characters that a terminal obeys. */
  private static final JsonFactory FACTORY =
      JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private AdJson() {}

  static String array(List<AdView> ads) throws IOException {
    StringWriter text =
        new StringWriter() {
          // The indentation of a deep ad can be far longer than the ad.
          @Override
          public void write(char[] chars, int offset, int length) {
            RenderBudget.spend(length);
            super.write(chars, offset, length);
          }
        };
    try (JsonGenerator json = FACTORY.createGenerator(text).useDefaultPrettyPrinter()) {
      json.writeStartArray();
      for (AdView ad : ads) {
        write(json, ad.ad());
      }
      json.writeEndArray();
    }
    return ads.isEmpty() ? "[]" : text.toString();
  }

  /** What {@code allot eval --json} prints. */
  static String typed(Value value) throws IOException {
    StringWriter line = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(line)) {
      json.writeStartObject();
      json.writeStringField("type", value.typeName());
      json.writeFieldName("value");
      if (value.isUndefined() || value.isError()) {
        json.writeNull();
      } else if (value instanceof Value.Real real && !Double.isFinite(real.value())) {
        json.writeString(Double.isNaN(real.value()) ? "NaN" : real.value() > 0 ? "INF" : "-INF");
      } else if (value.number().isPresent()
          || value instanceof Value.Str
          || value instanceof Value.Bool) {
        write(json, value);
      } else {
        json.writeString(value.toString());
      }
      json.writeEndObject();
    }
    return line.toString();
  }

  /** An object with a member for each attribute. */
  static void write(JsonGenerator json, ClassAd ad) throws IOException {
    json.writeStartObject();
    for (ClassAd.Attribute attribute : ad.attributes()) {
      json.writeFieldName(attribute.name());
      write(json, attribute.expr());
    }
    json.writeEndObject();
  }

  /** A JSON value; null for undefined. What JSON cannot hold is written as an expression. */
  private static void write(JsonGenerator json, Value value) throws IOException {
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
