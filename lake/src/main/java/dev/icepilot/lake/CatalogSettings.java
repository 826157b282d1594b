package dev.icepilot.lake;

import dev.icepilot.core.InputException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** How to open the user's catalog. */
public record CatalogSettings(String name, Map<String, String> properties) implements Serializable {
  private static final List<String> TYPES =
      List.of("rest", "hive", "glue", "nessie", "jdbc", "hadoop");
  private static final String SQLITE = "jdbc:sqlite:";

  /** Opens the catalog. Whoever opens it closes it, if it is {@link Closeable}. */
  public Catalog open() {
    if (!properties.getOrDefault(CatalogProperties.URI, "").startsWith(SQLITE)) {
      return CatalogUtil.buildIcebergCatalog(name, properties, new Configuration());
    }
    JdbcCatalog catalog = new JdbcCatalog(null, SqliteConnections::new, true);
    catalog.setConf(new Configuration());
    catalog.initialize(name, properties);
    return catalog;
  }

  /** Finds the mistakes that Iceberg would report obscurely, or would take for an empty catalog. */
  public void check() {
    String type = properties.get(CatalogUtil.ICEBERG_CATALOG_TYPE);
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
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    if (uri.startsWith(SQLITE)) {
      String file =
          uri.substring(SQLITE.length()).replaceFirst("^file:", "").replaceFirst("\\?.*", "");
      if (!Files.isRegularFile(Path.of(file))) {
        throw new InputException(
            "the catalog database " + file + " does not exist; correct catalog.uri");
      }
    }
  }

  private String required(String type, String key) {
    String value = properties.get(key);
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
}
