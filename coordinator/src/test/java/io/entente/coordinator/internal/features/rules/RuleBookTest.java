package io.entente.coordinator.internal.features.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleBookTest {
  private final DocumentCodec documents = new DocumentCodec();

  private RuleBook read(String json) {
    return RuleBook.read(documents, Json.of(json.replace('\'', '"')));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'limit': []} | unknown field "limit"
          {'limits': {}} | "limits" must be a list
          {'limits': [null]} | "limits[0]" is required
          {'limits': [{'label': 'a'}]} | "limits[0]" needs perSecond, concurrent or both
          {'limits': [{'perSecond': 0}]} | "limits[0].perSecond" must be between 0.001 and
          {'limits': [{'perSecond': 'NaN'}]} | "limits[0].perSecond" must be between
          {'limits': [{'perSecond': 'many'}]} | "limits[0].perSecond" must be a number
          {'limits': [{'concurrent': 1.5}]} | "limits[0].concurrent" must be a whole number
          {'limits': [{'perSecond': 1000, 'burst': 1}]} | "limits[0].burst" must be between 20 and
          {'limits': [{'perSecond': 1, 'value': 'x'}]} | "limits[0].value" needs label
          {'limits': [{'perSecond': 1, 'maxWait': '1m'}]} | "limits[0].maxWait" is longer than 10s
          {'limits': [{'perSecond': 1, 'resource': 'a*b'}]} | "limits[0].resource"
          {'limits': [{'perSecond': 1}, {'concurrent': 1}]} | "limits[1]" limits all work, as limits[0] does
          {'resources': {'a b': {}}} | "resources.a b"
          {'resources': {'http://h/path': {}}} | must be an origin
          {'resources': {'a': null}} | "resources.a" is required
          {'resources': {'a': {'balance': 'fair'}}} | "resources.a.balance" is "fair"
          {'resources': {'a': {'calls': {'retries': 11}}}} | "resources.a.calls.retries"
          {'resources': {'a': {'calls': {'retries': 0, 'hedgeAfter': '1s'}}}} | "resources.a.calls.retries"
          {'resources': {'a': {'retry': {'initial': 'soon'}}}} | "resources.a.retry.initial"
          {'resources': {'a': {'breaker': {'failureRate': 50}}}} | "resources.a.breaker.failureRate"
          {'resources': {'a': {'breaker': {'slowRate': 0.5}}}} | "resources.a.breaker.slowRate" needs slowAfter
          {'resources': {'a': {'breaker': {'window': 5, 'minimum': 6}}}} | "resources.a.breaker.window"
          {'resources': {'a': {'isolation': {'probes': 6}}}} | "resources.a.isolation.probes"
          {'resources': {'a': {'canary': {'percent': 1}}}} | "resources.a.canary.version"
          {'resources': {'a': {'canary': {'version': 'v'}}}} | "resources.a.canary" needs percent
          {'resources': {'a': {'canary': {'version': 'v', 'percent': 101}}}} | "resources.a.canary.percent"
          {'instances': [{'state': 'blocked'}]} | "instances[0]" needs application
          {'instances': [{'instance': 'i', 'state': 'off'}]} | "instances[0].state"
          {'instances': [{'instance': 'i', 'weight': 0}]} | "instances[0].weight"
          {'alerts': {'off': ['nothing']}} | "alerts.off"
          {'alerts': {'freeDisk': 'lots'}} | "alerts.freeDisk"
          {'alerts': {'window': '2h'}} | "alerts.window"
          """)
  void aWrongRuleIsRefusedByItsField(String json, String cause) {
    assertThatThrownBy(() -> read(json))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void eachSettingComesFromTheNarrowestPatternThatHasIt() {
    RuleBook book =
        read(
            """
            {'resources': {
              'bank.debit': {'calls': {'retries': 3}},
              'bank.*': {'calls': {'retries': 2}, 'balance': 'random'},
              '*': {'balance': 'weighted', 'breaker': {}},
              'HTTP://Shop:80/': {'calls': {'retries': 4}}}}\
            """);
    assertThat(Stream.of("bank.debit", "bank.credit", "other", "http://shop").map(book::resource))
        .allMatch(rules -> rules.breaker() != null)
        .map(rules -> rules.calls().retries() + " " + rules.balance())
        .containsExactly("3 RANDOM", "2 RANDOM", "0 WEIGHTED", "4 WEIGHTED");
  }

  @Test
  void theIndexFindsWhatASearchOfEveryLimitWould() {
    Random random = new Random(1);
    Function<List<String>, String> pick = all -> all.get(random.nextInt(all.size()));
    Set<String> limits = new LinkedHashSet<>();
    for (int i = 0; i < 100; i++) {
      limits.add(
          "{'concurrent': 1"
              + pick.apply(List.of("", ", 'token': 's'", ", 'token': 't'"))
              + pick.apply(
                  List.of("", ", 'resource': 'a'", ", 'resource': 'a*'", ", 'resource': 'b'"))
              + pick.apply(
                  List.of(
                      "",
                      ", 'label': 'k'",
                      ", 'label': 'k', 'value': '1'",
                      ", 'label': 'm', 'value': '1'"))
              + "}");
    }
    RuleBook book = read("{'limits': " + limits + "}");
    for (int i = 0; i < 500; i++) {
      LimitedWork work =
          new LimitedWork(
              random.nextBoolean() ? null : "t",
              Map.of(pick.apply(List.of("k", "m", "n")), pick.apply(List.of("1", "2"))),
              Stream.of("a", "ab", "b").filter(each -> random.nextBoolean()).toList());
      assertThat(book.limitsOn(work))
          .containsExactlyInAnyOrderElementsOf(
              book.limits().stream().filter(each -> each.scope().selects(work)).toList());
    }
  }

  @Test
  void whatIsStoredHasOneSpellingAndKeepsVersionsAndFallbacksExactly() {
    String given =
        "{'resources': {'a': {'canary': {'percent': '5.0', 'version': 1.10}, 'calls': {'fallback':"
            + " [0.10, null]}}}, 'alerts': null}";
    assertThat(read(given).content(documents).toString().replace('"', '\''))
        .isEqualTo(
            "{'resources':{'a':{'calls':{'fallback':[0.10,null]},'canary':{'version':'1.10','percent':5}}}}");
  }
}
