"""The web server of the tests. Beside the files in tests/pages and what add() was given, it answers:

    /slow?ms=N&body=TEXT   TEXT, after N milliseconds
    /hang                  nothing, until the server stops
    /redirect?to=URL       302
    /status/N              that status
    /share/PATH            the file /usr/share/PATH, for the manuals and frameworks that Debian packages
"""

import itertools
import sys
import threading
from collections import namedtuple
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .support import ROOT

HTML = "text/html; charset=utf-8"

Seen = namedtuple("Seen", "method path headers body")


class Handler(SimpleHTTPRequestHandler):
    extensions_map = {".html": HTML, ".js": "text/javascript; charset=utf-8"}

    def log_message(self, *args):
        pass

    def translate_path(self, path):
        self.directory = "/usr" if path.startswith("/share/") else str(ROOT / "tests/pages")
        return super().translate_path(path)

    def answer(self, body="", status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": HTML, "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Seen(self.command, self.path, self.headers, body))
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))

        if url.path in self.server.routes:
            self.server.routes[url.path](self)
        elif url.path == "/slow":
            self.server.stopping.wait(int(query["ms"]) / 1000)
            self.answer(query.get("body", ""))
        elif url.path == "/hang":
            self.server.stopping.wait()
        elif url.path == "/redirect":
            self.answer(status=302, headers={"Location": query["to"]})
        elif url.path.startswith("/status/"):
            status = int(url.path.removeprefix("/status/"))
            self.answer("" if status in (204, 304) else f"<h1>Status {status}</h1>", status)
        else:
            super().do_GET()

    do_POST = do_GET


class Pages(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.requests = []
        self.routes = {}
        self.stopping = threading.Event()
        self.numbers = itertools.count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, address)

    def url(self, path="", host="127.0.0.1"):
        """With host="localhost", the same server is another site."""
        return f"http://{host}:{self.port}/{path.lstrip('/')}"

    def route(self, respond, path=None, host="127.0.0.1"):
        """Has respond(handler) answer a path, by default a new one, and returns its address."""
        path = path or f"/added/{next(self.numbers)}"
        self.routes[path] = respond
        return self.url(path, host)

    def add(self, body, path=None, host="127.0.0.1", status=200, headers=None):
        """Serves a fixed body, and returns its address."""
        return self.route(lambda handler: handler.answer(body, status, headers), path, host)

    def seen(self, text):
        """The requests so far whose path or query contains the text."""
        return [request for request in self.requests if text in request.path]

    def asked_for(self, url):
        """The requests so far for just this address."""
        return [request for request in self.requests if url.endswith(f":{self.port}{request.path}")]
