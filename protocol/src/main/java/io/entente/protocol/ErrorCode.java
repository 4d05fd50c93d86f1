package io.entente.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/**
 * Why a request was refused. A refused request changes nothing in the log. Later releases may add
 * codes, so give a {@code switch} over them a default.
 */
public enum ErrorCode {
  /** The request is malformed. */
  INVALID,
  /** The request is past a limit on size. */
  TOO_LARGE,
  /** The xid or the branch name is in use with another plan. */
  CONFLICT,
  /** The coordinator has no such transaction or branch. */
  NOT_FOUND,
  /** The transaction has committed, so the request came too late. */
  DECIDED,
  /**
   * The resource is bound to another barrier store than this instance uses, or the store to another
   * coordinator.
   */
  STORE_MISMATCH,
  /**
   * There is no room for new work; try again later. The transaction does not exist, unless the
   * message says that the client has not asked the coordinator.
   */
  OVERLOADED,
  /** An operator's limit has no room for it now. Nothing has begun. */
  LIMITED,
  /** A breaker has cut a failing resource off from new work. Nothing has begun. */
  CUT_OFF,
  /** A plain call has failed, or has had no answer. It may have taken effect. */
  CALL_FAILED,
  /** The request could not be served now. That says nothing about the transaction. */
  UNAVAILABLE,
  /** The two sides share no protocol version, or the other side does not know this request. */
  UNSUPPORTED,
  /** The token is missing, unknown or revoked. */
  UNAUTHENTICATED,
  /** The token does not cover the request, or a URL in it is not allowed. */
  FORBIDDEN,
  /** A cause that only a newer coordinator knows. */
  @JsonEnumDefaultValue
  OTHER
}
