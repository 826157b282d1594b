package dev.icepilot.advisor.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.schema.Column;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class LayoutChangeSentencesTest {
  private static final Column DAY =
      Column.of(new Schema(Types.NestedField.optional(1, "day", Types.DateType.get())), 1);
  private static final RowOrder SORTED = new LinearOrder(List.of(DAY));
  private static final TargetSizes LARGE = new TargetSizes(512 << 20, 128 << 20, 1000);

  private static Layout unpartitioned(RowOrder order, TargetSizes sizes) {
    return new Layout(Partitioning.NONE, order, sizes);
  }

  @Test
  void namesWhatDiffersFromToday() {
    Layout sorted = unpartitioned(SORTED, LARGE);
    Layout unsorted = unpartitioned(RowOrder.none(), LARGE);

    assertThat(LayoutChangeSentences.of(unsorted, sorted)).isEqualTo("sort by day");
    assertThat(LayoutChangeSentences.of(sorted, unsorted)).isEqualTo("give up the order by day");
    assertThat(
            LayoutChangeSentences.of(
                sorted, unpartitioned(SORTED, new TargetSizes(512 << 20, 8 << 20, 60))))
        .isEqualTo("sort by day, and write row groups of 8 MiB in place of 128 MiB");
    assertThat(
            LayoutChangeSentences.of(
                unsorted,
                unpartitioned(RowOrder.none(), new TargetSizes(128 << 20, 128 << 20, 1000))))
        .isEqualTo("write files of 128 MiB in place of 512 MiB");
    assertThat(
            LayoutChangeSentences.of(
                new Layout(Partitioning.by(DAY, "month"), RowOrder.none(), LARGE), unsorted))
        .isEqualTo("drop the partitioning by month(day)");
  }
}
