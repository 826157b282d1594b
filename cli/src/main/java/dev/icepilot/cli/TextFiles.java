package dev.icepilot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icepilot.core.InputException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Opens the text files that users name. */
final class TextFiles {
  private TextFiles() {}

  /**
   * Reads UTF-8, or what a byte-order mark says.
   *
   * @param argument how the user named the file, for the message if it cannot be read
   */
  static BufferedReader open(Path file, String argument) throws IOException {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      String problem =
          Files.isDirectory(file)
              ? " is a folder"
              : Files.exists(file) ? " may not be read" : " does not exist";
      throw new InputException(file + problem + "; correct " + argument);
    }
    return decode(new FileInputStream(file.toFile()));
  }

  static BufferedReader decode(InputStream in) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(in)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    return new BufferedReader(
        new InputStreamReader(
            bytes, bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : UTF_8));
  }
}
