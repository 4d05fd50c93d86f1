package io.entente.coordinator.internal.features.rules;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.dispatch.policy.InstanceRule;
import io.entente.coordinator.internal.dispatch.policy.ResourceRules;
import io.entente.coordinator.internal.dispatch.policy.RoutingPolicy;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.monitor.AlertThresholds;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Names;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One version of the rules, checked and made ready for use. It is immutable.
 *
 * <p>The journal keeps the documents themselves, so whatever one release accepts here every later
 * one must. {@link StoredRules} limits the harm where one does not.
 */
public final class RuleBook implements RoutingPolicy {
  public static final RuleBook EMPTY = new RuleBook(new Document(null, null, null, null));
  private static final int MAX_ENTRIES = 1000;

  private final List<LimitRule> limits = new ArrayList<>();
  private final LimitIndex index;
  private final Map<String, ResourceRules> named = new HashMap<>();

  /** The longest first. */
  private final Deque<Map.Entry<String, ResourceRules>> prefixed = new ArrayDeque<>();

  private final List<InstanceRule> instances = new ArrayList<>();
  private final Document document;

  /**
   * As people write it. Component names are the field names.
   *
   * @param resources by a name, an origin, or a prefix and *
   */
  record Document(
      @Nullable List<LimitRule.@Nullable Document> limits,
      @Nullable Map<String, ResourceRules.@Nullable Document> resources,
      @Nullable List<InstanceRule.@Nullable Document> instances,
      AlertThresholds.@Nullable Document alerts) {}

  private RuleBook(Document document) {
    readLimits(FieldChecks.list("limits", document.limits));
    index = new LimitIndex(limits);
    readResources(requireNonNullElse(document.resources, Map.of()));
    List<InstanceRule.Document> given = FieldChecks.list("instances", document.instances);
    checkSize("instances", given.size());
    given.forEach(each -> instances.add(each.check("instances[" + instances.size() + "]")));
    this.document = document;
    thresholds(new AlertThresholds(Set.of(), 1, 1, 1, 0, 1, 1)); // Only to refuse what is wrong.
  }

  /** Reads a document whole, or refuses it by its first wrong field. */
  public static RuleBook read(DocumentCodec documents, Json content) {
    return new RuleBook(documents.read(content.bytes(), Document.class));
  }

  /** The document as the journal keeps it, with each value of its field's type. */
  public Json content(DocumentCodec documents) {
    return documents.write(document);
  }

  private void readLimits(List<LimitRule.Document> given) {
    checkSize("limits", given.size());
    Map<LimitRule.Scope, String> places = new HashMap<>();
    for (LimitRule.Document each : given) {
      String at = "limits[" + limits.size() + "]";
      LimitRule limit = each.check(at);
      String earlier = places.put(limit.scope(), at);
      if (earlier != null) {
        throw FieldChecks.wrong(
            at, "limits " + limit.scope() + ", as " + earlier + " does; make them one");
      }
      limits.add(limit);
    }
  }

  /** From the widest pattern to the narrowest, so that each can build on those that cover it. */
  private void readResources(Map<String, ResourceRules.@Nullable Document> given) {
    checkSize("resources", given.size());
    List<String> keys = new ArrayList<>(given.keySet());
    keys.sort(
        Comparator.comparingInt(
            key -> ResourcePatterns.isPrefix(key) ? key.length() : Integer.MAX_VALUE));
    for (String key : keys) {
      String at = "resources." + key;
      String pattern = ResourcePatterns.check(at, key);
      ResourceRules rules = FieldChecks.required(at, given.get(key)).check(at, byPrefix(pattern));
      if (ResourcePatterns.isPrefix(pattern)) {
        prefixed.push(Map.entry(pattern, rules));
      } else if (named.put(pattern, rules) != null) {
        throw FieldChecks.wrong(at, "names " + pattern + " a second time");
      }
    }
  }

  private static void checkSize(String field, int size) {
    if (size > MAX_ENTRIES) {
      throw FieldChecks.wrong(field, "has " + size + " entries; the limit is " + MAX_ENTRIES);
    }
  }

  public List<LimitRule> limits() {
    return Collections.unmodifiableList(limits);
  }

  /** The limits that count this work, which must name each resource once. */
  public List<LimitRule> limitsOn(LimitedWork work) {
    return index.on(work);
  }

  @Override
  public ResourceRules resource(String name) {
    ResourceRules own = named.get(name);
    return own != null ? own : byPrefix(name);
  }

  private ResourceRules byPrefix(String name) {
    for (Map.Entry<String, ResourceRules> each : prefixed) {
      if (Names.matches(each.getKey(), name)) {
        return each.getValue();
      }
    }
    return ResourceRules.NONE;
  }

  /** Of rules that disagree, the later one holds. */
  @Override
  public InstanceRule.Standing standing(String application, String id, @Nullable String version) {
    InstanceRule.Standing standing = InstanceRule.Standing.USUAL;
    for (InstanceRule rule : instances) {
      standing = rule.applyTo(standing, application, id, version);
    }
    return standing;
  }

  /** A server's settings for alerts, with what the rules say over them. */
  public AlertThresholds thresholds(AlertThresholds settings) {
    return document.alerts == null ? settings : document.alerts.check("alerts", settings);
  }
}
