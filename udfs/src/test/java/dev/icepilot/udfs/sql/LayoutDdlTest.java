package dev.icepilot.udfs.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.FileMergeRestrictions;
import dev.icepilot.api.message.SerializedMessage;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayoutDdlTest {
  @Test
  void aRequestWhoseFilesMustStayApartGetsNoRewrite() {
    assertThat(script(FileMergeRestrictions.NOTHING)).contains("rewrite_data_files");
    assertThat(script(new FileMergeRestrictions(List.of("ds"), false)))
        .contains("overwrites whole files by ds")
        .doesNotContain("rewrite_data_files");
    assertThat(script(new FileMergeRestrictions(List.of(), true))).contains("older partition spec");
  }

  private static String script(FileMergeRestrictions apart) {
    Layout layout = new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(3, 2, 1));
    CompactionRequest request =
        new CompactionRequest(
            "id",
            Instant.EPOCH,
            "n.t",
            "",
            "",
            1,
            "all",
            1,
            layout,
            null,
            null,
            null,
            null,
            null,
            apart,
            null);
    return new LayoutDdl().eval(SerializedMessage.of("n.t", request).json(), "spark");
  }
}
