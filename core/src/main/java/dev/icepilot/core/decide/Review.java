package dev.icepilot.core.decide;

import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.Message;
import dev.icepilot.core.message.Profile;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.sample.Sample;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The outcome of looking at one table once: what to publish, and what to remember. */
public record Review(
    Recommendation recommendation,
    Optional<CompactionRequest> request,
    Profile profile,
    Sample sample,
    Optional<Standing> standing) {
  public List<Message> messages() {
    return Stream.of(Stream.of(profile, recommendation), request.stream())
        .<Message>flatMap(Function.identity())
        .toList();
  }
}
