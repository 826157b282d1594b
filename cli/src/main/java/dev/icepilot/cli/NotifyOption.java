package dev.icepilot.cli;

import dev.icepilot.api.InputException;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.udfs.notify.Webhook;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/**
 * The option {@code --notify}, by which a scheduled command posts to the webhook as the job does.
 */
final class NotifyOption {
  @Option(
      names = "--notify",
      description = "Posts advice to rewrite, and failures, to notify.webhook.")
  private boolean notify;

  /**
   * Returns what shows a message and posts it. A message that is lost does not fail the command.
   *
   * @throws InputException if the option is given and no webhook is configured
   */
  Consumer<Message> output(Settings settings, Terminal terminal) {
    if (!notify) {
      return terminal::show;
    }
    Webhook webhook =
        Webhook.from(settings)
            .orElseThrow(
                () -> new InputException("--notify needs a URL to post to; set notify.webhook"));
    return message -> {
      terminal.show(message);
      SerializedMessage plain = SerializedMessage.parse(message.toJson()).orElseThrow();
      webhook
          .notificationOf(
              settings.get(DashboardOptions.MASK) ? MessageMasking.ofMessage(plain) : plain)
          .flatMap(webhook::post)
          .ifPresent(
              cause -> terminal.note("icepilot: could not post to notify.webhook: " + cause));
    };
  }
}
