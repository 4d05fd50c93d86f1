package io.entente.coordinator.internal.api.http;

/**
 * Why a POST must not be sent again once it may have reached a leader. Every other request may be.
 */
public enum Unrepeatable {
  /** It would do more than was asked, as an act by conditions would take other transactions. */
  ORDER,
  /** It would run a participant's handler twice. */
  CALL
}
