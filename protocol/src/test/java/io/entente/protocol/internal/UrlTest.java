package io.entente.protocol.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
  @ParameterizedTest
  @CsvSource({
    "HTTP://Order_Service:80, http://order_service/, order_service, 80,",
    "https://u:p%40s+s@pay_api:8443/a?k=v, https://pay_api:8443/a?***, pay_api, 8443, u:p@s+s",
    "http://[::1]/a@b, http://[::1]/a@b, ::1, 80,"
  })
  void itIsReadIntoItsParts(String text, String shown, String host, int port, String user) {
    Url url = Url.parse(text);
    assertThat(Arrays.<Object>asList(url.toString(), url.host(), url.port(), url.userInfo()))
        .containsExactly(shown, host, port, user);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://",
        "http:a",
        "http://a:0",
        "http://a:65536",
        "http://a@b@c/",
        "http://a%2fb/",
        "http://a;b/",
        "http://a/#f"
      })
  void anAmbiguousOneIsRefused(String text) {
    assertThatThrownBy(() -> Url.parse(text)).isInstanceOf(RefusedException.class);
  }

  @Test
  void oneIsAcceptedOnlyIfItsStoredFormIsToo() {
    Url longest = Url.parse("http://a/" + "é".repeat(339) + "12345");
    assertThat(longest.whole()).hasSize(2048);
    assertThat(Url.parse(longest.whole())).isEqualTo(longest);
    assertThatThrownBy(() -> Url.parse("http://a/" + "é".repeat(340)))
        .hasMessageContaining("longer than 2048 characters");
  }
}
