package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
  @TempDir Path folder;

  @Test
  void theAdviceFollowsTheWorkloadAndASignalStopsEverything() throws Exception {
    Path dir = folder.resolve("my demo");
    try (Launched demo = new Launched(folder, "demo", "--json", "--dir", dir)) {
      demo.awaitText("Ctrl-C stops everything");
      Matcher address = Pattern.compile("Kafka is at 127.0.0.1:(\\d+)").matcher(demo.err());
      assertThat(address.find()).isTrue();
      assertThat(demo.process().descendants()).isEmpty();

      demo.process().destroy();

      assertThat(demo.process().onExit()).succeedsWithin(Duration.ofMinutes(1));
      assertThatThrownBy(
              () ->
                  new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(address.group(1)))
                      .close())
          .isInstanceOf(ConnectException.class);
      assertThat(demo.err()).contains("stopping").doesNotContain("gave up", "Exception");
      assertThat(dir.resolve("scratch")).doesNotExist();
      List<String> requested =
          demo.out()
              .lines()
              .map(Schemas::checked)
              .filter(message -> message.get("type").asText().equals("compaction_request"))
              .map(request -> request.at("/layout/description").asText())
              .toList();
      assertThat(requested).doesNotHaveDuplicates();
      Matcher measured =
          Pattern.compile("read ([\\d.]+)% of rows before, and ([\\d.]+)% after")
              .matcher(demo.err());
      assertThat(measured.find()).isTrue();
      assertThat(Double.parseDouble(measured.group(2)))
          .isLessThan(Double.parseDouble(measured.group(1)) / 2);
      assertThat(requested.get(0)).contains("l_shipdate").doesNotContain("l_partkey");
      assertThat(requested.get(requested.size() - 1)).containsAnyOf("l_partkey", "l_suppkey");
    }

    assertThat(
            Invocation.of(
                    "advise",
                    "--json",
                    "--config",
                    dir.resolve("icepilot.yaml"),
                    "--workload",
                    dir.resolve("queries.sql"))
                .messages())
        .singleElement()
        .satisfies(advice -> assertThat(advice.get("action").asText()).isEqualTo("rewrite"));
  }
}
