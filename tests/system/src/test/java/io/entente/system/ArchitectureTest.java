package io.entente.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
  private static final String SERVER = "io.entente.coordinator.internal.";

  private final JavaClasses product =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages(
              "io.entente.protocol",
              "io.entente.coordinator",
              "io.entente.sdk",
              "io.entente.jdbc",
              "io.entente.undo",
              "io.entente.redis",
              "io.entente.mongo",
              "io.entente.retry",
              "io.entente.cache",
              "io.entente.sharding",
              "io.entente.micrometer",
              "io.entente.opentelemetry",
              "io.entente.logback",
              "io.entente.testkit",
              "io.entente.spring");

  private void mayUseOnly(String from, Stream<String> others) {
    Stream<String> allowed = Stream.concat(others, Stream.of(from, "io.entente.protocol"));
    classes()
        .that()
        .resideInAPackage(from + "..")
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideOutsideOfPackage("io.entente..")
                .or(
                    JavaClass.Predicates.resideInAnyPackage(
                        allowed.map(name -> name + "..").toArray(String[]::new))))
        .check(product);
  }

  @ParameterizedTest
  @CsvSource({
    "protocol,''",
    "coordinator,''",
    "sdk,''",
    "jdbc,sdk",
    "undo,jdbc sdk",
    "redis,sdk",
    "mongo,sdk",
    "retry,sdk",
    "cache,sdk",
    "sharding,undo jdbc sdk",
    "testkit,sdk coordinator",
    "micrometer,sdk",
    "opentelemetry,sdk",
    "logback,sdk",
    "spring,cache undo jdbc sdk testkit micrometer opentelemetry logback"
  })
  void modulesDependOneWay(String module, String below) {
    mayUseOnly(
        "io.entente." + module,
        Stream.of(below.split(" "))
            .filter(name -> !name.isEmpty())
            .map(name -> "io.entente." + name));
  }

  @ParameterizedTest
  @CsvSource({
    "transaction,transaction",
    "document,document",
    "memory,memory",
    "tls,tls",
    "storage.journal,transaction",
    "storage.replication,storage.journal api.query tls",
    "dispatch.policy,document",
    "httpclient,httpclient",
    "dispatch,transaction document loop memory httpclient",
    "loop,transaction dispatch storage.journal",
    "monitor,transaction dispatch loop storage.journal api.query document",
    "api.query,transaction dispatch storage.journal document",
    "api.rpc,transaction dispatch loop api.access memory",
    "api.http,transaction loop storage.journal api.query api.access monitor document memory httpclient"
  })
  void theCoordinatorsPackagesDependOneWay(String part, String below) {
    mayUseOnly(SERVER + part, Stream.of(below.split(" ")).map(name -> SERVER + name));
  }

  @Test
  void theCoreNamesNoFeature() {
    noClasses()
        .that()
        .resideOutsideOfPackage(SERVER + "features..")
        .and()
        .doNotHaveFullyQualifiedName(SERVER + "server.Features")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(SERVER + "features.*..")
        .check(product);
  }

  @Test
  void onlyTheWiringKnowsThatThereAreFeatures() {
    noClasses()
        .that()
        .resideInAPackage(SERVER + ".")
        .and()
        .resideOutsideOfPackages(SERVER + "features..", SERVER + "server..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(SERVER + "features..", SERVER + "server..")
        .check(product);
  }

  @ParameterizedTest
  @CsvSource({
    "alerts,rules revisions",
    "calls,rules",
    "config,revisions",
    "dtm,''",
    "jobs,''",
    "logs,''",
    "revisions,''",
    "rules,revisions",
    "sequences,''"
  })
  void aFeatureUsesOnlyTheOnesThatItNames(String feature, String others) {
    String[] allowed =
        Stream.of((feature + " " + others).split(" "))
            .map(name -> SERVER + "features." + name)
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage(SERVER + "features.*..")
                .and(JavaClass.Predicates.resideOutsideOfPackages(allowed)))
        .check(product);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.entente.spring.internal.(*)..").should().beFreeOfCycles().check(product);
    slices().matching("io.entente.sdk.internal.(**)").should().beFreeOfCycles().check(product);
    slices().matching("io.entente.sharding.internal.(**)").should().beFreeOfCycles().check(product);
    slices().matching(SERVER + "(**)").should().beFreeOfCycles().check(product);
    slices().matching("io.entente.undo.internal.(*)..").should().beFreeOfCycles().check(product);
  }

  @Test
  void theRulesHaveNoInputOrOutputNoThreadsAndNoClock() {
    var rules =
        noClasses()
            .that()
            .resideInAnyPackage(SERVER + "transaction..", SERVER + "dispatch", SERVER + "loop")
            .or()
            .implement(SERVER + "loop.LoopStateMachine")
            .or()
            .haveNameMatching(
                ".*\\.features\\.\\w+\\.(Limiter|LimitMeter|TransactionGate|WaitingWork|Revisions|WorkerLeases|PlainCallDispatcher)\\b.*");
    rules
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "(io\\.netty|org\\.rocksdb|org\\.slf4j|java\\.(io|nio|net|time(?!\\.Duration$)|util\\.concurrent(?!\\.(Executor|TimeUnit)$)))\\..*|java\\.lang\\.(System|Thread)|java\\.util\\.(Random|UUID)")
        .check(product);
  }

  @Test
  void onlyTheJournalAndTheStoreOfLogLinesKnowRocksDb() {
    noClasses()
        .that()
        .resideOutsideOfPackage(SERVER + "storage.journal")
        .and()
        .haveNameNotMatching(".*\\.logs\\.LineStore.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.rocksdb..")
        .check(product);
  }

  @Test
  void onlyReplicationKnowsRatis() {
    noClasses()
        .that()
        .resideOutsideOfPackage(SERVER + "storage.replication..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.ratis..")
        .check(product);
  }

  @Test
  void thereIsNoStaticState() {
    fields()
        .that()
        .areStatic()
        .should()
        .beFinal()
        .andShould()
        .notHaveRawType(
            JavaClass.Predicates.resideInAPackage("java.util.concurrent..")
                .or(JavaClass.Predicates.assignableTo(ThreadLocal.class)))
        .check(product);
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    Stream<JavaMember> api =
        product.stream()
            .filter(
                type ->
                    !type.getPackageName().contains(".internal")
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC));
    assertThat(api)
        .isNotEmpty()
        .allSatisfy(
            member ->
                assertThat(member.getAllInvolvedRawTypes())
                    .as(member.getFullName())
                    .noneMatch(type -> type.getPackageName().contains(".internal")));
  }
}
