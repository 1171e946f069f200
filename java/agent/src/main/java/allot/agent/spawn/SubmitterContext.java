package allot.agent.spawn;

import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.linux.enforce.Enforcer;
import allot.linux.files.FileNames;
import allot.linux.process.Caller;
import allot.linux.process.Confinement;
import allot.linux.process.ProcessAttributes;
import allot.linux.process.Self;
import allot.linux.user.Account;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a submitted job inherits from its submitter. Only the variables are the caller's word.
 *
 * @param account as it was at submission
 * @param environment each as {@code NAME=VALUE}, in the form of {@link FileNames}
 * @param kept those of {@code --keep}, which the slot's own do not replace
 */
public record SubmitterContext(
    Account account, ProcessAttributes attributes, List<String> environment, List<String> kept) {
  private static final String KIND = "context";
  private static final String FORMAT = "1";

  /** The most that Linux lets a program's arguments and environment take. */
  private static final int MOST_ENVIRONMENT_BYTES = 6 << 20;

  /** Call it only if {@link #whyNotQueued} has no objection. */
  public static SubmitterContext capture(Client client, Account account, Message submit)
      throws IOException, InputException {
    try (Caller caller = Caller.identify(client.peer(), false)) {
      SubmitterContext context =
          new SubmitterContext(
              new Account(account.uid(), account.gid(), account.name(), account.groups()),
              ProcessAttributes.of(client.peer(), caller),
              submit.allNames("environment"),
              submit.allNames("keep"));
      long size = 0;
      for (List<String> variables : List.of(context.environment, context.kept)) {
        for (String variable : variables) {
          if (variable.indexOf('=') < 0 || variable.indexOf('\0') >= 0) {
            throw new InputException("the environment has an entry that is not NAME=VALUE");
          }
          size += variable.length();
        }
      }
      if (size > MOST_ENVIRONMENT_BYTES) {
        throw new InputException("the environment is over 6 MiB; unset its largest variables");
      }
      return context;
    }
  }

  /**
   * Why the agent must not start jobs for this caller, as a clause such as "the caller is inside a
   * Slurm job". A child of the agent's would escape what holds the caller, or be held where the
   * caller is not.
   *
   * @param movableCgroups {@code MOVABLE_CGROUPS}
   */
  public static Optional<String> whyNotQueued(
      Client client, Enforcer enforcer, List<String> movableCgroups) throws IOException {
    try (Caller caller = Caller.identify(client.peer(), false)) {
      Optional<String> reason =
          enforcer.holderOf(caller, movableCgroups).map(holder -> "the caller is inside " + holder);
      if (reason.isEmpty()) {
        reason =
            Confinement.of(client.peer().pid())
                .differenceFrom(Confinement.of(Self.pid()))
                .map(what -> "the caller has another " + what + " than the agent");
      }
      if (!caller.process().isAlive()) {
        throw new IOException("the calling " + client.peer() + " has ended");
      }
      return reason;
    } catch (AccessDeniedException e) {
      return Optional.of("the agent may not examine the caller");
    }
  }

  /** The same context always gives the same bytes. */
  public byte[] encode() {
    Message message =
        new Message(KIND)
            .add("format", FORMAT)
            .add("user", account.name())
            .add("account_gid", account.gid())
            .addAll("member_of", account.groups().stream().sorted().toList());
    return addTo(message).encode();
  }

  public static SubmitterContext decode(byte[] bytes) throws IOException {
    Message message = Message.decodeFrame(bytes);
    if (!message.kind().equals(KIND) || !message.text("format").equals(Optional.of(FORMAT))) {
      throw new ProtocolException("its submitter's context is damaged, or from a newer allot");
    }
    try {
      return new SubmitterContext(
          new Account(
              number(message, "uid"),
              number(message, "account_gid"),
              message.text("user").orElse(""),
              Set.copyOf(message.all("member_of"))),
          new ProcessAttributes(
              number(message, "gid"),
              message.all("group").stream().map(Integer::valueOf).toList(),
              number(message, "umask"),
              number(message, "nice"),
              number(message, "policy"),
              number(message, "login_uid"),
              message.text("core_filter").orElse(""),
              message.all("limit")),
          message.allNames("environment"),
          message.allNames("keep"));
    } catch (NumberFormatException e) {
      throw new IOException("its submitter's context is damaged", e);
    }
  }

  /** Appends the fields that the wrapper takes on. Ids above 2^31 are written as negative. */
  Message addTo(Message message) {
    message.add("uid", account.uid()).add("gid", attributes.gid());
    attributes.groups().forEach(group -> message.add("group", group));
    message
        .add("umask", attributes.umask())
        .add("nice", attributes.nice())
        .add("policy", attributes.policy())
        .add("login_uid", attributes.loginUid())
        .add("core_filter", attributes.coreFilter())
        .addAll("limit", attributes.limits());
    environment.forEach(variable -> message.add("environment", FileNames.encode(variable)));
    kept.forEach(variable -> message.add("keep", FileNames.encode(variable)));
    return message;
  }

  /**
   * The same with no group but these.
   *
   * @param primary replaces its gid if that is not among them
   */
  SubmitterContext limitedTo(List<Integer> gids, int primary) {
    ProcessAttributes limited =
        new ProcessAttributes(
            gids.contains(attributes.gid()) ? attributes.gid() : primary,
            attributes.groups().stream().filter(gids::contains).toList(),
            attributes.umask(),
            attributes.nice(),
            attributes.policy(),
            attributes.loginUid(),
            attributes.coreFilter(),
            attributes.limits());
    return new SubmitterContext(account, limited, environment, kept);
  }

  private static int number(Message message, String key) {
    return Integer.parseInt(message.text(key).orElse(""));
  }

  /** Leaves out the environment, which must reach no log. */
  @Override
  public String toString() {
    return "the context of " + account.name();
  }
}
