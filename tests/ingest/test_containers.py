"""Archives, mailboxes, saved pages and exports."""

import json
import plistlib
import struct

import pytest
from hashed_fixtures import opened
from hashed_library import found
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import compound_file, document, read, skipped, texts, zipped
from internals import set_mtime_resolution

from citewell import Caller, NotFoundError
from citewell.ingest import limits

__all__ = ["opened"]


def test_an_archive_reads_each_member_by_its_format_and_reports_the_rest():
    inner = zipped({"b.txt": "Deep."})
    members = {"w/a.md": "Top.", "in.zip": inner, "x.exe": "MZ", "bad.docx": "PK", "__MACOSX/._a.md": "x", ".env": "k"}
    parsed = read("a.zip", zipped(members))
    assert [each.text for each in parsed.documents] == ["in.zip\n\nb.txt\n\nDeep.", "w/a.md\n\nTop."]
    assert [warning.partition(",")[0] for warning in parsed.warnings] == ["x.exe: skipped", "bad.docx: skipped"]


def test_members_stay_under_the_archives_rule_and_their_own(opened):
    data = zipped(
        {"pay.csv": "who,pay\nAnn,5\nBo,7", "open.md": "Plain.", "own.md": "---\naccess: board\n---\nSecret."}
    )
    library = opened({"hr/all.zip": data, "a.md": "Hello.", "citewell.toml": '[access]\n"hr/**" = ["hr"]'})
    assert library.sql("SELECT sum(pay) FROM all_", caller=Caller("ann", groups=["hr"])).rows == [(12,)]
    assert "Secret" not in library.read("hr/all.zip", caller=Caller("ann", groups=["hr"]))
    assert list(library.sources(caller=Caller("ann", groups=["board"]))) == ["a.md"]


def test_an_archive_past_a_limit_is_refused_whole(monkeypatch):
    filler = zipped({"a.txt": b"a" * 8_000_000})
    assert "unpacks to more" in skipped("a.zip", zipped({"a.txt": b"a" * 30_000_000})).reason
    monkeypatch.setattr(limits, "SMALL_UNPACKED_BYTES", 1_000_000)
    for name in ("in.zip", "in.docx"):
        assert "unpacks to more" in skipped("a.zip", zipped({"ok.md": "Fine.", name: filler})).reason
    assert "20,000 files" in skipped("a.zip", zipped({f"{n}.md": "" for n in range(20_001)})).reason
    nested = zipped({"a.md": "Deep."})
    for _ in range(12):
        nested = zipped({"z.zip": nested})
    assert "10 deep" in skipped("a.zip", nested).reason


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_mailbox_gives_a_document_for_each_message_that_is_not_deleted(end):
    box = (
        "From a@example.com Tue Mar  4 09:00:00 2025\nSubject: Move\nDate: 4 Mar 2025 09:00 +0000\n\n"
        "We move.\n\n>From May.\n\nFrom then on, too.\n\n"
        "From - Tue Mar  4 09:00:00 2025\nX-Mozilla-Status: 0009\nSubject: Old\n\nDeleted.\n\n"
        "From - Tue Mar  4 09:00:00 2025\nSubject: Parking\n\nIt is free.\n"
    )
    parsed = read("a.mbox", box.replace("\n", end))
    assert [(each.title, each.date) for each in parsed.documents] == [("Move", "2025-03-04"), ("Parking", None)]
    assert parsed.documents[0].text.endswith("We move.\n\nFrom May.\n\nFrom then on, too.")
    assert "deleted or as spam (1)" in parsed.warnings[0]


def test_an_outlook_message_gives_its_date_body_and_attachments():
    def wide(**fields):
        return {f"__substg1.0_{name[1:]}001F": text.encode("utf-16-le") for name, text in fields.items()}

    sent = struct.pack("<HHIQ", 0x40, 0x39, 0, 133855524000000000)
    inner = wide(x0037="Earlier", x1000="First draft.") | {"__properties_version1.0": bytes(24)}
    message = wide(x0037="Prüfung", x0C1A="Zoë Holt", x5D01="z@example.com", x0E04="Reed, Ann; Bo") | {
        "__properties_version1.0": bytes(32) + sent,
        "__substg1.0_1000001E": "It costs £5.".encode("cp1252"),
        "__attach_version1.0_#00000000": wide(x3707="plan.md") | {"__substg1.0_37010102": b"Start at nine."},
        "__attach_version1.0_#00000001": wide(x3001="Earlier") | {"__substg1.0_3701000D": inner},
    }
    main, plan, earlier = read("a.msg", compound_file(message)).documents
    assert (main.title, main.date) == ("Prüfung", "2025-03-04")
    assert 'From: Zoë Holt <z@example.com>\nTo: "Reed, Ann", Bo' in main.text
    assert "It costs £5." in main.text
    assert (plan.text.endswith("Start at nine."), earlier.text.endswith("First draft.")) == (True, True)


ARCHIVED = (
    'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="b"\r\n\r\n--b\r\n'
    "Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    '<nav>Home</nav><p class=3D"x">Caf=C3=A9 at ni=\r\nne.\r\n--b\r\nContent-Type: text/css\r\n\r\np{}\r\n--b--'
)
SAFARI = plistlib.dumps({"WebMainResource": {"WebResourceData": "<p>Café at nine.".encode()}}, fmt=plistlib.FMT_BINARY)


@pytest.mark.parametrize(("source", "content"), [("a.mhtml", ARCHIVED), ("a.doc", ARCHIVED), ("a.webarchive", SAFARI)])
def test_a_saved_page_reads_as_the_page(source, content):
    assert texts(source, content) == ["Café at nine."]


