package allot.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageReportTest {
  private static List<String> report(String changes) throws SyntaxException {
    ClassAd usual =
        ClassAd.parse(
            "[ClusterId = 7; RemoteHost = \"slot1_7@n1\"; WaitTime = 65; CpusProvisioned = 8;"
                + " MemoryProvisioned = 16384; RemoteWallClockTime = 754.2; RemoteUserCpu = 1433.0;"
                + " CpusUsage = 1.9; MemoryUsage = 1100; EndCause = \"exited\"; ExitCode = 0]");
    return UsageReport.of(usual.toBuilder().putAll(ClassAd.parse("[" + changes + "]")).build(), 0);
  }

  @Test
  void useStandsBesideTheGrantWithCacheApart() throws SyntaxException {
    assertThat(report("CacheUsage = 2048; GPUsAverageUsage = 0.5; GPUsMemoryUsage = 4096"))
        .containsExactly(
            "job 7 ran 12m34s in slot1_7, after waiting 1m5s",
            "  CPU     23m53s, on average 1.90 of its 8 CPUs",
            "  memory  at most 1100 MiB of its 16 GiB, not counting 2 GiB of file cache",
            "  GPU     on average 50% of a card, and at most 4 GiB of GPU memory",
            "next time, ask for: -c 3 -m 1536M -t 20m");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CpusUsage = 7.99 | -c 8 ",
        "CpusUsage = 0.0 | -c 1 ",
        "RemoteWallClockTime = 0.2 | -c 8 -m 1536M -t 1m",
        "MemoryUsage = 1 | -m 32M",
        "MemoryUsage = 16000 | -m 20G",
        "MemoryUsage = 1100; MemoryProvisioned = 1400 | -m 1400M",
        "RemoteWallClockTime = 30000.0 | -t 13h",
        "OutOfMemory = true | more memory: -m 32G",
        "OutOfMemory = true; MemoryShortage = true | run it again as it is",
        "EndCause = \"time_limit\"; MaxRuntime = 1800 | more time: -t 1h",
        "ExitCode = 1 | did not succeed",
        "EndCause = \"cancelled\" | did not succeed"
      })
  void theAdviceFollowsTheRun(String changes, String advice) throws SyntaxException {
    List<String> lines = report(changes);
    assertThat(lines.get(lines.size() - 1)).contains(advice);
  }
}
