package allot.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.machine.Setups;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the recorded cases leave out. In the tables, a ~ ends a line. */
class LanguageTest {
  private static String x(Setups machine, String text) throws InputException {
    return machine.configuration(text.replace('~', '\n')).value("X").orElse(null);
  }

  /** Each value is what condor_config_val 25.7.2 printed. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          A=/o/s/run.tar.gz~X=$Fd(A)|$Fdb(A)|$Fpb(A)|$Fxb(A)|$Fdnx(A)|$Fdd(A) => s/|s|/o/s|gz|s/run.tar.gz|o/s/
          A="a b/c.d"~X=$Fn(A)|$Fq(A)|$Fn(/x/y.z)|$Fz(A) => c|"a b/c.d"|y|$Fz(A)
          A=/o/s/.rc~X=$Fn(A)|$Fx(A)|$BASENAME(A)|$DIRNAME(A) => .rc||.rc|/o/s/
          A=/o/s/r.tar.gz~X=$BASENAME(A,.tar.gz)|$Fqa(A) => r|'/o/s/r.tar.gz'
          X=$ENV(HOME)|$ENV(NOPE)|$ENV(NOPE:d)|$ENV( HOME ) => /root|UNDEFINED|d|$ENV( HOME )
          X=$INT(3*4)|$INT(true)|$REAL(3)|$REAL(1e20)|$REAL(0.00001)|$REAL(1e15) => 12|1|3|1E+20|1E-05|1000000000000000
          A=5~X=$INT(A,n=%d!)|$INT(A,%-5d)|$INT(A,%+d)|$INT(A,%#x)|$INT(A,%.3d)|$INT(A,%d%%) => n=5!|5    |+5|0x5|005|5%
          A=5~X=$REAL(A,%g)|$REAL(A,%e)|$REAL(A,%8.3f)|$REAL(A,%.0f) => 5.0|5.000000e+00|   5.000|5.0
          A="x"~X=$STRING(A,<%5s>)|$STRING(B) => <    x>|B
          X=$EVAL(B)|$EVAL(1.5)|$EVAL({1,2})|$EVAL(1/0) => undefined|1.500000000000000E+00|{ 1,2 }|error
          N=2~A=compute~X=$SUBSTR(A,1,3)|$SUBSTR(A,-99)|$SUBSTR(A,2,-99)|$SUBSTR(A,0,N) => omp|compute||co
          L=a,a~X=$RANDOM_CHOICE(L)|$RANDOM_INTEGER(4,5,2) => a|4
          A=1~X=$$(A:$(A))|$$$(A)|$($(B:A))|$(A?)|$(A => $$(A:1)|$$1|1|$(A?)|$(A
          A=$(Z)~X=<$(A:d)> => <>
          START=$(START) && b~X=$(START) => True && b
          STARTD.X=a~X=b~STARTD.X=$(X) c => a c
          N=1~A_$(N) = 1~X=$(A_1) => 1
          use = 3~include = 4~X=$(use)$(include) => 34
          if defined use FEATURE:GPUs~X=1~endif => 1
          if version == 25.7~X=1~endif => 1
          if version > 25.7~X=1~else if ! $(A)~X=2~endif => 2
          if false~junk words~if banana~endif~endif~X=1 => 1
          use FEATURE : PartitionableSlot StaticSlots(2,3)~X=$(NUM_SLOTS_TYPE_2) => 3
          use ROLE:Execute,Submit~X=$(DAEMON_LIST) => MASTER STARTD SCHEDD
          use POLICY:Preempt_If_Cpus_Exceeded~X=$(PREEMPT) => (CpusUsage > Cpus + 0.8) || False
          """)
  void expandsAsHtcondorDoes(String text, String value) throws InputException {
    assertThat(x(new Setups().variable("HOME", "/root"), text)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          A=$(X)~X=$(A) => line 2: X is defined by way of itself (X -> A -> X)
          ~~X=$CHOICE(5,a,b) => line 3: '$CHOICE(5,a,b)': the index is 5; use one from 0 to 1
          X=$INT(5,%f) => such as %d
          X=$RANDOM_INTEGER(5,3) => MIN <= MAX
          A=1~if $(A) == 1~endif => line 2: '1 == 1' is not a condition
          if true # note~endif => put the comment on a line of its own
          A=1~if true~X=1 => line 2: this if has no endif
          X @=end~a => line 1: this value never ends; put '@end' alone
          use FEATURE : PartitionableSlots => did you mean PartitionableSlot?
          use FEATURE : StartdCronPeriodic(a, 5m) => StartdCronPeriodic lacks its executable
          include : /nope => line 1: '/nope' does not exist
          LOCAL_CONFIG_FILE = /nope => set REQUIRE_LOCAL_CONFIG_FILE = false
          A=no~error : $(A) good => line 2: no good
          """)
  void namesThePlaceTheCauseAndTheCure(String text, String message) {
    assertThatThrownBy(() -> x(new Setups(), text)).hasMessageContaining(message);
  }

  @Test
  void commentingOutAValuesLastLineLeavesTheNextSettingAlone() throws InputException {
    assertThat(x(new Setups(), "A = a, \\~#  b~X = 1")).isEqualTo("1");
    assertThat(x(new Setups(), "X = cpus=1, \\~# note~  memory=2")).isEqualTo("cpus=1, memory=2");
  }

  @Test
  void sourcesAreReadInOrder() throws InputException {
    Setups machine = new Setups();
    for (String name :
        new String[] {"a", "B", "9-b", "10-a", "c.bak", "d~", ".e", "f.rpmsave", "sub/g"}) {
      machine.file("/d/" + name, "X = $(X) " + name);
    }
    machine
        .file("/etc/inc", "X = $(X) inc\ninclude : beside")
        .file("/etc/beside", "X = $(X) beside")
        .command("/bin/gen a b", "X = $(X) command", 0)
        .file("/local", "X = $(X) local\nLOCAL_CONFIG_FILE = $(LOCAL_CONFIG_FILE), /more")
        .file("/more", "X = $(X) more")
        .variable("_condor_x", "$(X) env")
        .set("x", "$(X) set");
    String main =
        "LOCAL_CONFIG_FILE = /local~LOCAL_CONFIG_DIR = /d /absent~X = main~include : /etc/inc~"
            + "include ifexist : /absent~include : /bin/gen a b |~X = $(X) end";
    assertThat(x(machine, main))
        .isEqualTo("main inc beside command end 10-a 9-b B a c.bak local more env set");
  }

  @Test
  void aCommandsCacheIsReadInItsPlace() throws InputException {
    Setups machine = new Setups().command("/gen", "X = fresh", 0);
    assertThat(x(machine, "include command into /cache : /gen")).isEqualTo("fresh");
    assertThat(x(machine.file("/cache", "X = kept"), "include command into /cache : /gen"))
        .isEqualTo("kept");
  }

  @Test
  void anErrorInAnIncludedFileNamesThatFile() {
    assertThatThrownBy(() -> x(new Setups().file("/inc", "\nwords"), "include : /inc"))
        .hasMessageStartingWith("/inc, line 2: ");
  }

  @Test
  void anOverrideBeatsTheSubsystemsOwnValue() throws InputException {
    assertThat(x(new Setups().set("X", "2"), "STARTD.X = 1")).isEqualTo("2");
  }

  @Test
  void randomChoicesAreSteadyAndCoverTheirRange() throws InputException {
    Configuration configuration =
        new Setups().configuration("X =" + " $RANDOM_INTEGER(0,8,2)".repeat(100));
    String value = configuration.value("X").orElseThrow();
    assertThat(configuration.value("X")).contains(value);
    assertThat(new HashSet<>(Words.split(value))).isEqualTo(Set.of("0", "2", "4", "6", "8"));
  }

  @Test
  void commandLinesHaveAPlainAndAQuotedForm() throws InputException {
    Place place = Place.of("here");
    assertThat(Words.arguments("a 'b c'", place)).containsExactly("a", "'b", "c'");
    assertThat(Words.arguments("\"a 'b c' '' 'it''s' \"\"q\"\"\"", place))
        .containsExactly("a", "b c", "", "it's", "\"q\"");
    assertThatThrownBy(() -> Words.arguments("\"a 'b\"", place)).hasMessageContaining("not closed");
  }
}
