package dev.icepilot.api.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.Maps;
import dev.icepilot.api.InputException;
import dev.icepilot.api.TextDecoder;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An option whose value stays out of job graphs. The process that read it has it in memory. Any
 * other expands its variables, or else reads it from the same file.
 *
 * @param id under which the process that read it keeps it
 * @param template its text, if that has variables in the place of its secrets; else empty
 * @param file where it is written, if it has no template; else empty
 */
public record SecretOption(String key, String id, String template, String file) implements Secret {
  private static final BiMap<String, String> IDS_BY_VALUE =
      Maps.synchronizedBiMap(HashBiMap.create());

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)password|passwd|secret|jaas|header\\.|sas-token|connection-string|account\\.key"
              + "|(pwd|token|credentials?|key|key[.-]id|user\\.info|credentials-json)$"
              + "|\\.urn:ietf:params:oauth:token-type:");

  private static final Pattern SECRET_IN_TEXT =
      Pattern.compile("(?i)(password|pwd|secret|token|credential|key|sig)\\w*\\s*=|://[^/@\\s]+@");

  /** Matches a secret in text whose value is written out, and is not just a variable. */
  private static final Pattern SPELLED_OUT =
      Pattern.compile(
          "(?i)(password|pwd|secret|token|credential|key|sig)\\w*\\s*=\\s*+[\"']?+"
              + "(?!(\\$\\{\\w+}|true|false)([\"'&;\\s]|$))");

  /** Variables in these say where things are, and workers need not have them. */
  private static final Pattern PLAIN_KEY =
      Pattern.compile(
          "(?i)[.-](name|type|impl|uri|url|warehouse|endpoint|region|servers|protocol|mechanism|location|id|ms)$");

  /** Kafka's own way to refer to a secret. */
  private static final Pattern PROVIDED = Pattern.compile("\\$\\{\\w+:[^}]*}");

  private static final Pattern PASSWORD_IN_URL = Pattern.compile("://[^/@:\\s]*:[^/@\\s]+@");

  /** An option is secret by its name, by its value, or because it is given as a variable. */
  static boolean isSecret(String key, String value, LoadedOptions.Source source) {
    if (value.isEmpty()) {
      return false;
    }
    if (!source.text().equals(value) && !PLAIN_KEY.matcher(key).find()) {
      return true;
    }
    if (key.startsWith(Options.KAFKA) && PROVIDED.matcher(value).find()) {
      return hasSecretBesideReferences(key, value);
    }
    return SECRET_KEY.matcher(key).find() || SECRET_IN_TEXT.matcher(value).find();
  }

  private static boolean hasSecretBesideReferences(String key, String value) {
    String rest = PROVIDED.matcher(value).replaceAll("");
    // With a variable in each reference's place, only written-out secrets match.
    return SPELLED_OUT.matcher(PROVIDED.matcher(value).replaceAll("\\${REFERENCE}")).find()
        || PASSWORD_IN_URL.matcher(rest).find()
        || (SECRET_KEY.matcher(key).find()
            && !(key.contains("jaas") && rest.contains("="))
            && rest.chars().anyMatch(Character::isLetterOrDigit));
  }

  static SecretOption of(String key, String value, LoadedOptions.Source source) {
    String id = IDS_BY_VALUE.computeIfAbsent(value, unused -> UUID.randomUUID().toString());
    String text = source.text().strip();
    boolean onlyVariables =
        !source.text().equals(value)
            && (text.contains("=") ? !SPELLED_OUT.matcher(text).find() : text.endsWith("}"));
    return onlyVariables
        ? new SecretOption(key, id, source.text(), "")
        : new SecretOption(key, id, "", source.file() == null ? "" : source.file());
  }

  /** Throws an {@link InputException} if no other process could find it. */
  public void checkPortable() {
    if (template.isEmpty() && file.isEmpty()) {
      throw new InputException(
          "option "
              + key
              + " holds a secret, which is never sent to a cluster; give it as '${VARIABLE}', and set that variable for the cluster's processes too");
    }
  }

  @Override
  public String reveal() {
    String known = IDS_BY_VALUE.inverse().get(id);
    if (known != null) {
      return known;
    }
    checkPortable();
    return ConfigFile.expand(key, template.isEmpty() ? fromFile() : template, System.getenv());
  }

  private String fromFile() {
    String problem =
        "option %s holds a secret, which this process of the cluster cannot read from %s; put that file on every node, or give the option as ${VARIABLE}"
            .formatted(key, file);
    try (Reader yaml = TextDecoder.open(Files.newInputStream(Path.of(file)))) {
      String text = ConfigFile.parse(file, yaml).get(key);
      if (text == null) {
        throw new InputException(problem);
      }
      return text;
    } catch (IOException e) {
      throw new InputException(problem, e);
    }
  }

  /** Encodes the option as one word, without a colon or a brace. */
  public String encode() {
    return Stream.of(key, id, template, file)
        .map(part -> Base64.getUrlEncoder().encodeToString(part.getBytes(UTF_8)))
        .collect(Collectors.joining("."));
  }

  public static SecretOption decode(String word) {
    List<String> parts =
        Splitter.on('.')
            .splitToStream(word)
            .map(part -> new String(Base64.getUrlDecoder().decode(part), UTF_8))
            .toList();
    return new SecretOption(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }
}
