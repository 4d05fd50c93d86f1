package io.entente.protocol.internal.plan;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The rules that a transaction's graph of branches follows. */
public enum Mode {
  @JsonProperty("tcc")
  TCC,
  @JsonProperty("saga")
  SAGA,
  @JsonProperty("message")
  MESSAGE
}
