package dev.icepilot.bench.tpc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Draws figures of the contenders as SVG, with a panel of bars for each figure. */
final class BarChart {
  private static final int LEFT = 215;
  private static final int PANEL = 270;
  private static final int BAR = 205;
  private static final int TOP = 52;
  private static final int LINE = 20;

  private BarChart() {}

  static String of(
      String title, List<Contender> contenders, Map<String, ToDoubleFunction<Contender>> figures) {
    StringBuilder svg =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>%n"
                    + "<rect width='100%%' height='100%%' fill='white'/>%n",
                LEFT + PANEL * figures.size(),
                TOP + LINE * contenders.size()));
    svg.append(text(8, 18, title));
    for (int line = 0; line < contenders.size(); line++) {
      svg.append(text(8, TOP + LINE * line + 11, contenders.get(line).title()));
    }
    int left = LEFT;
    for (Map.Entry<String, ToDoubleFunction<Contender>> figure : figures.entrySet()) {
      svg.append(text(left, TOP - 10, figure.getKey()));
      double most = contenders.stream().mapToDouble(figure.getValue()).max().orElseThrow();
      for (int line = 0; line < contenders.size(); line++) {
        double value = figure.getValue().applyAsDouble(contenders.get(line));
        int width = (int) Math.round(BAR * value / most);
        svg.append(
                String.format(
                    Locale.ROOT,
                    "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>%n",
                    left,
                    TOP + LINE * line,
                    width,
                    contenders.get(line) == Contender.ICEPILOT ? "#0969da" : "#afb8c1"))
            .append(
                text(left + width + 5, TOP + LINE * line + 11, Long.toString(Math.round(value))));
      }
      left += PANEL;
    }
    return svg.append("</svg>\n").toString();
  }

  private static String text(int x, int y, String words) {
    return String.format(Locale.ROOT, "<text x='%d' y='%d'>%s</text>%n", x, y, words);
  }
}
