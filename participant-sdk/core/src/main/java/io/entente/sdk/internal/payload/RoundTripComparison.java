package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one value with what was read from its JSON, field by field. It cannot go by {@code
 * equals}, which many classes lack and entities base on their id. Its messages show no values,
 * since those may be secret.
 */
final class RoundTripComparison {
  private static final String CHANGES =
      "would arrive with another value; if the mapper skips the field, annotate it with"
          + " @JsonProperty; otherwise make the mapper write and read all of it, as the default"
          + " mapper does for a record; use @JsonIgnore only if it need not be sent";

  private final StateFields fields;
  private final String root;

  /** The objects that are being compared further up, which a cycle comes back to. */
  private final IdentityHashMap<Object, Object> open = new IdentityHashMap<>();

  /** Its path grows on the way out, so that equal values cost no text. */
  private record Difference(String path, String problem) {
    static @Nullable Difference under(Object step, @Nullable Difference inner) {
      return inner == null
          ? null
          : new Difference(step + (inner.path.isEmpty() ? "" : "." + inner.path), inner.problem);
    }
  }

  RoundTripComparison(StateFields fields, String root) {
    this.fields = fields;
    this.root = root;
  }

  void requireSame(Object sent, @Nullable Object arrived) throws PayloadException {
    Difference found = element(sent, arrived, Set.of());
    if (found != null) {
      throw PayloadException.at(root, found.path, found.problem);
    }
  }

  /**
   * An untyped map or list is a JSON document, and JSON has one kind of number. So there a number
   * need only keep its value, while in a field it must keep its class too.
   */
  private @Nullable Difference element(
      @Nullable Object sent, @Nullable Object arrived, Set<String> ignored) {
    return sent instanceof Number one
            && arrived instanceof Number other
            && one.getClass() != other.getClass()
            && PayloadClasses.isJdk(one.getClass())
            && isSameNumber(one, other)
        ? null
        : compare(sent, arrived, ignored);
  }

