package allot.linux.gpu;

import allot.core.gpu.Card;
import allot.core.gpu.NvmlSettings;
import allot.core.gpu.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks NVML about every card in turn, and then ends the helper. One thread at a time. */
final class Probe {
  private static final int START = -1;

  /**
   * What one probe found.
   *
   * @param readings by UUID
   * @param failures by the card's place among those that we may use
   */
  record Findings(
      List<Card> cards,
      Map<String, Reading> readings,
      Map<Integer, String> failures,
      NvmlSession.@Nullable Failure ofDriver) {}

  /** By the index that each hung on. A question is not repeated while its helper will not die. */
  private final Map<Integer, NvmlSession> stuck = new HashMap<>();

  private final Driver driver;
  private @Nullable NvmlSession session;
  private int count;

  Probe(Driver driver) {
    this.driver = driver;
  }

  Findings run(NvmlSettings settings) {
    stuck.values().removeIf(helper -> !helper.isAlive());
    List<Card> cards = new ArrayList<>();
    Map<String, Reading> readings = new HashMap<>();
    Map<Integer, String> failures = new HashMap<>();
    try {
      open(settings);
      int ordinal = 0;
      for (int index = 0; index < count; index++) {
        NvmlSession helper = open(settings);
        try {
          requireUnstuck(index);
          List<Card> found = helper.describe(index, ordinal);
          for (Card card : found) {
            readings.put(card.uuid(), helper.read(card));
          }
          cards.addAll(found);
        } catch (NvmlSession.Failure e) {
          if (e.code == Nvml.NO_PERMISSION) {
            // Another engine's filter hides it, and CUDA gives it no number either.
            continue;
          }
          failures.put(ordinal, e.reason());
          if (e.code < 0 && stuck.putIfAbsent(index, helper) == null) {
            session = null;
          }
        }
        ordinal++;
      }
      return new Findings(cards, readings, failures, null);
    } catch (NvmlSession.Failure e) {
      return new Findings(List.of(), Map.of(), Map.of(), e);
    } finally {
      if (session != null) {
        session.close();
        session = null;
      }
    }
  }

  private NvmlSession open(NvmlSettings settings) throws NvmlSession.Failure {
    if (session != null) {
      return session;
    }
    requireUnstuck(START);
    NvmlSession helper = driver.startHelper(settings);
    try {
      count = helper.count();
    } catch (NvmlSession.Failure e) {
      helper.close();
      stuck.put(START, helper);
      throw e;
    }
    session = helper;
    return helper;
  }

  private void requireUnstuck(int index) throws NvmlSession.Failure {
    if (stuck.containsKey(index)) {
      throw new NvmlSession.Failure(
          NvmlSession.Failure.HUNG, "an earlier call to NVML is stuck in the driver");
    }
  }
}
