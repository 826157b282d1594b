package dev.icepilot.api.options;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The options of routine maintenance, and of the messages that are posted to a webhook. */
public final class MaintenanceOptions {
  static final Option.Group ALL = new Option.Group();

  /** What a webhook is told of. */
  public enum Event {
    DRIFT,
    ADVICE,
    FAILURE
  }

  /** The form of a webhook's messages. */
  public enum Format {
    JSON,
    SLACK
  }

  public static final Option<Duration> INTERVAL =
      ALL.declare(
          "maintenance.interval",
          "1h",
          OptionType.duration(Duration.ZERO),
          "The job inspects every included table this often, and requests the maintenance that it needs. 0 turns that off.");
  public static final Option<Optional<Long>> SMALL_FILE =
      ALL.declare(
          "maintenance.small-file-size",
          "auto",
          OptionType.size(1).orAuto(),
          "A data file under this size is small. `auto` is a quarter of the table's target size, and at most 32 MB.");
  public static final Option<List<String>> EXPIRE_TABLES =
      ALL.declare(
          "compact.expire-snapshots",
          "",
          OptionType.TEXT.list(0),
          "`compact` and `maintain` may expire these tables' snapshots, which cannot be undone. The table property `icepilot.expire-snapshots` wins.");
  public static final Option<String> WEBHOOK =
      ALL.declare(
          "notify.webhook",
          "",
          OptionType.TEXT,
          "The job, and commands with `--notify`, post messages to this URL. It is a secret, so give it as `${VARIABLE}`.");
  public static final Option<Format> FORMAT =
      ALL.declare(
          "notify.format",
          "json",
          OptionType.oneOf(Format.class),
          "Posts `json` with the whole message, or a line of text for `slack`.");
  public static final Option<List<Event>> EVENTS =
      ALL.declare(
          "notify.events",
          "drift,advice,failure",
          OptionType.oneOf(Event.class).list(1),
          "Posts these: `drift`, `advice` to rewrite, and the `failure` of a rewrite or of maintenance.");

  private MaintenanceOptions() {}
}
