"""The real clients of Google Cloud Storage, Azure and WebDAV, against stand-ins for the few calls that they make."""

import base64
import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from citewell import UsageError

WHEN = "Mon, 01 Jan 2024 00:00:00 GMT"


@contextmanager
def standing_in(reply):
    """`reply(method, path, query)` returns a status, a body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = urlsplit(self.path)
            status, body, headers = reply(self.command, unquote(url.path), dict(parse_qsl(url.query)))
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode() * (self.command != "HEAD"))

        do_GET = do_HEAD = do_PROPFIND = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def level(files, prefix):
    """Return the objects and the folders right under `prefix`."""
    below = [name.removeprefix(prefix) for name in files if name.startswith(prefix)]
    folders = {f"{prefix}{name.partition('/')[0]}/" for name in below if "/" in name}
    return [prefix + name for name in below if "/" not in name], sorted(folders)


def tag(text):
    return str(zlib.crc32(text.encode()))


def google(files, sent):
    def about(name):
        return {"name": name, "bucket": "docs", "size": len(files[name]), "etag": tag(files[name]), "generation": "1"}

    def reply(method, path, query):
        name = path.partition("/o/")[2]
        if not name:
            objects, folders = level(files, query.get("prefix", ""))
            return (
                200,
                json.dumps({"kind": "storage#objects", "items": [*map(about, objects)], "prefixes": folders}),
                {},
            )
        if name not in files:
            return 404, "{}", {}
        if query.get("alt") != "media":
            return 200, json.dumps(about(name)), {}
        sent.append(name)
        return 200, files[name], {}

    return reply


def azure(files, sent):
    def blob(name):
        facts = f"<Etag>{tag(files[name])}</Etag><Content-Length>{len(files[name])}</Content-Length>"
        return f"<Blob><Name>{name}</Name><Properties>{facts}<BlobType>BlockBlob</BlobType></Properties></Blob>"

    def reply(method, path, query):
        name = path.removeprefix("/account/docs").lstrip("/")
        if query.get("comp") == "list":
            objects, folders = level(files, query.get("prefix", ""))
            listed = "".join([*map(blob, objects), *(f"<BlobPrefix><Name>{f}</Name></BlobPrefix>" for f in folders)])
            body = f'<EnumerationResults ContainerName="docs"><Blobs>{listed}</Blobs><NextMarker/></EnumerationResults>'
            return 200, body, {"Content-Type": "application/xml"}
        if name not in files:
            return 404, "", {"x-ms-error-code": "BlobNotFound"}
        size, headers = (
            len(files[name]),
            {"ETag": tag(files[name]), "Last-Modified": WHEN, "x-ms-blob-type": "BlockBlob"},
        )
        if method == "HEAD":
            return 200, files[name], headers
        sent.append(name)
        return 206, files[name], headers | {"Content-Range": f"bytes 0-{size - 1}/{size}"}

    return reply


@pytest.mark.parametrize(("client", "service"), [("gcsfs", google), ("adlfs", azure)])
def test_only_changed_objects_are_downloaded(library, monkeypatch, client, service):
    pytest.importorskip(client)
    files, sent = {"hr/leave.md": "Ten days.", "hr/old/a.md": "Old.", "hr/pay.md": "Monthly.", "b.md": "Beside."}, []
    with standing_in(service(files, sent)) as host:
        key = base64.b64encode(b"not a real key").decode()
        login = f"AccountName=account;AccountKey={key};BlobEndpoint=http://{host}/account"
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", login)
        address = f"gs://docs/hr?endpoint_url=http://{host}&anon=true" if service is google else "az://docs/hr"
        assert library.add_source("c", address).added == ["c/leave.md", "c/old/a.md", "c/pay.md"]
        files["hr/leave.md"] = "Six days."
        del files["hr/pay.md"]
        sent.clear()
        report = library.refresh()
    assert (report.changed, report.removed, sent) == (["c/leave.md"], ["c/pay.md"], ["hr/leave.md"])


def test_a_webdav_server_cannot_send_citewell_to_another(library):
    asked = []
    with (
        standing_in(lambda *request: asked.append(request) or (404, "", {})) as other,
        standing_in(lambda *request: (307, "", {"Location": f"http://{other}/"})) as host,
        pytest.raises(UsageError, match="redirects to another server"),
    ):
        library.add_source("d", f"webdav://{host}/team")
    assert asked == []
