package dev.icepilot.testing;

import static java.util.Objects.requireNonNull;

import dev.icepilot.sandbox.LoopbackAddresses;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts the real catalogs and storage that the tests and the benchmarks run against. */
public final class TestServers {
  private TestServers() {}

  /** A program on the PATH, or where Debian keeps PostgreSQL's. */
  public static Optional<Path> program(String name) throws IOException {
    List<Path> folders =
        new ArrayList<>(
            Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(Path::of)
                .toList());
    Path postgres = Path.of("/usr/lib/postgresql");
    if (Files.isDirectory(postgres)) {
      try (DirectoryStream<Path> versions = Files.newDirectoryStream(postgres)) {
        versions.forEach(version -> folders.add(version.resolve("bin")));
      }
    }
    return folders.stream()
        .map(folder -> folder.resolve(name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /**
   * Iceberg's REST catalog, over a SQLite one in the folder.
   *
   * @param checkout where it has been built
   * @param storage the warehouse, and what is needed to reach it
   */
  public static ServerProcess rest(
      Path checkout, Path folder, String token, Map<String, String> storage)
      throws IOException, InterruptedException {
    Path built = checkout.resolve("testing/rest-catalog/target");
    int port = LoopbackAddresses.freePorts(1).get(0);
    List<String> command =
        ServerProcess.java(
            "-Xmx512m",
            "@" + checkout.resolve("testing/jvm.options"),
            "-cp",
            built.resolve("classes")
                + File.pathSeparator
                + Files.readString(built.resolve("classpath")),
            "dev.icepilot.testing.rest.RestCatalogServer",
            Integer.toString(port),
            token,
            "type=jdbc",
            "clients=1",
            "jdbc.schema-version=V1",
            "uri=jdbc:sqlite:" + folder.resolve("rest.db"));
    storage.forEach((key, value) -> command.add(key + "=" + value));
    return new ServerProcess(new ProcessBuilder(command), port, folder.resolve("rest.log"));
  }

  /**
   * SeaweedFS's S3, for one user, with its data in the folder. Buckets are made as they are written
   * to.
   */
  public static ServerProcess s3(Path folder, String user, String secret)
      throws IOException, InterruptedException {
    Path users =
        Files.writeString(
            folder.resolve("s3.json"),
            "{\"identities\": [{\"name\": \"user\", \"actions\": [\"Admin\"], \"credentials\": [{\"accessKey\": \""
                + user
                + "\", \"secretKey\": \""
                + secret
                + "\"}]}]}");
    List<String> command =
        new ArrayList<>(
            List.of(
                program("weed").orElseThrow().toString(),
                "server",
                "-ip=" + LoopbackAddresses.HOST,
                "-ip.bind=" + LoopbackAddresses.HOST,
                "-dir=" + Files.createDirectories(folder.resolve("s3")),
                "-master.volumeSizeLimitMB=64",
                "-master.telemetry=false",
                "-s3.port.iceberg=0",
                "-volume.max=512",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=" + users));
    List<String> parts = List.of("s3", "master", "volume", "filer");
    List<Integer> ports = LoopbackAddresses.freePorts(2 * parts.size());
    for (int i = 0; i < parts.size(); i++) {
      command.add("-" + parts.get(i) + ".port=" + ports.get(2 * i));
      command.add("-" + parts.get(i) + ".port.grpc=" + ports.get(2 * i + 1));
    }
    return new ServerProcess(
        new ProcessBuilder(command).directory(folder.toFile()),
        ports.get(0),
        folder.resolve("s3.log"));
  }

  /**
   * PostgreSQL with the user and the database "postgres". It refuses to run as root, so the folder
   * is opened to all.
   */
  public static ServerProcess postgres(Path folder, String password)
      throws IOException, InterruptedException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path programs = requireNonNull(program("initdb").orElseThrow().toRealPath().getParent());
    Function<List<String>, ProcessBuilder> asUser =
        args ->
            new ProcessBuilder(
                    Stream.concat(
                            System.getProperty("user.name").equals("root")
                                ? Stream.of(
                                    "setpriv",
                                    "--reuid=nobody",
                                    "--regid=nogroup",
                                    "--clear-groups")
                                : Stream.empty(),
                            args.stream())
                        .toList())
                .directory(folder.toFile());
    Path log = folder.resolve("postgres.log");
    Files.writeString(folder.resolve("password"), password);
    asUser
        .apply(
            List.of(
                programs + "/initdb",
                "--pgdata=postgres",
                "--username=postgres",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--no-sync"))
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start()
        .waitFor();
    int port = LoopbackAddresses.freePorts(1).get(0);
    return new ServerProcess(
        asUser.apply(
            List.of(
                programs + "/postgres",
                "-D",
                "postgres",
                "-h",
                LoopbackAddresses.HOST,
                "-p",
                Integer.toString(port),
                "-k",
                "",
                "-F")),
        port,
        log);
  }

  /** The catalog properties by which Iceberg keeps its warehouse on an {@link #s3} server. */
  public static Map<String, String> s3Warehouse(int port, String user, String secret) {
    return Map.of(
        "warehouse",
        "s3://lake/warehouse",
        "io-impl",
        "org.apache.iceberg.aws.s3.S3FileIO",
        "client.region",
        "us-east-1",
        "s3.endpoint",
        "http://" + LoopbackAddresses.HOST + ":" + port,
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        user,
        "s3.secret-access-key",
        secret);
  }
}
