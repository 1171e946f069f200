package allot.core.schedule;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Syntax;
import allot.core.job.Job;
import allot.core.job.MemoryEstimates;
import allot.core.job.MemoryRange;
import allot.core.machine.ShortJobs;
import allot.core.slot.Machine;
import allot.core.slot.Partition;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Groups the jobs that every slot treats alike, so that a pass tries one job of each kind and not
 * the whole queue.
 *
 * @param names in lower case, those that the machine's expressions mention
 */
record JobSignature(Set<String> names, ShortJobs shortJobs) {
  /** With one of these, an expression can reach an attribute that it does not spell out. */
  private static final Set<String> OPEN_ENDED =
      Set.of(
          "eval",
          "unparse",
          "unresolved",
          "my",
          "target",
          "self",
          "other",
          "parent",
          "root",
          "toplevel");

  static JobSignature on(Machine machine) {
    Set<String> names =
        new TreeSet<>(
            List.of(
                "owner",
                "acctgroup",
                "niceuser",
                "preemptible",
                "concurrencylimits",
                "requirements",
                "wantgpusmemory",
                "wholecores"));
    Deque<Expr> exprs = new ArrayDeque<>(machine.settings().defaultRequests().values());
    for (Partition slot : machine.partitions()) {
      slot.inherited().attributes().forEach(attribute -> exprs.add(attribute.expr()));
      exprs.addAll(slot.spec().policy().modifyRequest().values());
    }
    collect(exprs, ClassAd.EMPTY, names);
    return new JobSignature(Set.copyOf(names), machine.settings().shortJobs());
  }

  /** Equal for two jobs only if every slot would treat them alike, time limits aside. */
  String kindOf(Job job) {
    Set<String> relevant = new TreeSet<>(names);
    Deque<Expr> exprs = new ArrayDeque<>();
    for (ClassAd.Attribute attribute : job.ad().attributes()) {
      String name = lower(attribute.name());
      if (name.startsWith("request") || name.startsWith("require") || names.contains(name)) {
        relevant.add(name);
        exprs.add(attribute.expr());
      }
    }
    collect(exprs, job.ad(), relevant);
    if (!Collections.disjoint(relevant, OPEN_ENDED)) {
      return "job " + job.number();
    }
    StringBuilder kind = new StringBuilder(job.origin().toString());
    for (String name : relevant) {
      Expr expr = job.ad().lookup(name);
      if (expr != null) {
        kind.append('\n').append(name).append('=').append(expr.unparse(Syntax.NEW));
      }
    }
    if (MemoryRange.isAskedBy(job.ad())) {
      kind.append('\n')
          .append(MemoryEstimates.kindOf(job.ad()))
          .append(' ')
          .append(job.ad().lookup(MemoryRange.MIN));
    }
    if (shortJobs.keptGpus() > 0 && shortJobs.mayUseKeptGpus(job.ad())) {
      kind.append("\nshort");
    }
    return kind.toString();
  }

  /** Adds every name in the expressions, and in what the ad has under those names. */
  private static void collect(Deque<Expr> exprs, ClassAd ad, Set<String> found) {
    for (Expr expr = exprs.poll(); expr != null; expr = exprs.poll()) {
      exprs.addAll(Exprs.children(expr));
      String name = nameIn(expr);
      Expr meaning = name != null && found.add(lower(name)) ? ad.lookup(name) : null;
      if (meaning != null) {
        exprs.add(meaning);
      }
    }
  }

  private static @Nullable String nameIn(Expr expr) {
    if (expr instanceof Expr.Reference reference) {
      return reference.name();
    }
    if (expr instanceof Expr.Select select) {
      return select.name();
    }
    return expr instanceof Expr.Call call && OPEN_ENDED.contains(lower(call.name()))
        ? call.name()
        : null;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
