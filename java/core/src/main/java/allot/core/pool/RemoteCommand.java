package allot.core.pool;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.Arrays;
import java.util.List;

/**
 * An administrator's command on its way to another machine, or the answer on its way back.
 *
 * @param by who gave it, as {@code user@machine}
 * @param kind with the fields, a message of the socket's protocol
 */
public record RemoteCommand(Stage stage, String by, String kind, List<Field> fields) {
  /** The machine marks a command before it acts, so that none is carried out twice or unseen. */
  public enum Stage {
    SENT,
    TAKEN,
    ANSWERED
  }

  public record Field(String name, String value) {}

  public static RemoteCommand parse(String text) throws InputException {
    Document document = Document.parse(text);
    ClassAd head = document.head();
    String stage = Document.string(head, "Stage");
    return new RemoteCommand(
        Arrays.stream(Stage.values())
            .filter(one -> one.name().equals(stage))
            .findFirst()
            .orElseThrow(() -> new InputException("it has no stage")),
        Document.string(head, "By"),
        Document.string(head, "Kind"),
        document.rows().stream()
            .map(row -> new Field(Document.string(row, "Name"), Document.string(row, "Value")))
            .toList());
  }

  public String text() {
    return new Document(
            ClassAd.builder().put("Stage", stage.name()).put("By", by).put("Kind", kind).build(),
            fields.stream()
                .map(f -> ClassAd.builder().put("Name", f.name()).put("Value", f.value()).build())
                .toList())
        .text();
  }
}
