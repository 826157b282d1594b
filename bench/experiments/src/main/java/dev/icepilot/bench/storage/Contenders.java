package dev.icepilot.bench.storage;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.icepilot.api.message.MessageJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Builds each contender's copy of the table, in a namespace of its own, unless it is there. They
 * are written as {@code loaded}, {@code months:COLUMN}, {@code sort:COLUMN:MIB}, {@code
 * zorder:MIB:COLUMN:...} and {@code icepilot:OPTION=VALUE:...}, where the size is that of row
 * groups as Spark counts it.
 */
record Contenders(S3Lake lake, Dataset data) {
  static final String LOADED = "loaded";

  static String namespace(String contender) {
    return contender.replaceAll("\\W", "_").toLowerCase(Locale.ROOT);
  }

  Path advice(String contender) {
    return file(contender, "json");
  }

  private Path file(String contender, String extension) {
    return lake.folder().resolve(data.table() + "-" + namespace(contender) + "." + extension);
  }

  /** Builds some contenders, and fails unless all have the same rows. */
  void buildAndCompare(List<String> contenders) throws IOException {
    Set<String> checksums = new HashSet<>();
    for (String contender : contenders) {
      build(contender);
      Path known = file(contender, "checksum");
      if (!Files.exists(known)) {
        Files.writeString(
            known,
            lake.spark()
                .run(
                    namespace(contender),
                    "SELECT count(*), sum(cast(hash(*) AS bigint)) FROM " + data.table())
                .get("result")
                .toString());
      }
      checksums.add(Files.readString(known));
    }
    Preconditions.checkState(checksums.size() == 1, "the contenders' rows differ: %s", checksums);
  }

  void build(String contender) throws IOException {
    TimedSpark spark = lake.spark();
    String namespace = namespace(contender);
    Path done = file(contender, "built");
    if (Files.exists(done)) {
      return;
    }
    List<String> words = Splitter.on(':').splitToList(contender);
    String name = namespace + "." + data.table();
    String source = LOADED + "." + data.table();
    spark.run("", "CREATE NAMESPACE IF NOT EXISTS " + namespace);
    spark.run(namespace, "DROP TABLE IF EXISTS " + name);
    String create = "CREATE TABLE " + name + " USING iceberg %s AS SELECT %s";
    switch (words.get(0)) {
      case LOADED ->
          spark.run(namespace, create.formatted(ownSpec(""), "* FROM (" + data.select() + ")"));
      case "months" ->
          spark.run(
              namespace,
              create.formatted(
                  "PARTITIONED BY (months(" + words.get(1) + "))", "* FROM " + source));
      case "sort" ->
          spark.run(
              namespace,
              create.formatted(
                  ownSpec(rowGroups(words.get(2))),
                  "* FROM "
                      + source
                      + " ORDER BY "
                      + (data.dayColumn().isEmpty() ? "" : "to_date(" + data.dayColumn() + "), ")
                      + words.get(1)));
      case "zorder" -> {
        register(name, source);
        spark.run(
            namespace,
            "ALTER TABLE " + name + " SET TBLPROPERTIES (" + rowGroups(words.get(1)) + ")");
        spark.run(
            namespace,
            "CALL system.rewrite_data_files(table => '%s', strategy => 'sort', sort_order => 'zorder(%s)', options => map('rewrite-all', 'true'))"
                .formatted(name, String.join(",", words.subList(2, words.size()))));
      }
      case "icepilot" -> {
        register(name, source);
        List<String> advise =
            Lists.newArrayList(
                "advise",
                "--json",
                "--workload",
                Files.write(file(contender, "sql"), data.training()).toString(),
                "-Dworkload.default-namespace=" + namespace);
        words.stream().skip(1).forEach(option -> advise.add("-D" + option));
        lake.icepilot(advise, advice(contender));
        if (MessageJson.tree(Files.readString(advice(contender)))
            .path("action")
            .asText()
            .equals("rewrite")) {
          lake.icepilot(List.of("apply", advice(contender).toString()), file(contender, "applied"));
        }
      }
      default -> throw new IllegalArgumentException("no such contender: " + contender);
    }
    Files.deleteIfExists(file(contender, "checksum"));
    Files.createFile(done);
  }

  /** The owner's partitions, into which Spark writes the rows in the order in which they come. */
  private String ownSpec(String property) {
    String properties =
        "TBLPROPERTIES ('write.distribution-mode'='none'"
            + (property.isEmpty() ? "" : ", " + property)
            + ")";
    return data.dayColumn().isEmpty()
        ? properties
        : "PARTITIONED BY (days(" + data.dayColumn() + ")) " + properties;
  }

  private static String rowGroups(String mebibytes) {
    return "'write.parquet.row-group-size-bytes'='" + (Long.parseLong(mebibytes) << 20) + "'";
  }

  /** The copy shares the source's files. No rewrite deletes them. */
  private void register(String name, String source) throws IOException {
    String metadata =
        lake.spark()
            .run(LOADED, "SELECT max_by(file, timestamp) FROM " + source + ".metadata_log_entries")
            .at("/result/0/0")
            .asText();
    lake.spark().run(LOADED, "CALL system.register_table('%s', '%s')".formatted(name, metadata));
  }
}
