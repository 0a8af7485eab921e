"""The process behind `source_servers.Site`. It serves ./pages on loopback, and logs to ./requests."""

import hashlib
import json
import mimetypes
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        status, body, headers = self.reply()
        with Path("requests").open("a") as log:
            log.write(json.dumps([self.path, status, dict(self.headers)]) + "\n")
        self.send_response(status)
        for name, value in ({"Content-Length": len(body), "Content-Type": "text/html"} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = "Content-Length" in headers

    def reply(self):
        replies = json.loads(Path("replies").read_text()) if Path("replies").exists() else {}
        if given := replies.get(self.path) or replies.get("*"):
            return given[0], given[1].encode("latin-1"), given[2]
        path = unquote(urlsplit(self.path).path)
        file = Path("pages", path.lstrip("/"))
        if file.is_dir() and not path.endswith("/"):
            return 301, b"", {"Location": f"{self.path}/"}
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return 404, b"", {}
        body = file.read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if self.headers["If-None-Match"] == tag:
            return 304, b"", {}
        return 200, body, {"ETag": tag, "Content-Type": mimetypes.guess_type(file.name)[0] or "text/html"}

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
