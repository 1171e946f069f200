package allot.core.machine;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import allot.core.config.Decoder;
import allot.core.config.Words;
import java.util.Optional;
import java.util.function.Consumer;

/** Gathers the lines that one run of a cron script prints into ads. */
public final class CronOutput {
  /** The most text in one ad. */
  public static final int AD_CHARACTERS = 1 << 16;

  private final CronJob job;
  private final Consumer<String> complaints;
  private ClassAd.Builder attributes = ClassAd.builder();
  private ClassAd.Builder selectors = ClassAd.builder();
  private int characters;
  private boolean pending = true;

  /** Lines that are skipped are explained to {@code complaints}. */
  public CronOutput(CronJob job, Consumer<String> complaints) {
    this.job = job;
    this.complaints = complaints;
  }

  /**
   * Takes a line, and returns the ad that it ends, if any.
   *
   * @throws InputException if the ad has grown too large
   */
  public Optional<CronAds.Report> accept(String printed) throws InputException {
    String line = Words.trim(printed);
    if (line.startsWith("-")) {
      String tag = Words.first(Words.trim(line.substring(1)));
      return Optional.of(end(tag.contains(":") ? "" : tag));
    }
    characters += printed.length() + 1;
    if (characters > AD_CHARACTERS) {
      throw new InputException(
          "it printed an ad of more than "
              + AD_CHARACTERS
              + " characters; end each with a line of -");
    }
    try {
      Decoder.requireTextBeforeComment(line, Place.of("its output"));
      AttributeLine.parse(line).ifPresent(this::add);
    } catch (InputException e) {
      complaints.accept("a line is skipped: " + e.getMessage());
    }
    return Optional.empty();
  }

  /** The ad that the script's exit ends. A run that printed nothing gives an empty one. */
  public Optional<CronAds.Report> finish() {
    return pending ? Optional.of(end("")) : Optional.empty();
  }

  private void add(ClassAd.Attribute attribute) {
    pending = true;
    String name = job.prefix() + attribute.name();
    if (CronAds.SELECTORS.stream().anyMatch(attribute.name()::equalsIgnoreCase)) {
      selectors.put(attribute.name(), attribute.expr());
    } else if (KnownAttributes.isTheAgents(name)) {
      complaints.accept(Text.quoted(name) + " is skipped: the agent sets it; use another name");
    } else {
      attributes.put(name, attribute.expr());
    }
  }

  private CronAds.Report end(String tag) {
    CronAds.Report report =
        new CronAds.Report(tag, job.slots(), selectors.build(), attributes.build());
    attributes = ClassAd.builder();
    selectors = ClassAd.builder();
    characters = 0;
    pending = false;
    return report;
  }
}
