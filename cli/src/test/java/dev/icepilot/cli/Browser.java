package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * A headless Chromium that can resolve no name. With -Dscreenshots=FOLDER, it keeps a picture of
 * each view.
 */
final class Browser implements AutoCloseable {
  static final int LAPTOP = 1280;
  static final int PHONE = 390;
  private static final int MAX_TABS = 80;

  private final ChromeDriver driver;
  private String look = "";

  /** Skips the test if there is no browser, except in CI. */
  Browser(Path folder) throws IOException {
    Optional<File> binary = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> server = onPath("chromedriver");
    boolean present = binary.isPresent() && server.isPresent();
    assertThat(present || Strings.isNullOrEmpty(System.getenv("CI")))
        .as("CI needs chromium and chromedriver")
        .isTrue();
    assumeTrue(present, "chromium and chromedriver are not on the PATH");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(binary.get())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--no-proxy-server",
                "--hide-scrollbars",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Files.createTempDirectory(folder, "chromium"));
    if (System.getProperty("user.name").equals("root")) {
      // Chromium refuses to start as root with its sandbox.
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(server.get()).build(), options);
    emulate(LAPTOP, "light");
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Splitter.on(File.pathSeparator)
                    .splitToStream(System.getenv("PATH"))
                    .map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst();
  }

  void emulate(int width, String scheme) {
    look = width + "-" + scheme;
    resize(width, 900);
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private void resize(Object width, Object height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** As someone who was sent the link. */
  Browser open(String address) {
    driver.get("about:blank");
    driver.get(address);
    return this;
  }

  String address() {
    return driver.getCurrentUrl();
  }

  void back() {
    driver.navigate().back();
  }

  static void eventually(ThrowingRunnable check) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(Integer.getInteger("patience", 120)))
        .ignoreExceptionsInstanceOf(org.openqa.selenium.WebDriverException.class)
        .untilAsserted(check);
  }

  /** Waits until the view has loaded, and has these words in this order. */
  Browser shows(String... words) {
    eventually(
        () -> {
          assertThat(script("return document.querySelector('main').ariaBusy")).isEqualTo("false");
          String text = text();
          assertThat(text)
              .withFailMessage(
                  () ->
                      "expected "
                          + List.of(words)
                          + " in this order, in: "
                          + text.replaceAll("\\s+", " "))
              .containsSubsequence(words);
        });
    return this;
  }

  String text() {
    return (String) script("return document.body.innerText");
  }

  WebElement find(String css) {
    return driver.findElement(By.cssSelector(css));
  }

  Object script(String source, Object... arguments) {
    return driver.executeScript(source, arguments);
  }

  long count(String css) {
    return (Long) script("return document.querySelectorAll(arguments[0]).length", css);
  }

  Browser click(String label) {
    eventually(
        () ->
            driver
                .findElement(
                    By.xpath(
                        "(//a | //button | //summary)[normalize-space() = '"
                            + label
                            + "' or @aria-label = '"
                            + label
                            + "']"))
                .click());
    return this;
  }

  /** Opens all that is folded away. */
  Browser unfold() {
    script("document.querySelectorAll('details').forEach(details => { details.open = true; })");
    return this;
  }

  Browser choose(String list, String start) {
    eventually(
        () ->
            driver
                .findElement(
                    By.xpath(
                        "//select[@name = '" + list + "']/option[starts-with(., '" + start + "')]"))
                .click());
    return this;
  }

  Browser press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
    return this;
  }

  /** Presses Tab until the control with this text or name has the focus. */
  Browser tabTo(String label) {
    for (int i = 0; i < MAX_TABS && !focused().equals(label); i++) {
      press(org.openqa.selenium.Keys.TAB);
    }
    assertThat(focused()).isEqualTo(label);
    return this;
  }

  String focused() {
    return (String)
        script("return document.activeElement.name || document.activeElement.textContent");
  }

  /** Sweeps the pointer over each chart, so that tooltips open. */
  Browser hoverCharts() {
    // New rows in the sink redraw the view under the pointer.
    eventually(
        () -> {
          for (WebElement chart : driver.findElements(By.cssSelector(".chart"))) {
            script("arguments[0].scrollIntoView({block: 'center'})", chart);
            new Actions(driver, Duration.ZERO)
                .moveToElement(chart, -chart.getSize().width / 5, -chart.getSize().height / 5)
                .moveToElement(chart)
                .perform();
          }
        });
    return this;
  }

  String clipboard() {
    driver.setPermission("clipboard-read", "granted");
    return (String) driver.executeAsyncScript("navigator.clipboard.readText().then(arguments[0])");
  }

  /** The console's warnings and errors since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .toList();
  }

  /** What must hold of every view. */
  void isSound(String name) throws IOException {
    eventually(
        () ->
            assertThat(count(".chart canvas")).as("charts of " + name).isEqualTo(count(".chart")));
    keepPicture(name);
    assertThat(text()).as(name).doesNotContain("undefined", "NaN", "[object", "Invalid Date");
    assertThat(script("return document.documentElement.scrollWidth - innerWidth"))
        .as("overflow of " + name)
        .isEqualTo(0L);
    assertThat(count("select:not([aria-label]):not(label *), input:not([aria-label]):not(label *)"))
        .as("unlabelled fields of " + name)
        .isZero();
    assertThat(complaints()).as(name).isEmpty();
  }

  void keepPicture(String name) throws IOException {
    String folder = System.getProperty("screenshots");
    if (folder != null) {
      Object width = script("return innerWidth");
      resize(width, script("return document.documentElement.scrollHeight"));
      Files.write(
          Files.createDirectories(Path.of(folder)).resolve(name + "-" + look + ".png"),
          driver.getScreenshotAs(OutputType.BYTES));
      resize(width, 900);
    }
  }

  @Override
  public void close() {
    driver.quit();
  }
}
