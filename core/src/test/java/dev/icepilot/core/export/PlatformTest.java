package dev.icepilot.core.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.core.layout.CurveAxis;
import dev.icepilot.core.layout.CurveOrder;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.LinearOrder;
import dev.icepilot.core.layout.Order;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.layout.Skipping;
import dev.icepilot.core.message.Export;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.value.Column;
import io.trino.sql.parser.SqlParser;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class PlatformTest {
  private static final Column ODD =
      new Column(1, List.of("it's `odd`.\"x\""), Types.StringType.get());
  private static final Column NESTED =
      new Column(2, List.of("order", "placed"), Types.DateType.get());
  private static final Sizes SIZES = new Sizes(1000, 100, 10);
  private static final Layout TODAY =
      new Layout(Partitioning.by(ODD, "bucket[4]"), Order.none(), SIZES);
  private static final Layout SORTED =
      new Layout(Partitioning.by(NESTED, "month"), new LinearOrder(List.of(ODD, NESTED)), SIZES);
  private static final Layout PARTITIONED =
      new Layout(Partitioning.by(ODD, "identity"), Order.none(), SIZES);
  private static final Layout CURVE =
      new Layout(
          Partitioning.NONE,
          CurveOrder.of(
              OrderKind.HILBERT,
              List.of(new CurveAxis(ODD, List.of()), new CurveAxis(NESTED, List.of()))),
          SIZES);

  @Test
  void sparkGetsTheBestThatItCanBuildWithEveryNameQuoted() {
    Export export = Platform.SPARK.export(advice(SORTED, PARTITIONED), "");

    assertThat(export.notes().get(0)).startsWith("spark cannot build the advised layout");
    assertThat(export.statements())
        .containsExactly(
            "ALTER TABLE `shop`.`o'rders` DROP PARTITION FIELD bucket(4, `it's ``odd``.\"x\"`)",
            "ALTER TABLE `shop`.`o'rders` ADD PARTITION FIELD months(`order`.`placed`)",
            "ALTER TABLE `shop`.`o'rders` WRITE ORDERED BY `it's ``odd``.\"x\"` ASC NULLS FIRST, `order`.`placed` ASC NULLS FIRST",
            "ALTER TABLE `shop`.`o'rders` SET TBLPROPERTIES ('write.target-file-size-bytes' = '1000', 'write.parquet.row-group-size-bytes' = '100')",
            "CALL `system`.rewrite_data_files(table => '`shop`.`o\\'rders`', strategy => 'sort', options => map('rewrite-all', 'true'))");
  }

  @Test
  void trinoGetsNoOrderAndItsStatementsParse() {
    Export export = Platform.TRINO.export(advice(SORTED, PARTITIONED), "lake");

    assertThat(export.layout()).isEqualTo(PARTITIONED);
    assertThat(export.statements())
        .hasSize(4)
        .allSatisfy(sql -> assertThat(new SqlParser().createStatement(sql)).isNotNull())
        .first()
        .isEqualTo(
            "ALTER TABLE \"lake\".\"shop\".\"o'rders\" SET PROPERTIES partitioning = ARRAY['\"it''s `odd`.\"\"x\"\"\"']");
  }

  @Test
  void deltaAndHudiFollowTheCurve() {
    assertThat(Platform.DELTA.export(advice(), "").statements())
        .contains(
            "ALTER TABLE `shop`.`o'rders` CLUSTER BY (`it's ``odd``.\"x\"`, `order`.`placed`)");
    assertThat(Platform.HUDI.export(advice(), "").statements())
        .contains("hoodie.layout.optimize.strategy=hilbert", "hoodie.parquet.max.file.size=1000");
  }

  @Test
  void saysSoWhenNothingCanBeBuilt() {
    Export export = Platform.TRINO.export(advice(SORTED), "");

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
            SORTED.with(new Skipping(List.of(NESTED), 64, List.of())),
            TODAY);

    assertThat(Platform.SPARK.export(advice, "").statements())
        .hasSize(2)
        .first()
        .asString()
        .startsWith(
            "CREATE TABLE `shop`.`o'rders` (`it's ``odd``.\"x\"` string, `order` struct<`placed`: date>, `seen` array<timestamp>) USING iceberg PARTITIONED BY (months(`order`.`placed`))")
        .contains("'write.parquet.bloom-filter-enabled.column.order.placed' = 'true'");
    assertThat(Platform.TRINO.export(advice, "").statements())
        .singleElement()
        .satisfies(sql -> assertThat(new SqlParser().createStatement(sql)).isNotNull())
        .asString()
        .endsWith("partitioning = ARRAY['bucket(\"it''s `odd`.\"\"x\"\"\", 4)'])");
  }

  private static Recommendation advice(Layout... runnersUp) {
    return advice((JsonNode) null, runnersUp);
  }

  private static Recommendation advice(JsonNode newTable, Layout... runnersUp) {
    DoubleFunction<Recommendation.Reading> reading =
        share -> new Recommendation.Reading(share, 1, 1, 1, 1, 1, 0);
    return new Recommendation(
        "id",
        Instant.EPOCH,
        "shop.o'rders",
        "uuid",
        1L,
        Recommendation.Action.REWRITE,
        "",
        "rows",
        0.9,
        CURVE,
        TODAY,
        reading.apply(1),
        reading.apply(0.1),
        null,
        Arrays.stream(runnersUp)
            .map(layout -> new Recommendation.Alternative(layout, reading.apply(0.5)))
            .toList(),
        List.of(),
        null,
        newTable);
  }
}
