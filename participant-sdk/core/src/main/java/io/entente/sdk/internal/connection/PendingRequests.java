package io.entente.sdk.internal.connection;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusalCodes;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The requests that have no response yet, and when to send each again. Event loop only. */
final class PendingRequests {
  private static final long RESEND_NANOS = MILLISECONDS.toNanos(100);

  private final Map<Long, Question> questions = new LinkedHashMap<>();
  private final long patienceNanos;
  private long lastId;

  /** When a question is sent again. */
  enum Resend {
    /** After a refusal that may pass, and on each new connection. */
    ALWAYS,
    /** After such a refusal alone. */
    ON_THIS_CONNECTION,
    NEVER,
    /** Never, but it waits for a connection. Once it has left, only its response tells its fate. */
    WAITS_ONCE;

    boolean needsConnection() {
      return this == ON_THIS_CONNECTION || this == NEVER;
    }
  }

  /** One request, on its way through any number of connections. */
  static final class Question {
    final CompletableFuture<Response> response = new CompletableFuture<>();
    private final Message message;
    private final long waitNanos;
    final Resend resend;
    private final long askedAt = System.nanoTime();

    /** Whether a copy went out on a connection that was lost, and so may yet be acted on. */
    private boolean inDoubt;

    private boolean sent;
    private long notBefore = askedAt;
    private @Nullable String lastRefusal;

    Question(Message message, long waitMs, Resend resend) {
      this.message = message;
      this.waitNanos = MILLISECONDS.toNanos(waitMs);
      this.resend = resend;
    }

    /**
     * A refusal of this copy says nothing about one that left under other limits or another token.
     */
    void refuse(Response.Refusal refusal) {
      response.completeExceptionally(
          new RefusedException(inDoubt ? ErrorCode.UNAVAILABLE : refusal.code(), refusal.detail()));
    }

    void giveUp(String cause) {
      boolean mayHaveRun = resend == Resend.WAITS_ONCE && (sent || inDoubt);
      response.completeExceptionally(
          new RefusedException(mayHaveRun ? ErrorCode.CALL_FAILED : ErrorCode.UNAVAILABLE, cause));
    }
  }

  PendingRequests(Duration patience) {
    patienceNanos = patience.toNanos();
  }

  /** Any thread may ask, and gets a recent number. */
  int size() {
    return questions.size();
  }

  void add(Question question, @Nullable Wire wire) {
    if (wire == null && question.resend.needsConnection()) {
      question.giveUp("not connected");
      return;
    }
    long id = ++lastId;
    questions.put(id, question);
    if (wire != null) {
      question.sent = true;
      wire.send(id, question.message);
    }
  }

  void answered(long id, Response response) {
    Question question = questions.get(id);
    if (question == null) {
      return;
    }
    if (!(response instanceof Response.Refusal refusal)) {
      questions.remove(id);
      question.response.complete(response);
    } else if (question.resend != Resend.NEVER
        && question.resend != Resend.WAITS_ONCE
        && (refusal.code() == ErrorCode.UNAVAILABLE
            || (RefusalCodes.turnsAway(refusal.code()) && question.inDoubt))) {
      // Such a refusal promises that nothing began, which one copy cannot promise for another.
      question.sent = false;
      question.notBefore = System.nanoTime() + RESEND_NANOS;
      question.lastRefusal = refusal.detail();
    } else if (refusal.code() == ErrorCode.FORBIDDEN || refusal.code() == ErrorCode.OTHER) {
      // A cause that this release does not know may hold for this copy alone, too.
      unsendable(id, refusal);
    } else {
      questions.remove(id);
      question.response.completeExceptionally(
          new RefusedException(refusal.code(), refusal.detail()));
    }
  }

  void unreadable(long id, String why) {
    Question question = questions.get(id);
    boolean plain = question != null && question.resend == Resend.WAITS_ONCE;
    answered(id, new Response.Refusal(plain ? ErrorCode.CALL_FAILED : ErrorCode.UNAVAILABLE, why));
  }

  void unsendable(long id, Response.Refusal refusal) {
    Question question = questions.remove(id);
    if (question != null) {
      question.refuse(refusal);
    }
  }

  /** Ends every question, while there is no connection. */
  void refuseUnsent(Response.Refusal refusal) {
    List<Question> all = List.copyOf(questions.values());
    questions.clear();
    all.forEach(question -> question.refuse(refusal));
  }

  void connectionLost(String cause) {
    for (Question question : questions.values()) {
      question.inDoubt |= question.sent;
      question.sent = false;
      question.lastRefusal = null;
    }
    giveUp(
        question ->
            question.resend.needsConnection()
                || (question.resend == Resend.WAITS_ONCE && question.inDoubt),
        cause);
  }

  /** Gives up on what is overdue, with {@code silence} as the cause, and sends what is unsent. */
  void review(@Nullable Wire wire, String silence) {
    long now = System.nanoTime();
    giveUp(
        question ->
            now - question.askedAt > patienceNanos + (question.sent ? question.waitNanos : 0),
        silence);
    if (wire == null) {
      return;
    }
    // A copy, since sending can complete a question and so run code that asks another.
    List<Map.Entry<Long, Question>> due =
        questions.entrySet().stream()
            .filter(each -> !each.getValue().sent && now - each.getValue().notBefore >= 0)
            .toList();
    for (Map.Entry<Long, Question> each : due) {
      each.getValue().sent = true;
      wire.send(each.getKey(), each.getValue().message);
    }
  }

  void giveUp(Predicate<Question> which, String cause) {
    List<Question> lost = new ArrayList<>();
    questions.values().removeIf(question -> which.test(question) && lost.add(question));
    lost.forEach(question -> question.giveUp(requireNonNullElse(question.lastRefusal, cause)));
  }
}
