import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Carries out exports for Delta or Hudi on copies of some Parquet files, and describes each table.
 * An export for a table whose name starts with "new_" has to create it.
 *
 * <p>usage: OnSpark delta|hudi PARQUET_FOLDER EXPORTS.jsonl RESULTS.jsonl
 */
final class OnSpark {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String ADDED_COLUMN = "every writer must add the column ";
  private static final double VALUES_PER_COLUMN = 10_000;
  private static final int COMMITS_BEFORE_INLINE_CLUSTERING = 4;

  /** Hudi's limits on one clustering, made as small for these tables as they are for large ones. */
  private static final Map<String, String> SCALED_HUDI_DEFAULTS =
      Map.of(
          "hoodie.clustering.plan.strategy.small.file.limit", "50000",
          "hoodie.clustering.plan.strategy.max.bytes.per.group", "300000",
          "hoodie.clustering.plan.strategy.max.num.groups", "1");

  private final SparkSession spark;
  private final Dataset<Row> source;
  private final String table;
  private final List<String> statements = new ArrayList<>();

  /** The columns that the notes tell writers to add, and then the source's. */
  private final List<String> written = new ArrayList<>();

  private OnSpark(SparkSession spark, String source, JsonNode export) {
    this.spark = spark;
    this.source = spark.read().parquet(source);
    table = export.get("table").asText();
    export.get("statements").forEach(statement -> statements.add(statement.asText()));
    for (JsonNode note : export.get("notes")) {
      if (note.asText().startsWith(ADDED_COLUMN)) {
        written.add(note.asText().substring(ADDED_COLUMN.length()));
      }
    }
    written.add("*");
  }

  public static void main(String[] args) throws IOException {
    boolean delta = args[0].equals("delta");
    List<String> results = new ArrayList<>();
    try (SparkSession spark = start(delta)) {
      spark.sql("CREATE DATABASE shop");
      for (String line : Files.readAllLines(Path.of(args[2]))) {
        // Each export gets a session of its own, so that none gains from another's settings.
        SparkSession session = spark.newSession();
        SparkSession.setActiveSession(session);
        OnSpark run = new OnSpark(session, args[1], JSON.readTree(line));
        ObjectNode result = JSON.createObjectNode().put("table", run.table);
        try {
          run.describe(delta ? run.onDelta() : run.onHudi(), result);
        } catch (Exception e) {
          e.printStackTrace();
          result.put("error", e.toString());
        }
        results.add(result.toString());
        Files.write(Path.of(args[3]), results);
      }
    }
    System.exit(0);
  }

  private static SparkSession start(boolean delta) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.log.level", "WARN")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "2")
            // Spark reads each file as a task of its own, and so writes as many.
            .config("spark.sql.files.maxPartitionBytes", "1MB");
    if (delta) {
      builder
          .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
          .config("spark.databricks.delta.snapshotPartitions", "1");
    } else {
      builder
          .config("spark.sql.extensions", "org.apache.spark.sql.hudi.HoodieSparkSessionExtension")
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.hudi.catalog.HoodieCatalog")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    }
    return builder.getOrCreate();
  }

  private boolean isNew() {
    return table.contains(".new_");
  }

  private Dataset<Row> onDelta() {
    if (isNew()) {
      // The whole script must run on the empty table, and its OPTIMIZE again after the load.
      statements.forEach(spark::sql);
      spark.table(table).limit(0).unionByName(source, true).write().insertInto(table);
      spark.sql(statements.get(statements.size() - 1));
    } else {
      source.write().format("delta").saveAsTable(table);
      statements.forEach(spark::sql);
    }
    return spark.table(table).selectExpr(source.columns());
  }

  private Dataset<Row> onHudi() throws IOException {
    Properties file = new Properties();
    file.load(new StringReader(String.join("\n", statements)));
    Map<String, String> exported = new HashMap<>();
    file.stringPropertyNames().forEach(key -> exported.put(key, file.getProperty(key)));
    String path = Path.of(table).toAbsolutePath().toString();
    // The timeline server would listen on every address, and a Bloom filter would outweigh its
    // file.
    Map<String, String> own =
        Map.of(
            "hoodie.embed.timeline.server",
            "false",
            "hoodie.metadata.enable",
            "false",
            "hoodie.index.bloom.num_entries",
            "100");
    if (isNew()) {
      for (int i = 0; i < COMMITS_BEFORE_INLINE_CLUSTERING; i++) {
        source
            .where("id % " + COMMITS_BEFORE_INLINE_CLUSTERING + " = " + i)
            .selectExpr(written.toArray(String[]::new))
            .coalesce(1)
            .write()
            .format("hudi")
            .option("hoodie.table.name", "orders")
            .options(own)
            .options(exported)
            .mode("append")
            .save(path);
      }
    } else {
      source.write().format("hudi").option("hoodie.table.name", "orders").options(own).save(path);
      List.of(own, SCALED_HUDI_DEFAULTS, exported).forEach(all -> all.forEach(spark.conf()::set));
      spark.sql("CALL run_clustering(path => '" + path + "')").collectAsList();
    }
    Dataset<Row> rows = spark.read().format("hudi").options(own).load(path);
    return rows.selectExpr(source.columns());
  }

  private void describe(Dataset<Row> rows, ObjectNode result) throws IOException {
    result.put("rows", rows.count());
    result.put("same_rows", checksum(rows).equals(checksum(source)));
    List<BlockMetaData> groups = new ArrayList<>();
    TreeSet<String> folders = new TreeSet<>();
    List<Row> files = rows.selectExpr("input_file_name()").distinct().collectAsList();
    for (Row file : files) {
      var path = new org.apache.hadoop.fs.Path(file.getString(0));
      folders.add(path.getParent().getName());
      try (var reader =
          ParquetFileReader.open(HadoopInputFile.fromPath(path, new Configuration()))) {
        groups.addAll(reader.getRowGroups());
      }
    }
    result.put("files", files.size()).put("row_groups", groups.size());
    folders.forEach(result.putArray("folders")::add);
    // Under Delta's column mapping, a file has other names for its columns.
    result.put("customer", lookupShare(groups, 3));
    result.put("amount", lookupShare(groups, 2));
  }

  private static Row checksum(Dataset<Row> rows) {
    return rows.selectExpr("count(*)", "sum(cast(xxhash64(*) AS decimal(20)))").first();
  }

  /** The share of the rows that a lookup of a random value reads, by the row groups' bounds. */
  private static double lookupShare(List<BlockMetaData> groups, int fromEnd) {
    double read = 0;
    long rows = 0;
    for (BlockMetaData group : groups) {
      rows += group.getRowCount();
      var bounds = group.getColumns().get(group.getColumns().size() - fromEnd).getStatistics();
      long width = (Long) bounds.genericGetMax() - (Long) bounds.genericGetMin() + 1;
      read += group.getRowCount() * width / VALUES_PER_COLUMN;
    }
    return Math.round(1000 * read / rows) / 1000.0;
  }
}
