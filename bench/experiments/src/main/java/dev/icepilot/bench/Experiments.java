package dev.icepilot.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** Runs one experiment. {@code bench/run} gives the arguments. */
public final class Experiments {
  private Experiments() {}

  public static void main(String[] args) throws IOException {
    switch (args[0]) {
      case "routes" ->
          Routes.run(
              Path.of(args[1]), Arrays.stream(args).skip(2).map(Path::of).toList(), System.out);
      case "searches" -> Searches.run(Integer.parseInt(args[1]), System.out);
      case "predictions" ->
          Predictions.run(Path.of(args[1]), Integer.parseInt(args[2]), System.out);
      case "rescoring" ->
          Rescoring.run(Path.of(args[1]), Path.of(args[2]), Path.of(args[3]), System.out);
      case "figure1" -> FigureOne.run(Path.of(args[1]), System.out);
      default -> throw new IllegalArgumentException("no such experiment: " + args[0]);
    }
    System.exit(0);
  }
}
