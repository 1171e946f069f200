package allot.agent.pool;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.pool.Entry;
import allot.core.pool.PoolView;
import allot.core.pool.RemoteCommand;
import allot.core.pool.Transaction;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Carries an administrator's command to another machine, and the answer back. Every call blocks.
 */
record CommandForwarder(Directory directory) {
  private static final long TAKING_MILLIS = 20_000;

  /** Below the client's own timeout, and enough for a reload that runs inventories. */
  private static final long ANSWERING_MILLIS = 90_000;

  private static final long POLL_MILLIS = 100;

  /** The fields of commands and of answers, all of which are text. */
  private static final List<String> FIELDS =
      List.of("name", "value", "cpus", "by", "reason", "cancel", "line", "message", "status");

  Message send(String name, String by, String kind, Message fields)
      throws IOException, InputException {
    PoolView view = directory.view();
    String machine = Directory.named(name, view);
    if (!view.isPresent(machine)) {
      throw new InputException(
          machine
              + " is silent: its agent is down, or cannot reach etcd; nothing was changed, so try"
              + " again once `allot status --pool` shows it");
    }
    Store store = directory.store();
    String key = directory.keys().order(machine, UUID.randomUUID().toString());
    // The lease removes the command if this agent dies.
    long lease = store.lease(ANSWERING_MILLIS / 1000 + 10);
    try {
      String text = new RemoteCommand(RemoteCommand.Stage.SENT, by, kind, fieldsOf(fields)).text();
      directory.replace(new Entry(key, null, 0, 0), new Transaction.Change(key, text, lease));
      return awaitAnswer(machine, key);
    } catch (IOException e) {
      throw new IOException(
          "etcd failed (%s), so it is not known whether %s".formatted(e.getMessage(), machine)
              + " did this; `allot status --pool` will show",
          e);
    }
  }

  private Message awaitAnswer(String machine, String key) throws IOException, InputException {
    long began = Inbox.millis();
    while (true) {
      Entry entry = directory.store().read(key);
      long waited = Inbox.millis() - began;
      if (entry.value() == null || waited > ANSWERING_MILLIS) {
        throw new InputException(machine + " took the command, but has not answered; see its log");
      }
      RemoteCommand remote = RemoteCommand.parse(entry.value());
      boolean answered = remote.stage() == RemoteCommand.Stage.ANSWERED;
      boolean overdue = remote.stage() == RemoteCommand.Stage.SENT && waited > TAKING_MILLIS;
      if ((answered || overdue) && directory.replace(entry, Transaction.Change.delete(key))) {
        if (answered) {
          return messageOf(remote);
        }
        throw new InputException(
            machine + " has not answered, and seems to be down or cut off; nothing was changed");
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted");
      }
    }
  }

  /** A command that has been marked as taken, and so must be carried out and answered. */
  record Taken(String key, String by, Message command) {}

  /** Empty if the sender has withdrawn it. */
  Optional<Taken> take(Entry entry) throws IOException, InputException {
    RemoteCommand remote = RemoteCommand.parse(String.valueOf(entry.value()));
    Message command = messageOf(remote);
    return remote.stage() == RemoteCommand.Stage.SENT
            && write(entry, commandOf(RemoteCommand.Stage.TAKEN, remote.by(), command))
        ? Optional.of(new Taken(entry.key(), remote.by(), command))
        : Optional.empty();
  }

  boolean answer(Taken taken, Message answer) throws IOException {
    Entry entry = directory.store().read(taken.key());
    return entry.value() != null
        && write(entry, commandOf(RemoteCommand.Stage.ANSWERED, taken.by(), answer));
  }

  private boolean write(Entry entry, RemoteCommand remote) throws IOException {
    long lease = directory.store().lease(ANSWERING_MILLIS / 1000);
    return directory.replace(entry, new Transaction.Change(entry.key(), remote.text(), lease));
  }

  private static RemoteCommand commandOf(RemoteCommand.Stage stage, String by, Message message) {
    return new RemoteCommand(stage, by, message.kind(), fieldsOf(message));
  }

  private static List<RemoteCommand.Field> fieldsOf(Message message) {
    List<RemoteCommand.Field> fields = new ArrayList<>();
    for (String name : FIELDS) {
      message.all(name).forEach(value -> fields.add(new RemoteCommand.Field(name, value)));
    }
    return fields;
  }

  private static Message messageOf(RemoteCommand remote) {
    Message message = new Message(remote.kind());
    remote.fields().forEach(field -> message.add(field.name(), field.value()));
    return message;
  }
}
