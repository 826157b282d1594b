package dev.icepilot.api.options;

import java.time.Duration;
import java.util.List;

/** The options that say what people may see, and do from the dashboard. */
public final class DashboardOptions {
  static final Option.Group ALL = new Option.Group();

  public static final Option<String> HOST =
      ALL.declare(
          "dashboard.host",
          "127.0.0.1",
          OptionType.TEXT,
          "The dashboard listens on this address. A non-loopback one needs `dashboard.token`.");
  public static final Option<String> TOKEN =
      ALL.declare(
          "dashboard.token",
          "",
          OptionType.TEXT,
          "The dashboard asks everyone for this secret of 16 or more characters. Give it as `${VARIABLE}`. Without one, a dashboard that shows values or allows actions makes its own.");
  public static final Option<String> APPROVERS =
      ALL.declare(
          "dashboard.approvers",
          "",
          OptionType.TEXT,
          "Lists further tokens with the same rights, each as `name=${VARIABLE}`. The history gives the name of the token that approved.");
  public static final Option<String> VIEWER_TOKEN =
      ALL.declare(
          "dashboard.viewer-token",
          "",
          OptionType.TEXT,
          "This token reads everything, and cannot verify, approve or undo. Give it as `${VARIABLE}`.");
  public static final Option<Boolean> ACTIONS =
      ALL.declare(
          "dashboard.actions",
          "false",
          OptionType.FLAG,
          "Lets users approve a rewrite or an undo in the dashboard, which then runs it as `apply` and `undo` do.");
  public static final Option<Boolean> VERIFICATION =
      ALL.declare(
          "dashboard.verification",
          "true",
          OptionType.FLAG,
          "Lets users send a layout to verification, which writes a sample into a temporary folder.");
  public static final Option<Duration> REFRESH =
      ALL.declare(
          "dashboard.refresh",
          "10s",
          OptionType.duration(Duration.ofMillis(100)),
          "The dashboard checks the sink tables for new rows this often.");
  public static final Option<Integer> STUDY_VALUES =
      ALL.declare(
          "profile.max-values",
          "200000",
          OptionType.count(0),
          "Caps the sampled values, or ranks, that a profile carries for trying and drawing layouts. 0 leaves them out.");
  public static final Option<Boolean> MASK =
      ALL.declare(
          "privacy.mask-values",
          "true",
          OptionType.FLAG,
          "Keeps literals and row values out of topics, sink tables, pages and reports. `false` lets them in. If you set `true` explicitly, commands mask their output too.");

  public static final Option<List<String>> EXCLUDED_COLUMNS =
      ALL.declare(
          "privacy.exclude-columns",
          "",
          OptionType.COLUMN_PATTERN.list(0),
          "Never samples or measures columns matching these `namespace.table.column` patterns, and ignores their filters.");

  private DashboardOptions() {}
}
