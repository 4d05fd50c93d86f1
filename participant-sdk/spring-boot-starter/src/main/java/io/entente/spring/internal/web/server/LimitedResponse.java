package io.entente.spring.internal.web.server;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Bounds a response that is held in memory, since a request to any path may ask to join. */
final class LimitedResponse extends HttpServletResponseWrapper {
  private static final int MAX_MIB = 32;

  private final HeldResponse held;

  LimitedResponse(HeldResponse held) {
    super(held);
    this.held = held;
  }

  private static void requireWithinLimit(long bytes) {
    if (bytes > MAX_MIB << 20) {
      throw new IllegalStateException(
          "the response to a request that joins a transaction has at most "
              + MAX_MIB
              + " MiB; make that request from an @OutsideTransaction method");
    }
  }

  private void requireRoom(int bytes) {
    requireWithinLimit((long) held.getContentSize() + bytes);
  }

  /** The held response sets aside as much memory as is announced. */
  @Override
  public void setContentLengthLong(long length) {
    requireWithinLimit(length);
    super.setContentLengthLong(length);
  }

  @Override
  public void setContentLength(int length) {
    setContentLengthLong(length);
  }

  @Override
  public void setHeader(String name, @Nullable String value) {
    if (value != null && name.equalsIgnoreCase("Content-Length")) {
      requireWithinLimit(Long.parseLong(value));
    }
    super.setHeader(name, value);
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    if (name.equalsIgnoreCase("Content-Length")) {
      setHeader(name, value);
    } else {
      super.addHeader(name, value);
    }
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream out = held.getOutputStream();
    return new ServletOutputStream() {
      @Override
      public void write(int one) throws IOException {
        requireRoom(1);
        out.write(one);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        requireRoom(length);
        out.write(bytes, offset, length);
      }

      @Override
      public boolean isReady() {
        return out.isReady();
      }

      @Override
      public void setWriteListener(WriteListener listener) {
        out.setWriteListener(listener);
      }
    };
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    PrintWriter out = held.getWriter();
    return new PrintWriter(
        new Writer() {
          @Override
          public void write(char[] text, int offset, int length) {
            requireRoom(length);
            out.write(text, offset, length);
          }

          @Override
          public void flush() {
            out.flush();
          }

          @Override
          public void close() {
            out.close();
          }
        });
  }
}
