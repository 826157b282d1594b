package dev.icepilot.lake.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.api.InputException;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.Settings;
import dev.icepilot.logs.plan.TableNameRules;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CatalogSettingsTest {
  @Test
  void readsNestedAndDottedYamlAsSpelled() throws IOException {
    Settings settings =
        new Settings(
            parse(
                """
        catalog:
          name: lake
          jdbc.password: 007
        kafka.bootstrap.servers: [a:1, b:2]
        tables.exclude:
        """));

    assertThat(CatalogSettings.from(settings).name()).isEqualTo("lake");
    assertThat(CatalogSettings.from(settings).properties())
        .isEqualTo(Map.of("jdbc.password", "007"));
    assertThat(settings.kafka()).isEqualTo(Map.of("bootstrap.servers", "a:1,b:2"));
    assertThat(TableNameRules.from(settings).exclude()).containsExactly("icepilot.*");
    assertThat(parse("# nothing yet\n")).isEmpty();
  }

  @Test
  void namesTheJarsOfHivesClient() {
    String uri = "thrift://127.0.0.1:9083";
    for (Map<String, String> properties :
        List.of(
            Map.of("type", "Hive", "uri", uri),
            Map.of("catalog-impl", "org.apache.iceberg.hive.HiveCatalog", "uri", uri))) {
      assertThatThrownBy(new CatalogSettings("lake", properties)::check)
          .isInstanceOf(InputException.class)
          .hasMessageContainingAll(
              "org.apache.hive:hive-exec:3.1.3",
              "org.apache.thrift:libfb303:0.9.3",
              "ICEPILOT_CLASSPATH");
    }
  }

  @Test
  void aHiveCatalogNeedsAnAddress() {
    assertThatThrownBy(new CatalogSettings("lake", Map.of("type", "hive"))::check)
        .hasMessageContaining("a hive catalog needs catalog.uri");
  }

  private static Map<String, String> parse(String yaml) throws IOException {
    return ConfigFile.parse("test.yaml", new StringReader(yaml));
  }
}
