package allot.linux.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the little files in which a kernel or a batch system states a fact. */
final class SmallText {
  /** A machine ad is some kilobytes. */
  private static final int MAX_BYTES = 1 << 20;

  private SmallText() {}

  /** The stripped text; empty if the file is missing, unreadable, too long, a pipe or a device. */
  static Optional<String> read(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      return bytes.length > MAX_BYTES
          ? Optional.empty()
          : Optional.of(new String(bytes, UTF_8).strip());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
