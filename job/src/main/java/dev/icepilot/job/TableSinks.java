package dev.icepilot.job;

import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.lake.Lake;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/** Writes messages into the sink tables, through Flink's Table API. Commits follow checkpoints. */
final class TableSinks {
  private static final String CATALOG = "sink";

  private static final Map<String, String> PROPERTIES =
      Map.of(
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true",
          // By default, Iceberg's committer adds an empty snapshot at every tenth quiet checkpoint.
          "flink.max-continuous-empty-commits",
          "10000");

  private TableSinks() {}

  static void createTables(Catalog catalog, Settings settings) {
    Namespace namespace = Namespace.of(settings.get(Options.SINK_NAMESPACE));
    for (SinkTable sink : SinkTable.ALL) {
      TableIdentifier name = TableIdentifier.of(namespace, sink.name());
      Schema found;
      try {
        Lake.createNamespace(catalog, namespace);
        found =
            (catalog.tableExists(name)
                    ? catalog.loadTable(name)
                    : catalog.createTable(
                        name, sink.schema(), PartitionSpec.unpartitioned(), PROPERTIES))
                .schema();
      } catch (RuntimeException e) {
        throw new InputException(
            "cannot create the sink table "
                + name
                + " ("
                + Causes.describe(e)
                + "); grant access to it, or set sink.namespace or sink.tables=false",
            e);
      }
      if (!FlinkSchemaUtil.convert(found).equals(FlinkSchemaUtil.convert(sink.schema()))) {
        throw new InputException(
            "the table "
                + name
                + " does not have the columns of icepilot's sink; set sink.namespace to another namespace");
      }
    }
  }

  static void attach(DataStream<Envelope> messages, Settings settings) {
    StreamExecutionEnvironment env = messages.getExecutionEnvironment();
    String namespace = settings.get(Options.SINK_NAMESPACE);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    FlinkCatalog catalog =
        new FlinkCatalog(
            CATALOG, namespace, Namespace.empty(), new Loader(settings.catalog()), false, -1);
    tables.registerCatalog(CATALOG, catalog);
    try {
      for (SinkTable sink : SinkTable.ALL) {
        String uid = "table-" + sink.name();
        TypeInformation<Row> rowType =
            ExternalTypeInfo.of(
                TypeConversions.fromLogicalToDataType(FlinkSchemaUtil.convert(sink.schema())));
        DataStream<Row> rows =
            messages
                .filter(message -> message.type() == sink.type())
                .name("select " + sink.type().label())
                .uid(uid + "-select")
                .map(sink::row, rowType)
                .name(sink.name() + " as rows")
                .uid(uid + "-rows");
        int before = env.getTransformations().size();
        tables
            .createStatementSet()
            .addInsert(
                ObjectIdentifier.of(CATALOG, namespace, sink.name()).asSerializableString(),
                tables.fromDataStream(rows))
            .attachAsDataStream();
        nameOperators(
            env.getTransformations().subList(before, env.getTransformations().size()),
            rows.getTransformation(),
            uid);
      }
    } finally {
      catalog.close();
    }
  }

  /**
   * The planner numbers its operators from a counter in the JVM, and Iceberg's sink names none, so
   * a savepoint would not find them again. Only the committer has state; its uid must never change.
   */
  private static void nameOperators(
      List<Transformation<?>> sinks, Transformation<?> input, String prefix) {
    List<Transformation<?>> upstream = input.getTransitivePredecessors();
    List<Transformation<?>> added =
        sinks.stream()
            .flatMap(sink -> sink.getTransitivePredecessors().stream())
            .filter(step -> !upstream.contains(step))
            .distinct()
            .sorted(Comparator.comparingInt(Transformation::getId))
            .toList();
    for (int i = 0; i < added.size(); i++) {
      Transformation<?> step = added.get(i);
      step.setUid(
          prefix
              + "-"
              + (step.getName().contains("IcebergFilesCommitter") ? "committer" : "step-" + i));
    }
  }

  private record Loader(CatalogSettings settings) implements CatalogLoader {
    @Override
    public Catalog loadCatalog() {
      return settings.open();
    }

    @Override
    public CatalogLoader clone() {
      return this;
    }
  }
}
