import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.server.testing.TestingTrinoServer;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Runs the server that Trino's own tests use, on a port of the loopback address. */
final class EmbeddedTrino {
  private EmbeddedTrino() {}

  public static void main(String[] args) throws Exception {
    Properties file = new Properties();
    try (Reader reader = Files.newBufferedReader(Path.of("etc/catalog/lake.properties"))) {
      file.load(reader);
    }
    Map<String, String> catalog = new HashMap<>();
    file.stringPropertyNames().forEach(key -> catalog.put(key, file.getProperty(key)));
    try (TestingTrinoServer trino =
        TestingTrinoServer.builder().addProperty("http-server.http.port", args[0]).build()) {
      trino.installPlugin(new IcebergPlugin());
      trino.createCatalog("lake", catalog.remove("connector.name"), catalog);
      Thread.currentThread().join();
    }
  }
}
