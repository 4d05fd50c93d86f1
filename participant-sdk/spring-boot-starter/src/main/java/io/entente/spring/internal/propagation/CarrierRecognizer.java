package io.entente.spring.internal.propagation;

/** Recognizes the objects of one kind that take the transaction along. */
public interface CarrierRecognizer {
  /** Whether this executor, HTTP client or {@code feign.Client} carries the transaction. */
  boolean carries(Object candidate);
}
