package allot.agent.state;

import allot.core.schedule.RecentUse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Each user's recent use, which fair share goes by. */
public record StoredUse(Path state) {
  private static final int VERSION = 2;
  private static final String USER = "User.";
  private static final String LAST_RUN = "LastRun.";
  private static final String PREVIOUS_RUN = "PreviousRun.";

  /** Averages are stored as whole numbers of this many parts. */
  private static final double PARTS = 1e9;

  /** Within one boot, a change in its date shows by how much the clock has been set. */
  public record Clock(String bootId, long bootDate) {}

  /** Nobody holds anything in the result: adopting the jobs adds that. */
  public RecentUse read(Clock clock) throws IOException {
    Path file = state.resolve(StateDirectory.RECENT_USE);
    Path aside = Path.of(file + ".damaged");
    String consequence = "fair share starts afresh; it is now " + aside;
    Optional<RecentUse> use = Fields.readOrWarn(file, VERSION, in -> parse(in, clock), consequence);
    if (use.isEmpty() && Files.exists(file)) {
      Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
    }
    return use.orElse(RecentUse.NONE);
  }

  private static RecentUse parse(Fields in, Clock clock) throws IOException {
    Map<String, RecentUse.Level> users = new HashMap<>();
    Map<String, RecentUse.LastRuns> lastRuns = new HashMap<>();
    for (String n : in.under(USER)) {
      String user = in.text(USER + n);
      users.put(
          user, new RecentUse.Level(in.number("Average." + n) / PARTS, in.number("At." + n), 0));
      if (in.has(LAST_RUN + n)) {
        lastRuns.put(
            user, new RecentUse.LastRuns(in.number(LAST_RUN + n), in.number(PREVIOUS_RUN + n)));
      }
    }
    boolean sameBoot = clock.bootId().equals(in.optionalText("BootId"));
    return RecentUse.of(users, lastRuns)
        .shifted(sameBoot ? clock.bootDate() - in.number("BootDate") : 0);
  }

  public synchronized void write(RecentUse use, Clock clock) throws IOException {
    Fields.Writer out =
        new Fields.Writer(VERSION)
            .text("BootId", clock.bootId())
            .number("BootDate", clock.bootDate());
    int n = 0;
    for (Map.Entry<String, RecentUse.Level> user : use.users().entrySet()) {
      n++;
      out.text(USER + n, user.getKey())
          .number("Average." + n, Math.round(user.getValue().average() * PARTS))
          .number("At." + n, user.getValue().at());
      RecentUse.LastRuns runs = use.lastRuns().get(user.getKey());
      if (runs != null) {
        out.number(LAST_RUN + n, runs.last()).number(PREVIOUS_RUN + n, runs.previous());
      }
    }
    out.store(state.resolve(StateDirectory.RECENT_USE));
  }
}
