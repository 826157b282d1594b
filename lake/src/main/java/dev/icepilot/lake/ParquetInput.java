package dev.icepilot.lake;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.InputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;

/** Lets Parquet's reader open a file through the table's own FileIO. */
record ParquetInput(org.apache.iceberg.io.InputFile file) implements InputFile {
  /** A Parquet file ends with its footer's length and four magic bytes. */
  private static final int TRAILER_BYTES = 8;

  @Override
  public long getLength() {
    return file.getLength();
  }

  @Override
  public SeekableInputStream newStream() {
    org.apache.iceberg.io.SeekableInputStream stream = file.newStream();
    return new DelegatingSeekableInputStream(stream) {
      @Override
      public long getPos() throws IOException {
        return stream.getPos();
      }

      @Override
      public void seek(long position) throws IOException {
        stream.seek(position);
      }
    };
  }

  int footerLength() throws IOException {
    try (SeekableInputStream stream = newStream()) {
      stream.seek(getLength() - TRAILER_BYTES);
      return ByteBuffer.wrap(stream.readNBytes(Integer.BYTES))
          .order(ByteOrder.LITTLE_ENDIAN)
          .getInt();
    }
  }
}
