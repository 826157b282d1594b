package dev.icepilot.logs.plan;

import com.google.common.base.CharMatcher;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Recognises the names that engines and tools give to things that are no tables of the catalog. */
final class SpecialTableNames {
  /** Spark reads a branch, a tag or a snapshot through a further part of the name. */
  private static final Pattern VERSION =
      Pattern.compile("(?i)(branch|tag|snapshot_id|at_timestamp)_.+|.+\\$data|.+@-?\\d+");

  private static final Pattern OUTSIDE_CATALOG =
      Pattern.compile(
          "(?i)(.+\\.)?information_schema\\..+|system\\.\\w+\\..+|snowflake\\.\\w+_usage\\..+|.+__(dbt_tmp|dbt_backup|tmp_not_partitioned)\\w*|.+__(ha|bkp)");

  private SpecialTableNames() {}

  /** The table whose metadata or version the name would stand for; null if it has no such form. */
  static @Nullable TableIdentifier ownerOf(TableIdentifier name) {
    int suffix = CharMatcher.anyOf("$@").indexIn(name.name());
    if (suffix > 0) {
      return TableIdentifier.of(name.namespace(), name.name().substring(0, suffix));
    }
    boolean part =
        readsRows(name)
            || MetadataTableType.from(name.name()) != null
            || name.name().equalsIgnoreCase("changes");
    return part && name.namespace().length() > 1
        ? TableIdentifier.of(name.namespace().levels())
        : null;
  }

  /** Whether a name that has an owner stands for rows of it, and not for its metadata. */
  static boolean readsRows(TableIdentifier name) {
    return VERSION.matcher(name.name()).matches();
  }

  /** An engine's own tables, and the relations that dbt makes and drops within one run. */
  static boolean isOutsideCatalog(TableIdentifier name) {
    return OUTSIDE_CATALOG.matcher(name.toString()).matches();
  }
}
