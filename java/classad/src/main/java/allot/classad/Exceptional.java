package allot.classad;

/** The two values that stand for no value. Each exists once, in {@link Value}. */
final class Exceptional implements Value {
  private final String name;

  Exceptional(String name) {
    this.name = name;
  }

  @Override
  public String typeName() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }
}