@pytest.mark.parametrize(
    ("source", "content", "text"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>We open</i>\r\nin\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n"
            "2026\r\n\r\n3\r\n00:00:03,000 --> 00:00:04,000\r\nat last.\r\n\r\n"
            "4\r\n01:00:05,000 --> 01:00:06,000\r\nGo.",
            "(00:00:01) We open in 2026 at last.\n\n(01:00:05) Go.",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE made by a program\n\nid-1\n00:01.000 --> 00:02.000\nAnn Reed: Tea &amp;\n\n"
            "id-2\n00:02.000 --> 00:03.000\nAnn Reed: milk\n\n00:03.000 --> 00:04.000\n<v.loud Bo>No.",
            "Ann Reed (00:00:01): Tea & milk\n\nBo (00:00:03): No.",
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000 align:start\n \nwe<00:01.500><c> open</c>\n\n"
            "00:02.000 --> 00:02.010\nwe open\n \n\n00:02.010 --> 00:03.000\nwe open\nin May",
            "(00:00:01) we open in May",
        ),
    ],
)
def test_captions_become_sentences_with_their_time(source, content, text):
    assert document(source, content).text == text


@given(st.lists(st.integers(1, 4), min_size=1, max_size=12))
def test_no_word_of_a_caption_is_lost(lengths):
    cues = [" ".join(f"w{cue}x{at}" for at in range(length)) for cue, length in enumerate(lengths)]
    content = "".join(f"{at}\n00:00:{at:02},000 --> 00:00:59,000\n{cue}\n\n" for at, cue in enumerate(cues))
    assert document("a.srt", content).text == "(00:00:00) " + " ".join(cues)


def slack_export():
    def said(user, second, text, **more):
        return {"type": "message", "user": user, "ts": f"{1741078800 + second}.1", "text": text, **more}

    day = [
        said("U1", 0, "<@U2> will renew <https://example.com|the domain> &amp; tell <#C1>."),
        said("U2", 60, "Lunch?"),
        said("U2", 120, "Done.", thread_ts="1741078800.1"),
        said("U3", 180, "<@U3> has joined the channel", subtype="channel_join"),
    ]
    files = {
        "users.json": [{"id": "U1", "real_name": "Ann Reed"}, {"id": "U2", "profile": {"real_name": "Bo Lund"}}],
        "channels.json": [{"id": "C1", "name": "ops"}],
        "groups.json": [{"id": "G1", "name": "layoffs"}],
        "ops/2025-03-04.json": day,
        "layoffs/2025-03-04.json": [said("U1", 0, "Marker one.")],
        "D0123ABCD/2025-03-04.json": [said("U1", 0, "Marker two.")],
    }
    return {name: json.dumps(content) for name, content in files.items()}


@pytest.mark.parametrize("packed", [False, True])
def test_a_slack_export_has_names_and_threads_and_keeps_private_talk_to_the_owner(opened, packed):
    library = opened({"slack.zip": zipped(slack_export())} if packed else slack_export())

    def everything(**who):
        return "\n".join(library.read(source, **who) for source in library.sources(**who))

    staff = everything(caller=Caller("ann", groups=["staff"]))
    thread = "Ann Reed (09:00 UTC): Bo Lund will renew the domain & tell #ops.\n\n- Bo Lund (09:02 UTC): Done."
    assert thread.split() == staff[staff.index("Ann Reed (") : staff.index("Bo Lund (09:01")].split()
    assert [word for word in ("Marker", "layoffs", "joined") if word in staff] == []
    assert everything().count("Marker") == 2


def test_a_slack_channel_that_turns_private_is_closed_by_the_next_sync(opened, monkeypatch):
    set_mtime_resolution(monkeypatch, -1)
    library, ann = opened(slack_export()), Caller("ann")
    assert found(library, "lunch", caller=ann) == ["ops/2025-03-04.json"]
    library = opened({"channels.json": json.dumps([{"id": "C2", "name": "general"}])})
    assert [found(library, "lunch", caller=ann, at=at) for at in (None, 1)] == [[], []]
    assert found(library, "lunch") == ["ops/2025-03-04.json"]


@pytest.mark.parametrize(
    "others", [{"open.md": "Plain.", "z.yaml": "access: ["}, {"a.exe": "MZ"}], ids=["some", "none"]
)
def test_a_typo_in_a_members_new_access_line_closes_every_version_until_it_is_mended(opened, others):
    def seen(pay):
        library = opened({"a.zip": zipped({"pay.yaml": pay, **others})})
        return [bool(found(library, "zebra", caller=who, at=1)) for who in (Caller("ann"), Caller("hana", ["hr"]))]

    assert seen("pay: zebra") == [True, True]
    assert seen("pay: zebra\naccess: [hr") == [False, False]
    assert seen("pay: zebra\naccess: [hr]") == [False, True]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped({"a.md": "Hello.", "id_rsa": "Marker"})),
        ("a.zip", zipped({"a.md": "Hello.", ".env": "KEY=Marker"})),
        ("a.mbox", b"From -\nSubject: A\n\nHello.\n\nFrom -\nX-Mozilla-Status: 0009\nSubject: B\n\nMarker\n"),
    ],
    ids=["secret", "hidden", "deleted"],
)
def test_what_was_left_out_of_a_container_is_not_handed_over_with_its_original(opened, name, content):
    library, ann = opened({name: content}), Caller("ann")
    assert "Marker" not in library.read(name, caller=ann)
    with pytest.raises(NotFoundError):
        library.original(name, caller=ann)
    assert library.original(name) == content
    assert library.original(library.upload(name, content, caller=ann), caller=ann) == content
