package io.entente.spring.internal.startup;

import org.jspecify.annotations.Nullable;

/** What a call may run. */
sealed interface Target {
  /**
   * A method of the application.
   *
   * @param type the receiver's class, or the class of a static method
   * @param proxied whether the call goes through Spring's proxy
   */
  record Body(Frame frame, Class<?> type, boolean proxied) implements Target {}

  /** The call that a lambda or a method reference stands for. */
  record Forward(Invocation call) implements Target {}

  /** Code that is not read: a library's, a generated proxy's, or that of an unknown object. */
  record Unread(@Nullable Value receiver) implements Target {}
}
