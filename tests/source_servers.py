"""Real servers on loopback for added sources, each in a process that can be killed."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

PROGRAMS = os.environ.get("CITEWELL_TEST_PROGRAMS")
KEY, SECRET = "test-reader", "sesame-0f3a9c41"


def sealed(home):
    """Return variables under which no client reads the user's own settings, or asks a cloud's metadata service."""
    return {
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "NETRC": str(home / ".netrc"),
        "RCLONE_CONFIG": str(home / "rclone.conf"),
        "PGPASSFILE": str(home / ".pgpass"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(home / "aws"),
        "AWS_SHARED_CREDENTIALS_FILE": str(home / "aws"),
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "NO_GCE_CHECK": "true",
        "NO_PROXY": "*",
        "no_proxy": "*",
        "PATH": os.pathsep.join([os.environ["PATH"], *filter(None, [PROGRAMS])]),
    }


def program(name):
    return shutil.which(name, path=PROGRAMS)


def free_ports(count):
    """Return ports below the range that clients are given, so that one stays free while its server is down."""
    ports = []
    with ExitStack() as held:
        while len(ports) < count:
            with suppress(OSError):
                held.enter_context(socket.socket()).bind(("127.0.0.1", port := random.randrange(10_000, 19_000)))
                ports.append(port)
    return ports


class Server:
    """A process that listens on `port`."""

    def __init__(self, command, port, log, **options):
        self.port, self._command, self._log, self._options = port, list(map(str, command)), log, options
        self._process = None

    def start(self):
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **self._options
            )
        deadline = time.monotonic() + 120
        while True:
            assert self._process.poll() is None and time.monotonic() < deadline, self._log.read_text()[-2000:]
            with suppress(OSError):
                if self.is_ready():
                    return self
            time.sleep(0.05)

    def is_ready(self):
        socket.create_connection(("127.0.0.1", self.port), 1).close()
        return True

    def kill(self):
        if self._process and self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        self.kill()


class Site(Server):
    """Serves the files that `write` is given, with ETags. `reply` sets another reply for a path."""

    def __init__(self, directory):
        (port,) = free_ports(1)
        self.root, self._directory, self._replies = directory / "pages", directory, {}
        self.root.mkdir(parents=True)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(
            [sys.executable, "-IS", Path(__file__).with_name("site_server.py"), port],
            port,
            directory / "log",
            cwd=directory,
        )

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def reply(self, path, status=None, body="", **headers):
        """With no status, serve the file again. The path "*" stands for all."""
        self._replies[path] = status and [status, body, {name.replace("_", "-"): v for name, v in headers.items()}]
        (self._directory / "replies").write_text(json.dumps(self._replies))

    def requests(self):
        """Return the path, status and headers of each request since the last call."""
        log = self._directory / "requests"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [tuple(json.loads(line)) for line in lines]

    def downloads(self):
        return [path for path, status, _ in self.requests() if status == 200 and path != "/robots.txt"]


class Seaweed(Server):
    """An S3 store."""

    def __init__(self, directory):
        directory.mkdir(parents=True, exist_ok=True)
        ports = free_ports(9)
        parts = (f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc"))
        login = {"accessKey": KEY, "secretKey": SECRET}
        users = [{"name": "test", "credentials": [login], "actions": ["Admin", "Read", "Write", "List"]}]
        (directory / "s3.json").write_text(json.dumps({"identities": users}))
        self.url, self._metrics = f"http://127.0.0.1:{ports[0]}", f"http://127.0.0.1:{ports[8]}/metrics"
        command = [program("weed"), "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += [f"-{part}={port}" for part, port in zip(parts, ports, strict=False)]
        command += ["-master.telemetry=false", "-s3.config=s3.json", "-s3.port.iceberg=0", f"-metricsPort={ports[8]}"]
        command += ["-master.volumeSizeLimitMB=16", "-volume.max=200", "-volume.minFreeSpace=0"]
        command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        super().__init__(command, ports[0], directory / "log", cwd=directory)

    def client(self, **settings):
        from botocore.config import Config
        from botocore.session import Session

        login = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
        return Session().create_client("s3", endpoint_url=self.url, config=Config(**settings), **login)

    def is_ready(self):
        """It listens some time before its volumes can be used."""
        from botocore.exceptions import BotoCoreError, ClientError

        super().is_ready()
        with suppress(BotoCoreError, ClientError), closing(self.client(retries={"max_attempts": 0})) as s3:
            with suppress(ClientError):
                s3.create_bucket(Bucket="ready")
            s3.put_object(Bucket="ready", Key="ready", Body=b"ready")
            return s3.get_object(Bucket="ready", Key="ready")["Body"].read() == b"ready"
        time.sleep(0.3)
        return False

    def write(self, bucket, files):
        """A file of None is deleted."""
        with closing(self.client()) as s3:
            if bucket not in [each["Name"] for each in s3.list_buckets()["Buckets"]]:
                s3.create_bucket(Bucket=bucket)
            for key, text in files.items():
                if text is None:
                    s3.delete_object(Bucket=bucket, Key=key)
                else:
                    s3.put_object(Bucket=bucket, Key=key, Body=text.encode())

    def address(self, path):
        return f"s3://{path}?endpoint_url={self.url}"

    def downloads(self, bucket):
        """Return how many objects of `bucket` have been asked for since the server started, by its own count."""
        import httpx2

        lines = httpx2.get(self._metrics, trust_env=False).text.splitlines()
        counts = (line for line in lines if line.startswith("SeaweedFS_s3_request_total") and f'"{bucket}"' in line)
        return sum(int(line.split()[-1]) for line in counts if 'type="GET"' in line)


def rclone_server(protocol, root, *flags):
    (port,) = free_ports(1)
    command = [program("rclone"), "serve", protocol, root, f"--addr=127.0.0.1:{port}", "--dir-cache-time=0s", *flags]
    return Server([*command, f"--user={KEY}", f"--pass={SECRET}"], port, root.with_name(f"{protocol}.log"))


class Postgres(Server):
    def run(self, statements, database="postgres"):
        import psycopg

        where = {"host": "127.0.0.1", "port": self.port, "user": "postgres", "dbname": database}
        with psycopg.connect(**where, autocommit=True) as connection:
            cursor = connection.execute(statements)
            return cursor.fetchall() if cursor.description else None

    def is_ready(self):
        import psycopg

        with suppress(psycopg.OperationalError):
            return self.run("SELECT 1")
        return False

    def kill(self):
        """Its other processes are in sessions of their own, and this is the signal at which it kills them."""
        if self._process and self._process.poll() is None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()


@contextmanager
def postgres():
    """Only the user postgres needs no password."""
    user = {"user": "nobody"} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory() as scratch:
        data, (port,) = Path(scratch, "data"), free_ports(1)
        if user:
            shutil.chown(scratch, **user)
        making = [program("initdb"), "-D", data, "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(making, check=True, capture_output=True, cwd=scratch, **user)
        (data / "pg_hba.conf").write_text("host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n")
        command = [program("postgres"), "-D", data, "-p", port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off"]
        with Postgres(command, port, Path(scratch, "log"), cwd=scratch, **user) as server:
            server.log = Path(scratch, "log")
            yield server


def needs(name):
    import pytest

    return pytest.mark.skipif(not program(name), reason=f"needs the program {name}: run it through .ci/sources")


def stored(directory):
    """Return all the bytes that are kept under a directory."""
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())
