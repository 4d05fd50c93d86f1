package io.entente.spring.internal.startup.flow;

import org.jspecify.annotations.Nullable;

/** What a call may run. */
public sealed interface Callee {
  /**
   * A method of the application.
   *
   * @param type the receiver's class, or the class of a static method
   * @param proxied whether the call goes through Spring's proxy
   */
  record Body(CallFrame frame, Class<?> type, boolean proxied) implements Callee {}

  /** The call that a lambda or a method reference stands for. */
  record Forward(CallSite call) implements Callee {}

  /** Code that is not read: a library's, a generated proxy's, or that of an unknown object. */
  record Unread(@Nullable AbstractValue receiver) implements Callee {}
}
