package dev.icepilot.lake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icepilot.api.InputException;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Secret;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.compat.SqliteConnections;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/**
 * How to open the user's catalog.
 *
 * @param plain the properties that may travel in a job graph
 * @param secrets the others
 */
public record CatalogSettings(String name, Map<String, String> plain, Map<String, Secret> secrets)
    implements Serializable {
  private static final List<String> TYPES =
      List.of("rest", "hive", "glue", "nessie", "jdbc", "hadoop");
  private static final String SQLITE = "jdbc:sqlite:";
  private static final String HIVE_CATALOG = "org.apache.iceberg.hive.HiveCatalog";
  private static final List<String> HIVE_CLIENT_CLASSES =
      List.of(
          "org/apache/hadoop/hive/conf/HiveConf.class",
          "org/apache/hadoop/hive/metastore/HiveMetaStoreClient.class",
          "com/facebook/fb303/FacebookService.class");
  private static final Pattern URL_PASSWORD =
      Pattern.compile("(?i)(?<=[?&])(\\w*password)=([^&]*)&?");

  public CatalogSettings(String name, Map<String, String> properties) {
    this(name, properties, Map.of());
  }

  /** Returns all properties, with the secrets looked up in this process. */
  public Map<String, String> properties() {
    Map<String, String> all = new HashMap<>(plain);
    secrets.forEach((key, secret) -> all.put(key, secret.reveal()));
    return all;
  }

  /** Opens the catalog. Whoever opens it closes it, if it is {@link Closeable}. */
  public Catalog open() {
    Map<String, String> properties = properties();
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    if (uri.startsWith("jdbc:")) {
      // The JVM looks for drivers once, and so misses those in the jar of a cluster's later jobs.
      ServiceLoader.load(Driver.class, CatalogSettings.class.getClassLoader())
          .forEach(driver -> {});
    }
    if (!uri.startsWith(SQLITE)) {
      return CatalogUtil.buildIcebergCatalog(
          name, withoutUrlPassword(properties), new Configuration());
    }
    JdbcCatalog catalog = new JdbcCatalog(null, SqliteConnections::new, true);
    catalog.setConf(new Configuration());
    catalog.initialize(name, properties);
    return catalog;
  }

  /**
   * Moves passwords from a JDBC URL to properties. Iceberg and the drivers quote a URL in their
   * errors, which reach logs and Flink's pages.
   */
  private static Map<String, String> withoutUrlPassword(Map<String, String> properties) {
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    Matcher found = URL_PASSWORD.matcher(uri);
    Map<String, String> moved = new HashMap<>(properties);
    while (uri.startsWith("jdbc:") && found.find()) {
      moved.put(JdbcCatalog.PROPERTY_PREFIX + found.group(1), decoded(found.group(2)));
      moved.put(
          CatalogProperties.URI,
          URL_PASSWORD.matcher(uri).replaceAll("").replaceFirst("[?&]$", ""));
    }
    return moved;
  }

  private static String decoded(String password) {
    try {
      return URLDecoder.decode(password, UTF_8);
    } catch (IllegalArgumentException e) {
      return password;
    }
  }

  /** Finds the mistakes that Iceberg would report obscurely, or would take for an empty catalog. */
  public void check() {
    Map<String, String> properties = properties();
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    if (uri.matches(
        "(?is).*(://[^/@:]*:(?!\\d+[/?,])[^@]*@|[;:]\\s*password=|^jdbc:oracle:\\w+:[^@]*/.*@).*")) {
      throw new InputException(
          "catalog.uri holds a password, which errors would quote; move it to catalog.jdbc.password, catalog.credential or catalog.token");
    }
    String type = properties.get(CatalogUtil.ICEBERG_CATALOG_TYPE);
    if ("hive".equalsIgnoreCase(type)
        || HIVE_CATALOG.equals(properties.get(CatalogProperties.CATALOG_IMPL))) {
      checkHive();
    }
    if (type == null && properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
      return;
    }
    if (type == null || !TYPES.contains(type.toLowerCase(Locale.ROOT))) {
      String problem =
          type == null ? "no catalog is configured" : "unknown catalog.type \"" + type + "\"";
      throw new InputException(
          problem + "; set catalog.type to one of " + String.join(", ", TYPES));
    }
    type = type.toLowerCase(Locale.ROOT);
    if (List.of("rest", "nessie", "jdbc").contains(type)) {
      required(type, CatalogProperties.URI);
    }
    if (type.equals("jdbc") || type.equals("hadoop")) {
      String warehouse =
          required(type, CatalogProperties.WAREHOUSE_LOCATION).replaceFirst("^file:(//)?", "");
      if (type.equals("hadoop")
          && !warehouse.contains(":")
          && !Files.isDirectory(Path.of(warehouse))) {
        throw new InputException(
            "the warehouse " + warehouse + " is not a folder; correct catalog.warehouse");
      }
    }
    if (uri.startsWith(SQLITE)) {
      String file =
          uri.substring(SQLITE.length()).replaceFirst("^file:", "").replaceFirst("\\?.*", "");
      if (!Files.isRegularFile(Path.of(file))) {
        throw new InputException(
            "the catalog database " + file + " does not exist; correct catalog.uri");
      }
    }
  }

  private void checkHive() {
    ClassLoader loader = CatalogSettings.class.getClassLoader();
    // Without an address, Hive's client tries to start a metastore of its own.
    if (loader.getResource("hive-site.xml") == null) {
      required("hive", CatalogProperties.URI);
    }
    if (HIVE_CLIENT_CLASSES.stream().anyMatch(name -> loader.getResource(name) == null)) {
      throw new InputException(
          "Hive's client is not on the class path; add the jars org.apache.hive:hive-exec:3.1.3 and org.apache.thrift:libfb303:0.9.3 from Maven Central to ICEPILOT_CLASSPATH, and to a Flink cluster's lib folder");
    }
  }

  private String required(String type, String key) {
    String value = properties().get(key);
    if (value == null || value.isBlank()) {
      throw new InputException("a " + type + " catalog needs catalog." + key + "; set it");
    }
    return value;
  }

  /** Leaves out the properties, which may hold secrets. */
  @Override
  public String toString() {
    return "catalog " + name;
  }

  public static CatalogSettings from(Settings settings) {
    Map<String, String> properties = settings.under(Options.CATALOG);
    properties.remove("name");
    Map<String, Secret> secrets = new TreeMap<>(settings.secrets(Options.CATALOG));
    properties.keySet().removeAll(secrets.keySet());
    return new CatalogSettings(settings.get(Options.CATALOG_NAME), properties, secrets);
  }

  /** Loads one table through a catalog of its own, which is closed once the action has ended. */
  <T extends @Nullable Object> T withTable(TableIdentifier table, Function<Table, T> action) {
    Catalog catalog = open();
    try (Closeable closing = catalog instanceof Closeable closeable ? closeable : null) {
      return action.apply(catalog.loadTable(table));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
