package allot.dist;

import static allot.dist.Markdown.code;

import allot.core.job.EndCause;
import allot.core.job.ExitStatus;
import allot.core.knob.Knob;
import allot.core.knob.KnobTopic;
import allot.core.knob.Variable;
import allot.core.machine.reader.UnheededKnobs;
import java.lang.reflect.Field;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The pages that show the product's tables of knobs, variables and exit statuses. */
final class TablePages {
  private TablePages() {}

  static String knobs() {
    Markdown page = new Markdown().block(PageTemplate.read("knobs.md"));
    for (KnobTopic topic : KnobTopic.values()) {
      page.block("## " + topic.title()).table("Knob", "Default", "Meaning");
      for (Knob knob : topic.knobs()) {
        page.row(code(knob.key()), code(knob.defaultValue()), knob.meaning());
      }
    }
    page.block("## HTCondor's knobs that have no effect")
        .block(
            "The agent warns of each at its start. A `*` matches only names that are not in the tables above.")
        .table("Knobs", "In allot");
    UnheededKnobs.FAMILIES.forEach(family -> page.row(code(family.patterns()), family.instead()));
    return page.toString();
  }

  static String variables() {
    Markdown page = new Markdown().block(PageTemplate.read("variables.md"));
    variables(page.block("## What a job is given"), Variable::given);
    variables(page.block("## What allot reads"), Variable::read);
    return page.toString();
  }

  private static void variables(Markdown page, Function<Variable, String> meaning) {
    page.table("Variable", "Meaning");
    for (Variable variable : Variable.values()) {
      if (!meaning.apply(variable).isEmpty()) {
        page.row(code(variable.names()), meaning.apply(variable));
      }
    }
  }

  static String exitCodes() {
    Markdown page = new Markdown().block(PageTemplate.read("exit-codes.md"));
    page.block("## allot's own statuses").table("Status", "Meaning");
    exitStatuses().forEach((status, meaning) -> page.row(status.toString(), meaning));
    page.block("## How a job ended")
        .block(
            "A job's record has one of these words in `EndCause`. Where no status is given, `allot run` exits as the job did.")
        .table("`EndCause`", "Status", "What happened to the job");
    for (EndCause cause : EndCause.values()) {
      OptionalLong status = cause.exitStatus();
      String number = status.isPresent() ? Long.toString(status.getAsLong()) : "";
      page.row(code(cause.word()), number, cause.meaning());
    }
    return page.toString();
  }

  static SortedMap<Integer, String> exitStatuses() {
    SortedMap<Integer, String> meanings = new TreeMap<>();
    for (Field field : ExitStatus.class.getFields()) {
      ExitStatus.Meaning meaning = field.getAnnotation(ExitStatus.Meaning.class);
      if (meaning == null) {
        throw new IllegalStateException(field + " needs a @Meaning");
      }
      try {
        meanings.put(field.getInt(null), meaning.value());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
    return meanings;
  }
}
