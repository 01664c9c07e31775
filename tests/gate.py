"""A loopback relay that can be shut, to take a server away without losing what it holds."""

import contextlib
import socket
import threading


class Gate:
    def __init__(self, port, server_port):
        self._port, self._server_port = port, server_port
        self._open()

    @contextlib.contextmanager
    def closed(self):
        self.close()
        try:
            yield
        finally:
            self._open()

    def close(self):
        for connection in list(self._sockets):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            connection.close()

    def _open(self):
        self._sockets = [listener := socket.create_server(("127.0.0.1", self._port), backlog=128)]
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def _accept(self, listener):
        with contextlib.suppress(OSError):
            while True:
                pair = (
                    listener.accept()[0],
                    socket.create_connection(("127.0.0.1", self._server_port)),
                )
                self._sockets += pair
                for ends in pair, pair[::-1]:
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink):
        with contextlib.suppress(OSError):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        source.close()
