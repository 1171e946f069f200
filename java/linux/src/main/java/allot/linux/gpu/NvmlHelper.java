package allot.linux.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.core.config.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The child process in which NVML runs. It first says how many cards there are, and then answers
 * {@code describe INDEX}, {@code read UUID BOARD [BUS]} and {@code fault UUID BOARD [BUS]}, until
 * its input ends.
 */
public final class NvmlHelper {
  private NvmlHelper() {}

  /** The one argument is the library. */
  public static void main(String[] arguments) throws IOException {
    BlockingQueue<String> questions = new LinkedBlockingQueue<>();
    new Thread(() -> serve(arguments[0], questions)).start();
    // This thread never enters NVML, so even a helper that hangs goes when its agent does.
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      in.lines().forEach(questions::add);
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private static void serve(String library, BlockingQueue<String> questions) {
    try {
      Nvml nvml = new Nvml(library);
      nvml.require("nvmlInit_v2");
      int[] count = new int[1];
      nvml.require("nvmlDeviceGetCount_v2", count);
      say(ClassAd.builder().put(Wire.COUNT, (long) count[0]).build());
      CardMeter meter = new CardMeter(nvml);
      while (true) {
        say(answer(Words.split(questions.take()), nvml, meter));
      }
    } catch (Nvml.Failure e) {
      say(failure(e.code, e));
    } catch (UnsatisfiedLinkError e) {
      say(failure(Nvml.FUNCTION_NOT_FOUND, e));
    } catch (InterruptedException | RuntimeException e) {
      say(failure(Nvml.NOT_SUPPORTED, e));
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static ClassAd answer(List<String> question, Nvml nvml, CardMeter meter) {
    try {
      String bus = question.size() > 3 ? question.get(3) : "";
      if (question.get(0).equals("read")) {
        return Wire.ofReading(meter.read(question.get(1), question.get(2), bus));
      }
      if (question.get(0).equals("fault")) {
        String fault = new CardFaults(nvml, nvml.card(question.get(2), bus)).first();
        return ClassAd.builder().put(Wire.FAULT, Objects.requireNonNullElse(fault, "")).build();
      }
      int index = Integer.parseInt(question.get(1));
      return Wire.ofCards(
          new CardFacts(nvml, nvml.device("nvmlDeviceGetHandleByIndex_v2", index)).cards(index));
    } catch (Nvml.Failure e) {
      return failure(e.code, e);
    }
  }

  private static ClassAd failure(int code, Throwable cause) {
    // JNA lists every place that it has tried; the second line is what dlopen said.
    String message = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    return ClassAd.builder()
        .put(Wire.CODE, (long) code)
        .put(Wire.FAULT, String.join(" ", message.lines().limit(2).toList()))
        .build();
  }

  private static void say(ClassAd answer) {
    System.out.println("\n" + Wire.MARK + answer);
  }
}
