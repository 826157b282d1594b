package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.lake.snapshot.DataFileName;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens during a rewrite, the table holds the rows of an independent model. */
class RewriteSafetyTest extends WithRewrites {
  enum Change {
    APPEND,
    POSITION_DELETE,
    UPSERT,
    OVERWRITE,
    SCHEMA,
    EXPIRY
  }

  enum Stage {
    BEFORE_WRITE,
    AFTER_WRITE,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  static Stream<Arguments> races() {
    return Arrays.stream(Change.values())
        .flatMap(
            change ->
                Stream.of(Stage.BEFORE_WRITE, Stage.BEFORE_COMMIT)
                    .map(stage -> Arguments.of(change, stage)));
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("races")
  void survivesAnotherWriter(Change change, Stage stage) throws IOException {
    Ledger ledger = ledger(true, change.ordinal());
    ledger.upsert();
    ledger.deleteByPosition(0.1);
    at(stage, once(() -> make(change, ledger)));

    CompactionResult result = rewrite(ledger.table(), byCustomer(true));

    assertThat(result.status()).as(result.reason()).isEqualTo(Status.DONE);
    assertThat(result.rewrittenFiles()).isGreaterThanOrEqualTo(8);
    ledger.assertIntact();
    assertThat(litter(ledger.table())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void survivesAKillAndTidiesUpAfterIt(Stage stage) throws IOException {
    Ledger ledger = ledger(false, stage.ordinal());
    ledger.deleteByPosition(0.1);
    at(
        stage,
        once(
            () -> {
              throw new Killed();
            }));

    assertThatThrownBy(() -> rewrite(ledger.table(), byCustomer(true))).isInstanceOf(Killed.class);
    ledger.assertIntact();
    assertThat(litter(ledger.table())).isNotEmpty();
    CompactionResult again = rewrite(ledger.table(), byCustomer(true));

    assertThat(again.status()).isEqualTo(Status.DONE);
    assertThat(again.rewrittenFiles()).isEqualTo(stage == Stage.AFTER_COMMIT ? 0 : 3);
    ledger.assertIntact();
    assertThat(litter(ledger.table())).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void survivesASoakOfRandomChangesAndKills(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Ledger ledger = ledger(seed % 2 == 0, seed);
    limits = limits.withGroupBytes(seed % 3 == 0 ? 12_000 : Long.MAX_VALUE);
    AtomicInteger mischief = new AtomicInteger();
    for (Stage stage : Stage.values()) {
      at(
          stage,
          () -> {
            if (random.nextBoolean() && mischief.getAndDecrement() > 0) {
              if (random.nextInt(7) == 0) {
                throw new Killed();
              }
              Change change = Change.values()[random.nextInt(Change.values().length)];
              // Groups run side by side, and the ledger is right only if a change is neither
              // overtaken by a commit nor interrupted by a kill.
              synchronized (ledger) {
                CompletableFuture.runAsync(() -> run(() -> make(change, ledger))).join();
              }
            }
          });
    }
    Consumer<Runnable> withMischief = aroundCommit;
    aroundCommit =
        commit ->
            withMischief.accept(
                () -> {
                  synchronized (ledger) {
                    commit.run();
                  }
                });
    for (int round = 0; round < 4; round++) {
      make(Change.values()[random.nextInt(Change.values().length)], ledger);
      mischief.set(3);
      Layout layout = byCustomer(random.nextInt(4) == 0 != (seed % 2 == 0));
      try {
        rewrite(
            ledger.table(),
            new Layout(
                layout.partitioning(),
                layout.order(),
                new TargetSizes(5 << 20, 1 << 20, 30 + round / 2)));
      } catch (Killed e) {
        // The next round goes on from whatever was left.
      }
      ledger.assertIntact();
    }
  }

  @Test
  void aCommitWhoseReplyIsLostCountsAsDone() throws IOException {
    Ledger ledger = ledger(false, 1);
    aroundCommit =
        commit -> {
          commit.run();
          throw new CommitStateUnknownException(new SocketTimeoutException());
        };

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));

    assertThat(result.status()).isEqualTo(Status.DONE);
    assertThat(result.snapshotId()).isEqualTo(ledger.table().currentSnapshot().snapshotId());
    ledger.assertIntact();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatLandedAndIsReportedAsAConflictDeletesNothing(boolean expired) throws IOException {
    Ledger ledger = ledger(false, 1);
    aroundCommit =
        commit -> {
          commit.run();
          ledger.append(10);
          if (expired) {
            ledger.expireSnapshots();
          }
          throw new CommitFailedException("Requirement failed: branch main has changed");
        };

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));

    ledger.assertIntact();
    assertThat(result.status()).as(result.reason()).isEqualTo(Status.DONE);
    assertThat(result.rewrittenFiles()).isEqualTo(3);
  }

  @Test
  void aCommitInDoubtKeepsItsFilesAndMayStillLand() throws IOException {
    Ledger ledger = ledger(false, 1);
    List<Runnable> delayed = new ArrayList<>();
    aroundCommit =
        commit -> {
          delayed.add(commit);
          throw new CommitStateUnknownException(new SocketTimeoutException());
        };

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));
    delayed.get(0).run();
    ledger.expireSnapshots();
    aroundCommit = Runnable::run;
    clock = Clock.offset(clock, Duration.ofDays(2));

