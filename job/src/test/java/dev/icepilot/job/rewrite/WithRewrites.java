package dev.icepilot.job.rewrite;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.Column;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.rewrite.RewriteContext;
import dev.icepilot.lake.rewrite.TableRewrite;
import dev.icepilot.lake.rewrite.copy.FileGroupTask;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.rewrite.copy.TemporarySpace;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.undo.TableUndo;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A catalog and a Flink cluster for rewrites, with hooks by which a test gets in their way. */
abstract class WithRewrites {
  @RegisterExtension
  static final MiniClusterExtension FLINK =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder().setNumberSlotsPerTaskManager(4).build());

  static final TargetSizes SIZES = new TargetSizes(5 << 20, 1 << 20, 40);

  /** Stands for the end of the process: nothing in the product catches it, so nothing tidies up. */
  static final class Killed extends Error {}

  interface Hook {
    void run() throws IOException;
  }

  @TempDir Path folder;
  LocalCatalog catalog;
  RewriteSettings limits = new RewriteSettings(Long.MAX_VALUE, Long.MAX_VALUE, 0.3, 1000, false);

  /** Ahead, so that the writers which set a table up have long ended. */
  Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofHours(1));

  Duration maxWait = Duration.ZERO;
  ProgressListener progress = ProgressListener.SILENT;
  final Map<String, String> options = new HashMap<>(Map.of("rewrite.parallelism", "2"));
  boolean paused;

  /** How often each job runs, as if Flink restarted its tasks. Only the last run counts. */
  int runs = 1;

  /** If set, it does each job's work in place of Flink. */
  @Nullable Function<FileGroupTask, FileGroupWriter.Output> work;

  Hook beforeWrite = () -> {};
  Hook afterWrite = () -> {};
  UnaryOperator<FileGroupWriter.Output> alterOutput = output -> output;

  /** Runs in place of each commit that replaces files, and is given the real commit. */
  Consumer<Runnable> aroundCommit = Runnable::run;

  @BeforeEach
  void openCatalog() throws IOException {
    catalog = new LocalCatalog(folder);
  }

  @AfterEach
  void closeCatalog() {
    catalog.close();
  }

  Ledger ledger(boolean partitioned, long seed) {
    PartitionSpec spec =
        partitioned
            ? PartitionSpec.builderFor(Ledger.SCHEMA).identity("region").build()
            : PartitionSpec.unpartitioned();
    Ledger ledger =
        new Ledger(
            catalog.create("shop.ledger", Ledger.SCHEMA, spec),
            new Random(new SplittableRandom(seed).nextLong()));
    IntStream.range(0, 3).forEach(commit -> ledger.append(400));
    return ledger;
  }

  static Layout byCustomer(boolean partitioned) {
    return new Layout(
        partitioned ? Partitioning.by(Column.of(Ledger.SCHEMA, 2), "identity") : Partitioning.NONE,
        new LinearOrder(List.of(Column.of(Ledger.SCHEMA, 3))),
        SIZES);
  }

  static RewriteCommand order(Table table, Layout layout) {
    return new RewriteCommand(
        "request", Instant.now(), table.name(), table.uuid().toString(), null, layout);
  }

  CompactionResult rewrite(Table table, Layout layout) {
    return prepare(table, order(table, layout)).run(true);
  }

  TableRewrite prepare(Table table, RewriteCommand command) {
    return new TableRewrite(intercepted(table), command, context());
  }

  TableUndo undo(Table table) {
    return new TableUndo(
        intercepted(table),
        "shop.t",
        CompactionRequest.newUndoId(),
        OptionalInt.empty(),
        context());
  }

  RewriteContext context() {
    FileGroupWriter flink = new FlinkFileGroupWriter(new Settings(options));
    FileGroupWriter hooked =
        new FileGroupWriter() {
          @Override
          public int workers() {
            return flink.workers();
          }

          @Override
          public TemporarySpace temporarySpace() {
            return flink.temporarySpace();
          }

          @Override
          public Output write(FileGroupTask task, DoubleConsumer progress) {
            run(beforeWrite);
            for (int run = 1; run < runs; run++) {
              flink.write(task, progress);
            }
            Output output = work == null ? flink.write(task, progress) : work.apply(task);
            run(afterWrite);
            return alterOutput.apply(output);
          }
        };
    return new RewriteContext(
        limits, hooked, () -> paused, clock, Duration.ZERO, maxWait, progress);
  }

  /** A hook that acts the first time only. */
  static Hook once(Hook hook) {
    AtomicBoolean done = new AtomicBoolean();
    return () -> {
      if (!done.getAndSet(true)) {
        hook.run();
      }
    };
  }

  static void run(Hook hook) {
    try {
      hook.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files that icepilot wrote and that no snapshot has, and its markers. */
  List<Path> litter(Table table) throws IOException {
    table.refresh();
    Set<String> known =
        Streams.stream(table.snapshots())
            .flatMap(
                snapshot ->
                    Streams.stream(table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()))
            .map(task -> task.file().path().toString())
            .collect(Collectors.toSet());
    try (Stream<Path> files = Files.walk(Path.of(table.location()))) {
      return files
          .filter(
              file ->
                  Files.isRegularFile(file)
                      && file.toString()
                          .matches(
                              ".*/icepilot-[^/]*\\.parquet|.*/icepilot-pending/.*\\.(files|json|avro)")
                      && !known.contains(file.toString()))
          .toList();
    }
  }

  Table intercepted(Table table) {
    TableOperations real =
        ((HasTableOperations)
                catalog
                    .catalog()
                    .loadTable(
                        TableIdentifier.parse(
                            table.name().substring(LocalCatalog.NAME.length() + 1))))
            .operations();
    return new BaseTable(
        new TableOperations() {
          @Override
          public void commit(TableMetadata base, TableMetadata next) {
            Runnable commit = () -> real.commit(base, next);
            if (Objects.equals(base.currentSnapshot(), next.currentSnapshot())) {
              commit.run();
            } else {
              aroundCommit.accept(commit);
            }
          }

          @Override
          public TableMetadata current() {
            return real.current();
          }

          @Override
          public TableMetadata refresh() {
            return real.refresh();
          }

          @Override
          public FileIO io() {
            return real.io();
          }

          @Override
          public String metadataFileLocation(String name) {
            return real.metadataFileLocation(name);
          }

          @Override
          public LocationProvider locationProvider() {
            return real.locationProvider();
          }
        },
        table.name());
  }

  /** Changes with every commit, also with one that adds no snapshot. */
  static String version(Table table) {
    table.refresh();
    return ((HasTableOperations) table).operations().current().metadataFileLocation();
  }

  static List<FileScanTask> files(Table table) {
    table.refresh();
    return Lists.newArrayList(table.newScan().includeColumnStats().planFiles());
  }

  /** Without consent to a change of spec. */
  CompactionResult rewriteByDefault(Table table, Layout layout) {
    CompactionResult result = prepare(table, order(table, layout)).run(false);
    table.refresh();
    return result;
  }

  /** What the advisor hears before it says to rewrite. */
  Optional<String> adviceObstacle(Table table, Layout layout) {
    Settings settings = new Settings(catalog.options());
    try (LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings))) {
      TableIdentifier name =
          TableIdentifier.parse(table.name().substring(LocalCatalog.NAME.length() + 1));
      return lake.view(lake.resolve(name).table(), ReadBudget.from(settings))
          .orElseThrow()
          .rewriteObstacle(layout, RewriteFileFilter.ANY, limits);
    }
  }
}
