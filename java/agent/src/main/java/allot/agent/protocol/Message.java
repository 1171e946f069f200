package allot.agent.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.job.ExitStatus;
import allot.linux.files.FileNames;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** One message of the socket protocol: a kind, then named fields. See docs/protocol.md. */
public final class Message {
  public static final int VERSION = 1;

  /** A frame and each of its fields start with their length. */
  public static final int LENGTH_BYTES = Integer.BYTES;

  /** Each takes far more memory than its bytes. */
  private static final int MOST_FIELDS = 500_000;

  private final String kind;
  private final List<String> keys = new ArrayList<>();
  private final List<byte[]> values = new ArrayList<>();

  public Message(String kind) {
    this.kind = kind;
  }

  /** A client's message, which says what version of the protocol it speaks. */
  public static Message fromClient(String kind) {
    return new Message(kind).add("version", VERSION);
  }

  public static Message refusal(String message) {
    return refusal(ExitStatus.REFUSED, message);
  }

  public static Message refusal(int exitStatus, String message) {
    return new Message("refused").add("status", exitStatus).add("message", message);
  }

  /** Reads a whole frame, its length included. */
  public static Message decodeFrame(byte[] frame) throws ProtocolException {
    int start = Math.min(LENGTH_BYTES, frame.length);
    return decode(ByteBuffer.wrap(frame, start, frame.length - start));
  }

  /** Reads a frame's body: everything after its length. */
  public static Message decode(ByteBuffer body) throws ProtocolException {
    Message message = new Message(kindOf(body));
    while (body.hasRemaining()) {
      if (message.keys.size() == MOST_FIELDS) {
        throw new ProtocolException("it has over " + MOST_FIELDS + " fields");
      }
      byte[] field = nextField(body);
      int equals = 0;
      while (equals < field.length && field[equals] != '=') {
        equals++;
      }
      if (equals == field.length) {
        throw new ProtocolException("a field has no '='");
      }
      byte[] value = Arrays.copyOfRange(field, equals + 1, field.length);
      message.add(new String(field, 0, equals, UTF_8), value);
    }
    return message;
  }

  /** The kind of the message in a frame's body, without reading the rest. */
  public static String kindOf(ByteBuffer body) throws ProtocolException {
    return new String(nextField(body), UTF_8);
  }

  private static byte[] nextField(ByteBuffer body) throws ProtocolException {
    int length = body.remaining() < LENGTH_BYTES ? -1 : body.getInt();
    if (length < 0 || length > body.remaining()) {
      throw new ProtocolException("a field runs past the end of its message");
    }
    byte[] field = new byte[length];
    body.get(field);
    return field;
  }

  public String kind() {
    return kind;
  }

  public Message add(String key, byte[] value) {
    keys.add(key);
    values.add(value);
    return this;
  }

  public Message add(String key, String value) {
    return add(key, value.getBytes(UTF_8));
  }

  public Message add(String key, long value) {
    return add(key, Long.toString(value));
  }

  public Message addAll(String key, List<String> texts) {
    for (String text : texts) {
      add(key, text);
    }
    return this;
  }

  public Optional<byte[]> bytes(String key) {
    int index = keys.indexOf(key);
    return index < 0 ? Optional.empty() : Optional.of(values.get(index));
  }

  public Optional<String> text(String key) {
    int index = keys.indexOf(key);
    return index < 0 ? Optional.empty() : Optional.of(new String(values.get(index), UTF_8));
  }

  public boolean isYes(String key) {
    return text(key).orElse("").equals("yes");
  }

  /** Every value of a key that may repeat, in order. */
  public List<String> all(String key) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i).equals(key)) {
        texts.add(new String(values.get(i), UTF_8));
      }
    }
    return texts;
  }

  /** The same with no byte lost, for what need not be UTF-8. */
  public List<String> allNames(String key) {
    return allBytes(key).stream().map(FileNames::decode).toList();
  }

  /** The same, as they were sent. */
  public List<byte[]> allBytes(String key) {
    return IntStream.range(0, keys.size())
        .filter(i -> keys.get(i).equals(key))
        .mapToObj(values::get)
        .toList();
  }

  /** The bytes of its values. */
  public long size() {
    return values.stream().mapToLong(value -> value.length).sum();
  }

  /** The whole frame, its length included. */
  public byte[] encode() {
    byte[] kindBytes = kind.getBytes(UTF_8);
    byte[][] keyBytes = new byte[keys.size()][];
    int length = LENGTH_BYTES + kindBytes.length;
    for (int i = 0; i < keyBytes.length; i++) {
      keyBytes[i] = keys.get(i).getBytes(UTF_8);
      length += LENGTH_BYTES + keyBytes[i].length + 1 + values.get(i).length;
    }
    // Sized first, since a long queue's listing is too large to grow by doubling.
    ByteBuffer frame = ByteBuffer.allocate(LENGTH_BYTES + length);
    frame.putInt(length).putInt(kindBytes.length).put(kindBytes);
    for (int i = 0; i < keyBytes.length; i++) {
      byte[] value = values.get(i);
      frame.putInt(keyBytes[i].length + 1 + value.length);
      frame.put(keyBytes[i]).put((byte) '=').put(value);
    }
    return frame.array();
  }
}
