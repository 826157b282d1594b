package dev.icepilot.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.sandbox.LoopbackAddresses;
import dev.icepilot.testing.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.util.config.memory.ProcessMemoryUtils;

/** A JobManager and two TaskManagers of 4 GB, started and used as Flink's scripts do. */
final class FlinkCluster implements AutoCloseable {
  private static final int SLOTS = 2;

  private final Path checkout;
  private final Path distribution;
  private final Path folder;
  private final ServerProcess jobManager;
  private final List<ServerProcess> taskManagers = new ArrayList<>();
  private String job = "";
  private int failedAtStart;

  FlinkCluster(Path checkout, Path distribution, Path folder)
      throws IOException, InterruptedException {
    this.checkout = checkout;
    this.distribution = distribution;
    this.folder = folder;
    List<Integer> ports = LoopbackAddresses.freePorts(4);
    Map<String, String> options =
        new TreeMap<>(
            Map.of(
                "rest.port",
                ports.get(0).toString(),
                "jobmanager.rpc.port",
                ports.get(1).toString(),
                "taskmanager.numberOfTaskSlots",
                Integer.toString(SLOTS),
                "taskmanager.memory.process.size",
                "4096m",
                "taskmanager.memory.managed.fraction",
                "0.2",
                "state.checkpoints.dir",
                folder.resolve("checkpoints").toUri().toString(),
                "state.savepoints.dir",
                folder.resolve("savepoints").toUri().toString(),
                "io.tmp.dirs",
                Files.createDirectories(folder.resolve("tmp")).toString(),
                "heartbeat.interval",
                "3000"));
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> options.put(key, LoopbackAddresses.HOST));
    Files.write(
        folder.resolve("flink-conf.yaml"),
        options.entrySet().stream()
            .map(option -> option.getKey() + ": " + option.getValue())
            .toList());

    jobManager =
        new ServerProcess(
            flink(
                "-Xmx1g org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
                "--configDir",
                folder.toString()),
            ports.get(0),
            folder.resolve("jobmanager.log"));
    var memory = TaskExecutorProcessUtils.processSpecFromConfig(Configuration.fromMap(options));
    for (int port : ports.subList(2, 4)) {
      taskManagers.add(
          new ServerProcess(
              flink(
                  ProcessMemoryUtils.generateJvmParametersStr(memory)
                      + " -XX:+UseG1GC org.apache.flink.runtime.taskexecutor.TaskManagerRunner "
                      + TaskExecutorProcessUtils.generateDynamicConfigsStr(memory)
                      + " -D taskmanager.rpc.port="
                      + port,
                  "--configDir",
                  folder.toString()),
              port,
              folder.resolve("taskmanager-" + port + ".log")));
    }
  }

  private ProcessBuilder flink(String words, String... more) {
    List<String> command =
        ServerProcess.java(
            "@" + checkout.resolve("config/jvm.options"),
            "-Dlog4j2.level=info",
            "-cp",
            distribution.resolve("lib") + "/*");
    command.addAll(Splitter.on(' ').omitEmptyStrings().splitToList(words));
    command.addAll(List.of(more));
    ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
    process.environment().put("FLINK_CONF_DIR", folder.toString());
    return process;
  }

  /** Runs {@code flink}, and returns a group of a pattern in what it prints. */
  private String client(String pattern, String... args) throws IOException, InterruptedException {
    Process process =
        flink("-XX:TieredStopAtLevel=1 org.apache.flink.client.cli.CliFrontend", args)
            .redirectErrorStream(true)
            .start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    Files.writeString(
        folder.resolve("client.log"),
        printed,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    Matcher found = Pattern.compile(pattern).matcher(printed);
    Preconditions.checkState(
        process.waitFor() == 0 && found.find(), "flink %s failed; see client.log", args[0]);
    return found.group(1);
  }

  void submit(Path config, int parallelism, Optional<String> savepoint)
      throws IOException, InterruptedException {
    List<String> args =
        new ArrayList<>(
            List.of("run", "--detached", "--parallelism", Integer.toString(parallelism)));
    savepoint.ifPresent(path -> args.addAll(List.of("--fromSavepoint", path)));
    args.addAll(
        List.of(
            checkout.resolve("job/target/icepilot-job.jar").toString(),
            "--config",
            config.toString()));
    job = client("submitted with JobID (\\w+)", args.toArray(String[]::new));
  }

  String stopWithSavepoint() throws IOException, InterruptedException {
    return client("Savepoint completed. Path: (\\S+)", "stop", job);
  }

  /** The size of a savepoint, which unlike a checkpoint holds only what is live. */
  long stateBytes() throws IOException, InterruptedException {
    String trigger =
        send(request("/savepoints").POST(HttpRequest.BodyPublishers.ofString("{}")))
            .path("request-id")
            .asText();
    while (!ofJob("/savepoints/" + trigger).at("/status/id").asText().equals("COMPLETED")) {
      Thread.sleep(200);
    }
    Path savepoint =
        Path.of(URI.create(ofJob("/savepoints/" + trigger).at("/operation/location").asText()));
    long bytes =
        MoreFiles.listFiles(savepoint).stream().mapToLong(file -> file.toFile().length()).sum();
    MoreFiles.deleteRecursively(savepoint, RecursiveDeleteOption.ALLOW_INSECURE);
    return bytes;
  }

  JsonNode ofJob(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  /**
   * Waits for the first checkpoint. Flink counts one as failed that falls due before the tasks run.
   */
  void awaitRunning() throws Exception {
    Rig.until(
        "a checkpoint is complete",
        () -> ofJob("/checkpoints").at("/counts/completed").asInt() > 0);
    failedAtStart = ofJob("/checkpoints").at("/counts/failed").asInt();
  }

  int failedCheckpoints() throws IOException, InterruptedException {
    return ofJob("/checkpoints").at("/counts/failed").asInt() - failedAtStart;
  }

  int restarts() throws IOException, InterruptedException {
    return ofJob("/exceptions?maxExceptions=1000").at("/exceptionHistory/entries").size();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
            URI.create(
                "http://"
                    + LoopbackAddresses.HOST
                    + ":"
                    + jobManager.port()
                    + "/jobs/"
                    + job
                    + path))
        .version(HttpClient.Version.HTTP_1_1);
  }

  private static JsonNode send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return MessageJson.tree(
        HttpClient.newHttpClient()
            .send(request.build(), HttpResponse.BodyHandlers.ofString())
            .body());
  }

  int port() {
    return jobManager.port();
  }

  /** The one that has worked most. */
  ServerProcess busiest() {
    return Collections.max(taskManagers, Comparator.comparing(FlinkCluster::cpu));
  }

  /** The most that either TaskManager has had resident. */
  long peakMegabytes() throws IOException {
    long most = 0;
    for (ServerProcess taskManager : taskManagers) {
      most = Math.max(most, counter(taskManager, "status", "VmHWM") / 1024);
    }
    return most;
  }

  static Duration cpu(ServerProcess server) {
    return ProcessHandle.of(server.pid())
        .flatMap(process -> process.info().totalCpuDuration())
        .orElse(Duration.ZERO);
  }

  /** A number that Linux keeps for a process, such as {@code VmHWM} in {@code status}. */
  static long counter(ServerProcess server, String file, String name) throws IOException {
    return Long.parseLong(
        Files.readString(Path.of("/proc", Long.toString(server.pid()), file))
            .replaceFirst("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
  }

  @Override
  public void close() {
    taskManagers.forEach(ServerProcess::close);
    jobManager.close();
  }
}
