package dev.icepilot.cli;

import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.MessageType;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.message.RequestStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Shows a job's messages. A reader gets a recommendation in full only when it has changed. */
final class JobOutput implements Consumer<Envelope> {
  private final Terminal terminal;
  private final Map<String, String> conclusions = new HashMap<>();

  JobOutput(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void accept(Envelope message) {
    if (!terminal.isJson()
        && message.type() == MessageType.RECOMMENDATION
        && MessageJson.read(message) instanceof Recommendation advice) {
      String conclusion = advice.action() == Recommendation.Action.KEEP ? "" : advice.layout().id();
      RequestStatus last = advice.lastRequest();
      conclusion +=
          last == null || last.state() == RequestStatus.State.OPEN
              ? ""
              : last.requestId() + last.state();
      if (conclusion.equals(conclusions.put(advice.table(), conclusion))) {
        terminal.say(MessageText.brief(advice));
        return;
      }
    }
    terminal.show(message);
  }
}
