package dev.icepilot.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.advisor.Review;
import dev.icepilot.advisor.explain.CatalogSummary;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotCodec;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.dashboard.view.AdvisedTable;
import dev.icepilot.dashboard.view.TablePage;
import dev.icepilot.scoring.PmmlScanTimeModel;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Renders table pages as one file, which needs no server and fetches nothing. */
public final class HtmlReport {
  private static final Pattern IMPORT = Pattern.compile("from '\\./([a-z-]+\\.js)'");
  private static final Pattern SLOT = Pattern.compile("\\$\\{(\\w+)}");

  private final List<TablePage> pages = new ArrayList<>();
  private @Nullable CatalogSummary summary;

  public void add(Review review) {
    TableProfile profile = review.profile();
    WhatIfAnalyzer study =
        profile.study() == null
            ? null
            : new WhatIfAnalyzer(
                WhatIfSnapshotCodec.unpack(profile.study(), PmmlScanTimeModel.SHIPPED));
    AdvisedTable advised = AdvisedTable.of(review.recommendation(), study, profile.time());
    TablePage.Size size = new TablePage.Size(profile.rows(), profile.bytes(), profile.files());
    pages.add(TablePage.of(advised, size, List.of()));
  }

  public void summarize(CatalogSummary all) {
    summary = all;
  }

  public boolean isEmpty() {
    return pages.isEmpty();
  }

  public byte[] render(boolean masked) {
    JsonNode data =
        MessageJson.treeOf(
            summary == null ? Map.of("pages", pages) : Map.of("pages", pages, "summary", summary));
    Map<String, String> modules = new TreeMap<>();
    collect("report.js", modules);
    String css =
        StaticAssets.text("theme.css")
            + StaticAssets.text("style.css")
            + StaticAssets.text("grid.css");
    Map<String, String> slots =
        Map.of(
            "icon", dataUrl("image/svg+xml", StaticAssets.text("icon.svg")),
            "style", dataUrl("text/css", css),
            "charts", dataUrl("text/javascript", StaticAssets.text(StaticAssets.CHARTS)),
            "modules", MessageJson.treeOf(Map.of("imports", modules)).toString(),
            // In JSON, "<" occurs only within strings, where its escape is equal and ends no
            // element.
            "data",
                (masked ? MessageMasking.forPages(data) : data).toString().replace("<", "\\u003c"));
    return SLOT.matcher(StaticAssets.text("report.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))))
        .getBytes(UTF_8);
  }

  /**
   * Collects a module and those that it imports. A data URL cannot resolve relative imports, so
   * they go by name through the page's import map.
   */
  private static void collect(String name, Map<String, String> modules) {
    if (!modules.containsKey(name)) {
      String source = StaticAssets.text(name);
      modules.put(name, dataUrl("text/javascript", IMPORT.matcher(source).replaceAll("from '$1'")));
      IMPORT.matcher(source).results().forEach(found -> collect(found.group(1), modules));
    }
  }

  private static String dataUrl(String type, String text) {
    String base64 = Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    return "data:" + type + ";charset=utf-8;base64," + base64;
  }
}
