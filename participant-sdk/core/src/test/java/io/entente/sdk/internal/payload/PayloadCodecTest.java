package io.entente.sdk.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonPOJOBuilder;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.entente.protocol.internal.Json;
import io.entente.sdk.internal.DefaultMapper;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PayloadCodecTest {
  private static final ZonedDateTime PARIS =
      ZonedDateTime.parse("2024-01-02T03:04:05+01:00[Europe/Paris]");

  private final PayloadCodec codec = new PayloadCodec(DefaultMapper.standard());
  private final ObjectMapper ownMapper =
      new ObjectMapper() {}.registerModule(new JavaTimeModule())
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  private final PayloadCodec own = new PayloadCodec(ownMapper);

  static class Debit {
    long amount;
  }

  static final class Refund extends Debit {
    String reason = "late";
  }

  /** As Lombok's Data makes it, with an equals that goes by the id as an entity's does. */
  static class Account {
    private long id;
    private boolean isActive;
    private int maxTries = 3;
    private Date opened;
    private transient int hash = 17;

    public long getId() {
      return id;
    }

    public void setId(long id) {
      this.id = id;
    }

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }

    public int getMaxTries() {
      return maxTries;
    }

    public void setMaxTries(int maxTries) {
      this.maxTries = maxTries;
    }

    public Date getOpened() {
      return opened;
    }

    public void setOpened(Date opened) {
      this.opened = opened;
    }

    public boolean isNew() {
      return id == 0;
    }
  }

  @JsonDeserialize(builder = Built.Builder.class)
  static final class Built {
    private final long amount;

    private Built(long amount) {
      this.amount = amount;
    }

    public long getAmount() {
      return amount;
    }

    @JsonPOJOBuilder(withPrefix = "")
    static final class Builder {
      private long value;

      public Builder amount(long amount) {
        value = amount;
        return this;
      }

      public Built build() {
        return new Built(value);
      }
    }
  }

  static final class Sku {
    private final String text;

    @JsonCreator
    Sku(String text) {
      this.text = text;
    }

    @JsonValue
    String text() {
      return text;
    }
  }

  static final class Annotated {
    @JsonProperty("n")
    @JsonAlias("number")
    int count;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    int rare;

    @JsonIgnore Thread owner = Thread.currentThread();

    @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
    int pin = 1234;

    @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
    LocalDateTime at = LocalDateTime.of(2024, 1, 2, 3, 4, 5);

    @JsonUnwrapped Debit debit = new Debit();
    @JsonManagedReference List<Line> lines = new ArrayList<>();

    @JsonDeserialize(as = Square.class)
    Shape shape = new Square(2);

    Sku sku = new Sku("a-1");
  }

  static final class Line {
    @JsonBackReference Annotated order;
    int count;
  }

  static final class Extensible {
    private final Map<String, Object> rest = new HashMap<>();

    @JsonAnyGetter
    Map<String, Object> any() {
      return rest;
    }

    @JsonAnySetter
    void put(String name, Object value) {
      rest.put(name, value);
    }
  }

  sealed interface Shape {}

  record Square(int side) implements Shape {}

  record Drawing(List<Shape> shapes) {}

  record Tagged(Object tag) {}

  record Order(String orderId, List<Debit> debits) {}

  record Priced(BigDecimal price, int count, Optional<Instant> due, List<Priced> parts) {
    public BigDecimal getTotal() {
      return price;
    }
  }

  static final class Transfer {
    final String from;
    final String to;

    Transfer(String to, String from) {
      this.from = from;
      this.to = to;
    }
  }

  static final class Page extends ArrayList<String> {
    long total;
  }

  private static String json(PayloadCodec through, Object value, Type type) throws Exception {
    return through.write(value, type).toString();
  }

  private static Debit debit(long amount) {
    Debit debit = new Debit();
    debit.amount = amount;
    return debit;
  }

  @Test
  void aFieldWithNoGetterIsSent() throws Exception {
    assertThat(json(codec, debit(100), Debit.class)).isEqualTo("{\"amount\":100}");
  }

  @Test
  void aMissingPrimitiveIsRefusedUnlessTheClassHasADefaultOrTheTryHasAcceptedIt() throws Exception {
    for (PayloadCodec each : List.of(codec, own)) {
      assertThatThrownBy(() -> each.read(Json.of("{\"active\":true}"), Account.class))
          .hasMessageContainingAll("field \"id\"", "missing", "Account", "can be null");
      assertThatThrownBy(() -> each.read(Json.of("{}"), Square.class)).hasMessageContaining("side");
      assertThatThrownBy(() -> each.read(Json.of("{}"), Built.class))
          .hasMessageContaining("amount");
      Account read = (Account) each.read(Json.of("{\"id\":0,\"active\":false}"), Account.class);
      assertThat(read.maxTries).isEqualTo(3);
    }
    assertThatThrownBy(() -> codec.read(Json.of("{\"debits\":[{}]}"), Order.class))
        .hasMessageContaining("field \"debits.0.amount\"");
    assertThat(((Debit) codec.readAccepted(Json.of("{}"), Debit.class)).amount).isZero();
  }

  @Test
  void aTypeThatCannotArriveIsRefusedWithItsFieldAndARemedy() {
    assertThatThrownBy(() -> codec.check(Drawing.class))
        .hasMessageContainingAll("field \"shapes\"", "Drawing", "Shape", "@JsonTypeInfo");
    assertThatThrownBy(() -> codec.check(Transfer.class))
        .as("its parameters have no names, and their order must not be guessed")
        .hasMessageContainingAll("Transfer", "no constructor", "record");
    assertThatThrownBy(() -> codec.check(new TypeReference<Map<Square, String>>() {}.getType()))
        .hasMessageContainingAll("Square", "keys");
    assertThatThrownBy(() -> own.check(Order.class))
        .hasMessageContainingAll("field \"amount\"", "Debit", "@JsonProperty");
    assertThatThrownBy(() -> new PayloadCodec(new ObjectMapper()).check(Instant.class))
        .hasMessageContaining("no module");
  }

  @Test
  void aValueThatWouldChangeIsRefused() {
    assertThatThrownBy(() -> codec.write(new Order("o", List.of(new Refund())), Order.class))
        .hasMessageContainingAll(
            "field \"debits.0\"", "Refund", "would arrive as", "@JsonSubTypes");
    assertThatThrownBy(() -> codec.write(new Tagged(7L), Tagged.class))
        .hasMessageContainingAll("field \"tag\"", "Long", "Integer");
    assertThatThrownBy(() -> codec.write(Map.of("id", UUID.randomUUID()), Map.class))
        .hasMessageContainingAll("field \"id\"", "UUID", "String");
    assertThatThrownBy(() -> codec.write(Map.of(1, "a"), Map.class))
        .hasMessageContainingAll("Integer", "String");
    assertThatThrownBy(() -> own.write(PARIS, ZonedDateTime.class))
        .hasMessageContaining("another value");
    assertThatThrownBy(
            () -> own.write(List.of(new BigDecimal("0.10000000000000000001")), List.class))
        .hasMessageContainingAll("BigDecimal", "Double");
    Page page = new Page();
    page.total = 9;
    assertThatThrownBy(() -> codec.write(page, Page.class)).hasMessageContaining("field \"total\"");
    SortedSet<String> backwards = new TreeSet<>(Comparator.reverseOrder());
    backwards.addAll(List.of("a", "b"));
    assertThatThrownBy(
            () -> codec.write(backwards, new TypeReference<SortedSet<String>>() {}.getType()))
        .hasMessageContaining("another value");
  }

  @Test
  void untypedJsonRaisesNoAlarm() throws Exception {
    Map<String, Object> document = Map.of("n", 7L, "x", 2.5, "in", List.of(Map.of("ok", true)));
    for (PayloadCodec each : List.of(codec, own)) {
      each.write(document, Map.class);
      each.write(document, Object.class);
      each.write(new Tagged(document), Tagged.class);
      each.write(ownMapper.valueToTree(document), JsonNode.class);
      each.write(new Square(1), Square.class);
      each.write(Set.of("a", "b", "c", "z"), new TypeReference<Set<String>>() {}.getType());
      assertThat(json(each, null, Void.class)).isEqualTo("null");
    }
    Set<Debit> withoutEquals = new HashSet<>(Stream.of(1, 2, 3, 4, 5).map(n -> debit(n)).toList());
    codec.write(withoutEquals, new TypeReference<HashSet<Debit>>() {}.getType());
  }

  @Test
  void whatAnnotationsDeclareIsNoLoss() throws Exception {
    Annotated order = new Annotated();
    order.lines.add(new Line());
    order.lines.get(0).order = order;
    String json = json(codec, order, Annotated.class);
    assertThat(json).doesNotContain("rare", "owner", "pin");
    codec.read(Json.of(json.replace("\"n\"", "\"number\"")), Annotated.class);
    Extensible extensible = new Extensible();
    extensible.put("a", "b");
    assertThat(json(codec, extensible, Extensible.class)).isEqualTo("{\"a\":\"b\"}");
    assertThat(json(codec, new Built(5), Built.class)).isEqualTo("{\"amount\":5}");
  }

  @Test
  void whatWasAlreadyWrittenWholeKeepsItsJson() throws Exception {
    Account account = new Account();
    account.setActive(true);
    account.setOpened(new Timestamp(1_700_000_000_123L));
    for (Object value :
        List.of(account, PARIS.withFixedOffsetZone(), new Date(5), new Built(1), new Sku("s"))) {
      assertThat(json(codec, value, value.getClass()))
          .isEqualTo(DefaultMapper.ofFirstFingerprints().writeValueAsString(value));
    }
    assertThat(codec.read(Json.of("\"2024-01-02T03:04:05+01:00\""), ZonedDateTime.class))
        .isEqualTo(PARIS.withFixedOffsetZone());
  }

  /** Jackson finds its constructor unasked. */
  static final class Email {
    private final String value;

    public Email(String value) {
      this.value = value;
    }

    @JsonValue
    public String getValue() {
      return value;
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Parcel.class, name = "p"),
    @JsonSubTypes.Type(value = Letter.class, name = "l")
  })
  sealed interface Mail {}

  record Parcel(Email to) implements Mail {}

  record Letter() implements Mail {}

  @Test
  void aFormThatTheClassHasChosenIsKept() throws Exception {
    assertThat(json(codec, new Parcel(new Email("a@b")), Mail.class))
        .isEqualTo("{\"@type\":\"p\",\"to\":\"a@b\"}");
    assertThat(json(codec, new Letter(), Mail.class)).isEqualTo("{\"@type\":\"l\"}");
  }

  /** As Lombok's Value makes it. */
  static final class Member {
    private final boolean isActive;
    private final List<String> roles;
    private final String note;

    public Member(boolean isActive, List<String> roles, String note) {
      this.isActive = isActive;
      this.roles = roles;
      this.note = note;
    }

    public boolean isActive() {
      return isActive;
    }

    public List<String> getRoles() {
      return roles;
    }

    public String getNote() {
      return note;
    }
  }

  @Test
  void anImmutableClassIsBuiltByItsConstructor() throws Exception {
    Member sent = new Member(true, List.of("admin"), null);
    assertThat(codec.read(codec.write(sent, Member.class), Member.class))
        .usingRecursiveComparison()
        .isEqualTo(sent);
  }

  @Test
  void aTimestampInADateFieldKeepsItsNanoseconds() throws Exception {
    Account account = new Account();
    account.setOpened(Timestamp.from(Instant.ofEpochSecond(1, 123_456_000)));
    assertThat(((Account) codec.read(codec.write(account, Account.class), Account.class)).opened)
        .isEqualTo(account.opened);
  }

  @Test
  void anOrdinaryRecordIsNotReadBack() {
    assertThat(ExactTypes.include(ownMapper.constructType(Priced.class))).isTrue();
    assertThat(List.of(Order.class, Tagged.class, Drawing.class))
        .noneMatch(type -> ExactTypes.include(ownMapper.constructType(type)));
  }

  @Test
  void aRequestNeedNotBeReadableButMustBeWrittenWhole() throws Exception {
    assertThat(new RequestWriter(DefaultMapper.standard()).write(new Transfer("b", "a")))
        .asString()
        .isEqualTo("{\"from\":\"a\",\"to\":\"b\"}");
    assertThatThrownBy(() -> new RequestWriter(ownMapper).write(List.of(new HalfHidden())))
        .hasMessageContainingAll("field \"amount\"", "HalfHidden");
  }

  static final class HalfHidden {
    public String account;
    long amount;
  }
}
