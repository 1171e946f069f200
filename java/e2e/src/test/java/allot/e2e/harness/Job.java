package allot.e2e.harness;

import java.nio.file.Path;

/** A job that says who it is and then holds its slot until it is released. */
public final class Job {
  /** The shell's last command. It prints one line, and lasts until its input ends. */
  public static final String HOLD =
      "echo \"holding $ALLOT_JOB $ALLOT_SLOT $$ $ALLOT_CGROUP\"; exec cat >/dev/null";

  private final Running wrapper;

  /** Takes a command whose job ends in {@link #HOLD}. */
  public Job(Running wrapper) {
    this.wrapper = wrapper;
  }

  /** Starts {@code allot run} or {@code allot exec}, given as far as its options. */
  public static Job start(Command request) {
    return new Job(request.with("--", "sh", "-c", HOLD).start());
  }

  public Running wrapper() {
    return wrapper;
  }

  public boolean hasStarted() {
    return wrapper.out().contains("holding ");
  }

  public Job awaitStart() {
    wrapper.await("the job's start", this::hasStarted);
    return this;
  }

  public long number() {
    return Long.parseLong(word(1));
  }

  /** Its slot's name, without the host's. */
  public String slot() {
    return word(2).split("@")[0];
  }

  public long pid() {
    return Long.parseLong(word(3));
  }

  /** The grant's cgroup directory. */
  public Path cgroup() {
    return Path.of(word(4));
  }

  /** Lets it end, and checks that nothing had gone wrong with it. */
  public void release() {
    wrapper.finish().succeeded();
  }

  private String word(int index) {
    String out = awaitStart().wrapper.out();
    return out.substring(out.indexOf("holding ")).lines().findFirst().get().split(" ")[index];
  }
}
