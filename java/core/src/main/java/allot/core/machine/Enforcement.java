package allot.core.machine;

/** How little enforcement the agent may start with. */
public enum Enforcement {
  /** The best level that the host offers. */
  BEST,
  /** The kernel's, for CPUs and memory, or the agent does not start. */
  STRICT
}
