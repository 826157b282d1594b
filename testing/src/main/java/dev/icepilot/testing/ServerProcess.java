package dev.icepilot.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A server in a process of its own, on loopback, which can be killed and started again. */
public final class ServerProcess implements AutoCloseable {

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final ProcessBuilder command;
  private final int port;
  private final Path log;
  private Process process;

  /** Returns once it listens on the port. Its output goes to the log. */
  public ServerProcess(ProcessBuilder command, int port, Path log)
      throws IOException, InterruptedException {
    this.command =
        command
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    this.port = port;
    this.log = log;
    process = command.start();
    awaitPort();
  }

  /** This JVM's program, with some arguments. */
  public static List<String> java(String... args) {
    return new ArrayList<>(
        Stream.concat(
                Stream.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
                Stream.of(args))
            .toList());
  }

  public int port() {
    return port;
  }

  public long pid() {
    return process.pid();
  }

  public Path log() {
    return log;
  }

  public void restart() throws IOException, InterruptedException {
    close();
    process = command.start();
    awaitPort();
  }

  private void awaitPort() throws IOException, InterruptedException {
    for (Instant end = Instant.now().plus(PATIENCE); ; ) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return;
      } catch (IOException e) {
        if (process.waitFor(100, TimeUnit.MILLISECONDS) || Instant.now().isAfter(end)) {
          close();
          throw new IOException(
              command.command().get(0) + " did not start:\n" + Files.readString(log), e);
        }
      }
    }
  }

  /** Kills it, with no chance to clean up. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
