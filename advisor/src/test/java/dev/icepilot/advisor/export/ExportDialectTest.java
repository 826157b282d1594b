package dev.icepilot.advisor.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.PredicateBitsOrder;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.layout.TreeOrder;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every export target must do, with every order. */
class ExportDialectTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "region", Types.LongType.get()),
          Types.NestedField.optional(2, "amount", Types.LongType.get()));
  private static final List<Column> COLUMNS = Column.allOf(SCHEMA);
  private static final TargetSizes SIZES = new TargetSizes(12_345, 100, 10);
  private static final Layout UNSORTED = new Layout(Partitioning.NONE, RowOrder.none(), SIZES);

  @ParameterizedTest
  @EnumSource(ExportPlatform.class)
  void buildsAnOrderOnAllItsColumnsOrSaysWhyNot(ExportPlatform target) {
    RankEncodedSample sample =
        new RankEncodedSample(
            Sample.of(
                0,
                1,
                List.of(1, 2),
                List.of(new Sample.Row(0, 0, new Value[] {Value.ofLong(1), Value.ofLong(2)}))));
    List<RowOrder> orders = new ArrayList<>();
    orders.add(new TreeOrder(COLUMNS, new TreeOrder.Leaf(0)));
    orders.add(new PredicateBitsOrder(COLUMNS, List.of()));
    Arrays.stream(OrderKind.values())
        .filter(kind -> !kind.isLearned())
        .forEach(kind -> orders.add(kind.build(COLUMNS, sample)));

    for (RowOrder order : orders) {
      Layout layout = new Layout(Partitioning.NONE, order, SIZES);
      ExportedScript export = target.export("shop.t", layout, UNSORTED, null, "");
      String statements = String.join("\n", export.statements());

      if (export.layout() == null) {
        assertThat(statements).isEmpty();
        assertThat(export.notes()).singleElement().asString().contains("cannot build");
      } else {
        assertThat(export.layout()).isEqualTo(layout);
        assertThat(ExportPlatform.script(export)).anyMatch(line -> line.contains("12345"));
        assertThat(order.columns()).allMatch(column -> statements.contains(column.name()));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(ExportPlatform.class)
  void binPacksAndCommentsOutAllButItsStatements(ExportPlatform target) {
    ExportedScript export = target.export("shop.a\nb", UNSORTED, UNSORTED, null, "");
    List<String> script = ExportPlatform.script(export);

    assertThat(export.statements()).isNotEmpty();
    assertThat(script).hasSize(1 + export.notes().size() + export.statements().size());
    assertThat(script.subList(0, 1 + export.notes().size()))
        .allMatch(line -> line.matches("(--|#) .*"));
  }

  @ParameterizedTest
  @EnumSource(ExportPlatform.class)
  void isFoundByItsLabelAndOfferedForAMisspeltOne(ExportPlatform target) {
    assertThat(ExportPlatform.named(target.label())).isEqualTo(target);
    assertThatThrownBy(() -> ExportPlatform.named("sprak")).hasMessageContaining(target.label());
  }
}
