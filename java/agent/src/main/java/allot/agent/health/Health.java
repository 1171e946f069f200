package allot.agent.health;

import allot.classad.ClassAd;
import allot.classad.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the parts of the agent want {@code allot doctor} to say. Any thread may add to it. */
public final class Health {
  /** One list of sentences. */
  public static final class Sentences {
    private final Map<String, String> standing = new ConcurrentSkipListMap<>();
    private final List<Supplier<List<String>>> sources = new CopyOnWriteArrayList<>();

    private Sentences() {}

    /** Says this until it is withdrawn, or replaced under the same key. */
    public void put(String key, String sentence) {
      standing.put(key, sentence);
    }

    public void withdraw(String key) {
      standing.remove(key);
    }

    /** The source is asked at each question, on the loop's thread, so it must not block. */
    public void addSource(Supplier<List<String>> source) {
      sources.add(source);
    }

    public List<String> all() {
      List<String> all = new ArrayList<>(standing.values());
      sources.forEach(source -> all.addAll(source.get()));
      return all;
    }
  }

  private final Sentences faults = new Sentences();
  private final Sentences notes = new Sentences();
  private Consumer<Runnable> refresh = Runnable::run;

  /** Names what brings slow measurements up to date, and then runs its argument. On the loop. */
  public void refreshWith(Consumer<Runnable> action) {
    refresh = action;
  }

  public void afterRefresh(Runnable then) {
    refresh.accept(then);
  }

  /** What stops jobs or keeps resources from them. Each sentence ends with its cure. */
  public Sentences faults() {
    return faults;
  }

  /** What is only worth a mention. */
  public Sentences notes() {
    return notes;
  }

  public ClassAd.Builder addTo(ClassAd.Builder ad) {
    return ad.put("Faults", Value.ofTexts(faults.all())).put("Notes", Value.ofTexts(notes.all()));
  }
}
