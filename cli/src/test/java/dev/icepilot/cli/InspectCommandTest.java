package dev.icepilot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.PlantedProblems;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectCommandTest {
  @TempDir Path folder;
  private LocalCatalog catalog;

  @BeforeEach
  void open() throws IOException {
    catalog = new LocalCatalog(folder);
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private Table create(String name) {
    return catalog.create(name, RandomOrdersTable.SCHEMA, PartitionSpec.unpartitioned());
  }

  private Invocation inspect(String... args) {
    return Invocation.on(catalog, "inspect", args);
  }

  private static Map<String, List<String>> codes(Invocation run) {
    Map<String, List<String>> codes = new LinkedHashMap<>();
    run.out()
        .lines()
        .map(Schemas::checked)
        .forEach(
            health ->
                codes.put(
                    health.path("table").asText(),
                    health.path("findings").findValuesAsText("code")));
    return codes;
  }

  @Test
  void findsEachPlantedProblemAndNoneInHealthyTables() {
    Map<String, List<String>> expected = new HashMap<>();
    for (String code : PlantedProblems.CODES) {
      new PlantedProblems(create("bad.deep." + code)).plant(code);
      expected.put("bad.deep." + code, List.of(code));
    }
    for (int kind = 0; kind < PlantedProblems.HEALTHY_KINDS; kind++) {
      new PlantedProblems(create("good.t" + kind)).fillHealthy(kind);
      expected.put("good.t" + kind, List.of());
    }

    Invocation run = inspect("--json", "-Dcost.storage=s3");
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(codes(run)).isEqualTo(expected);
    assertThat(List.copyOf(codes(run).keySet()).subList(0, 10))
        .allMatch(name -> name.startsWith("bad."))
        .containsSubsequence(
            "bad.deep.tiny-partitions",
            "bad.deep.small-files",
            "bad.deep.many-manifests",
            "bad.deep.dead-delete-files");
    assertThat(run.err()).contains("inspected 18 tables, and found something wrong with 10");

    assertThat(inspect().out().replaceAll("\\s+", " "))
        .contains(
            "bad.deep.small-files: small-files",
            "300 of 300 data files are under 32 MiB",
            "fix icepilot maintain --table bad.deep.small-files ",
            "only they hold up to 1.8 GiB",
            "icepilot maintain --table bad.deep.old-snapshots --expire-snapshots",
            "trino, 1 commit (1 compaction)")
        .doesNotContain("good.");
  }

  @Test
  void aTableThatCannotBeReadDoesNotStopTheRest() throws IOException {
    new PlantedProblems(create("shop.small")).plant("small-files");
    for (String name : List.of("shop.no_manifests", "shop.no_metadata")) {
      Table table = create(name);
      new PlantedProblems(table).fillHealthy(0);
      Files.delete(
          Path.of(
              name.endsWith("manifests")
                  ? table.currentSnapshot().manifestListLocation()
                  : ((HasTableOperations) table).operations().current().metadataFileLocation()));
    }
    create("shop.bad_option")
        .updateProperties()
        .set("icepilot.maintenance.small-file-size", "huge")
        .commit();

    Invocation run = inspect("--json");
    assertThat(run.status()).isEqualTo(1);
    assertThat(codes(run))
        .containsExactly(
            entry("shop.bad_option", List.of("unreadable")),
            entry("shop.no_manifests", List.of("unreadable")),
            entry("shop.no_metadata", List.of("unreadable")),
            entry("shop.small", List.of("small-files")));
    assertThat(run.out()).contains("icepilot.maintenance.small-file-size, a table property, is");
    assertThat(codes(inspect("--json", "--table", "shop.no_metadata", "--table", "shop.small")))
        .hasSize(2);
  }

  @Test
  void takesTheIncludedTablesOrTheNamedOnes() {
    Stream.of("shop.a", "shop.b", "scratch.c", "icepilot.profiles").forEach(this::create);
    create("shop.private").updateProperties().set("icepilot.advisor.enabled", "false").commit();

    assertThat(codes(inspect("--json"))).containsOnlyKeys("shop.a", "shop.b", "scratch.c");
    assertThat(codes(inspect("--json", "-Dtables.exclude=scratch.*,*.b")))
        .containsOnlyKeys("shop.a");
    assertThat(codes(inspect("--json", "-Dtables.include=S*.c,shop.b")))
        .containsOnlyKeys("shop.b", "scratch.c");
    assertThat(
            codes(
                inspect(
                    "--json", "--table", "SHOP.A", "--table", "shop.private", "--table", "shop.a")))
        .containsOnlyKeys("shop.a", "shop.private");
    Invocation typo = inspect("--table", "shop.a", "--table", "shop.z");
    assertThat(typo.status()).isEqualTo(2);
    assertThat(typo.err()).contains("table shop.z is not in the catalog");
  }

  @Test
  void failsOnTheFindingsThatItIsToldTo() {
    new PlantedProblems(create("shop.small")).plant("small-files");
    new PlantedProblems(create("shop.fine")).fillHealthy(0);

    assertThat(inspect().status()).isZero();
    assertThat(inspect("--fail-on", "findings").status()).isEqualTo(3);
    assertThat(inspect("--fail-on", "old-snapshots,small-files").status()).isEqualTo(3);
    assertThat(inspect("--fail-on", "old-snapshots").status()).isZero();
    assertThat(inspect("--fail-on", "findings", "--table", "shop.fine").status()).isZero();
    assertThat(inspect("--fail-on", "tiny-files").err())
        .contains("--fail-on is \"tiny-files\"; expected findings, small-files");
  }

  @Test
  void quotesANameInTheCommandThatItSuggests() {
    new PlantedProblems(create("shop.it's; $(x)")).plant("small-files");

    assertThat(inspect().out()).contains("icepilot maintain --table 'shop.it'\\''s; $(x)'");
  }

  @Test
  void aWideTableLacksBoundsUnlessItsOwnerChoseThat() {
    Schema wide =
        new Schema(
            IntStream.rangeClosed(1, 102)
                .mapToObj(
                    id ->
                        Types.NestedField.optional(
                            id, "c" + id, id == 4 ? Types.StringType.get() : Types.LongType.get()))
                .toList());
    Table table = catalog.create("shop.wide", wide, PartitionSpec.unpartitioned());
    new PlantedProblems(table).fillHealthy(0);

    assertThat(inspect().out().replaceAll("\\s+", " "))
        .contains("missing-bounds", "2 columns, such as c101, c102");
    table
        .updateProperties()
        .set(TableProperties.METRICS_MAX_INFERRED_COLUMN_DEFAULTS, "100")
        .commit();
    assertThat(inspect().out()).contains("found nothing wrong");
  }

  @Test
  void bashCompletesCommandsOptionsAndCodes() throws Exception {
    Path script =
        Files.writeString(folder.resolve("completion.bash"), Invocation.of("completion").out());

    assertThat(complete(script, "ins")).isEqualTo("inspect");
    assertThat(complete(script, "maintain --exp")).isEqualTo("--expire-snapshots");
    assertThat(complete(script, "inspect --fail-on old")).isEqualTo("old-snapshots");
  }

  private static String complete(Path script, String typed) throws Exception {
    String commands =
        "source \"$0\"; COMP_LINE=\"icepilot $1\"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_icepilot; echo ${COMPREPLY[@]}";
    Process bash = new ProcessBuilder("bash", "-c", commands, script.toString(), typed).start();
    return new String(bash.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
