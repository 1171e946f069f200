package allot.core.submit;

import allot.core.Place;
import allot.core.config.Line;
import allot.core.submit.Description.Assignment;
import allot.core.submit.Vocabulary.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Warns of every assignment that had no effect, so that no typo goes unnoticed. */
final class UnusedCommands {
  private UnusedCommands() {}

  /**
   * @param launchExpected whether an executable and the like belong there, even if none was taken
   * @param unread lines that were not expanded, where macros may yet be used
   */
  static void warn(
      Description description, Resources resources, boolean launchExpected, List<Line> unread) {
    Set<String> mentioned = new HashSet<>();
    unread.forEach(line -> addMentions(line.text(), mentioned));
    description.assignments().forEach(each -> addMentions(each.written.value(), mentioned));
    for (Assignment assignment : description.assignments()) {
      Command command = assignment.written;
      boolean used =
          assignment.taken
              || assignment.usedAsMacro
              || mentioned.contains(Description.key(command.name()));
      Kind kind = Vocabulary.kind(command.name()).orElse(null);
      if (!assignment.beforeQueue) {
        description.warn(afterLastQueue(command.place()));
      } else if (assignment.hiddenBy != null) {
        description.warn(command.warning("is ignored, since " + assignment.hiddenBy + " is set"));
      } else if (kind == Kind.RECORDED) {
        description.warn(command.warning("goes in the job's ad, but allot does not act on it"));
      } else if (kind == Kind.UNSUPPORTED || (kind == Kind.ESSENTIAL && !assignment.taken)) {
        description.warn(command.warning("is not supported, and is ignored"));
      } else if (kind == Kind.GPU && !assignment.taken) {
        description.warn(command.warning("is ignored without request_gpus"));
      } else if (kind == Kind.LAUNCH && !launchExpected) {
        description.warn(command.warning("is ignored: only `allot submit` acts on it"));
      } else if (kind == null && !used && !description.hasEnoughWarnings()) {
        String meant = Vocabulary.commandMeant(command.name(), resources);
        String cure = meant.isEmpty() ? "; an attribute is written with a + before it" : meant;
        description.warn(command.warning("is not a command, and is ignored" + cure));
      }
    }
  }

  static String afterLastQueue(Place place) {
    return place + ": this comes after the last queue statement, and is ignored; move it up";
  }

  /** A command that is not taken is not expanded, so its text is scanned for macro names. */
  private static void addMentions(String text, Set<String> mentioned) {
    int dollar = text.indexOf('$');
    int at = dollar < 0 ? text.length() : dollar;
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c == '(' || c == ',') {
        int end = Identifiers.end(text, at);
        mentioned.add(Description.key(text.substring(at, end)));
        at = end;
      }
    }
  }
}
