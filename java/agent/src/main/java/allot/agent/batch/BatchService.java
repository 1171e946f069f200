package allot.agent.batch;

import allot.agent.engine.Engine;
import allot.agent.spawn.Spawner;
import java.util.Optional;

/** The parts that serve submitted jobs. */
public record BatchService(
    StoredQueue queue, Submissions submissions, QueueCommands commands, QueueQueries queries) {
  /** Joins the queue to the engine, before any job is adopted. */
  public static BatchService of(
      Engine engine, StoredQueue queue, Spawner spawner, Optional<String> warning) {
    BatchDispatcher dispatcher = new BatchDispatcher(engine, queue, spawner);
    engine.addHook(dispatcher);
    engine.services().health().faults().addSource(queue::faults);
    return new BatchService(
        queue,
        new Submissions(engine, queue, warning),
        new QueueCommands(engine, queue, dispatcher),
        new QueueQueries(engine, queue));
  }
}
