package dev.icepilot.bench.drift;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Draws running totals as an SVG line chart. */
final class CostPlot {
  private static final List<String> COLOURS =
      List.of("#57606a", "#0969da", "#bf3989", "#9a6700", "#1a7f37", "#cf222e");
  private static final int LEFT = 50;
  private static final int TOP = 40;
  private static final int WIDTH = 480;
  private static final int HEIGHT = 300;
  private static final int LINE = 14;

  private CostPlot() {}

  /** Each curve has a value an hour, as a multiple of the best total. */
  static String of(Map<String, double[]> curves) {
    double most = Math.ceil(curves.values().stream().mapToDouble(CostPlot::last).max().orElse(1));
    StringBuilder svg =
        new StringBuilder(
            """
        <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 385' font-family='sans-serif' font-size='12'>
        <rect width='760' height='385' fill='white'/>
        """);
    svg.append(
        text(
            LEFT,
            20,
            "black",
            "Cost of scans and rewrites so far, against the total of the best schedule"));
    for (int level = 0; level <= most; level++) {
      double y = TOP + HEIGHT * (1 - level / most);
      svg.append(
              String.format(
                  Locale.ROOT, "<path d='M%d %.0fh%d' stroke='#d0d7de'/>%n", LEFT, y, WIDTH))
          .append(text(LEFT - 25, y + 4, "black", level + "×"));
    }
    for (int day = 0; day <= Scenario.DAYS; day += 5) {
      svg.append(
          text(
              LEFT + (double) WIDTH * day / Scenario.DAYS - 15,
              TOP + HEIGHT + 20,
              "black",
              "day " + day));
    }
    List<String> names = List.copyOf(curves.keySet());
    double label = 0;
    for (String name :
        names.stream()
            .sorted(Comparator.comparingDouble(one -> -last(requireNonNull(curves.get(one)))))
            .toList()) {
      double[] curve = requireNonNull(curves.get(name));
      String colour = COLOURS.get(names.indexOf(name) % COLOURS.size());
      svg.append("<polyline fill='none' stroke-width='2' stroke='")
          .append(colour)
          .append("' points='")
          .append(
              IntStream.range(0, curve.length)
                  .filter(hour -> hour % 6 == 5)
                  .mapToObj(
                      hour ->
                          String.format(
                              Locale.ROOT,
                              "%.0f,%.1f",
                              LEFT + WIDTH * (hour + 1.0) / curve.length,
                              TOP + HEIGHT * (1 - curve[hour] / most)))
                  .collect(joining(" ")))
          .append("'/>\n");
      label = Math.max(label + LINE, TOP + HEIGHT * (1 - last(curve) / most) + 4);
      svg.append(
          text(
              LEFT + WIDTH + 8,
              label,
              colour,
              String.format(Locale.ROOT, "%.2f× %s", last(curve), name)));
    }
    return svg.append("</svg>\n").toString();
  }

  static double last(double[] curve) {
    return curve[curve.length - 1];
  }

  private static String text(double x, double y, String colour, String words) {
    return String.format(
        Locale.ROOT, "<text x='%.0f' y='%.0f' fill='%s'>%s</text>%n", x, y, colour, words);
  }
}
