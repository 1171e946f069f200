package allot.core.config;

import java.util.Map;

/** The templates that yield a machine to its owner, by keyboard, load or time of day. */
final class DesktopTemplates {
  static final String NEVER_SUSPEND =
      """
      SUSPEND = False
      WANT_SUSPEND = False
      CONTINUE = True
      WANT_VACATE = True
      KILL = False
      """;

  private static final String LOAD =
      """
      NonCondorLoadAvg = (LoadAvg - CondorLoadAvg)
      CpuBusy = ($(NonCondorLoadAvg) >= $(HighLoad))
      CpuIdle = ($(NonCondorLoadAvg) <= $(BackgroundLoad))
      """;

  private static final String FRAGMENTS =
      LOAD
          + """
          KeyboardBusy = (KeyboardIdle < $(MINUTE))
          KeyboardNotBusy = ($(KeyboardBusy) == False)
          ConsoleBusy = (ConsoleIdle  < $(MINUTE))
          MachineBusy = ($(CpuBusy) || $(KeyboardBusy))
          JustCPU = ($(CpuBusy) && $(KeyboardNotBusy))
          ActivationTimer = ifThenElse(JobStart =!= UNDEFINED, (time() - JobStart), 0)
          PolicyExprFragments = 1
          """;

  private static final String OWNER =
      """
      IS_OWNER = (START =?= False)
      MaxJobRetirementTime = 0
      """;

  /** The classic policy, with a hole for a prefix on the names that it sets. */
  private static final String SUSPENDING =
      """
      if !defined PolicyExprFragments
        use FEATURE : Policy_Expr_Fragments
      endif
      CpuBusyTimer = IfThenElse(CpuBusyValue is 1, time() - CpuBusyTime, 0)
      <p>START = ((KeyboardIdle > $(StartIdleTime)) && \\
        ( $(CpuIdle) || (State != "Unclaimed" && State != "Owner")) )
      <p>PREEMPT = (((Activity == "Suspended") && ($(ActivityTimer) > $(MaxSuspendTime))) || \\
        (SUSPEND && (WANT_SUSPEND == False)))
      <p>SUSPEND = ($(KeyboardBusy) || ( ($(CpuBusyTimer) > 120) && $(ActivationTimer) > 90))
      <p>CONTINUE = ($(CpuIdle) && ($(ActivityTimer) > 10) && (KeyboardIdle > $(ContinueIdleTime)))
      <p>WANT_SUSPEND = ($(SmallJob) || $(KeyboardNotBusy) || $(IsVanilla) ) && ( $(SUSPEND))
      <p>WANT_VACATE = $(ActivationTimer) > 600 || $(IsVanilla)
      <p>KILL = False
      """;

  private static final String HOURS =
      """
      WorkdayBeginHour = <from>
      WorkdayEndHour = <to>
      WorkdayBeginMinuteStartJobs = ($(WorkdayBeginHour))*60 - 29.5
      WorkdayBeginMinuteStopJobs = ($(WorkdayBeginHour))*60 - 9.5
      WorkdayEndMinute = ($(WorkdayEndHour))*60 + 0.5
      WorkweekFirstDay = <firstDay>
      WorkweekLastDay = <lastDay>
      RunJobsHours = ClockMin < $INT(WorkdayBeginMinuteStartJobs) || ClockMin > $INT(WorkdayEndMinute)
      NoJobsHours = ClockMin > $INT(WorkdayBeginMinuteStopJobs) && ClockMin < $INT(WorkdayEndMinute)
      if defined WorkweekFirstDay
        IsWeekend = ClockDay < $INT(WorkweekFirstDay) || ClockDay > $INT(WorkweekLastDay)
        IsWorkday = ClockDay >= $INT(WorkweekFirstDay) && ClockDay <= $INT(WorkweekLastDay)
        RunJobsHours = $(IsWeekend) || $(RunJobsHours)
        NoJobsHours = $(IsWorkday) && $(NoJobsHours)
      endif
      RunJobsHours = ($(RunJobsHours))
      NoJobsHours = ($(NoJobsHours))
      """;

  private static final String WHEN_IDLE =
      """
      WorkingHours = <hours>
      if defined WorkingHours
        use FEATURE : Policy_Hours_To_Start(<hours>)
      endif
      CpuBusyTimer = (CpuBusyValue * (time() - CpuBusyTime))
      PreemptKeyboardIdleTime = 60
      PreemptCpuBusyTime = 120
      START = (KeyboardIdle > $(StartIdleTime)) && $(CpuIdle)
      PREEMPT = (KeyboardIdle < $(PreemptKeyboardIdleTime)) || \\
        ($(CpuBusyTimer) > $(PreemptCpuBusyTime))
      if defined RunJobsHours
        START = ($(START)) || ($(RunJobsHours))
        PREEMPT = ($(PREEMPT)) && ($(NoJobsHours))
      endif
      """;

  private static final String AFTER_HOURS =
      """
      use FEATURE : Policy_Hours_To_Start(<hours>)
      START = $(RunJobsHours)
      PREEMPT = $(NoJobsHours)
      """;

  static final Map<String, String> FEATURES =
      Map.of(
          "Policy_Expr_Fragments", FRAGMENTS,
          "Policy_Hours_To_Start(from=8, to=12+5, firstDay=, lastDay=5)", HOURS,
          "UWCS_Desktop_Policy_Values", SUSPENDING.replace("<p>", "UWCS_"));

  static final Map<String, String> POLICIES =
      Map.of(
          "Desktop", SUSPENDING.replace("<p>", "") + OWNER,
          "UWCS_Desktop", "use FEATURE : UWCS_Desktop_Policy_Values\nuse POLICY : Desktop",
          "Desktop_Hours(hours...=)", LOAD + AFTER_HOURS + NEVER_SUSPEND + OWNER,
          "Desktop_Idle(hours...=)", LOAD + WHEN_IDLE + NEVER_SUSPEND + OWNER);

  private DesktopTemplates() {}
}
