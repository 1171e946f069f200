package allot.core.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.InputException;
import allot.core.machine.reader.ConfigReview;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Policy, settings, and what is said about them. In the tables, a ~ ends a line. */
class PolicyTest {
  private static SlotPolicy first(Setup setup) {
    return setup.layout().slots().get(0).policy();
  }

  private static Setup load(String text) throws InputException {
    return Setups.of(text.replace('~', '\n'));
  }

  @Test
  void dollarStartKeepsTheEarlierStartAndShowsTheRightSpelling() throws InputException {
    Setup setup =
        load(
            "START = Owner == \"$ana\"~START=$START && TARGET.RequestCpus >= 8~START = $(START) && true");
    assertThat(first(setup).start())
        .hasToString("Owner == \"$ana\" && TARGET.RequestCpus >= 8 && true");
    assertThat(setup.warnings())
        .singleElement()
        .asString()
        .startsWith("test.conf, line 2: $START is read as $(START)");
    assertThat(setup.configuration().value("START"))
        .contains("$START && TARGET.RequestCpus >= 8 && true");
    assertThat(first(load("START = ${START} && false")).start()).hasToString("true && false");
  }

  @Test
  void aSlotsKnobBeatsItsTypesWhichBeatsTheMachines() throws InputException {
    List<SlotSpec> slots =
        load("NUM_SLOTS_TYPE_1 = 1~NUM_SLOTS_TYPE_2 = 2~START = 1~SLOT_TYPE_2_START = $(START) + 1~SLOT3_START = 3~"
                + "STARTD_ATTRS = Rack~Rack = 1~SLOT_TYPE_2_Rack = 2~SLOT3_STARTD_ATTRS = Own~Own = 4")
            .layout()
            .slots();
    assertThat(slots)
        .extracting(slot -> slot.policy().start().toString())
        .containsExactly("1", "1 + 1", "3");
    assertThat(slots)
        .extracting(slot -> slot.policy().attributes().toLong().replaceAll("Clock.*\n", ""))
        .containsExactly("Rack = 1\n", "Rack = 2\n", "Own = 4\nRack = 2\n");
  }

  @Test
  void whatIsSetIsPublishedUnlessItIsAKnob() throws InputException {
    Setup setup =
        new Setups()
            .set("smallest", "8")
            .set("KILLING_TIMEOUT", "5")
            .set("START", "false")
            .load("STARTD.SETTABLE_ATTRS_ADMINISTRATOR = small*, START");
    assertThat(first(setup).attributes().names())
        .containsExactly("ClockDay", "ClockMin", "smallest");
    assertThat(List.of("SMALLEST", "start")).allMatch(setup.settings()::isSettable);
    assertThat(List.of("STARTD_ATTRS", "small = 1", "")).noneMatch(setup.settings()::isSettable);
    assertThatThrownBy(() -> new Setups().set("n", "8 8").load("STARTD_ATTRS = n"))
        .hasMessageStartingWith("allot set n: ");
  }

