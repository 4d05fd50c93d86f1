package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.support.Prerequisite;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** Headless Chromium, which reaches only loopback. Its methods wait for what they name. */
final class Browser implements AutoCloseable {
  /** Selenium warns that it has no DevTools bindings, which these tests do not use. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private static final int MAX_TABS = 60;

  final ChromeDriver driver;
  private final List<String> requests = new ArrayList<>();

  Browser() {
    SELENIUM.setLevel(Level.SEVERE);
    Optional<File> chromium = onPath("chromium");
    Optional<File> chromedriver = onPath("chromedriver");
    Prerequisite.need(
        chromium.isPresent() && chromedriver.isPresent(),
        "chromium and chromedriver are not on PATH");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium.orElseThrow())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,1000");
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox"); // Chromium has no sandbox for root.
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL"));
    // With both paths given, Selenium downloads nothing.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.orElseThrow())
                .usingAnyFreePort()
                .build(),
            options);
    reset();
  }

  private static Optional<File> onPath(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .map(Path::toFile)
        .findFirst();
  }

  /** An element may be missing or replaced while a page is drawn. */
  static ConditionFactory eventually() {
    return CoordinatorRig.eventually()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(WebDriverException.class);
  }

  /** Opens a fragment such as {@code /locks}. */
  void open(URI server, String fragment) {
    driver.get(server.resolve("/#" + fragment).toString());
  }

  String fragment() {
    return URI.create(driver.getCurrentUrl()).getRawFragment();
  }

  WebElement find(String selector) {
    return eventually().until(() -> driver.findElement(By.cssSelector(selector)), any -> true);
  }

  /** What each match shows now, with single spaces for white space. */
  List<String> texts(String selector) {
    Object found =
        script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)",
            selector);
    return ((List<?>) found)
        .stream().map(text -> String.valueOf(text).replaceAll("\\s+", " ").strip()).toList();
  }

  /** Waits until the matches, taken together, show all of these. */
  void see(String selector, String... parts) {
    eventually().untilAsserted(() -> assertThat(String.join(" ", texts(selector))).contains(parts));
  }

  /** Waits until the matches are exactly these. */
  void seeOnly(String selector, String... each) {
    eventually().untilAsserted(() -> assertThat(texts(selector)).containsExactly(each));
  }

  /** Clicks the first enabled link, button or label under the selector whose text starts so. */
  void click(String within, String text) {
    By control =
        By.xpath(
            ".//*[self::a or self::button or self::label][not(@disabled)]"
                + "[starts-with(normalize-space(), '%s')]".formatted(text));
    eventually()
        .untilAsserted(
            () -> driver.findElement(By.cssSelector(within)).findElement(control).click());
  }

  /** Types into whatever has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  String focused() {
    return driver.switchTo().activeElement().getAccessibleName().strip();
  }

  /** Presses Tab until the control with this name has the focus. */
  void tabTo(String name) {
    for (int tabs = 0; tabs < MAX_TABS && !focused().equals(name); tabs++) {
      press(Keys.TAB);
    }
    assertThat(focused()).isEqualTo(name);
  }

  Object script(String source, Object... arguments) {
    return driver.executeScript(source, arguments);
  }

  void prefer(String colourScheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
  }

  /** Every address that has been requested since the last reset. */
  List<String> requests() {
    for (LogEntry entry : driver.manage().logs().get("performance")) {
      JsonNode event = ApiTestClient.parse(entry.getMessage()).get("message");
      if (event.get("method").asText().equals("Network.requestWillBeSent")) {
        requests.add(event.at("/params/request/url").asText());
      }
    }
    return requests;
  }

  /**
   * The errors and warnings since the last call: exceptions, policy violations, failed requests.
   */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Leaves the page, and forgets it: a later server may get the same port. */
  void reset() {
    if (driver.getCurrentUrl().startsWith("http")) {
      script("sessionStorage.clear(); localStorage.clear()");
    }
    driver.get("about:blank");
    prefer("light");
    complaints();
    requests().clear();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
