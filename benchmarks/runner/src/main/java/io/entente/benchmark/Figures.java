package io.entente.benchmark;

/** What a scenario has measured. Its components are the JSON that scripts read. */
interface Figures {
  void print();
}
