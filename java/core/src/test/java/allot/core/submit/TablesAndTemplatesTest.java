package allot.core.submit;

import static allot.core.submit.Requests.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a row names no difference, condor_submit 25.7.2 gave the same. */
class TablesAndTemplatesTest {
  private final Map<String, String> files =
      new HashMap<>(
          Map.of(
              "t.csv", "a, b\n1 x , 2 y \n3,4,5\n,7\n",
              "saved.csv", "\ufeff\"a\",b,,\r\n\"1,\"\"x\",2,,\r\n\r\n,,,\r\n",
              "t.semi", "a;b\n1,x;2\n",
              "t.tsv", "a\tb\n\t2 y\n",
              "plain", "1 2 3\n",
              "table", "1 2\n",
              "Args", "a = $(0)/$(1)/$(2?)/$(0#)/$(2+)/$(3)/$(3:x)",
              "Later", "b = $(1:$(mine))",
              "Loop", "use template : Loop"));
  private final FakeEnvironment world = new FakeEnvironment(files);

  private String values(String text) throws InputException {
    return world.submit("shell = $(a:)|$(b:)\n" + text.replace(" ;; ", "\n")).jobs().stream()
        .map(job -> "[" + job.launch().arguments().get(1) + "]")
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          queue from table t.csv                           # [1 x|2 y][3|4,5][|7]
          queue b,a from TABLE t.csv                       # [1 x|2 y][3|4,5][|7]
          queue from table [1:2] t.csv                     # [3|4,5]
          queue 2 from [2:] table t.csv                    # [|7][|7]
          queue a,b from table(skip=1) t.csv               # [1 x|2 y][3|4,5][|7]
          queue a,b from table(header=none) [:1] t.csv     # [a|b]
          queue from table(header=0,sep=;) t.semi          # [1,x|2]
          queue a,b from table(standard) plain             # [1|2 3]
          queue from table ( ;; a,b ;; 1 x,2 ;; )          # [1 x|2]
          queue a,b from table                             # [1|2]
          use template : Args(p, q r) ;; queue             # [p, q r/p/1/2/q r//x|]
          use TEMPLATE:args, Later ;; mine = m ;; queue    # [//0/0///x|m]
          """)
  void itIsReadAsHtcondorReadsIt(String text, String values) throws InputException {
    assertThat(values(text)).isEqualTo(values);
  }

  @Test
  void aSpreadsheetsFileGivesItsCells() throws InputException {
    assertThat(values("queue from table saved.csv")).isEqualTo("[1,\"x|2]");
    assertThat(values("queue from table(sep=tab) t.tsv")).isEqualTo("[|2 y]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          queue from table t.semi               # t.semi, line 1: 'a;b' is the table's header
          queue x,y from table t.csv            # header=none
          queue from table(bogus) t.csv         # 'bogus' is not an option of a table
          queue from table ( ;; a,A ;; )        # all different
          queue from table ( ;; a ;; "1 ;; )    # a quoted cell is not closed
          use template : Absent ;; queue        # line 2: 'Absent' is not a template; this machine
          use feature : GPUs ;; queue           # write use template : NAME
          use template : Loop ;; queue          # include itself
          include into c : t.csv ;; queue       # [command [into FILE]]
          """)
  void aMistakeIsNamed(String text, String cause) {
    refusal(() -> values(text)).contains(cause);
  }

  @Test
  void aCommandsOutputIsKeptAndUsedAgain() throws InputException {
    assertThat(values("n = C ;; include command into $(n).sub : a=1 ;; queue")).isEqualTo("[1|]");
    assertThat(files).containsEntry("C.sub", "a=1");
    assertThat(values("include command into C.sub : a=2 ;; queue")).isEqualTo("[1|]");
  }

  @Test
  void priorityRetriesAndHoldGoInTheAd() throws InputException {
    Submission submission =
        world.submit("cmd = a\npriority = -3\nmax_retries = 1+1\nhold = 1\nqueue");
    Request request = Requests.file(String.join("\n", submission.jobs().get(0).request()));

    assertThat(submission.warnings()).isEmpty();
    assertThat(request.warnings()).isEmpty();
    assertThat(Requests.attributes(request))
        .contains("JobPrio=-3", "JobMaxRetries=2", "JobStatus=5");
  }
}
