package io.entente.undo.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Seeded choices. */
final class SeededChoices {
  private final Random random;

  SeededChoices(long seed) {
    // The first numbers of neighbouring seeds are alike.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  <T> T among(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  String of(String... choices) {
    return choices[below(choices.length)];
  }

  /** At least one and at most so many, in any order. */
  <T> List<T> some(List<T> choices, int most) {
    List<T> all = new ArrayList<>(choices);
    Collections.shuffle(all, random);
    return all.subList(0, 1 + below(Math.min(most, all.size())));
  }

  long seed() {
    return random.nextLong();
  }
}
