package allot.core.quota;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.job.JobAds;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides which group a new job is in, and whether its user may use that group. */
public final class Membership {
  private static final String GROUP = "AcctGroup";
  private static final String GROUP_AND_USER = "AccountingGroup";
  private static final String NICE = "NiceUser";

  private Membership() {}

  /** The group of a job that has been through {@link #enrol} or {@link #inherit}. */
  public static Optional<String> groupOf(ClassAd job) {
    return text(GROUP, job, 0);
  }

  /** Whether the job has asked to go after all others. */
  public static boolean isNice(ClassAd job) {
    return job.lookup(NICE) instanceof Expr.Literal flag && flag.value().isTrue();
  }

  /**
   * The job's ad with its group checked and fixed. A member who names none gets their own.
   *
   * @param isOwner whether an entry of a {@link MemberList} covers the job's owner
   */
  public static ClassAd enrol(ClassAd job, Quotas quotas, Predicate<String> isOwner, long now)
      throws InputException {
    String user = JobAds.owner(job);
    List<String> own = new ArrayList<>(0);
    for (Group group : quotas.groups().values()) {
      if (group.members().stream().anyMatch(isOwner)) {
        own.add(group.name());
      }
    }
    Optional<String> named = named(job, quotas, now);
    Group group = named.isEmpty() ? null : quotas.groups().get(named.get());
    if (group != null) {
      requireAccess(user, own, group, quotas);
      return placed(job, Optional.of(group.name()), now);
    }
    if (named.isPresent() && !named.get().equals(Group.NICE)) {
      throw new InputException(unknown(named.get(), quotas));
    }
    // A member's job stays in their group, so the group's name cannot say that it is nice.
    ClassAd marked = named.isEmpty() ? job : job.toBuilder().put(NICE, true).build();
    return placed(marked, own.isEmpty() ? named : Optional.of(home(user, own)), now);
  }

  /** A sub-job's ad, in the group of the job around it whatever it asked for. */
  public static ClassAd inherit(ClassAd job, ClassAd parent, long now, List<String> notices) {
    Optional<String> group = groupOf(parent);
    Optional<String> named = text(GROUP, job, now);
    if (named.isPresent() && !named.get().equalsIgnoreCase(group.orElse(""))) {
      String stays = "a job inside another stays in " + group.orElse("no group");
      notices.add("ignoring the group " + Text.quoted(named.get()) + ": " + stays);
    }
    return placed(job, group, now);
  }

  public static String unknown(String group, Quotas quotas) {
    return "there is no group "
        + Text.quoted(group)
        + (quotas.groups().isEmpty()
            ? " here, nor any other"
            : " here, only " + String.join(", ", quotas.groups().keySet()))
        + "; leave out -G or accounting_group, or have it added to GROUP_NAMES";
  }

  /** Older submit files give only {@code +AccountingGroup = "group.user"}. */
  private static Optional<String> named(ClassAd job, Quotas quotas, long now)
      throws InputException {
    if (job.lookup(GROUP) == null) {
      return text(GROUP_AND_USER, job, now)
          .flatMap(both -> quotas.around(both).stream().findFirst())
          .map(Group::name);
    }
    return Optional.of(
        text(GROUP, job, now)
            .orElseThrow(() -> new InputException("+AcctGroup is not a string; use -G NAME")));
  }

  /** The nearest list at or above a group says who may use it. Members may use no other. */
  private static void requireAccess(String user, List<String> own, Group group, Quotas quotas)
      throws InputException {
    Optional<Group> keeper =
        quotas.around(group.name()).stream().filter(each -> !each.members().isEmpty()).findFirst();
    if (keeper.isPresent() ? own.contains(keeper.get().name()) : own.isEmpty()) {
      return;
    }
    String cure = own.isEmpty() ? "leave out -G" : "use -G " + String.join(" or -G ", own);
    throw new InputException(
        "%s is not a member of group %s; %s, or have an administrator add %s to GROUP_MEMBERS_%s"
            .formatted(user, group.name(), cure, user, Quotas.inKnob(keeper.orElse(group).name())));
  }

  /** The innermost of a user's groups, if they all lie within one another. */
  private static String home(String user, List<String> own) throws InputException {
    String innermost = own.get(own.size() - 1);
    List<String> around = Group.lineage(innermost.toLowerCase(Locale.ROOT));
    if (own.stream().allMatch(name -> around.contains(name.toLowerCase(Locale.ROOT)))) {
      return innermost;
    }
    throw new InputException(
        user + " is a member of several groups; choose one with -G " + String.join(" or -G ", own));
  }

  private static ClassAd placed(ClassAd job, Optional<String> group, long now) {
    if (group.isEmpty()) {
      return job.lookup(GROUP) == null
          ? job
          : job.toBuilder().remove(GROUP).remove(GROUP_AND_USER).build();
    }
    String prefix = group.get() + ".";
    String user = text("AcctGroupUser", job, now).orElse(JobAds.owner(job));
    String both =
        text(GROUP_AND_USER, job, now)
            .filter(given -> Words.startsWithIgnoreCase(given, prefix))
            .filter(given -> job.lookup(GROUP) == null)
            .orElse(prefix + user);
    return job.toBuilder().put(GROUP, group.get()).put(GROUP_AND_USER, both).build();
  }

  private static Optional<String> text(String name, ClassAd job, long now) {
    return job.lookup(name) == null
        ? Optional.empty()
        : Evaluator.attribute(name, job, ClassAd.EMPTY, now).string();
  }
}
