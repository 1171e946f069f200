package allot.core.submit;

import allot.classad.Expr;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a job is charged to: its group, and its concurrency limits. */
final class Accounting {
  private static final String GROUP = "AcctGroup";
  private static final String USER = "AcctGroupUser";
  private static final String GROUP_AND_USER = "AccountingGroup";
  private static final String LIMITS = "ConcurrencyLimits";

  private Accounting() {}

  static void read(Description description, JobAdBuilder builder) throws InputException {
    Command group = description.take("accounting_group", GROUP_AND_USER);
    Command user = description.take("accounting_group_user", USER);
    Command nice = description.take("nice_user", "NiceUser");
    if (user != null) {
      builder.put(USER, Value.of(name(user)), user.place());
    }
    if (group != null) {
      setGroup(builder, name(group), group.place());
    }
    if (nice != null && nice.isTrue()) {
      if (group == null) {
        setGroup(builder, "nice-user", nice.place());
      } else {
        description.warn(nice.warning("is ignored, since the job names an accounting_group"));
      }
    }
    readLimits(description, builder);
  }

  /** Puts the job in a group, and leaves no attribute that names another. */
  static void setGroup(JobAdBuilder builder, String group, Place place) {
    builder.put(GROUP, Value.of(group), place);
    builder.remove(GROUP_AND_USER);
  }

  /** Derives {@code AccountingGroup} last, since group and user may come from different sources. */
  static void joinGroupAndUser(JobAdBuilder builder) {
    JobAdBuilder.Entry user = builder.get(USER);
    if (user != null && builder.get(GROUP_AND_USER) == null) {
      String group = text(builder.get(GROUP));
      String joined = group.isEmpty() ? text(user) : group + "." + text(user);
      builder.put(GROUP_AND_USER, Value.of(joined), user.place());
    }
  }

  private static String text(JobAdBuilder.@Nullable Entry entry) {
    return entry != null && entry.value() instanceof Expr.Literal literal
        ? literal.value().string().orElse("")
        : "";
  }

  static String name(Command command) throws InputException {
    String name = command.unquoted();
    boolean word = !name.isEmpty() && Text.printable(name).equals(name);
    for (int i = 0; word && i < name.length(); i++) {
      word = !Words.isSpace(name.charAt(i)) && name.charAt(i) != '"';
    }
    if (!word) {
      throw command.error(
          Text.quoted(command.value())
              + " is not a name; write one word, like group_cms.prod, and put a comment on a line of its own");
    }
    return name;
  }

  private static void readLimits(Description description, JobAdBuilder builder)
      throws InputException {
    Command list = description.take("concurrency_limits");
    Command expression = description.take("concurrency_limits_expr");
    if (list != null && expression != null) {
      throw expression.error("cannot be used with concurrency_limits; keep one of the two");
    }
    if (expression != null) {
      builder.put(LIMITS, expression.expression(), expression.place());
    }
    if (list == null) {
      return;
    }
    List<String> limits = new ArrayList<>(Words.list(list.value().toLowerCase(Locale.ROOT)));
    for (String limit : limits) {
      if (!isLimit(limit)) {
        throw list.error(
            Text.quoted(limit)
                + " is not a limit; write NAME, SET.NAME or NAME:AMOUNT with no quotes or comment, where a"
                + " name has letters, digits and _");
      }
    }
    if (!limits.isEmpty()) {
      limits.sort(null);
      builder.put(LIMITS, Value.of(String.join(",", limits)), list.place());
    }
  }

  private static boolean isLimit(String limit) {
    int colon = limit.indexOf(':');
    String name = colon < 0 ? limit : limit.substring(0, colon);
    int dot = name.indexOf('.');
    return dot < 0
        ? Identifiers.isIdentifier(name)
        : Identifiers.isIdentifier(name.substring(0, dot))
            && Identifiers.isIdentifier(name.substring(dot + 1));
  }
}