    assertThat(result.status()).isEqualTo(Status.FAILED);
    assertThat(result.reason()).contains("may yet land");
    assertThat(rewrite(ledger.table(), byCustomer(false)).rewrittenFiles()).isZero();
    ledger.assertIntact();
    assertThat(litter(ledger.table())).isEmpty();
  }

  @Test
  void twoProcessesOnOneRequestRewriteOnce() throws IOException {
    Ledger ledger = ledger(false, 1);
    List<CompactionResult> other = new ArrayList<>();
    afterWrite = once(() -> other.add(rewrite(ledger.table(), byCustomer(false))));

    CompactionResult loser = rewrite(ledger.table(), byCustomer(false));

    assertThat(List.of(loser.status(), other.get(0).status())).containsOnly(Status.DONE);
    assertThat(List.of(loser.rewrittenFiles(), other.get(0).rewrittenFiles()))
        .containsExactly(0, 3);
    ledger.assertIntact();
    assertThat(litter(ledger.table())).isEmpty();
  }

  @Test
  void equalityDeletesThatKeepArrivingDoNotConflict() throws IOException {
    Ledger ledger = ledger(true, 1);
    AtomicInteger jobs = new AtomicInteger();
    afterWrite =
        () -> {
          jobs.incrementAndGet();
          ledger.upsert();
        };

    assertThat(rewrite(ledger.table(), byCustomer(true)).status()).isEqualTo(Status.DONE);
    assertThat(jobs).hasValue(1);
    ledger.assertIntact();
  }

  @Test
  void aBusyFileIsGivenUpAndTheRestIsRewritten() throws IOException {
    Ledger ledger = ledger(false, 1);
    DataFile busy = ledger.files().get(0).file();
    afterWrite = () -> ledger.deleteByPosition(busy, 0.01);

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));

    assertThat(result.status()).isEqualTo(Status.FAILED);
    assertThat(result.reason()).contains("position deletes that each cover one data file");
    assertThat(ledger.files().stream().filter(task -> DataFileName.of(task.file()).isEmpty()))
        .extracting(task -> task.file().path())
        .containsExactly(busy.path());
    assertThat(
            ledger.files().stream()
                .flatMap(task -> DataFileName.of(task.file()).stream())
                .distinct())
        .as("sorted runs")
        .hasSize(1);
    ledger.assertIntact();
  }

  @Test
  void refusesToRepartitionAnUpsertTable() throws IOException {
    Ledger ledger = ledger(true, 1);
    ledger.table().updateSchema().setIdentifierFields("id").commit();
    assertThat(rewrite(ledger.table(), byCustomer(false)).reason()).contains("upsert table");

    ledger.table().updateSchema().setIdentifierFields().commit();
    ledger.upsert();

    assertThat(rewrite(ledger.table(), byCustomer(false)).status()).isEqualTo(Status.REFUSED);
    assertThat(ledger.table().specs()).hasSize(1);
  }

  @Test
  void aDeleteUnderTheOldSpecStopsRowsFromMoving() throws IOException {
    Ledger ledger = ledger(true, 1);
    PartitionSpec old = ledger.table().spec();
    at(Stage.BEFORE_COMMIT, once(() -> ledger.deleteByKey(old)));

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));

    assertThat(result.rewrittenFiles()).isZero();
    assertThat(result.reason()).contains("upsert table");
    assertThat(ledger.table().specs()).hasSize(1);
    ledger.assertIntact();
  }

  @Test
  void aRollbackDuringTheRewriteIsNotUndone() throws IOException {
    Ledger ledger = ledger(false, 1);
    long first = ledger.table().history().get(0).snapshotId();
    afterWrite = once(() -> ledger.table().manageSnapshots().rollbackTo(first).commit());

    rewrite(ledger.table(), byCustomer(false));

    assertThat(IcebergGenerics.read(ledger.table()).build()).hasSize(400);
  }

  @Test
  void aFileThatReadsShortIsNotReplaced() throws IOException {
    Ledger ledger = ledger(false, 1);
    DataFile real = ledger.files().get(0).file();
    ledger.table().newOverwrite().deleteFile(real).commit();
    ledger
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(PartitionSpec.unpartitioned())
                .copy(real)
                .withRecordCount(real.recordCount() + 1)
                .build())
        .commit();

    CompactionResult result = rewrite(ledger.table(), byCustomer(false));

    assertThat(result.reason()).contains("row counts disagree");
    assertThat(result.snapshotId()).isEqualTo(result.previousSnapshotId());
    assertThat(litter(ledger.table())).isEmpty();
  }

  private void at(Stage stage, Hook hook) {
    Consumer<Runnable> inner = aroundCommit;
    switch (stage) {
      case BEFORE_WRITE -> beforeWrite = hook;
      case AFTER_WRITE -> afterWrite = hook;
      case BEFORE_COMMIT ->
          aroundCommit =
              commit -> {
                run(hook);
                inner.accept(commit);
              };
      case AFTER_COMMIT ->
          aroundCommit =
              commit -> {
                inner.accept(commit);
                run(hook);
              };
    }
  }

  private static void make(Change change, Ledger ledger) throws IOException {
    switch (change) {
      case APPEND -> ledger.append(60);
      case POSITION_DELETE -> ledger.deleteByPosition(0.2);
      case UPSERT -> ledger.upsert();
      case OVERWRITE -> ledger.overwrite();
      case SCHEMA -> ledger.changeSchema();
      case EXPIRY -> ledger.expireSnapshots();
    }
  }
}