  @Test
  void settingsHaveDefaultsAndTakeUnits() throws InputException {
    Settings plain = load("").settings();
    assertThat(plain.defaultRequests()).containsOnlyKeys("Cpus", "Memory");
    assertThat(plain.defaultMaxRuntimeSeconds()).isEmpty();
    assertThat(plain.execute()).isEmpty();
    assertThat(plain.threadVariables()).hasSize(4).contains("OMP_NUM_THREADS");
    Settings set =
        load("ENFORCEMENT = Strict~JOB_DEFAULT_MAXRUNTIME = 1:30:00~KILLING_TIMEOUT = 2 * $(MINUTE)~"
                + "JOB_DEFAULT_REQUESTDISK = 1G~OOM_KILLS_WHOLE_JOB = no~ADMINISTRATORS = ana, @ops")
            .settings();
    assertThat(set.enforcement()).isEqualTo(Enforcement.STRICT);
    assertThat(set.defaultMaxRuntimeSeconds()).hasValue(5400);
    assertThat(set.killingTimeoutSeconds()).isEqualTo(120);
    assertThat(set.defaultRequests().get("Disk")).hasToString("1048576");
    assertThat(set.oomKillsWholeJob()).isFalse();
    assertThat(set.administrators()).containsExactly("ana", "@ops");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "START = RequestCpus >=",
        "START = $Nothing",
        "START =",
        "PREEMPT = (a",
        "SLOT_WEIGHT = Cpus Memory",
        "Site = two words",
        "NUM_CPUS = many",
        "NUM_CPUS = -1",
        "NUM_CPUS = \"4\"",
        "RESERVED_MEMORY = 1T",
        "ENFORCEMENT = hard",
        "EXECUTE = scratch",
        "POLLING_INTERVAL = 0",
        "OOM_KILLS_WHOLE_JOB = maybe",
        "JOB_MAX_PROCESSES = 0",
        "STARTD_CRON_JOBLIST = absent",
        "MACHINE_RESOURCE_State = 1",
        "MACHINE_RESOURCE_NAMES = A MACHINE_RESOURCE_A = 2",
        "use FEATURE : StartdCronPeriodic(a, soon, /x)"
      })
  void aBadValueNamesItsLine(String line) {
    assertThatThrownBy(() -> load("STARTD_ATTRS = Site~" + line))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("test.conf, line 2: ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUSPEND",
        "RANK",
        "SLOT_TYPE_1_RANK",
        "STARTD.WANT_HOLD",
        "GROUP_PRIO_FACTOR_cms",
        "GROUP_MEM_QUOTA_cms",
        "USER_GPUS_QUOTA",
        "NEGOTIATOR.XSW_LIMIT",
        "DEFRAG_RANK"
      })
  void policyThatIsNotCarriedOutIsNeverSilent(String knob) throws InputException {
    assertThat(load(knob + " = 1").warnings())
        .singleElement()
        .asString()
        .startsWith("test.conf, line 1: allot does not act on " + knob + ": ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "use ALLOT : Defaults",
        "use POLICY : Always_Run_Jobs",
        "use POLICY : Preempt_If_Memory_Exceeded",
        "use ROLE : get_htcondor_execute~use SECURITY : Strong",
        "MEMORY_LIMIT = 4~MEMORY = $(MEMORY_LIMIT) * 1024",
        "START = RequestCpus > 1 && Owner != \"x\" && TARGET.Wants && Cpus < TotalSlotCpus"
      })
  void aSoundFileDrawsNoRemark(String text) throws InputException {
    Setup setup =
        new Setups()
            .variable("_CONDOR_MACHINE_AD", "/x")
            .variable("_CONDOR_SCRATCH_DIR", "/y")
            .variable("_CONDOR_AssignedGPUs", "CUDA0")
            .load(text.replace('~', '\n'));
    assertThat(ConfigReview.of(setup)).isEqualTo(new ConfigReview(List.of(), List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          n = 4~START = TARGET.RequestCpus >= n => true => a job could supply it; add it to STARTD_ATTRS
          n = 4~STARTD_ATTRS = Fits~Fits = RequestCpus >= n~START = Fits => true => START uses n,
          n = 4~PREEMPT = MY.n => true => it is undefined; add it to STARTD_ATTRS
          SETTABLE_ATTRS_CONFIG = n~START = n => true => give it a value and add it
          START = KeyboardIdle > 60 => true => allot does not measure it
          START = LoadAvg < 4 => true => it is undefined; a slot has it only while a job runs
          START = Healthy => false => write TARGET.Healthy if it is the job's, or MY.Healthy
          START = Memry > 1 => false => did you mean Memory?
          """)
  void aNameThatTheSlotLacksIsPointedOut(String text, boolean atStart, String message)
      throws InputException {
    Setup setup = load(text);
    assertThat(ConfigReview.of(setup).warnings()).singleElement().asString().contains(message);
    assertThat(setup.warnings()).hasSize(atStart ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          SCHEDD_INTERVAL = 1 => SCHEDD_INTERVAL
          SCHEDD.START = 1 => SCHEDD.START
          NUM_CPU = 1 => NUM_CPU; did you mean NUM_CPUS?
          STRAT = 1 => STRAT; did you mean START?
          NUM_SLOT_TYPE_2 = 1 => NUM_SLOT_TYPE_2; did you mean NUM_SLOTS_TYPE_2?
          MACHINE_RESOURCES_Tape = 1 => MACHINE_RESOURCES_Tape; did you mean MACHINE_RESOURCE_Tape?
          SLOT_TYPE_3 = 1/2 => SLOT_TYPE_3; there are no slots of that type; set NUM_SLOTS_TYPE_3
          SLOT_TYPE_1_PARTIONABLE = 1~NUM_SLOTS_TYPE_1 = 1 => SLOT_TYPE_1_PARTIONABLE; did you mean SLOT_TYPE_1_PARTITIONABLE?
          """)
  void ignoredKnobsAreListedWithTheNameThatWasMeant(String text, String entry)
      throws InputException {
    assertThat(ConfigReview.of(load(text)).ignored())
        .containsExactly("test.conf, line 1: " + entry);
  }

  @Test
  void policyCanTestTheDistributionAndTheTimeOfDay() throws InputException {
    Setup setup =
        load(
            "OPSYSANDVER = AlmaLinux9~OPSYSMAJORVER = 9~START = OpSysAndVer == \"almalinux9\""
                + " && OpSysMajorVer >= 8 && ClockDay == 0 && ClockMin == 18 * 60 + 30");
    SlotPolicy policy = first(setup);
    long sundayEvening = 3 * 86_400 + 18 * 3600 + 30 * 60;
    assertThat(List.of(sundayEvening, sundayEvening + 60, sundayEvening + 86_400))
        .map(
            now ->
                Evaluator.evaluate(policy.start(), policy.attributes(), ClassAd.EMPTY, now)
                    .isTrue())
        .containsExactly(true, false, false);
    assertThat(setup.warnings()).isEmpty();
  }
}
