package allot.agent.api;

import allot.agent.calendar.CalendarCommands;
import allot.agent.config.LiveConfig;
import allot.agent.devices.OfflineService;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Text;
import allot.linux.user.Account;
import java.util.function.Consumer;

/** Carries out the commands that an administrator may give here or from another machine. */
public record AdminCommands(
    LiveConfig liveConfig, CalendarCommands calendar, OfflineService offline) {
  void carryOut(Account by, Message command, Consumer<Message> answer) throws InputException {
    switch (command.kind()) {
      case "set" ->
          liveConfig.set(Router.field(command, "name"), Router.field(command, "value"), by, answer);
      case "unset" -> liveConfig.unset(Router.field(command, "name"), by, answer);
      case "reload" -> liveConfig.reload(answer);
      case "drain" -> calendar.drain(command, answer);
      case "offline" ->
          offline.offline(Router.field(command, "id"), Router.field(command, "reason"), by, answer);
      case "online" -> offline.online(Router.field(command, "id"), answer);
      default -> throw new InputException("the agent knows no " + Text.quoted(command.kind()));
    }
  }
}
