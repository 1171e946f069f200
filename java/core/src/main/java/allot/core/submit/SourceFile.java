package allot.core.submit;

/**
 * A submit description as it was saved.
 *
 * @param name what messages call it; it is never opened
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes are only passed along, never compared.
public record SourceFile(String name, byte[] bytes) {}
