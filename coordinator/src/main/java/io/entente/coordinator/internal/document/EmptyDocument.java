package io.entente.coordinator.internal.document;

/** A body with no fields. */
public record EmptyDocument() {}
