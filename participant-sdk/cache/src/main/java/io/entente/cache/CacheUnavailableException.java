package io.entente.cache;

/**
 * Redis did not confirm a put, a delete, or a strict write's mark. Such a write has not run, and
 * may be tried again.
 */
public final class CacheUnavailableException extends RuntimeException {
  CacheUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
