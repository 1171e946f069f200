package allot.e2e.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import allot.agent.config.Locations;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.lang.ArchRule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.regex.Pattern;

/** The rules that keep the modules what they are. */
enum Boundary {
  CLASSAD_STANDS_ALONE(
      mayNotUse(
          "allot.classad..", "allot.core..", "allot.linux..", "allot.agent..", "allot.cli..")),
  CORE_KNOWS_NO_MACHINE(mayNotUse("allot.core..", "allot.linux..", "allot.agent..", "allot.cli..")),
  LINUX_KNOWS_NO_AGENT(mayNotUse("allot.linux..", "allot.agent..", "allot.cli..")),
  AGENT_KNOWS_NO_COMMANDS(mayNotUse("allot.agent..", "allot.cli..", "allot.etcd..", "picocli..")),
  ETCD_KNOWS_NO_COMMANDS(mayNotUse("allot.etcd..", "allot.cli..", "picocli..")),
  /** Only {@code allot agent} starts one. The other commands reach it through its socket. */
  COMMANDS_ARE_CLIENTS(
      noClasses()
          .that()
          .resideInAPackage("allot.cli..")
          .and()
          .doNotHaveSimpleName("AgentCommand")
          .should()
          .dependOnClassesThat(
              resideInAnyPackage("allot.agent..")
                  .and(not(resideInAnyPackage("allot.agent.protocol", "allot.agent.setup")))
                  .and(not(belongToAnyOf(Locations.class))))),

  DECISIONS_USE_NO_IO(
      noClasses()
          .that()
          .resideInAnyPackage("allot.classad..", "allot.core..")
          .should()
          .dependOnClassesThat(
              resideInAnyPackage(
                      "java.io..",
                      "java.net..",
                      "java.nio.file..",
                      "java.nio.channels..",
                      "java.util.logging..",
                      "org.slf4j..")
                  .and(
                      not(
                          belongToAnyOf(
                              ByteArrayOutputStream.class, IOException.class, Serializable.class))))
          .orShould()
          .accessTargetWhere(
              matching(
                  "java.lang.System.(in|out|err|console|exit|getLogger)\\b.*"
                      + "|java.lang.(Runtime|Process|ProcessBuilder|ProcessHandle)\\..*"
                      + "|.*\\.printStackTrace\\(.*"))),
  DECISIONS_USE_NO_CLOCK(
      decisionsDoNotTouch(
          "java.lang.System.(currentTimeMillis|nanoTime)\\(.*|java.time.Clock\\..*"
              + "|java.time.\\w+.now\\(.*|java.util.Date.<init>\\(\\)"
              + "|java.util.Calendar.getInstance\\(.*")),
  DECISIONS_USE_NO_ENVIRONMENT(
      decisionsDoNotTouch(
          "java.lang.System.(getenv|getPropert\\w+|setPropert\\w+)\\(.*"
              + "|java.lang.(Integer.getInteger|Long.getLong|Boolean.getBoolean)\\(.*"
              + "|java\\..*\\.(systemDefault|getDefault|defaultCharset)\\(.*")),
  DECISIONS_USE_NO_THREADS(
      decisionsDoNotTouch(
          "java.lang.Thread\\..*|java.util.Timer\\..*"
              + "|java.util.concurrent.\\w*(Executor|Future|ForkJoin)\\w*\\..*"
              + "|java\\..*\\.(parallel\\w*|wait)\\(.*")),
  /** A generator with a seed that was passed in is a pure function. */
  DECISIONS_USE_NO_RANDOM_SOURCE(
      decisionsDoNotTouch(
          "java.util.(Splittable)?Random.<init>\\(\\)|java.lang.(Strict)?Math.random\\(\\)"
              + "|.*\\.(SecureRandom|ThreadLocalRandom)\\..*|java.util.UUID.randomUUID\\(\\)"
              + "|java.util.Collections.shuffle\\(java.util.List\\)")),

  ONLY_LINUX_USES_NATIVE_LIBRARIES(
      noClasses()
          .that()
          .resideOutsideOfPackage("allot.linux..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage("com.sun.jna..", "jnr..", "com.kenai.jffi..", "oshi..")
          .orShould()
          .accessTargetWhere(matching("java.lang.(System|Runtime).load(Library)?\\(.*"))),
  ONLY_LINUX_DECLARES_NATIVE_METHODS(
      noMethods()
          .that()
          .areDeclaredInClassesThat()
          .resideOutsideOfPackage("allot.linux..")
          .should()
          .haveModifier(JavaModifier.NATIVE)),

  /** Others read, post events, and ask {@code Corrections} for the few changes that are none. */
  ONLY_THE_ENGINE_WRITES_JOBS_AND_ALLOCATIONS(
      noClasses()
          .that()
          .resideOutsideOfPackages("allot.agent.engine", "allot.agent.state", "allot.core..")
          .should()
          .accessTargetWhere(
              matching(
                  "allot.core.lifecycle.Lifecycle\\..*"
                      + "|allot.core.schedule.SchedulerState.(started|queued|without|corrected)\\(.*"
                      + "|allot.agent.state.RecordStore.(write|copy|retire)\\(.*"
                      + "|allot.linux.enforce.Enclosure.(enter|destroy|moveTo)\\(.*"))
          .orShould()
          .setFieldWhere(matching("allot.agent.engine.LiveJob\\..*"))),
  /** A request goes from the socket through the router to the engine, and never back. */
  THE_ENGINE_KNOWS_NONE_OF_ITS_CALLERS(
      mayNotUse(
          "allot.agent.engine..",
          "allot.agent.api..",
          "allot.agent.monitor..",
          "allot.agent.recovery..",
          "allot.agent.report..")),
  NO_PACKAGE_CYCLES(slices().matching("allot.(**)").should().beFreeOfCycles());

  final ArchRule rule;

  Boundary(ArchRule rule) {
    this.rule = rule;
  }

  private static ArchRule mayNotUse(String module, String... above) {
    return noClasses()
        .that()
        .resideInAPackage(module)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(above);
  }

  private static ArchRule decisionsDoNotTouch(String members) {
    return noClasses()
        .that()
        .resideInAnyPackage("allot.classad..", "allot.core..")
        .should()
        .accessTargetWhere(matching(members));
  }

  private static DescribedPredicate<JavaAccess<?>> matching(String members) {
    Pattern pattern = Pattern.compile(members);
    return describe(members, access -> pattern.matcher(access.getTarget().getFullName()).matches());
  }
}
