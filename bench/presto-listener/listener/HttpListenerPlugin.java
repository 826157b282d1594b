package listener;

import com.facebook.presto.spi.Plugin;
import com.facebook.presto.spi.eventlistener.EventListener;
import com.facebook.presto.spi.eventlistener.EventListenerFactory;
import com.facebook.presto.spi.eventlistener.QueryCompletedEvent;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/**
 * Posts each completed event whole, as Jackson writes it, and keeps a copy in presto-events.jsonl.
 */
public final class HttpListenerPlugin implements Plugin, EventListenerFactory {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .registerModules(new Jdk8Module(), new JavaTimeModule())
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);

  @Override
  public Iterable<EventListenerFactory> getEventListenerFactories() {
    return List.of(this);
  }

  @Override
  public String getName() {
    return "http";
  }

  @Override
  public EventListener create(Map<String, String> config) {
    return new EventListener() {
      @Override
      public synchronized void queryCompleted(QueryCompletedEvent event) {
        try {
          Map<String, Object> wrapped = Map.of("queryCompletedEvent", event);
          Files.writeString(
              Path.of("presto-events.jsonl"),
              JSON.writeValueAsString(wrapped) + "\n",
              StandardOpenOption.CREATE,
              StandardOpenOption.APPEND);
          URLConnection post = URI.create(config.get("uri")).toURL().openConnection(Proxy.NO_PROXY);
          post.setDoOutput(true);
          try (OutputStream body = post.getOutputStream()) {
            JSON.writeValue(body, wrapped);
          }
          post.getInputStream().close();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }
}
