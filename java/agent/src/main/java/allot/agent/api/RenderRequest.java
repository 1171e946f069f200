package allot.agent.api;

import allot.agent.loop.EventLoop;
import allot.agent.protocol.Client;
import allot.agent.protocol.Message;
import allot.agent.protocol.Renderer;
import allot.classad.ClassAd;
import allot.linux.event.Peer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * A command that a worker runs for a client. Its questions go through the router as that client's
 * own, and the client keeps its user's turn until the command ends.
 */
record RenderRequest(EventLoop loop, Client client, BiConsumer<Client, Message> router) {
  private static final Set<String> READ_ONLY = Set.of("query", "progress", "history");

  void start(Renderer renderer, Message request) {
    loop.offload(
        () -> renderer.render(request, this::ask),
        client::answer,
        error -> client.refuse(error.toString()));
  }

  private Message ask(Message question) {
    if (!READ_ONLY.contains(question.kind())) {
      return Message.refusal("the agent runs only commands that change nothing");
    }
    Question asked = new Question(client, new CompletableFuture<>());
    loop.post(
        () -> {
          if (client.isOpen()) {
            client.whenLost(asked::close);
            router.accept(asked, question);
          } else {
            asked.close();
          }
        });
    return asked.reply().join();
  }

  /** Stands for the client, but hands the answer to the worker. */
  private record Question(Client client, CompletableFuture<Message> reply) implements Client {
    @Override
    public Peer peer() {
      return client.peer();
    }

    @Override
    public boolean isOpen() {
      return client.isOpen();
    }

    @Override
    public void send(Message message) {
      answer(message);
    }

    @Override
    public void answer(Message message) {
      reply.complete(message);
    }

    @Override
    public void putOff(Message message, String reason) {
      refuse(reason);
    }

    @Override
    public void putOff(Message message, String reason, boolean runnable) {
      refuse(reason);
    }

    @Override
    public void close() {
      refuse("the caller has gone");
    }

    @Override
    public void whenLost(Runnable action) {
      throw new UnsupportedOperationException("a question does not wait");
    }

    @Override
    public Optional<String> whyQueueIsFull() {
      return client.whyQueueIsFull();
    }

    @Override
    public void takeWaitingPlace(ClassAd job) {
      throw new UnsupportedOperationException("a question does not wait");
    }

    @Override
    public boolean hasWaited() {
      return false;
    }
  }
}
