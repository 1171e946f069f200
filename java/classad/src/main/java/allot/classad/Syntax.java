package allot.classad;

/** HTCondor's two ways of writing expressions, which differ mainly in their strings. */
public enum Syntax {
  /** Configuration, submit files and long-form ads: a backslash is ordinary but before a quote. */
  OLD,
  /** Bracketed ads: C's backslash escapes, so that any string can be written. */
  NEW
}
