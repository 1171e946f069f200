package allot.agent.pool;

import allot.core.InputException;
import allot.core.Text;
import allot.core.pool.Advert;
import allot.core.pool.DrainList;
import allot.core.pool.Entry;
import allot.core.pool.EtcdKeys;
import allot.core.pool.PoolView;
import allot.core.pool.Shape;
import allot.core.pool.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads what the pool's machines have published, and forgets them. Every call blocks. */
record Directory(Store store, EtcdKeys keys) {
  /** Turns the text of a value into what it stands for. */
  interface Reader<T> {
    T read(String machine, String text) throws InputException;
  }

  PoolView view() throws IOException {
    Store.Snapshot all = store.readAll(keys.watched());
    return new PoolView(keys, all.revision(), all.entries());
  }

  /** In the order of their names. One that cannot be read is left out, with a warning. */
  List<Advert> adverts(Predicate<String> wanted, List<String> warnings) throws IOException {
    Reader<Advert> reader = (machine, text) -> Advert.parse(machine, Compression.expand(text));
    return List.copyOf(each(keys.advert(""), wanted, reader, warnings).values());
  }

  /** Those of the machines that are present. */
  SortedMap<String, Shape> shapes() throws IOException {
    Set<String> present =
        each(keys.presence(""), any -> true, (machine, text) -> text, new ArrayList<>()).keySet();
    return each(
        keys.shape(""), present::contains, (machine, text) -> Shape.parse(text), new ArrayList<>());
  }

  private <T> SortedMap<String, T> each(
      String folder, Predicate<String> wanted, Reader<T> reader, List<String> warnings)
      throws IOException {
    SortedMap<String, T> found = new TreeMap<>();
    for (Entry entry : store.readAll(folder).entries()) {
      String machine = entry.key().substring(folder.length());
      try {
        if (wanted.test(machine)) {
          found.put(machine, reader.read(machine, String.valueOf(entry.value())));
        }
      } catch (InputException e) {
        warnings.add("leaving out " + Text.printable(entry.key()) + ": " + e.getMessage());
      }
    }
    return found;
  }

  /** Decides on a new list of draining machines from the present one. */
  interface Edit {
    DrainList apply(DrainList draining) throws IOException, InputException;
  }

  /** Tries until no other machine has written in between, and returns the list as it then is. */
  DrainList editDrains(Edit edit) throws IOException, InputException {
    while (true) {
      Entry entry = store.read(keys.drains());
      DrainList before = entry.value() == null ? DrainList.EMPTY : DrainList.parse(entry.value());
      DrainList after = edit.apply(before);
      if (after.equals(before)
          || replace(entry, Transaction.Change.put(entry.key(), after.text()))) {
        return after;
      }
    }
  }

  /** Returns false, and changes nothing, if the key is no longer as it was read. */
  boolean replace(Entry read, Transaction.Change change) throws IOException {
    return store
        .commit(Transaction.of(new Transaction.Unchanged(read.key(), read.revision()), change))
        .succeeded();
  }

  /** The machine of this name, in any letter case. */
  static String named(String name, PoolView view) throws InputException {
    SortedSet<String> machines = view.machines();
    if (machines.contains(name)) {
      return name;
    }
    for (String machine : machines) {
      if (name.equalsIgnoreCase(machine)) {
        return machine;
      }
    }
    throw new InputException(
        "the pool has no machine %s; `allot status --pool` lists those that it has"
            .formatted(Text.quoted(name)));
  }

  /** Drops a silent machine's charges, caps and slots, and returns its name. */
  String forget(String name) throws IOException, InputException {
    PoolView view = view();
    String machine = named(name, view);
    Transaction drop =
        new Transaction(
            List.of(
                new Transaction.Unchanged(keys.presence(machine), 0),
                new Transaction.Unchanged(keys.holdings(machine), view.writtenAt(machine))),
            Stream.of(keys.holdings(machine), keys.advert(machine), keys.shape(machine))
                .map(Transaction.Change::delete)
                .toList());
    if (!view.isPresent(machine)) {
      // This comes first, so that a failure leaves a machine which can be forgotten again.
      editDrains(draining -> draining.without(machine));
    }
    if (!store.commit(drop).succeeded()) {
      throw new InputException(
          machine
              + " is not silent, so its jobs still count; stop its agent, and if it was killed,"
              + " wait for POOL_SILENT_AFTER");
    }
    return machine;
  }
}
