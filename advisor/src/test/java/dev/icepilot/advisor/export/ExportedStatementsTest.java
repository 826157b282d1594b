package dev.icepilot.advisor.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.schema.Column;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The text that {@code bench/exports} found each platform to need. */
class ExportedStatementsTest {
  private static final List<String> TABLE = List.of("shop", "orders");
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "Region", Types.StringType.get()),
          Types.NestedField.optional(2, "paid", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "amount", Types.LongType.get()));
  private static final Column REGION = Column.of(SCHEMA, 1);
  private static final Column PAID = Column.of(SCHEMA, 2);
  private static final TargetSizes SIZES = new TargetSizes(2048, 1024, 10);
  private static final Layout UNSORTED = new Layout(Partitioning.NONE, RowOrder.none(), SIZES);
  private static final Layout SORTED =
      new Layout(Partitioning.NONE, new LinearOrder(List.of(Column.of(SCHEMA, 3))), SIZES);
  private static final Layout PARTITIONED =
      new Layout(
          new Partitioning(
              List.of(
                  new Partitioning.Field(REGION, "identity"),
                  new Partitioning.Field(PAID, "month"))),
          RowOrder.none(),
          SIZES);

  @Test
  void trinosScriptHoldsOnlyWhatEveryReleaseTakesAndOffersTheSizesByRelease() {
    ExportedScript export =
        ExportPlatform.TRINO.export("shop.orders", UNSORTED, UNSORTED, null, "lake");

    assertThat(export.statements())
        .containsExactly(
            "ALTER TABLE \"lake\".\"shop\".\"orders\" EXECUTE optimize(file_size_threshold => '1PB')");
    assertThat(export.notes())
        .endsWith(
            "up to Trino 481, for the session: SET SESSION \"lake\".target_max_file_size = '2048B'; SET SESSION \"lake\".parquet_writer_block_size = '1024B';",
            "from Trino 482, for all of the table's writers: ALTER TABLE \"lake\".\"shop\".\"orders\" SET PROPERTIES target_max_file_size = '2048B', parquet_writer_row_group_size = '1024B';");
  }

  @Test
  void trinosPartitionFieldsSpellAColumnAsTheTableDoes() {
    assertThat(new TrinoDialect().statements("", TABLE, PARTITIONED, UNSORTED).get(0))
        .endsWith("partitioning = ARRAY['\"Region\"', 'month(\"paid\")']");
    assertThat(new TrinoDialect().creation("", TABLE, SCHEMA, PARTITIONED))
        .singleElement()
        .asString()
        .endsWith("partitioning = ARRAY['\"region\"', 'month(\"paid\")'])");
  }

  @Test
  void deltaGetsPropertiesOnlyForColumnsThatItWouldRefuse() {
    List<Types.NestedField> nested =
        IntStream.range(0, 30)
            .mapToObj(i -> Types.NestedField.optional(10 + i, "part " + i, Types.LongType.get()))
            .toList();
    Schema wide =
        TypeUtil.join(
            new Schema(Types.NestedField.optional(9, "parts", Types.StructType.of(nested))),
            SCHEMA);

    assertThat(new DeltaDialect().creation("", TABLE, SCHEMA, SORTED).get(0))
        .endsWith(" USING delta");
    assertThat(new DeltaDialect().creation("", TABLE, wide, SORTED).get(0))
        .endsWith(
            " USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.dataSkippingNumIndexedCols' = '33')");
  }

  @Test
  void deltaSaysThatItDoesNotSortWithinAFile() {
    assertThat(ExportPlatform.DELTA.export("shop.orders", SORTED, UNSORTED, null, "").notes())
        .singleElement()
        .asString()
        .contains("does not sort within a file");
    assertThat(ExportPlatform.DELTA.export("shop.orders", UNSORTED, UNSORTED, null, "").notes())
        .isEmpty();
  }

  @Test
  void hudisJobTakesEveryFileButItsWritersKeepTheirLimits() {
    assertThat(new HudiDialect().statements("", TABLE, SORTED, UNSORTED))
        .containsExactly(
            "hoodie.clustering.plan.strategy.small.file.limit=1125899906842624",
            "hoodie.clustering.plan.strategy.max.bytes.per.group=1125899906842624",
            "hoodie.clustering.plan.strategy.max.num.groups=2147483647",
            "hoodie.table.services.incremental.enabled=false",
            "hoodie.parquet.block.size=1024",
            "hoodie.clustering.plan.strategy.target.file.max.bytes=2048",
            "hoodie.clustering.plan.strategy.sort.columns=amount",
            "hoodie.layout.optimize.strategy=linear");
    assertThat(new HudiDialect().creation("", TABLE, SCHEMA, SORTED))
        .contains("hoodie.clustering.inline=true")
        .noneMatch(line -> line.contains("small.file.limit"));
  }

  @Test
  void hudiPartitionsByTimeThroughAColumnOfItsOwn() {
    HudiDialect hudi = new HudiDialect();

    assertThat(hudi.obstacle(PARTITIONED)).isEmpty();
    assertThat(hudi.creation("", TABLE, SCHEMA, PARTITIONED))
        .contains("hoodie.datasource.write.partitionpath.field=Region,paid_month")
        .noneMatch(line -> line.contains("keygen"));
    assertThat(hudi.creationNotes(PARTITIONED))
        .contains(
            "every writer must add the column date_format(`paid`, 'yyyy-MM') AS `paid_month`");
  }
}