  private static boolean isSameNumber(Number one, Number other) {
    try {
      return new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString())) == 0;
    } catch (NumberFormatException notFinite) {
      return one.toString().equals(other.toString());
    }
  }

  private @Nullable Difference compare(
      @Nullable Object sent, @Nullable Object arrived, Set<String> ignored) {
    if (sent == null || arrived == null) {
      return changedUnless(isNothing(sent) && isNothing(arrived));
    } else if (sent instanceof JsonNode one && arrived instanceof JsonNode other) {
      return changedUnless(one.equals(RoundTripComparison::compareNodes, other));
    } else if (sent instanceof Collection<?> one && arrived instanceof Collection<?> other) {
      Difference found = collections(one, other, ignored);
      return found != null ? found : addedFields(sent, arrived);
    } else if (sent instanceof Map<?, ?> one && arrived instanceof Map<?, ?> other) {
      Difference found = maps(one, other, ignored);
      return found != null ? found : addedFields(sent, arrived);
    }
    return single(sent, arrived, ignored);
  }

  private @Nullable Difference single(Object sent, Object arrived, Set<String> ignored) {
    if (sent instanceof Date one && arrived instanceof Date other) {
      return changedUnless(isSameTime(one, other));
    } else if (sent instanceof Map.Entry<?, ?> one && arrived instanceof Map.Entry<?, ?> other) {
      Difference found = compare(one.getKey(), other.getKey(), ignored);
      return found != null ? found : element(one.getValue(), other.getValue(), ignored);
    } else if (sent.getClass() != arrived.getClass()) {
      return otherClass(sent, arrived);
    } else if (sent instanceof Optional<?> one) {
      return compare(one.orElse(null), ((Optional<?>) arrived).orElse(null), ignored);
    } else if (sent instanceof AtomicReference<?> one) {
      return compare(one.get(), ((AtomicReference<?>) arrived).get(), ignored);
    } else if (sent instanceof byte[] bytes) {
      return changedUnless(Arrays.equals(bytes, (byte[]) arrived));
    } else if (sent.getClass().isArray()) {
      return inOrder(elements(sent), elements(arrived), ignored);
    } else if (sent instanceof Enum<?> || PayloadClasses.isJdk(sent.getClass())) {
      return changedUnless(isSameValue(sent, arrived));
    }
    // A class with a serializer of its own knows best which of its fields count.
    return !fields.isBean(sent.getClass()) && sent.equals(arrived)
        ? null
        : objects(sent, arrived, ignored);
  }

  private static @Nullable Difference changedUnless(boolean same) {
    return same ? null : new Difference("", CHANGES);
  }

  private static Difference otherClass(Object sent, Object arrived) {
    return new Difference(
        "",
        "is a "
            + sent.getClass().getName()
            + ", and would arrive as a "
            + arrived.getClass().getName()
            + "; declare the type that it has, convert it before you send it, or annotate its base"
            + " type with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
  }

  /** JSON has one null for all of these. */
  private static boolean isNothing(@Nullable Object value) {
    return value == null
        || Optional.empty().equals(value)
        || (value instanceof JsonNode node && node.isNull());
  }

  /** Only whether it gives zero counts. A node that wraps an object or bytes is just their JSON. */
  private static int compareNodes(JsonNode sent, JsonNode arrived) {
    if (sent.isNumber() && arrived.isNumber()) {
      return isSameNumber(sent.numberValue(), arrived.numberValue()) ? 0 : 1;
    }
    boolean same = sent.isPojo() || sent.isBinary() || sent.asText().equals(arrived.asText());
    return same ? 0 : 1;
  }

  /** A java.sql.Date stands for a day, and a Time for a time of day, whatever else they hold. */
  @SuppressWarnings("JavaUtilDate") // Users' classes have them.
  private static boolean isSameTime(Date sent, Date arrived) {
    if (sent instanceof java.sql.Date && arrived instanceof java.sql.Date) {
      return sent.toString().equals(arrived.toString());
    } else if (sent instanceof java.sql.Time && arrived instanceof java.sql.Time) {
      return sent.toString().equals(arrived.toString()) && sent.getTime() % 1000 == 0;
    }
    return sent.getTime() == arrived.getTime() && nanosInMilli(sent) == nanosInMilli(arrived);
  }

  private static int nanosInMilli(Date time) {
    return time instanceof Timestamp fine ? fine.getNanos() % 1_000_000 : 0;
  }

  /** The text comes first for AtomicLong, which has no equals, and URL, whose equals asks DNS. */
  private static boolean isSameValue(Object sent, Object arrived) {
    if (sent instanceof Calendar one && arrived instanceof Calendar other) {
      return one.compareTo(other) == 0 && one.getTimeZone().hasSameRules(other.getTimeZone());
    } else if (sent instanceof String || sent instanceof Enum<?>) {
      return sent.equals(arrived);
    }
    return sent.toString().equals(arrived.toString()) || sent.equals(arrived);
  }

  private static List<@Nullable Object> elements(Object array) {
    return IntStream.range(0, Array.getLength(array))
        .<@Nullable Object>mapToObj(i -> Array.get(array, i))
        .toList();
  }

  private @Nullable Difference collections(
      Collection<?> sent, Collection<?> arrived, Set<String> ignored) {
    Difference found = inOrder(sent, arrived, ignored);
    if (found == null
        || sent.size() != arrived.size()
        || !(arrived instanceof Set<?>)
        || arrived instanceof SortedSet<?>) {
      return found;
    }
    // Equal elements are looked up, so that only those without an equals cost a search.
    Map<@Nullable Object, @Nullable Object> byEquals = new HashMap<>();
    arrived.forEach(each -> byEquals.put(each, each));
    for (Object each : sent) {
      Collection<?> candidates =
          byEquals.containsKey(each) ? Collections.singleton(byEquals.get(each)) : arrived;
      if (candidates.stream().noneMatch(other -> element(each, other, ignored) == null)) {
        return found;
      }
    }
    return null;
  }

  private @Nullable Difference inOrder(
      Collection<?> sent, Collection<?> arrived, Set<String> ignored) {
    if (sent.size() != arrived.size()) {
      return changedUnless(false);
    }
    Iterator<?> others = arrived.iterator();
    int index = 0;
    for (Object each : sent) {
      Difference found = element(each, others.next(), ignored);
      if (found != null) {
        return Difference.under(index, found);
      }
      index++;
    }
    return null;
  }

  private @Nullable Difference maps(Map<?, ?> sent, Map<?, ?> arrived, Set<String> ignored) {
    if (arrived instanceof SortedMap<?, ?> && sent instanceof SortedMap<?, ?>) {
      return inOrder(sent.entrySet(), arrived.entrySet(), ignored);
    }
    for (Map.Entry<?, ?> entry : sent.entrySet()) {
      Object key = entry.getKey();
      // A mapper may leave null values out.
      if (entry.getValue() != null && !arrived.containsKey(key)) {
        return inOrder(sent.entrySet(), arrived.entrySet(), ignored);
      }
      Difference found = element(entry.getValue(), arrived.get(key), ignored);
      if (found != null) {
        return Difference.under(String.valueOf(key), found);
      }
    }
    // A setter may add the entries to the receiver's defaults.
    long kept = sent.keySet().stream().filter(arrived::containsKey).count();
    return changedUnless(arrived.size() <= kept);
  }

  /** JSON keeps only the elements of a class such as {@code Page extends ArrayList}. */
  private @Nullable Difference addedFields(Object sent, Object arrived) {
    Class<?> base = sent.getClass();
    while (!PayloadClasses.isJdk(base)) {
      base = base.getSuperclass();
    }
    if (base == Object.class
        || Modifier.isAbstract(base.getModifiers())
        || sent.getClass() != arrived.getClass()) {
      return null;
    }
    return objects(sent, arrived, Set.of());
  }

  private @Nullable Difference objects(Object sent, Object arrived, Set<String> ignored) {
    if (open.put(sent, arrived) != null) {
      return null;
    }
    try {
      for (StateFields.State state : fields.of(sent.getClass())) {
        String name = state.field().getName();
        Difference found =
            ignored.contains(name)
                ? null
                : compare(
                    state.field().get(sent), state.field().get(arrived), state.ignoredInside());
        if (found != null) {
          return Difference.under(name, found);
        }
      }
      return null;
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field had been made accessible", e);
    } finally {
      open.remove(sent);
    }
  }
}
