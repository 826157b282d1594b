package dev.icepilot.api.options;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.icepilot.api.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** A checked set of options. Each module makes its typed settings from it. */
public final class Settings {
  private static final List<String> PASSED_ON =
      List.of(Options.KAFKA, Options.CATALOG, Options.FLINK);

  private final Map<String, String> values;
  private final Map<String, LoadedOptions.Source> sources;

  /**
   * Checks every option at once, whichever the command goes on to use.
   *
   * @throws InputException for an unknown key or a bad value
   */
  public Settings(Map<String, String> values) {
    check(values);
    this.values = Map.copyOf(values);
    sources = LoadedOptions.sourcesOf(values);
  }

  /** Throws as the constructor does, for a command that needs no option. */
  public static void check(Map<String, String> values) {
    List<String> known = Options.all().stream().map(Option::key).toList();
    for (String key : new TreeSet<>(values.keySet())) {
      if (key.startsWith(TableOptionOverrides.PREFIX)
          && !known.contains(key.replaceFirst("table", "tables"))) {
        TableOptionOverrides.check(key, requireNonNull(values.get(key)));
      } else if (!known.contains(key) && PASSED_ON.stream().noneMatch(key::startsWith)) {
        throw new InputException("unknown option " + key + "; " + suggestion(key, known));
      }
    }
    for (Option<?> option : Options.all()) {
      option.parse(values.getOrDefault(option.key(), option.defaultValue()));
    }
  }

  private static String suggestion(String key, List<String> known) {
    ToIntFunction<String> distance =
        other ->
            other.endsWith("." + key)
                ? 0
                : LevenshteinDistance.getDefaultInstance().apply(key, other);
    List<String> keys = new ArrayList<>(known);
    keys.addAll(
        List.of("catalog.type", "catalog.uri", "catalog.warehouse", "kafka.bootstrap.servers"));
    String closest = Collections.min(keys, Comparator.comparingInt(distance));
    return distance.applyAsInt(closest) <= key.length() / 3
        ? "did you mean " + closest + "?"
        : "see docs/configuration.md for the options";
  }

  public <T> T get(Option<T> option) {
    return option.parse(values.getOrDefault(option.key(), option.defaultValue()));
  }

  public Map<String, String> kafka() {
    return under(Options.KAFKA);
  }

  public Map<String, String> flink() {
    return under(Options.FLINK);
  }

  /** The options under a prefix that must stay out of job graphs, by the rest of their keys. */
  public Map<String, SecretOption> secrets(String prefix) {
    Map<String, SecretOption> secrets = new TreeMap<>();
    for (Map.Entry<String, String> option : under(prefix).entrySet()) {
      String key = prefix + option.getKey();
      String value = option.getValue();
      LoadedOptions.Source source = sourceOf(key, value);
      if (SecretOption.isSecret(key, value, source)) {
        secrets.put(option.getKey(), SecretOption.of(key, value, source));
      }
    }
    return secrets;
  }

  /** An option that is always a secret, in the form that a job graph may carry. */
  public SecretOption secret(Option<String> option) {
    return SecretOption.of(option.key(), get(option), sourceOf(option.key(), get(option)));
  }

  private LoadedOptions.Source sourceOf(String key, String value) {
    return sources.getOrDefault(key, new LoadedOptions.Source(value, null));
  }

  /** Throws an {@link InputException} if a cluster could not look up a secret under the prefix. */
  public void checkPortable(String prefix) {
    secrets(prefix).values().forEach(SecretOption::checkPortable);
  }

  /** Drops the cluster target, so that jobs run in this process. */
  public Settings inProcess() {
    Map<String, String> local = new HashMap<>(values);
    local.remove(Options.FLINK + "execution.target");
    return new Settings(new LoadedOptions(local, sources));
  }

  /** The same options, with one of Flink's set. */
  public Settings withFlink(String key, String value) {
    Map<String, String> changed = new HashMap<>(values);
    changed.put(Options.FLINK + key, value);
    return new Settings(new LoadedOptions(changed, sources));
  }

  /** Returns the options that a job graph may carry, which excludes any that can be secret. */
  public TableOptionOverrides tableOverrides() {
    Map<String, String> safe = new HashMap<>(values);
    safe.keySet().removeIf(key -> PASSED_ON.stream().anyMatch(key::startsWith));
    Stream.of(
            DashboardOptions.TOKEN,
            DashboardOptions.APPROVERS,
            DashboardOptions.VIEWER_TOKEN,
            MaintenanceOptions.WEBHOOK)
        .map(Option::key)
        .forEach(safe::remove);
    return new TableOptionOverrides(Map.copyOf(safe));
  }

  /** A path option, in which a leading ~ is the user's home. */
  public Path path(Option<String> option) {
    String home = Matcher.quoteReplacement(System.getProperty("user.home"));
    return Path.of(get(option).replaceFirst("^~(?=/|$)", home)).toAbsolutePath();
  }

  /** The options under a prefix, by the rest of their keys. */
  public Map<String, String> under(String prefix) {
    Map<String, String> found = new TreeMap<>();
    Maps.filterKeys(values, key -> key.startsWith(prefix))
        .forEach((key, value) -> found.put(key.substring(prefix.length()), value));
    return found;
  }
}
