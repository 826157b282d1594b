package dev.icepilot.cli.text;

import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.SerializedMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Prints a job's messages. As text, a recommendation that has not changed takes one line. */
public final class JobMessagePrinter implements Consumer<SerializedMessage> {
  private final Terminal terminal;
  private final Map<String, String> conclusions = new HashMap<>();

  public JobMessagePrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void accept(SerializedMessage message) {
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
        terminal.say(AdviceFormatter.brief(advice));
        return;
      }
    }
    terminal.show(message);
  }
}
