package io.entente.sdk.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Json;
import io.entente.sdk.internal.DefaultMapper;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Classes whose accessors are not spelled as their fields are. */
@SuppressWarnings("UnusedVariable") // The mapper reads the fields.
class AccessorNamesTest {
  private final PayloadCodec codec = new PayloadCodec(DefaultMapper.standard());

  static class Flag {
    private boolean isActive;
    private String id;

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }

    public String getId() {
      return id;
    }

    public void setId(String id) {
      this.id = id;
    }
  }

  static final class FlagAndCard extends Flag {
    private String card;
  }

  static class User {
    private String uName;

    public String getUName() {
      return uName;
    }

    public void setUName(String name) {
      uName = name;
    }
  }

  static final class UserAndCard extends User {
    private String card;
  }

  static final class Prefixed {
    private String mName;
    private Integer mCount;
    private String card;

    public String getName() {
      return mName;
    }

    public void setName(String name) {
      mName = name;
    }

    public Integer getCount() {
      return mCount;
    }

    public void setCount(Integer count) {
      mCount = count;
    }
  }

  static final class Renamed {
    @JsonProperty("on")
    private boolean isActive;

    private String card;

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }
  }

  static final class AllArguments {
    private boolean isActive;
    private final String card;

    AllArguments(boolean isActive, String card) {
      this.isActive = isActive;
      this.card = card;
    }

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }
  }

  static final class OnlySetter {
    private boolean isActive;

    public void setActive(boolean active) {
      isActive = active;
    }
  }

  static final class OnlyGetter {
    private final List<String> uIds = new ArrayList<>();
    public String id;

    public List<String> getUIds() {
      return uIds;
    }
  }

  static final class Invoice {
    private long paid;

    public void settle(long amount) {
      paid += amount;
    }
  }

  static final class Price {
    private BigDecimal amount;

    public void setCents(long cents) {
      amount = BigDecimal.valueOf(cents, 2);
    }
  }

  static final class Received {
    private long total;

    public void setAmount(long amount) {
      total = amount;
    }
  }

  static class Unrelated {
    private String text;

    public String getLabel() {
      return text;
    }

    public void setLabel(String label) {
      text = label;
    }
  }

  static final class UnrelatedAndCard extends Unrelated {
    private String card;
  }

  @JsonIgnoreProperties("active")
  static final class IgnoredByName extends Flag {}

  static final class Secret {
    private String pWord = "unset";

    @JsonIgnore
    public String getPWord() {
      return pWord;
    }
  }

  static final class Settings {
    private final Map<String, String> values = new HashMap<>(Map.of("mode", "live"));

    public Map<String, String> getValues() {
      return values;
    }

    public void setValues(Map<String, String> more) {
      values.putAll(more);
    }
  }

  static final class Basket {
    private final List<String> items = new ArrayList<>();

    public List<String> getLines() {
      return items;
    }
  }

  static final class Copying {
    private final List<String> items = new ArrayList<>();

    public List<String> getLines() {
      return new ArrayList<>(items);
    }
  }

  static final class Article {
    private final List<String> tags = new ArrayList<>();

    public List<String> getTags() {
      return tags;
    }

    public List<String> getSorted() {
      return tags.stream().sorted().toList();
    }
  }

  record Route(String from, String to) {
    public List<String> getStops() {
      return List.of(from, to);
    }
  }

  static class Readable {
    boolean isActive;
    public String id;

    public boolean isActive() {
      return isActive;
    }
  }

  static final class Writable extends Readable {
    public void setActive(boolean active) {
      isActive = active;
    }
  }

  @Test
  void aComputedListIsSentButNotFilled() throws Exception {
    Article article = new Article();
    article.getTags().addAll(List.of("b", "a"));
    assertTravels(article, "{'tags':['b','a'],'sorted':['a','b']}");
    assertTravels(new Route("a", "b"), "{'from':'a','to':'b','stops':['a','b']}");
    Copying copying = new Copying();
    copying.items.add("a");
    assertTravels(copying, "{'items':['a'],'lines':['a']}");
  }

  private void assertTravels(Object sent, String expected) throws Exception {
    Json json = codec.write(sent, sent.getClass());
    ObjectMapper trees = new ObjectMapper();
    assertThat(trees.readTree(json.bytes())).isEqualTo(trees.readTree(expected.replace('\'', '"')));
    assertThat(codec.read(json, sent.getClass())).usingRecursiveComparison().isEqualTo(sent);
  }

  private static FlagAndCard flagAndCard() {
    FlagAndCard flag = new FlagAndCard();
    flag.setActive(true);
    flag.card = "4111";
    return flag;
  }

  @Test
  void aFieldWithNoGetterTravelsBesideThem() throws Exception {
    assertTravels(flagAndCard(), "{'id':null,'active':true,'card':'4111'}");
    UserAndCard user = new UserAndCard();
    user.setUName("u");
    user.card = "4111";
    assertTravels(user, "{'uname':'u','card':'4111'}");
    Prefixed prefixed = new Prefixed();
    prefixed.setName("n");
    prefixed.setCount(2);
    prefixed.card = "4111";
    assertTravels(prefixed, "{'name':'n','count':2,'card':'4111'}");
    Renamed renamed = new Renamed();
    renamed.setActive(true);
    renamed.card = "4111";
    assertTravels(renamed, "{'on':true,'active':true,'card':'4111'}");
    assertTravels(new AllArguments(true, "4111"), "{'active':true,'card':'4111'}");
  }

  @Test
  void aSetterAloneNamesItsField() throws Exception {
    OnlySetter value = new OnlySetter();
    assertTravels(value, "{'active':false}");
    value.setActive(true);
    assertTravels(value, "{'active':true}");
  }

  @Test
  void aMethodThatOnlyChangesFieldsDoesNotHideThem() throws Exception {
    Invoice invoice = new Invoice();
    invoice.settle(5);
    assertTravels(invoice, "{'paid':5}");
    Price price = new Price();
    price.setCents(125);
    assertTravels(price, "{'amount':1.25}");
  }

  @Test
  void whatReleaseOneCarriedKeepsItsJsonAndItsFingerprint() throws Exception {
    Flag flag = new Flag();
    flag.setActive(true);
    User user = new User();
    user.setUName("u");
    Unrelated unrelated = new Unrelated();
    unrelated.setLabel("l");
    OnlyGetter list = new OnlyGetter();
    list.getUIds().add("a");
    Basket basket = new Basket();
    basket.getLines().add("a");
    Writable writable = new Writable();
    writable.setActive(true);
    for (Object value : List.of(flag, user, unrelated, list, basket, writable)) {
      String first = DefaultMapper.ofFirstFingerprints().writeValueAsString(value);
      assertThat(codec.write(value, value.getClass())).hasToString(first);
      assertThat(new RequestWriter(DefaultMapper.standard()).write(value))
          .asString()
          .startsWith(first.substring(0, first.length() - 1));
      assertTravels(value, first);
    }
    assertThat(((Received) codec.read(Json.of("{\"amount\":0}"), Received.class)).total).isZero();
  }

  @Test
  void aRequestIsNotComparedWithoutItsHiddenField() throws Exception {
    assertThat(new RequestWriter(DefaultMapper.standard()).write(flagAndCard()))
        .asString()
        .contains("4111");
    RequestWriter own = new RequestWriter(new ObjectMapper());
    assertThatThrownBy(() -> own.write(flagAndCard())).hasMessageContaining("field \"card\"");
    assertThat(own.write(new Flag())).asString().contains("active");
  }

  @Test
  void requestsDifferByAFieldThatNoNameAccountsFor() throws Exception {
    UnrelatedAndCard one = new UnrelatedAndCard();
    one.card = "4111";
    UnrelatedAndCard other = new UnrelatedAndCard();
    other.card = "5500";
    for (ObjectMapper mapper : List.of(DefaultMapper.standard(), new ObjectMapper())) {
      RequestWriter writer = new RequestWriter(mapper);
      assertThat(writer.write(one)).asString().contains("4111");
      assertThat(writer.write(other)).asString().contains("5500");
    }
  }

  @Test
  void ignoringThePropertyIgnoresItsField() throws Exception {
    IgnoredByName flag = new IgnoredByName();
    flag.setActive(true);
    assertThat(codec.write(flag, IgnoredByName.class)).hasToString("{\"id\":null}");
    Secret secret = new Secret();
    secret.pWord = "hunter2";
    assertThat(codec.write(secret, Secret.class)).hasToString("{}");
  }

  @Test
  void whereNamesDoNotTellTheRemedyKeepsTheData() {
    UnrelatedAndCard value = new UnrelatedAndCard();
    value.card = "4111";
    assertThatThrownBy(() -> codec.write(value, UnrelatedAndCard.class))
        .hasMessageContainingAll("field \"card\"", "@JsonProperty");
  }

  @Test
  void aMapThatWouldGainAnEntryIsRefused() throws Exception {
    Settings settings = new Settings();
    codec.write(settings, Settings.class);
    settings.getValues().clear();
    assertThatThrownBy(() -> codec.write(settings, Settings.class))
        .hasMessageContainingAll("field \"values\"", "another value");
  }
}
