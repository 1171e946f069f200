package allot.agent.service;

import java.util.List;

/** Decides when an agent ends, and what becomes of its jobs then. */
public abstract class Lifetime {
  Lifetime() {}

  /** Until it is told to stop. Its jobs run on, for the next agent to adopt. */
  public static Lifetime resident() {
    return new ResidentLifetime(false);
  }

  /** The same, but it also leaves after some idle minutes. */
  public static Lifetime personal() {
    return new ResidentLifetime(true);
  }

  /** As long as a command runs. Its jobs end with it. */
  public static Lifetime ofCommand(List<String> command) {
    return new CommandLifetime(command);
  }

  /** Called once the agent listens, just before its loop runs. */
  abstract void begin(Agent.Running agent);

  abstract int exitStatus();
}
