package dev.icepilot.advisor.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.layout.CurveAxis;
import dev.icepilot.api.layout.CurveOrder;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.message.FileMergeRestrictions;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.schema.Column;
import io.trino.sql.parser.SqlParser;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExportPlatformTest {
  private static final Column ODD =
      new Column(1, List.of("it's `odd`.\"x\""), Types.StringType.get());
  private static final Column NESTED =
      new Column(2, List.of("order", "placed"), Types.DateType.get());
  private static final TargetSizes SIZES = new TargetSizes(1000, 100, 10);
  private static final Layout TODAY =
      new Layout(Partitioning.by(ODD, "bucket[4]"), RowOrder.none(), SIZES);
  private static final Layout SORTED =
      new Layout(Partitioning.by(NESTED, "month"), new LinearOrder(List.of(ODD, NESTED)), SIZES);
  private static final Layout PARTITIONED =
      new Layout(Partitioning.by(ODD, "identity"), RowOrder.none(), SIZES);
  private static final Layout CURVE =
      new Layout(
          Partitioning.NONE,
          CurveOrder.of(
              OrderKind.HILBERT,
              List.of(new CurveAxis(ODD, List.of()), new CurveAxis(NESTED, List.of()))),
          SIZES);

  private static final ExportRestrictions FREE =
      new ExportRestrictions(FileMergeRestrictions.NOTHING, null, null);

  @ParameterizedTest
  @EnumSource(names = {"SPARK", "TRINO"})
  void anEngineMergesNothingThatMustBeKeptApart(ExportPlatform platform) {
    Recommendation advice = advice(null, TODAY);
    ExportRestrictions keys =
        new ExportRestrictions(new FileMergeRestrictions(List.of("ds"), false), null, null);
    ExportRestrictions older =
        new ExportRestrictions(new FileMergeRestrictions(List.of(), true), null, null);

    assertThat(
            List.of(
                platform.export(advice, "", keys),
                platform.exportRepartition(advice, "", keys),
                platform.export("t", TODAY, TODAY, keys.keptApart(), ""),
                platform.export(advice, "", older)))
        .allMatch(export -> ExportPlatform.isRefusal(export) && export.statements().isEmpty())
        .allMatch(export -> export.notes().get(0).contains("icepilot apply"));
    assertThat(platform.exportRepartition(advice, "", older).statements()).isNotEmpty();
  }

  @Test
  void theTablesOwnPropertiesDecide() {
    Recommendation advice = with(advice(null, TODAY), null, List.of("The query q overwrites it."));
    ExportRestrictions optedOut =
        new ExportRestrictions(FileMergeRestrictions.NOTHING, "it has opted out", null);

    assertThat(ExportPlatform.SPARK.exportRepartition(advice, "", FREE).statements()).isNotEmpty();
    assertThat(ExportPlatform.SPARK.export(advice, "", optedOut))
        .matches(ExportPlatform::isRefusal);
    assertThat(ExportPlatform.SPARK.exportRepartition(advice, "", optedOut))
        .matches(ExportPlatform::isRefusal);
  }

  @Test
  void sparkGetsTheBestThatItCanBuildWithEveryNameQuoted() {
    ExportedScript export = ExportPlatform.SPARK.export(curveOr(PARTITIONED, kept(SORTED)), "");

    assertThat(export.notes().get(0)).startsWith("spark cannot build the advised layout");
    assertThat(export.statements())
        .containsExactly(
            "CALL `system`.rewrite_data_files(table => '`shop`.`o\\'rders`', strategy => 'sort', sort_order => 'months(`order`.`placed`) ASC NULLS FIRST, `it\\'s ``odd``.\"x\"` ASC NULLS FIRST, `order`.`placed` ASC NULLS FIRST', options => map('rewrite-all', 'true', 'target-file-size-bytes', '1000'))");
  }

  @ParameterizedTest
  @EnumSource(ExportPlatform.class)
  void noStatementChangesTheTableForItsOtherWriters(ExportPlatform platform) {
    Layout today = new Layout(PARTITIONED.partitioning(), RowOrder.none(), SIZES);
    SkippingIndexes skipping =
        new SkippingIndexes(List.of(NESTED), 64, List.of(new SkippingIndexes.Bounds(NESTED, 32)));
    Layout sorted =
        new Layout(today.partitioning(), new LinearOrder(List.of(NESTED)), SIZES, skipping);

    assertThat(
            Stream.of(today, sorted)
                .flatMap(
                    layout ->
                        platform.export("shop.t", layout, today, null, "").statements().stream()))
        .isNotEmpty()
        .noneMatch(
            line ->
                line.matches(
                    ".*(PARTITION FIELD|ORDERED|PROPERTIES|CLUSTER BY|partitionpath|inline).*"));
    assertThat(platform.export("shop.t", today, CURVE, null, "").statements()).isEmpty();
  }

  @Test
  void anOfferIsExportedOnlyWithConsentAndWithoutEvidence() {
    Recommendation advice =
        with(curveOr(kept(SORTED)), new RepartitionOffer(SORTED, 0.95, null, "The risk."), null);

    assertThat(ExportPlatform.SPARK.export(advice, "").statements()).hasSize(1);
    ExportedScript taken =
        ExportPlatform.SPARK.exportRepartition(advice, "", ExportRestrictions.of(advice));
    assertThat(taken.notes()).contains("The risk.");
    assertThat(taken.statements())
        .hasSize(3)
        .startsWith(
            "ALTER TABLE `shop`.`o'rders` DROP PARTITION FIELD bucket(4, `it's ``odd``.\"x\"`)",
            "ALTER TABLE `shop`.`o'rders` ADD PARTITION FIELD months(`order`.`placed`)");
    assertThat(
            List.of(
                ExportPlatform.SPARK.exportRepartition(
                    advice,
                    "",
                    new ExportRestrictions(
                        FileMergeRestrictions.NOTHING, null, "a job overwrites it")),
                ExportPlatform.SPARK.exportRepartition(
                    advice,
                    "",
                    ExportRestrictions.of(
                        with(
                            advice, advice.repartition(), List.of("The query q overwrites it."))))))
        .allSatisfy(
            refused -> {
              assertThat(refused.statements()).isEmpty();
              assertThat(refused.notes()).singleElement().asString().contains("overwrites it");
            });
  }

  @Test
  void olderAdviceThatChangesTheSpecNeedsConsentToo() {
    ExportedScript export = ExportPlatform.SPARK.export(advice(null, CURVE, SORTED), "");

    assertThat(export.statements()).isEmpty();
    assertThat(export.notes()).singleElement().asString().contains("export --repartition");
  }

  @Test
  void leadingKeysBecomeSortColumnsWhereThatMeansTheSame() {
    Layout today = new Layout(Partitioning.NONE, RowOrder.none(), SIZES);
    Function<Layout, List<String>> hudi =
        layout ->
            ExportPlatform.HUDI
                .export(
                    "t",
                    new Layout(
                        Partitioning.NONE,
                        layout.partitioning(),
                        layout.order(),
                        SIZES,
                        SkippingIndexes.NONE),
                    today,
                    null,
                    "")
                .statements();

    assertThat(
            hudi.apply(
                new Layout(PARTITIONED.partitioning(), new LinearOrder(List.of(NESTED)), SIZES)))
        .contains("hoodie.clustering.plan.strategy.sort.columns=" + ODD.name() + ",order.placed");
    assertThat(hudi.apply(SORTED)).isEmpty();
  }

  @Test
  void trinoGetsNoOrderAndItsStatementsParse() {
    ExportedScript export =
        ExportPlatform.TRINO.exportRepartition(
            advice(null, CURVE, SORTED, PARTITIONED), "lake", FREE);

    assertThat(export.layout()).isEqualTo(PARTITIONED);
    assertThat(export.statements())
        .hasSize(2)
        .allSatisfy(sql -> assertThat(new SqlParser().createStatement(sql)).isNotNull())
        .first()
        .isEqualTo(
            "ALTER TABLE \"lake\".\"shop\".\"o'rders\" SET PROPERTIES partitioning = ARRAY['\"it''s `odd`.\"\"x\"\"\"']");
  }

  @Test
  void deltaAndHudiFollowTheCurve() {
    Layout today = new Layout(Partitioning.NONE, RowOrder.none(), SIZES);

    assertThat(ExportPlatform.DELTA.export("shop.o'rders", CURVE, today, null, "").statements())
        .endsWith("OPTIMIZE `shop`.`o'rders` ZORDER BY (`it's ``odd``.\"x\"`, `order`.`placed`)")
        .noneMatch(sql -> sql.startsWith("ALTER"));
    assertThat(ExportPlatform.HUDI.export("shop.o'rders", CURVE, today, null, "").statements())
        .contains(
            "hoodie.layout.optimize.strategy=hilbert",
            "hoodie.clustering.plan.strategy.target.file.max.bytes=1000");
  }

  @Test
  void saysSoWhenNothingCanBeBuilt() {
    ExportedScript export = ExportPlatform.TRINO.export(curveOr(kept(SORTED)), "");

    assertThat(export.statements()).isEmpty();
    assertThat(export.notes()).last().asString().contains("icepilot apply");
  }

  @Test
  void dataWithoutATableGetsOneCreated() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, ODD.name(), ODD.type()),
            Types.NestedField.optional(
                3,
                "order",
                Types.StructType.of(Types.NestedField.optional(2, "placed", NESTED.type()))),
            Types.NestedField.optional(
                4, "seen", Types.ListType.ofOptional(5, Types.TimestampType.withZone())));
    Recommendation advice =
        advice(
            MessageJson.tree(SchemaParser.toJson(schema)),
            CURVE,
            SORTED.with(new SkippingIndexes(List.of(NESTED), 64, List.of())),
            TODAY);

    assertThat(ExportPlatform.SPARK.export(advice, "").statements())
        .hasSize(2)
        .first()
        .asString()
        .startsWith(
            "CREATE TABLE `shop`.`o'rders` (`it's ``odd``.\"x\"` string, `order` struct<`placed`: date>, `seen` array<timestamp>) USING iceberg PARTITIONED BY (months(`order`.`placed`))")
        .contains("'write.parquet.bloom-filter-enabled.column.order.placed' = 'true'");
    assertThat(ExportPlatform.TRINO.export(advice, "").statements())
        .singleElement()
        .satisfies(sql -> assertThat(new SqlParser().createStatement(sql)).isNotNull())
        .asString()
        .endsWith("partitioning = ARRAY['bucket(\"it''s `odd`.\"\"x\"\"\", 4)'])");
  }

  private static Recommendation curveOr(Layout... runnersUp) {
    return advice(null, kept(CURVE), runnersUp);
  }

  /** Under today's spec, with its own partition fields as leading keys. */
  private static Layout kept(Layout layout) {
    return new Layout(
        TODAY.partitioning(), layout.partitioning(), layout.order(), SIZES, SkippingIndexes.NONE);
  }

  private static Recommendation with(
      Recommendation advice, RepartitionOffer offer, List<String> dependents) {
    return new Recommendation(
        advice.id(),
        advice.time(),
        advice.table(),
        "uuid",
        1L,
        advice.action(),
        null,
        "",
        "rows",
        advice.gain(),
        advice.layout(),
        TODAY,
        advice.current(),
        advice.predicted(),
        null,
        advice.runnersUp(),
        List.of(),
        null,
        null,
        null,
        null,
        null,
        offer,
        dependents,
        null,
        null);
  }

  private static Recommendation advice(JsonNode newTable, Layout advised, Layout... runnersUp) {
    DoubleFunction<Recommendation.Reading> reading =
        share -> new Recommendation.Reading(share, 1, null, null, 1, 1, 1, 1, 0);
    return new Recommendation(
        "id",
        Instant.EPOCH,
        "shop.o'rders",
        "uuid",
        1L,
        Recommendation.Action.REWRITE,
        null,
        "",
        "rows",
        0.9,
        advised,
        TODAY,
        reading.apply(1),
        reading.apply(0.1),
        null,
        Arrays.stream(runnersUp)
            .map(layout -> new Recommendation.Alternative(layout, reading.apply(0.5)))
            .toList(),
        List.of(),
        null,
        newTable,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
