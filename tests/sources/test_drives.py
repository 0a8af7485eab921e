"""SFTP and WebDAV servers, through fsspec and through an rclone remote."""

import subprocess

import paramiko
import pytest
from source_servers import KEY, SECRET, needs, program, rclone_server, stored

from citewell import UsageError

pytestmark = needs("rclone")

FILES = {
    "team/leave.md": "Ten days.",
    "team/old/a b#é?%41 [1].md": "Odd name.",
    "team/travel.md": "By train.",
    "a.md": "No.",
}


@pytest.fixture
def drive(tmp_path, home):
    for path, text in FILES.items():
        (tmp_path / "drive" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "drive" / path).write_text(text)
    (home / ".netrc").write_text(f"machine 127.0.0.1 login {KEY} password {SECRET}\n")
    return tmp_path / "drive"


def sftp(drive, home):
    key = paramiko.ECDSAKey.generate()
    key.write_private_key_file(drive.with_name("host-key"))
    server = rclone_server("sftp", drive, f"--key={drive.with_name('host-key')}", "--authorized-keys=")
    (home / ".ssh").mkdir(exist_ok=True)
    (home / ".ssh/known_hosts").write_text(f"[127.0.0.1]:{server.port} {key.get_name()} {key.get_base64()}\n")
    return server, f"sftp://127.0.0.1:{server.port}/team"


def webdav(drive, home):
    server = rclone_server("webdav", drive)
    return server, f"webdav://127.0.0.1:{server.port}/team/"


def rclone(drive, home):
    server = rclone_server("webdav", drive)
    settings = [f"url=http://127.0.0.1:{server.port}", f"user={KEY}", f"pass={SECRET}"]
    creating = [program("rclone"), "config", "create", "office", "webdav", *settings, "--obscure"]
    subprocess.run(creating, check=True, capture_output=True)
    return server, "office:team"


@pytest.mark.parametrize("serve", [sftp, webdav, rclone])
def test_a_drive_is_followed_and_keeps_its_content_while_it_is_down(library, drive, home, tmp_path, serve, caplog):
    server, address = serve(drive, home)
    with server:
        report = library.add_source("d", address)
        assert report.added == ["d/leave.md", "d/old/a b#é?%41 [1].md", "d/travel.md"]
        assert (library.refresh().version, library.added_sources()[0].downloaded) == (report.version, 0)

        (drive / "team/leave.md").write_text("Twelve days.")
        (drive / "team/travel.md").unlink()
        report = library.refresh()
        assert (report.changed, report.removed, report.warnings) == (["d/leave.md"], ["d/travel.md"], [])
        assert (library.read("d/leave.md"), library.added_sources()[0].downloaded) == ("Twelve days.", 1)
    down = library.refresh()
    assert (down.version, library.added_sources()[0].state) == (report.version, "down")
    assert "connect" in down.warnings[0].message.lower()
    assert SECRET.encode() not in stored(tmp_path / "index") + f"{down} {caplog.text}".encode()


def test_an_sftp_server_whose_key_is_unknown_is_not_given_the_password(library, drive, home):
    server, address = sftp(drive, home)
    (home / ".ssh/known_hosts").unlink()
    with server, pytest.raises(UsageError, match="not found in known_hosts"):
        library.add_source("d", address)


@pytest.mark.parametrize("serve", [webdav, rclone])
def test_a_wrong_password_is_said_and_not_shown(library, drive, home, monkeypatch, serve):
    server, address = serve(drive, home)
    (home / ".netrc").write_text(f"machine 127.0.0.1 login {KEY} password not-the-one\n")
    monkeypatch.setenv("RCLONE_CONFIG_OFFICE_USER", "another")
    with server, pytest.raises(UsageError, match="401") as refusal:
        library.add_source("d", address)
    assert "not-the-one" not in str(refusal.value) and SECRET not in str(refusal.value)


def test_a_remote_that_is_not_set_up_is_not_added(library):
    with pytest.raises(UsageError, match=r"was not added.*config file"):
        library.add_source("d", "nowhere:Policies")
